"""The regularisation lesson's parameters, the polynomial model that they define, and its form."""

from functools import cached_property
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from passo.algorithms.arrays import compute_mean_and_std
from passo.algorithms.polynomials import compute_mean_square
from passo.problems.samples import SOURCES, create_fixed_source
from passo.sdk import Floats, FormField, _
from passo.sdk.points import PointForm, PointParams, TrainValidationProblem, create_data_field

MAX_RIDGE_LAMBDA_PER_EXAMPLE = 20  # shrinks the coefficient of an uncorrelated feature to 1/21
LAMBDA_EXPONENTS = range(-60, 30)
# Scattered about a straight line. The training half happens to curve, so even a parabola overfits.
TREND_Y = [-0.2, 2.2, 0.3, 1.1, 1.6, 1.9, 2.6, 2.1, 3.1, 1.6, 3.1, 3.2, 2.8]
REGULARISATION_SOURCES = {
    "trend": create_fixed_source(
        _("Thirteen points"), np.column_stack([np.linspace(-1, 2, 13), TREND_Y]), axes=("x", "y")
    ),
    **SOURCES,
}
METHODS = {
    "ridge": _("Ridge (L2)"),
    "lasso": _("Lasso (L1)"),
    "elastic": _("Elastic net"),
    "decay": _("Ridge by descent"),
}


class RegularisationParams(PointParams):
    shape: Annotated[Literal["trend", "wave", "long-wave"], create_data_field(REGULARISATION_SOURCES)] = (
        "trend"
    )
    method: Annotated[
        Literal["ridge", "lasso", "elastic", "decay"],
        FormField(_("Penalty"), is_primary=True, choices=METHODS),
    ] = "ridge"
    degree: Annotated[int, Field(ge=2, le=12), FormField(_("Degree"), is_primary=True, slider_step=1)] = 2
    mix: Annotated[float, Field(ge=0.01, le=0.99), FormField(_("L1 share ρ"))] = 0.5
    strength: Annotated[float, Field(ge=0, le=1e6), FormField(_("Penalty λ"), is_primary=True)] = 5
    rate: Annotated[float, Field(gt=0, le=10), FormField(_("Rate α"))] = 0.3
    iterations: Annotated[int, Field(ge=1, le=2000), FormField(_("Most iterations"))] = 100


class MeanSquaredErrors(NamedTuple):
    training: float
    validation: float


class RegularisationProblem(TrainValidationProblem[RegularisationParams]):
    """The features are the powers of x from 1 to `degree`, standardised on the training half."""

    sources = REGULARISATION_SOURCES
    min_point_count = 4

    @property
    def uses_descent(self) -> bool:
        """Whether the run is gradient descent for one λ, and not a path over `lambdas`."""
        return self.params.method == "decay"

    @property
    def rho(self) -> float:
        """The L1 fraction of the penalty."""
        return {"lasso": 1, "elastic": self.params.mix}.get(self.params.method, 0)

    @cached_property
    def training_data(self) -> tuple[Floats, Floats]:
        """The features X, shape (m, degree), and the centred targets y, shape (m,)."""
        x, y = self._training_points.T
        return self.compute_features(x), y - self.intercept

    @property
    def training_count(self) -> int:
        return len(self._training_points)

    @cached_property
    def intercept(self) -> float:
        return float(self._training_points[:, 1].mean())

    @cached_property
    def lambdas(self) -> list[float]:
        """Increasing round values of λ, up to one that makes every coefficient 0 or nearly so."""
        X, y = self.training_data
        lambda_of_all_zeros = np.abs(X.T @ y).max() / self.rho if self.rho else 0
        max_lambda = lambda_of_all_zeros or MAX_RIDGE_LAMBDA_PER_EXAMPLE * len(y)
        mantissas, count = self._choose_lambda_spacing()
        grid = [float(f"{mantissa}e{exponent}") for exponent in LAMBDA_EXPONENTS for mantissa in mantissas]
        stop = max(int(np.searchsorted(grid, max_lambda)) + 1, count)
        return grid[stop - count : stop]

    def compute_features(self, x: Floats) -> Floats:
        mean, deviation = self._power_scaling
        return (self._compute_powers(x) - mean) / deviation

    def predict(self, theta: Floats, x: Floats) -> Floats:
        return self.intercept + self.compute_features(x) @ theta

    def compute_errors(self, theta: Floats) -> MeanSquaredErrors:
        residuals = self.intercept + self._all_features @ theta - self.sample.x[:, 1]
        return MeanSquaredErrors(*(compute_mean_square(residuals[rows]) for rows in self.split_indices))

    def _choose_lambda_spacing(self) -> tuple[tuple[int, ...], int]:
        """The leading digits of the values of λ in each decade, and the number of values."""
        if self.params.degree == 2:
            return (1, 2, 5), 9 if self.rho else 11
        return ((1, 3), 11) if self.rho else ((1,), 13)

    @cached_property
    def _training_points(self) -> Floats:
        return self.sample.x[self.split_indices[0]]

    @cached_property
    def _all_features(self) -> Floats:
        return self.compute_features(self.sample.x[:, 0])

    @cached_property
    def _x_scaling(self) -> tuple[float, float]:
        """The origin and the unit of x. An x that excludes 0 is centred, or its powers would be collinear."""
        x = self.sample.x[:, 0]
        origin = float(x.mean()) if x.min() * x.max() > 0 else 0
        return origin, float(np.ptp(x)) or 1

    @cached_property
    def _power_scaling(self) -> tuple[Floats, Floats]:
        return compute_mean_and_std(self._compute_powers(self._training_points[:, 0]))

    def _compute_powers(self, x: Floats) -> Floats:
        origin, unit = self._x_scaling
        return np.asarray(((x[:, None] - origin) / unit) ** np.arange(1, self.params.degree + 1))


class RegularisationForm(PointForm[RegularisationProblem]):
    def get_hidden_fields(self) -> set[str]:
        names = super().get_hidden_fields()
        if not self.problem.uses_descent:
            names |= {"strength", "rate", "iterations"}
        if self.params.method != "elastic":
            names.add("mix")
        return names
