"""The sentence and formula of each step of a learning curve."""

from passo.algorithms.learning_curves import (
    SIGNIFICANT_RATIO,
    CurveStep,
    Diagnosed,
    ExamplesAdded,
    Fitted,
    Started,
    Validated,
)
from passo.algorithms.polynomials import Polynomial
from passo.lessons.learning_curves.problem import LearningCurveProblem
from passo.sdk import Highlight, Ints, Markup, Narration, Presenter, StepContext, _, narrates
from passo.sdk.points import TRAINING_ROLE, VALIDATION_ROLE

MIN_DIAGNOSTIC_SIZE = 10  # with fewer training examples, variance hides any bias


class LearningCurveNarrator(Presenter[LearningCurveProblem, CurveStep]):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "Set {n} examples aside for validation. They are never fitted, so they stand for new data.",
            n=Highlight(len(self.problem.validation_rows), VALIDATION_ROLE),
        )
        return Narration(sentence)

    @narrates(ExamplesAdded)
    def narrate_addition(self, current: StepContext[ExamplesAdded]) -> Narration:
        m, previous_m = current.step.m, current.find_previous(CurveStep).m
        sentence = self.localizer.format_plural(
            "Take one more training example, for {m} in all.",
            "Take {n} more training examples, for {m} in all.",
            m - previous_m,
            m=Highlight(m),
        )
        formula = self.localizer.format_formula(
            "m = {old} + {added} = {m}", old=previous_m, added=m - previous_m, m=Highlight(m)
        )
        return Narration(sentence, formula)

    @narrates(Fitted)
    def narrate_fit(self, current: StepContext[Fitted]) -> Narration:
        localizer, step, degree = self.localizer, current.step, self.params.degree
        error = Highlight(step.training_error, TRAINING_ROLE)
        if step.m <= degree + 1:
            message = _(
                "With only {m} examples, degree {degree} can pass through them all. Its training error of {training} says nothing yet."
            )
        else:
            message = _(
                "Fit the {m} examples. They outnumber the coefficients, so the curve must compromise: its training error is {training}."
            )
        rows = self.problem.training_rows[: step.m]
        return Narration(
            localizer.format_message(message, m=Highlight(step.m), degree=degree, training=error),
            self._format_error(localizer.format_message("training"), step.h, rows, error),
        )

    @narrates(Validated)
    def narrate_validation(self, current: StepContext[Validated]) -> Narration:
        localizer, step = self.localizer, current.step
        error = Highlight(step.validation_error, VALIDATION_ROLE)
        if step.validation_error > SIGNIFICANT_RATIO * step.training_error:
            message = _(
                "In validation the error is {validation}, far above {training}: the curve has learnt the quirks of its own examples."
            )
        else:
            message = _(
                "In validation the error is {validation}, against {training} in training: what the curve learnt carries over."
            )
        return Narration(
            localizer.format_message(
                message, validation=error, training=Highlight(step.training_error, TRAINING_ROLE)
            ),
            self._format_error(
                localizer.format_message("validation"), step.h, self.problem.validation_rows, error
            ),
        )

    @narrates(Diagnosed)
    def narrate_diagnosis(self, current: StepContext[Diagnosed]) -> Narration:
        localizer, step, noise = self.localizer, current.step, self.problem.noise_variance
        if step.diagnosis == "bias":
            message = _(
                "High bias: even the training error is far above the noise. More data will not help; a richer model will."
            )
        elif step.diagnosis == "good":
            message = _(
                "A good fit: the two curves have met near the noise, so little is left to gain from data or from the model."
            )
        elif step.m < MIN_DIAGNOSTIC_SIZE:
            message = _(
                "High variance: with so few examples, any model learns their quirks. Only more data can tell whether it has bias too."
            )
        else:
            message = _(
                "High variance: a wide gap remains between the curves. More data, or a simpler model, will narrow it."
            )
        formula = localizer.join_lines(
            localizer.format_message(
                "training − noise ≈ {training} − {noise} ≈ {difference}",
                training=Highlight(step.training_error, TRAINING_ROLE),
                noise=noise,
                difference=step.training_error - noise,
            ),
            localizer.format_message(
                "validation − training ≈ {difference}", difference=step.validation_error - step.training_error
            ),
        )
        return Narration(localizer.format_message(message), formula)

    def _format_error(self, name: str, h: Polynomial, rows: Ints, error: Highlight) -> Markup:
        """The formula of the mean squared `error` of `h` on the points at `rows`."""
        localizer = self.localizer
        x, y = self.problem.sample.x[rows].T
        residuals = h(x) - y
        terms = localizer.format_series(
            len(rows), lambda index: localizer.format_formula("{residual:2p}²", residual=residuals[index])
        )
        return localizer.format_formula(
            "{name} = Σ (h(x) − y)² / {n}<br>≈ ({terms}) / {n} ≈ {error}",
            name=name,
            n=len(rows),
            terms=terms,
            error=error,
        )
