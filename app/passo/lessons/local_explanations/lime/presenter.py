"""What LIME's components, narrator and questions share."""

from functools import cached_property

import numpy as np

from passo.algorithms.local_explanations.lime import Explained
from passo.lessons.local_explanations.presenter import LocalPresenter
from passo.lessons.local_explanations.problem import LocalProblem
from passo.sdk import Step, ViewContext, find_last_step

MAX_DRAWN_SAMPLES = 400
# Below either minimum, the linear model is no explanation.
MIN_SLOPE = 0.005
MIN_R_SQUARED = 0.4
MIN_REPORTED_VARIANCE = 1e-12  # of the predictions; below it, R² is rounding error


class LimePresenter(LocalPresenter):
    def __init__(self, context: ViewContext[LocalProblem, Step]) -> None:
        super().__init__(context)
        self.explanation = find_last_step(self.steps, Explained)
        self.intercept, self.slopes = self.explanation.coefficients[0], self.explanation.slopes
        self.steepest_axis = int(np.abs(self.slopes).argmax())
        self.has_slope = bool(abs(self.slopes[self.steepest_axis]) >= MIN_SLOPE)
        self.has_good_fit = self.explanation.r_squared >= MIN_R_SQUARED
        # Formulas and questions use the drawn sample whose weight is nearest to 0.5.
        tracked_index = np.abs(self.explanation.pi[:MAX_DRAWN_SAMPLES] - 0.5).argmin()
        self.tracked_offset = self.explanation.u[tracked_index]
        self.tracked_weight = self.explanation.pi[tracked_index]

    @cached_property
    def variances(self) -> tuple[float, float]:
        """The residual and the total variance of the predictions, both weighted."""
        u, p, pi = self.explanation.u, self.explanation.p, self.explanation.pi
        weights = pi / pi.max()
        residuals = p - self.intercept - u @ self.slopes
        deviations = p - np.average(p, weights=weights)
        return (
            float(np.average(residuals**2, weights=weights)),
            float(np.average(deviations**2, weights=weights)),
        )
