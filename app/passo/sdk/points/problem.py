"""The data set of a lesson on points: a built-in sample, or the user's points."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from random import Random
from typing import Any, ClassVar, TypeVar

import numpy as np

from passo.algorithms.arrays import Floats, create_rng, flush_to_zero
from passo.algorithms.precision import compute_mean, to_decimal
from passo.i18n import InputError, Localizer, _
from passo.problems.samples import SOURCES, Sample, SampleSource
from passo.sdk.params import MAX_CLASSES, MAX_MAGNITUDE, ParamUpdates
from passo.sdk.points.params import BasePointParams, ClassificationParams
from passo.sdk.problem import Problem
from passo.sdk.variants import choose_random, create_seed_variant

PointParamsT = TypeVar("PointParamsT", bound=BasePointParams, covariant=True)
ClassificationParamsT = TypeVar("ClassificationParamsT", bound=ClassificationParams, covariant=True)
REGRESSION_AXES = ("x", "y")
DEFAULT_CLASS_NAMES = "ABCDEFGH"


class PointProblem(Problem[PointParamsT]):
    """A subclass configures the data set with these class attributes."""

    sources: ClassVar[Mapping[str, SampleSource]] = SOURCES
    source_field: ClassVar[str] = "shape"  # the parameter whose value is a key of `sources`
    dimensions: ClassVar[Sequence[int]] = (2,)  # the supported numbers of coordinates
    min_point_count: ClassVar[int] = 2
    default_axes: ClassVar[Sequence[str]] = Sample.axes  # for the user's points, unless `axes` names them
    # Whether a built-in −0 becomes 0, as does a user's coordinate so small that its powers would underflow.
    should_flush_to_zero: ClassVar[bool] = True

    @property
    def source(self) -> SampleSource:
        name = getattr(self.params, self.source_field)
        if name not in self.sources:
            raise LookupError(f"{type(self).__name__}.sources has no entry for the data set {name!r}.")
        return self.sources[name]

    @property
    def is_random(self) -> bool:
        """Whether the points depend on `seed`."""
        return self.source.is_random and not self.params.points

    @cached_property
    def built_in_sample(self) -> Sample:
        """The sample of `source` for `seed`, whether or not the user's points replace it."""
        if self.should_flush_to_zero:
            return self.source.create_sample(self.params.seed)
        return self.source.generate(create_rng(self.params.seed, "data"))

    @cached_property
    def sample(self) -> Sample:
        """The data set. `sample.x` has the shape (point count, coordinate count)."""
        return self.apply_user_data(self.built_in_sample)

    @cached_property
    def center_point(self) -> Floats:
        """The mean point, rounded to two digits of each coordinate's range. It suits a default query."""
        x = self.sample.x
        decimal_counts = 1 - np.floor(np.log10(np.ptp(x, axis=0) + 1e-30)).astype(int)
        pairs = zip(compute_mean(x).tolist(), decimal_counts.tolist(), strict=True)
        return np.array([round(mean, decimals) + 0.0 for mean, decimals in pairs])

    def validate(self) -> None:
        super().validate()
        point_count, dimension_count = self.sample.x.shape
        if dimension_count not in self.dimensions:
            message = _("Each point needs {expected} coordinates here, not {actual}.")
            raise InputError(message, field="points", expected=self.dimensions[0], actual=dimension_count)
        if point_count < self.min_point_count:
            raise InputError(
                _("This lesson needs at least {n} points."), field="points", n=self.min_point_count
            )

    def get_user_rows(self) -> Sequence[Sequence[float]]:
        return self.params.points or ()

    def get_axis_names(self, localizer: Localizer) -> list[str]:
        """The user's names, or the translated built-in ones."""
        return list(self.params.axes or map(localizer.translate, self.sample.axes))

    def get_class_names(self, localizer: Localizer) -> list[str]:
        """Empty, because these points have no classes."""
        return []

    def apply_user_data(self, built_in: Sample) -> Sample:
        """The `built_in` sample, overridden by the parameters that hold the user's data."""
        points = self.params.points
        if points and len({len(point) for point in points}) > 1:
            raise InputError(_("Every point needs the same number of coordinates."), field="points")
        x = built_in.x
        if points:
            x = flush_to_zero(np.array(points)) if self.should_flush_to_zero else np.array(points)
        axes = built_in.axes
        if axes != REGRESSION_AXES and self._is_different_data(built_in):
            axes = self.default_axes
        return Sample(x, axes=self.params.axes or axes)

    def _is_different_data(self, built_in: Sample) -> bool:
        """Whether `points` are another data set, and not `built_in` with some coordinates edited."""
        return self.params.points is not None and np.shape(self.params.points) != built_in.x.shape


class ClassificationProblem(PointProblem[ClassificationParamsT]):
    """`sample.y` holds each point's class index."""

    class_counts: ClassVar[Sequence[int]] = range(2, MAX_CLASSES + 1)  # those supported; 0 means regression
    default_classes: ClassVar[Sequence[str]] = Sample.classes  # unless `classes` names the user's labels

    def validate(self) -> None:
        super().validate()
        x, y, class_count = self.sample.x, self.sample.y, self.sample.class_count
        is_regression = class_count == 0 and 0 in self.class_counts
        if len(y) != len(x) and not is_regression:
            message = _("There are {labels} classes for {points} points. Give one for each point.")
            raise InputError(message, field="labels", labels=len(y), points=len(x))
        if class_count == 1 or len(set(y.tolist())) < class_count:
            message = _("There must be at least two classes, numbered from 0, and each needs a point.")
            raise InputError(message, field="labels")
        if class_count not in self.class_counts:
            message = _("This lesson tells two classes apart, but there are {n}.")
            raise InputError(message, field="labels", n=class_count)

    def get_class_names(self, localizer: Localizer) -> list[str]:
        """The user's names, or the translated built-in ones."""
        names = self.sample.classes[: self.sample.class_count]
        return list(names if self.params.classes else map(localizer.translate, names))

    def apply_user_data(self, built_in: Sample) -> Sample:
        labels = self.params.labels
        y = built_in.y if labels is None else np.array(labels, dtype=np.intp)
        sample = super().apply_user_data(built_in)
        default_names = self.default_classes if self._is_different_data(built_in) else built_in.classes
        names = self.params.classes or default_names
        return replace(sample, y=y, classes=[*names, *DEFAULT_CLASS_NAMES[len(names) :]])

    def _is_different_data(self, built_in: Sample) -> bool:
        labels = self.params.labels
        has_other_labels = labels is not None and labels != built_in.y.tolist()
        return super()._is_different_data(built_in) or (self.params.points is not None and has_other_labels)


PointProblemT = TypeVar("PointProblemT", bound=PointProblem[Any], covariant=True)


def create_point_variant(problem: PointProblem[Any], rng: Random) -> ParamUpdates:
    """A `Lesson.create_variant`: a new seed for random points, and otherwise the same points with jitter."""
    if problem.is_random:
        return create_seed_variant(problem, rng)
    x = problem.sample.x
    # Each coordinate moves by multiples of a power of ten, at most an eighth of its range.
    units = [
        Decimal(10) ** to_decimal(extent / 8 * (1 + 1e-9)).adjusted() if extent else 0
        for extent in np.ptp(x, axis=0).tolist()
    ]
    points = [
        [
            float(to_decimal(value) + unit * choose_random(range(-2, 3), rng))
            for value, unit in zip(point, units, strict=True)
        ]
        for point in x.tolist()
    ]
    return {"points": np.clip(points, -MAX_MAGNITUDE, MAX_MAGNITUDE).tolist()}
