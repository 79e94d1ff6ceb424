"""The semi-supervised lesson's parameters, and the labels that the learner receives."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.arrays import Floats, Ints, compute_mean_and_std
from passo.algorithms.semi_supervised import predict_labels
from passo.problems.samples import SOURCES, Sample, SampleSource, create_moons_source
from passo.sdk import MAX_POINTS, FormField, InputError, RowNumber, _
from passo.sdk.points import ClassificationParams, ClassificationProblem, PointForm, create_data_field


def _generate_bands(rng: np.random.Generator) -> Sample:
    """The first point of each class is off-centre, so that those two alone suggest a slanting boundary."""
    y = np.arange(60) % 2
    x = rng.normal(0, (0.45, 1.1), (60, 2))
    x[:2] = (0.4, -1.5), (-0.4, 1.5)
    return Sample((x + np.outer(3.2 * y - 1.6, (1, 0))).round(2), y)


SEMI_SUPERVISED_SOURCES = {
    "arcs": create_moons_source(_("Two small moons"), 0.06, 30),
    "bands": SampleSource(_("Two long clouds"), _generate_bands),
    **SOURCES,
}
METHOD_LABELS = {"propagation": _("Label propagation"), "self": _("Self-training")}
MAX_SHARED_SCALE_RATIO = 3  # of the coordinates' standard deviations

Shape = Literal["arcs", "moons", "rings", "bands", "three"]
Method = Literal["propagation", "self"]


class SemiSupervisedParams(ClassificationParams):
    shape: Annotated[Shape, create_data_field(SEMI_SUPERVISED_SOURCES, "known")] = "arcs"
    method: Annotated[Method, FormField(_("Method"), is_primary=True, choices=METHOD_LABELS)] = "propagation"
    each: Annotated[int, Field(ge=1, le=1000), FormField(_("Labels for each class"), resets=("known",))] = 1
    k: Annotated[int, Field(ge=1, le=30), FormField(_("Neighbours k"), is_primary=True)] = 2
    confidence: Annotated[float, Field(ge=0, le=1), FormField(_("Confidence"), is_primary=True)] = 0.9
    iterations: Annotated[int, Field(ge=1, le=5000), FormField(_("Most iterations"))] = 1500
    known: Annotated[
        Annotated[list[RowNumber], Field(min_length=1, max_length=MAX_POINTS)] | None,
        FormField(_("Labelled points"), notation="vector"),
    ] = None


class SemiSupervisedProblem(ClassificationProblem[SemiSupervisedParams]):
    sources = SEMI_SUPERVISED_SOURCES
    min_point_count = 3

    @cached_property
    def labeled_indices(self) -> Ints:
        """The rows that `known` numbers or, by default, the first `each` of each class. They are sorted."""
        params, y = self.params, self.sample.y
        if not params.known:
            class_rows = [np.flatnonzero(y == label) for label in range(self.sample.class_count)]
            return np.unique(np.concatenate([rows[: params.each] for rows in class_rows]))
        last_number = params.get_row_number(len(y) - 1)
        indices = [
            params.find_row_index(number, len(y), "known") for number in params.known if number <= last_number
        ]
        return np.unique(np.array(indices, dtype=int))

    @cached_property
    def Y(self) -> Floats:
        """A row for each point: its one-hot class if it is labelled, and otherwise all 0."""
        one_hot = self.sample.one_hot
        Y = np.zeros_like(one_hot)
        Y[self.labeled_indices] = one_hot[self.labeled_indices]
        return Y

    def validate(self) -> None:
        super().validate()
        has_unlabeled_point = len(self.labeled_indices) < len(self.Y)
        has_every_class = self.Y.any(axis=0).all()
        if not (has_unlabeled_point and has_every_class):
            message = _("Label at least one point of each class, and leave at least one point unlabelled.")
            raise InputError(message, field="known" if self.params.known else "each")

    def scale_points(self, points: Floats) -> Floats:
        """Standardises `points`. Coordinates with similar deviations share one scale, which keeps their shape."""
        mean, std = compute_mean_and_std(self.sample.x)
        scale = std if std.max() > MAX_SHARED_SCALE_RATIO * std.min() else std.mean()
        return (points - mean) / scale

    def compute_accuracy(self, F: Floats) -> float:
        """The accuracy of the beliefs `F` on the points whose labels are hidden."""
        is_correct = predict_labels(F) == self.sample.y
        is_correct[self.labeled_indices] = False
        return np.count_nonzero(is_correct) / (len(F) - len(self.labeled_indices))


class SemiSupervisedForm(PointForm[SemiSupervisedProblem]):
    def get_hidden_fields(self) -> set[str]:
        unused_fields = {"k", "iterations"} if self.params.method == "self" else {"confidence"}
        return super().get_hidden_fields() | unused_fields

    def get_display_value(self, name: str) -> Any:
        if name == "known":
            return [self.params.get_row_number(index) for index in self.problem.labeled_indices.tolist()]
        return super().get_display_value(name)
