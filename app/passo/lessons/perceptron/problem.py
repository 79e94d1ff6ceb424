"""The perceptron lesson's parameters, examples and form."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from passo.problems.samples import Sample, SampleSource, create_fixed_source
from passo.sdk import AxisNames, FormField, InputError, Localizer, Name, Number, Pair, PointList, Seed, _
from passo.sdk.panels import shorten_names
from passo.sdk.points import BasePointParams, PointForm, PointProblem, create_data_field

LABELS = (1, -1)  # the label d of each class index
CORNERS = [(0, 0), (0, 1), (1, 0), (1, 1)]
CLOUD_POINT_COUNT = 40
MAX_CLASS_NAME_LENGTH = 12
MAX_ERROR_LABEL_LENGTH = 20  # of an invalid label that an error message quotes


def to_class_index(d: float) -> int:
    """The inverse of `LABELS`."""
    return 0 if d >= 0 else 1


def _create_labeled_source(title: str, points: list[tuple[int, int]], labels: list[int]) -> SampleSource:
    return create_fixed_source(title, points, [to_class_index(d) for d in labels])


def _generate_clouds(separation: float, rng: np.random.Generator) -> Sample:
    """Two uniform squares of points. The distance between their centres is proportional to `separation`."""
    class_indices = np.arange(CLOUD_POINT_COUNT) % 2
    d = np.array(LABELS)[class_indices]
    noise = (rng.random((CLOUD_POINT_COUNT, 2)) - 0.5) * 4
    x = (2, 1) + noise + d[:, None] * (1.8, 1) * separation
    return Sample(x.round(1), class_indices)


PERCEPTRON_SOURCES = {
    "small": _create_labeled_source(
        _("Six points"), [(-1, 2), (2, 3), (1, -1), (3, 1), (-2, -1), (1, 2)], [-1, 1, -1, 1, -1, 1]
    ),
    "and": _create_labeled_source(_("AND"), CORNERS, [-1, -1, -1, 1]),
    "or": _create_labeled_source(_("OR"), CORNERS, [-1, 1, 1, 1]),
    "xor": _create_labeled_source(_("XOR"), CORNERS, [-1, 1, 1, -1]),
    "apart": SampleSource(_("Two clouds, apart"), partial(_generate_clouds, 1)),
    "mixed": SampleSource(_("Two clouds, overlapping"), partial(_generate_clouds, 0.4)),
}
Shape = Literal["small", "and", "or", "xor", "apart", "mixed"]


class PerceptronParams(BasePointParams):
    shape: Annotated[Shape, create_data_field(PERCEPTRON_SOURCES)] = "small"
    rate: Annotated[
        float,
        Field(gt=0, le=1000),
        FormField(_("Rate η"), is_primary=True, slider_step=0.05, slider_range=(0.05, 1)),
    ] = 0.5
    epochs: Annotated[int, Field(ge=1, le=1000), FormField(_("Most epochs"), is_primary=True)] = 100
    seed: Annotated[Seed, FormField(_("Seed"))] = 1
    weights: Annotated[Pair, FormField(_("First weights"), notation="vector")] = (0, 0)
    bias: Annotated[Number, FormField(_("First bias"))] = 0
    points: Annotated[PointList | None, FormField(_("Points"), notation="rows")] = None
    labels: Annotated[list[int] | None, FormField(_("Classes (1 or −1)"), notation="vector")] = None
    # The names of the classes −1 and +1, in that order.
    classes: Annotated[tuple[Name, Name] | None, FormField(_("Class names"))] = None
    axes: AxisNames = None


class PerceptronProblem(PointProblem[PerceptronParams]):
    """Unlike a `ClassificationProblem`, it has the labels ±1, and one of its classes may be empty."""

    sources = PERCEPTRON_SOURCES
    min_point_count = 1
    should_flush_to_zero = False

    @cached_property
    def points(self) -> list[tuple[float, float]]:
        """The rows of `sample.x`, as hashable pairs."""
        return self.params.points or [(x1, x2) for x1, x2 in self.sample.x.tolist()]

    @cached_property
    def labels(self) -> list[int]:
        """Each point's label d, −1 or +1."""
        return self.params.labels or [LABELS[class_index] for class_index in self.built_in_sample.y]

    def apply_user_data(self, built_in: Sample) -> Sample:
        class_indices = np.array([to_class_index(d) for d in self.labels], dtype=np.intp)
        return replace(super().apply_user_data(built_in), y=class_indices)

    def validate(self) -> None:
        super().validate()
        if invalid_labels := set(self.labels) - set(LABELS):
            label = str(min(invalid_labels))[:MAX_ERROR_LABEL_LENGTH]
            raise InputError(_("A class must be 1 or −1, not {label}."), field="labels", label=label)
        if len(self.points) != len(self.labels):
            message = _("There are {labels} classes for {points} points. Give one for each point.")
            raise InputError(message, field="labels", labels=len(self.labels), points=len(self.points))

    def get_class_names(self, localizer: Localizer) -> list[str]:
        """Each signed label, followed by the user's abbreviated name for it if there is one."""
        labels = [localizer.format_untranslated("{d:+}", d=d) for d in LABELS]
        if not self.params.classes:
            return labels
        names = reversed(shorten_names(self.params.classes, MAX_CLASS_NAME_LENGTH))
        return [f"{label} {name}" for label, name in zip(labels, names, strict=True)]


class PerceptronForm(PointForm[PerceptronProblem]):
    def get_display_value(self, name: str) -> Any:
        return self.problem.labels if name == "labels" else super().get_display_value(name)
