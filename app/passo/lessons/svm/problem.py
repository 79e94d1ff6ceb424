"""The SVM lesson's parameters, and the machines that they describe."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.arrays import Floats, compute_mean_and_std
from passo.algorithms.precision import compute_mean
from passo.algorithms.svm.kernels import Kernel, KernelName
from passo.algorithms.svm.machines import (
    Machine,
    Scheme,
    combine_outputs,
    create_classifiers,
    create_regressor,
)
from passo.algorithms.svm.training import MachineFinished, SvmStep, compute_outputs
from passo.problems.samples import SOURCES, create_fixed_source
from passo.sdk import FormField, _
from passo.sdk.points import ClassificationParams, ClassificationProblem, PointForm, create_data_field

SVM_SOURCES = {
    "six": create_fixed_source(
        _("Six points"), [(1, 1), (2, 2), (0, 3), (4, 4), (5, 2), (5, 6)], [0, 0, 0, 1, 1, 1]
    ),
    **SOURCES,
}
KERNEL_LABELS = {"linear": _("Linear"), "polynomial": _("Polynomial"), "rbf": "RBF", "sigmoid": _("Sigmoid")}
SCHEME_LABELS = {"rest": _("One against the rest"), "pairs": _("One against one")}
UNUSED_KERNEL_FIELDS = {
    "linear": {"gamma", "degree", "offset"},
    "polynomial": set(),
    "rbf": {"degree", "offset"},
    "sigmoid": {"degree"},
}
KERNEL_BATCH_SIZE = 500_000  # kernel values in memory at once

Shape = Literal["six", "apart", "mixed", "rings", "moons", "noisy", "three", "wave"]


class SvmParams(ClassificationParams):
    shape: Annotated[Shape, create_data_field(SVM_SOURCES)] = "six"
    kernel: Annotated[KernelName, FormField(_("Kernel"), is_primary=True, choices=KERNEL_LABELS)] = "linear"
    c: Annotated[float, Field(ge=1e-6, le=1e6), FormField("C", is_primary=True)] = 10
    gamma: Annotated[float | None, Field(ge=1e-30, le=1e100), FormField("γ", is_primary=True)] = None
    degree: Annotated[int, Field(ge=1, le=6), FormField(_("Degree"))] = 2
    offset: Annotated[float, Field(ge=-100, le=100), FormField(_("Constant r"))] = 1
    epsilon: Annotated[float, Field(ge=0, le=1e12), FormField(_("Tube ε"))] = 0.5
    scheme: Annotated[Scheme, FormField(_("Several classes"), choices=SCHEME_LABELS)] = "rest"
    standardise: Annotated[bool, FormField(_("Standardise first"))] = False


class SvmProblem(ClassificationProblem[SvmParams]):
    sources = SVM_SOURCES
    class_counts = (0, *ClassificationProblem.class_counts)

    @cached_property
    def is_regression(self) -> bool:
        return self.sample.class_count == 0

    @property
    def is_linear(self) -> bool:
        return self.params.kernel == "linear"

    @cached_property
    def features(self) -> Floats:
        """The features of the examples, one to a row."""
        return self.extract_features(self.sample.x)

    @cached_property
    def kernel(self) -> Kernel:
        """By default, γ is the reciprocal of the features' total variance, to one significant digit."""
        params, x = self.params, self.features
        variance = ((x - compute_mean(x)) ** 2).mean(axis=0).sum()
        gamma = params.gamma or float(f"{1 / (variance or 1):.1g}")
        return Kernel(params.kernel, gamma, params.degree, params.offset)

    @cached_property
    def machines(self) -> list[Machine]:
        if self.is_regression:
            return [create_regressor(self.sample.x[:, 1], self.params.epsilon)]
        return create_classifiers(self.sample.y, self.params.scheme)

    def extract_features(self, points: Floats) -> Floats:
        """The coordinates of `points` without a regression's target, standardised if the parameters say so."""
        feature_count = 1 if self.is_regression else 2
        mean, std = (
            compute_mean_and_std(self.sample.x[:, :feature_count]) if self.params.standardise else (0, 1)
        )
        return np.asarray((points[:, :feature_count] - mean) / std)

    def compute_outputs(self, points: Floats, step: SvmStep) -> Floats:
        """f + b at each of `points`, for the machine as it is at `step`."""
        queries = self.extract_features(points)
        if self.is_linear:
            return queries @ step.w + step.b
        machine = self.machines[step.machine_index]
        batch_count = len(points) * np.count_nonzero(step.alpha) // KERNEL_BATCH_SIZE + 1
        batches = np.array_split(queries, batch_count)
        return np.concatenate(
            [compute_outputs(batch, self.features, machine, self.kernel, step) for batch in batches]
        )

    def compute_class_scores(self, points: Floats, final_steps: list[MachineFinished]) -> Floats:
        """The scores of shape (len(points), class count), from the last step of each machine."""
        outputs = np.column_stack([self.compute_outputs(points, step) for step in final_steps])
        return combine_outputs(outputs, self.machines)


class SvmForm(PointForm[SvmProblem]):
    def get_hidden_fields(self) -> set[str]:
        hidden_fields = super().get_hidden_fields() | UNUSED_KERNEL_FIELDS[self.params.kernel]
        if not self.problem.is_regression:
            hidden_fields.add("epsilon")
        if self.problem.sample.class_count <= 2:
            hidden_fields.add("scheme")
        return hidden_fields

    def get_display_value(self, name: str) -> Any:
        return self.problem.kernel.gamma if name == "gamma" else super().get_display_value(name)
