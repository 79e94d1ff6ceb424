"""The regularisation lesson's view."""

from collections.abc import Sequence

from passo.algorithms.regularisation import (
    RegularisationStep,
    minimize_cost,
    regularisation_path,
    weight_decay,
)
from passo.lessons.regularisation.coefficients import CoefficientPathPlot, ConstraintPlot
from passo.lessons.regularisation.components import ErrorPlot, FitPlot
from passo.lessons.regularisation.narration import DecayNarrator, PathNarrator
from passo.lessons.regularisation.problem import RegularisationProblem
from passo.lessons.regularisation.questions import DecayQuestions, PathQuestions
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, StepContext, _
from passo.sdk.points import PointView


def compute_validation_error(
    problem: RegularisationProblem, current: StepContext[RegularisationStep]
) -> float:
    return problem.compute_errors(current.step.theta).validation


VALIDATION_ERROR = Metric(_("Validation error"), compute_validation_error, allow_log_scale=True)


class RegularisationView(PointView[RegularisationProblem, RegularisationStep]):
    def create_layout(self) -> Layout:
        context = self.context
        errors = ErrorPlot(context)
        coefficients = (
            ConstraintPlot(context)
            if self.params.degree == 2
            else CoefficientPathPlot(context, errors.panel.x)
        )
        return Layout(main=FitPlot(context), beside=coefficients, side=errors, main_width_fraction=0.52)

    def get_code_listing(self) -> CodeListing:
        if self.problem.uses_descent:
            return CodeListing([weight_decay])
        return CodeListing([regularisation_path, minimize_cost], variants=[self.params.method])

    def create_narrators(self) -> Sequence[object]:
        narrator_type = DecayNarrator if self.problem.uses_descent else PathNarrator
        return [narrator_type(self.context)]

    def create_quiz(self) -> Quiz:
        if self.problem.uses_descent:
            return DecayQuestions(self.context).create_quiz()
        return PathQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, last = self.localizer, self.steps[-1]
        validation_error = self.problem.compute_errors(last.theta).validation
        summary = {
            "λ": localizer.format_number(last.lam),
            localizer.format_text("validation"): localizer.format_number(validation_error),
            localizer.format_text("zeros"): str((last.theta == 0).sum()),
        }
        return ComparisonSpec(VALIDATION_ERROR, lambda current: current.step.theta.tobytes(), summary)
