"""Questions on the two errors, and on the diagnosis that they give."""

from dataclasses import replace

from passo.algorithms.learning_curves import (
    SIGNIFICANT_RATIO,
    CurveStep,
    Diagnosed,
    Fitted,
    ModelStep,
    Validated,
)
from passo.lessons.learning_curves.components import FitPlot
from passo.lessons.learning_curves.problem import LearningCurveProblem
from passo.sdk import (
    Highlight,
    Ints,
    Markup,
    Presenter,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_choice_question,
    create_numeric_question,
    find_step_indices,
    find_steps,
)
from passo.sdk.formatting import format_list
from passo.sdk.panels import PanelState, Slot

MAX_LISTED_RESIDUALS = 8


class LearningCurveQuestions(Presenter[LearningCurveProblem, CurveStep]):
    def create_quiz(self) -> Quiz:
        steps = self.steps
        # A fit that interpolates its examples has no training error to compute.
        fits = [
            index for index in find_step_indices(steps, Fitted) if steps[index].m > self.params.degree + 1
        ]
        indices = [
            *fits[:5:2],
            *find_step_indices(steps, Validated)[-2:],
            *find_step_indices(steps, Diagnosed),
        ]
        return collect_questions(self, sorted(indices))

    @asks(Fitted)
    def ask_training_error(self, current: StepContext[Fitted]) -> Question:
        localizer, step = self.localizer, current.step
        prompt = localizer.format_message(
            "The curve is fitted to {m} examples. What is its mean squared error on them?",
            m=Highlight(step.m),
        )
        earlier = find_steps(self.steps[: current.index], Validated)
        previous = earlier[-1].training_error if earlier else None
        rows = self.problem.training_rows[: step.m]
        return self._create_error_question(
            current, prompt, localizer.format_text("training"), rows, step.training_error, previous
        )

    @asks(Validated)
    def ask_validation_error(self, current: StepContext[Validated]) -> Question:
        localizer, step = self.localizer, current.step
        prompt = localizer.format_message(
            "The curve is fitted to {m} examples. What is its mean squared error in validation?",
            m=Highlight(step.m),
        )
        earlier = find_steps(self.steps[: current.index], Validated)
        previous = earlier[-1].validation_error if earlier else None
        rows = self.problem.validation_rows
        return self._create_error_question(
            current, prompt, localizer.format_text("validation"), rows, step.validation_error, previous
        )

    @asks(Diagnosed)
    def ask_diagnosis(self, current: StepContext[Diagnosed]) -> Question:
        localizer, step = self.localizer, current.step
        labels = {
            "bias": localizer.format_text("High bias"),
            "variance": localizer.format_text("High variance"),
            "good": localizer.format_text("A good fit"),
        }
        errors = {
            localizer.format_message("noise"): self.problem.noise_variance,
            localizer.format_message("training"): step.training_error,
            localizer.format_message("validation"): step.validation_error,
        }
        question = create_choice_question(
            localizer.format_message(
                "What do these errors say about the model? Only a ratio above {ratio} counts as a gap. Check for bias first.",
                ratio=SIGNIFICANT_RATIO,
            ),
            {label: diagnosis == step.diagnosis for diagnosis, label in labels.items()},
            localizer.format_message(
                "Training error far above the noise means bias. A wide gap between the curves means variance."
            ),
            localizer.join_lines(
                *(
                    localizer.format_formula("{name} = {error}", name=name, error=error)
                    for name, error in errors.items()
                )
            ),
        )
        return replace(question, panel_states=self._render_fit(current))

    def _create_error_question(
        self,
        current: StepContext[ModelStep],
        prompt: Markup,
        label: str,
        rows: Ints,
        error: float,
        previous: float | None,
    ) -> Question:
        """Asks for the mean squared `error` on `rows`, from their residuals or from the sum of their squares."""
        localizer, step = self.localizer, current.step
        if len(rows) <= MAX_LISTED_RESIDUALS:
            x, y = self.problem.sample.x[rows].T
            residuals = format_list((step.h(x) - y).tolist(), localizer, 4)
            given_values = localizer.format_formula("h(x) − y: {residuals}", residuals=residuals)
        else:
            given_values = localizer.join_lines(
                localizer.format_formula("Σ (h(x) − y)² = {total}", total=error * len(rows)),
                localizer.format_message(
                    "training: {m}; validation: {n}", m=step.m, n=len(self.problem.validation_rows)
                ),
            )
        return create_numeric_question(
            prompt,
            label,
            error,
            given_values,
            (
                error * len(rows),
                localizer.format_message("That is the sum. Divide it by the number of its terms."),
            ),
            previous=previous,
            panel_states=self._render_fit(current),
        )

    def _render_fit(self, current: StepContext[CurveStep]) -> dict[Slot, PanelState]:
        """The main panel of the answering step, which shows the residuals in question."""
        return {"main": FitPlot(self.context).render(current)}
