"""The gradient descent lesson's parameters, the objective that they define, and its form."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.gradient_descent import DescentStep, generate_batches, gradient_descent
from passo.problems.costs import LANDSCAPES, Landscape, LineCost
from passo.problems.samples import Sample, SampleSource, create_fixed_source
from passo.sdk import AxisNames, Floats, FormField, Pair, PointList, Seed, _, create_rng
from passo.sdk.points import BasePointParams, PointForm, PointProblem

AXES = ("x", "y")
FIVE_POINTS = [(1, 2), (2, 4), (3, 5), (4, 4), (5, 5)]
MIN_X_RANGE = 1e-100  # a smaller range counts as a constant x, which is not scaled


def _generate_noisy_line(rng: np.random.Generator) -> Sample:
    """30 points around y = 2 + 1.2 x. The noise is a sum of three uniform draws."""
    draws = rng.random((30, 4))
    x = 4 * draws[:, 0] - 1
    noise = 1.5 * (draws[:, 1:].sum(axis=1) - 1.5)
    return Sample(np.column_stack([x, 2 + 1.2 * x + noise]).round(1), axes=AXES)


SOURCES = {
    "small": create_fixed_source(_("Five points"), FIVE_POINTS, axes=AXES),
    "noisy": SampleSource(_("Thirty points"), _generate_noisy_line),
    # The cost of these two is in `LANDSCAPES`, and does not depend on the points.
    "valleys": create_fixed_source(_("Two valleys"), FIVE_POINTS, axes=AXES),
    "banana": create_fixed_source(_("A curved ravine"), FIVE_POINTS, axes=AXES),
}
METHODS = {"batch": _("Batch"), "stochastic": _("Stochastic"), "mini-batch": _("Mini-batch")}
PENALTIES = {"none": _("None"), "l2": _("L2 (ridge)"), "l1": _("L1 (lasso)"), "elastic-net": _("Elastic net")}


class DescentParams(BasePointParams):
    problem: Annotated[
        Literal["small", "noisy", "valleys", "banana"],
        FormField(
            _("Problem"),
            is_primary=True,
            choices={name: source.title for name, source in SOURCES.items()},
            resets=("points", "axes", "initial", "omitted_rows"),
        ),
    ] = "small"
    rate: Annotated[
        float,
        Field(gt=0, le=1000),
        FormField(_("Rate η"), is_primary=True, slider_step=0.005, slider_range=(0.005, 0.3)),
    ] = 0.1
    iterations: Annotated[int, Field(ge=1, le=100_000), FormField(_("Iterations"), is_primary=True)] = 200
    method: Annotated[
        Literal["batch", "stochastic", "mini-batch"], FormField(_("Examples per step"), choices=METHODS)
    ] = "batch"
    batch_size: Annotated[int, Field(ge=1, le=10_000), FormField(_("Batch size"))] = 4
    momentum: Annotated[
        float, Field(ge=0, lt=1), FormField(_("Momentum α"), slider_step=0.05, slider_range=(0, 0.95))
    ] = 0
    scale: Annotated[bool, FormField(_("Standardise x"))] = False
    penalty: Annotated[
        Literal["none", "l2", "l1", "elastic-net"], FormField(_("Penalty"), choices=PENALTIES)
    ] = "none"
    strength: Annotated[
        float, Field(ge=0, le=1e6), FormField(_("Strength λ"), slider_step=0.1, slider_range=(0, 10))
    ] = 2
    mix: Annotated[float, Field(ge=0, le=1), FormField(_("Share of L1"), slider_step=0.05)] = 0.5
    surface: Annotated[bool, FormField(_("Show the cost in 3D"))] = False
    seed: Annotated[Seed, FormField(_("Seed"))] = 1
    initial: Annotated[Pair | None, FormField(_("Starting point"), notation="vector")] = None
    points: Annotated[PointList | None, FormField(_("Points"), notation="rows")] = None
    axes: AxisNames = None


class DescentProblem(PointProblem[DescentParams]):
    sources = SOURCES
    source_field = "problem"
    min_point_count = 1
    should_flush_to_zero = False

    @property
    def landscape(self) -> Landscape | None:
        """None if the objective is the squared error of a line through the points."""
        return None if self.params.points else LANDSCAPES.get(self.params.problem)

    @cached_property
    def x_scaling(self) -> tuple[float, float]:
        """The mean that is subtracted from x, and the deviation that then divides it."""
        if self.landscape or not self.params.scale:
            return 0, 1
        x = self.sample.x[:, 0]
        return float(x.mean()), float(x.std()) if np.ptp(x) > MIN_X_RANGE else 1

    @cached_property
    def objective(self) -> LineCost | Landscape:
        if self.landscape:
            return self.landscape
        x, y = self.sample.x.T
        mean, deviation = self.x_scaling
        strength, mix = self.params.strength, self.params.mix
        # The course's ridge adds λβ² to a plain sum of squares; its other penalties are added to J.
        l1, l2 = {
            "none": (0, 0),
            "l2": (0, strength / len(x)),
            "l1": (strength, 0),
            "elastic-net": (strength * mix, strength * (1 - mix)),
        }[self.params.penalty]
        return LineCost((x - mean) / deviation, y, l1, l2)

    @cached_property
    def min_cost(self) -> float:
        return float(self.objective.compute_cost(*self.objective.minimizer))

    @property
    def initial_beta(self) -> tuple[float, float]:
        default = self.landscape.default_start if self.landscape else (0, 0)
        return self.params.initial or default

    @property
    def batch_size(self) -> int:
        if self.landscape or self.params.method == "batch":
            return len(self.sample.x)
        return 1 if self.params.method == "stochastic" else self.params.batch_size

    @property
    def is_stochastic(self) -> bool:
        """Whether each gradient comes from only some of the points."""
        return self.batch_size < len(self.sample.x)

    def to_original_units(self, beta: Floats) -> Floats:
        """The intercept and the slope of the line `beta`, for x before standardisation."""
        mean, deviation = self.x_scaling
        return np.array([beta[0] - beta[1] * mean / deviation, beta[1] / deviation])

    def generate_steps(self) -> Iterator[DescentStep]:
        params = self.params
        batches = generate_batches(len(self.sample.x), self.batch_size, create_rng(params.seed, "algorithm"))
        beta = np.array(self.initial_beta, dtype=float)
        return gradient_descent(
            self.objective, beta, params.rate, params.momentum, batches, params.iterations
        )


class DescentForm(PointForm[DescentProblem]):
    def get_hidden_fields(self) -> set[str]:
        """With points, `seed` is always shown, because it also shuffles the batches."""
        if self.problem.landscape:
            return {"method", "batch_size", "scale", "penalty", "strength", "mix", "seed", "points"}
        is_unused = {
            "batch_size": self.params.method != "mini-batch",
            "strength": self.params.penalty == "none",
            "mix": self.params.penalty != "elastic-net",
        }
        return {name for name in is_unused if is_unused[name]}

    def get_display_value(self, name: str) -> Any:
        return self.problem.initial_beta if name == "initial" else super().get_display_value(name)
