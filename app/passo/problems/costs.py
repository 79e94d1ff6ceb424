"""Cost functions of two parameters: a straight line's squared error, and two non-convex landscapes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.gradient_descent import Batch, soft_threshold
from passo.algorithms.precision import RESOLUTION, compute_mean

GRADIENT_TOLERANCE = 1e-9  # relative to the magnitude of the data
FIT_TOLERANCE = 1e-6  # of the fitted values, relative to the standard deviation of y


class LineCost:
    """J = Σ (ŷ − y)² / 2n + l1 |β₁| + l2 β₁² / 2, where ŷ = β₀ + β₁ x. The intercept is not penalised."""

    def __init__(self, x: Floats, y: Floats, l1: float = 0, l2: float = 0) -> None:
        self.x, self.y, self.l2 = x, y, l2
        self.l1 = np.array([0, l1], dtype=float)
        self.x_mean, self.y_mean = float(compute_mean(x)), float(compute_mean(y))
        x_centered, y_centered = x - self.x_mean, y - self.y_mean
        self.x_variance = float(np.mean(x_centered**2))
        self.gradient_tolerance = self._compute_gradient_tolerance()
        self._covariance = float(np.mean(x_centered * y_centered))
        self._least_squares_slope = self._covariance / self.x_variance if self.x_variance else 0.0
        self._residual_variance = float(np.mean((y_centered - self._least_squares_slope * x_centered) ** 2))

    def _compute_gradient_tolerance(self) -> Floats:
        """A gradient within this puts the line within about `FIT_TOLERANCE` of the optimum.

        If x is far from 0, J is ill-conditioned, and its gradient is small even far from the optimum.
        """
        x_rms, y_rms = np.sqrt(np.mean(self.x**2)), np.sqrt(np.mean(self.y**2))
        y_deviation = np.sqrt(np.mean((self.y - self.y_mean) ** 2)) or 1
        fit_tolerance = max(FIT_TOLERANCE * y_deviation, 5 * RESOLUTION * y_rms)
        if self.x_variance:
            fit_tolerance *= np.sqrt(self.x_variance) / x_rms
        return np.asarray(min(GRADIENT_TOLERANCE * y_rms, fit_tolerance) * np.array([1, x_rms]))

    def compute_cost(self, *beta: Floats) -> Floats:
        """β₀ and β₁ may be arrays. The error is computed from the data's moments, in constant time."""
        b0, b1 = beta
        mean_error = b0 + b1 * self.x_mean - self.y_mean
        slope_error = b1 - self._least_squares_slope
        squared_error = self._residual_variance + mean_error**2 + self.x_variance * slope_error**2
        return np.asarray(squared_error / 2 + self.l1[1] * np.abs(b1) + self.l2 * b1**2 / 2)

    def compute_gradient(self, beta: Floats, batch: Batch) -> Floats:
        x, y = (self.x, self.y) if batch is None else (self.x[batch], self.y[batch])
        residuals = beta[0] + beta[1] * x - y
        return np.array([residuals.sum() / len(x), residuals @ x / len(x) + self.l2 * beta[1]])

    @property
    def slope_curvature(self) -> float:
        """The second derivative of J in β₁, when the line turns about the mean of x."""
        return self.x_variance + self.l2

    @property
    def minimizer(self) -> Floats:
        """The β that minimises J."""
        slope = 0.0
        if self.slope_curvature:
            slope = float(soft_threshold(np.array(self._covariance), self.l1[1])) / self.slope_curvature
        return np.array([self.y_mean - slope * self.x_mean, slope])

    @property
    def hessian(self) -> Floats:
        return np.array([[1, self.x_mean], [self.x_mean, self.x_mean**2 + self.x_variance + self.l2]])


@dataclass(frozen=True)
class Landscape:
    """A cost that is a formula in (β₀, β₁), with no data."""

    cost_function: Callable[[Floats, Floats], Floats]
    gradient_function: Callable[[float, float], tuple[float, float]]
    minimizer: Floats  # the β of the global minimum
    default_start: tuple[float, float]
    plot_corners: tuple[tuple[float, float], tuple[float, float]]  # a plot includes this rectangle
    l1 = np.zeros(2)
    gradient_tolerance = np.full(2, 1e-6)

    def compute_cost(self, *beta: Floats) -> Floats:
        return self.cost_function(*beta)

    def compute_gradient(self, beta: Floats, batch: Batch) -> Floats:
        return np.array(self.gradient_function(*beta))


LANDSCAPES = {
    "valleys": Landscape(
        cost_function=lambda a, b: (a**2 - 1) ** 2 + 0.4 * a + b**2 / 2 + 0.5,
        gradient_function=lambda a, b: (4 * a * (a**2 - 1) + 0.4, b),
        minimizer=np.array([np.roots([4, 0, -4, 0.4]).real.min(), 0]),
        default_start=(1.7, 1.2),
        plot_corners=((-1.7, -1.4), (1.7, 1.4)),
    ),
    # Rosenbrock's function, with a factor of 5 in place of 100.
    "banana": Landscape(
        cost_function=lambda a, b: (1 - a) ** 2 + 5 * (b - a**2) ** 2,
        gradient_function=lambda a, b: (2 * (a - 1) - 20 * a * (b - a**2), 10 * (b - a**2)),
        minimizer=np.ones(2),
        default_start=(-1.2, 1.8),
        plot_corners=((-1.5, -0.6), (1.5, 2)),
    ),
}
