"""What the cross-validation lesson's components, narrators and questions share."""

from passo.algorithms.cross_validation import ERROR_DECIMALS, EstimateStep, ValidationStep
from passo.lessons.cross_validation.problem import CrossValidationProblem
from passo.sdk import Highlight, Markup, ViewContext
from passo.sdk.panels import Role
from passo.sdk.points import PointPresenter

HELD_OUT_ROLE: Role = "current"
ERROR_TOLERANCE = 10.0**-ERROR_DECIMALS

Context = ViewContext[CrossValidationProblem, ValidationStep]


class ValidationPresenter(PointPresenter[CrossValidationProblem, ValidationStep]):
    def format_mean_error(self, step: EstimateStep) -> Markup:
        return self.localizer.format_formula(
            "E = ({terms}) / {n}<br>= {E}",
            terms=self.localizer.format_terms(step.errors, max_count=5),
            n=len(step.errors),
            E=Highlight(step.mean_error),
        )
