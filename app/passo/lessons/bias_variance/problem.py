"""The bias-variance lesson's parameters and true functions."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from passo.sdk import Floats, FormField, Params, Problem, Seed, _

TRUE_FUNCTIONS: Mapping[str, Callable[[Floats], Floats]] = {
    "wave": lambda x: np.sin(np.pi * x),
    "parabola": lambda x: 2 * x**2 - 1,
    "step": lambda x: np.tanh(12 * x),
}
FUNCTION_TITLES = {"wave": _("A wave"), "parabola": _("A parabola"), "step": _("A step")}
GRID = np.linspace(-1, 1, 101)
MAX_DEGREE = 9


class BiasVarianceParams(Params):
    degree: Annotated[
        int, Field(ge=0, le=MAX_DEGREE), FormField(_("Degree"), is_primary=True, slider_step=1)
    ] = 1
    size: Annotated[int, Field(ge=MAX_DEGREE + 1, le=5000), FormField(_("Sample size"), is_primary=True)] = 10
    noise: Annotated[
        float,
        Field(ge=0, le=2),
        FormField(_("Noise σ"), is_primary=True, slider_step=0.05, slider_range=(0, 1)),
    ] = 0.3
    samples: Annotated[int, Field(ge=2, le=200), FormField(_("Samples"))] = 8
    truth: Annotated[
        Literal["wave", "parabola", "step"], FormField(_("True curve"), choices=FUNCTION_TITLES)
    ] = "wave"
    probe: Annotated[float, Field(ge=-1, le=1), FormField(_("Probe x₀"))] = 0.5
    sweep: Annotated[bool, FormField(_("Then try every degree"))] = True
    seed: Annotated[Seed, FormField(_("Seed"))] = 1


class BiasVarianceProblem(Problem[BiasVarianceParams]):
    @property
    def f(self) -> Callable[[Floats], Floats]:
        return TRUE_FUNCTIONS[self.params.truth]

    @property
    def x(self) -> Floats:
        """The inputs, which every sample shares."""
        return np.linspace(-1, 1, self.params.size)

    @property
    def noise_variance(self) -> float:
        return self.params.noise**2

    @cached_property
    def true_curve(self) -> Floats:
        """f on `GRID`."""
        return self.f(GRID)

    @cached_property
    def probe_index(self) -> int:
        """The index of the point of `GRID` that is nearest to `probe`."""
        return int(np.abs(GRID - self.params.probe).argmin())

    @property
    def probe_x(self) -> float:
        return float(GRID[self.probe_index])

    @property
    def probe_truth(self) -> float:
        """f at the probe."""
        return float(self.true_curve[self.probe_index])
