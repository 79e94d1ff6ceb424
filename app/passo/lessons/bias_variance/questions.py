"""Questions on the average prediction, the bias, the variance and the expected error."""

from dataclasses import replace

from passo.algorithms.bias_variance import (
    Averaged,
    BiasComputed,
    DegreeTried,
    ErrorStep,
    FitsStep,
    Summed,
    VarianceComputed,
)
from passo.lessons.bias_variance.components import FitsPlot, ProbePlot
from passo.lessons.bias_variance.problem import BiasVarianceProblem
from passo.sdk import (
    Highlight,
    Presenter,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.formatting import format_list

MAX_LISTED_PREDICTIONS = 8


class BiasVarianceQuestions(Presenter[BiasVarianceProblem, FitsStep]):
    def create_quiz(self) -> Quiz:
        steps = self.steps
        indices = find_step_indices(steps, Averaged, BiasComputed, VarianceComputed, Summed)
        # Only the degrees above the chosen one have an error that no earlier step has shown.
        trials = [
            index
            for index in find_step_indices(steps, DegreeTried)
            if steps[index].degree > self.params.degree
        ]
        return collect_questions(self, indices + trials[:2])

    @asks(Averaged)
    def ask_average(self, current: StepContext[Averaged]) -> Question:
        localizer = self.localizer
        predictions = current.step.fits[:, self.problem.probe_index]
        if len(predictions) <= MAX_LISTED_PREDICTIONS:
            given_values = localizer.format_formula(
                "h(x₀): {values}", values=format_list(predictions.tolist(), localizer, 4)
            )
        else:
            given_values = localizer.format_formula(
                "Σ h(x₀) = {total}<br>n = {n}", total=predictions.sum(), n=len(predictions)
            )
        prompt = localizer.format_message(
            "What does the average of the {n} fits predict at the probe x₀?", n=len(predictions)
        )
        return create_numeric_question(prompt, "h̄(x₀)", float(predictions.mean()), given_values)

    @asks(BiasComputed)
    def ask_bias(self, current: StepContext[BiasComputed]) -> Question:
        localizer, truth = self.localizer, self.problem.probe_truth
        mean = float(current.step.fits[:, self.problem.probe_index].mean())
        return create_numeric_question(
            localizer.format_message("What is the squared bias at the probe x₀?"),
            localizer.format_text("bias²"),
            (mean - truth) ** 2,
            localizer.format_formula("h̄(x₀) = {mean}<br>f(x₀) = {f}", mean=mean, f=truth),
            (mean - truth, localizer.format_message("That is the bias. Square it.")),
        )

    @asks(VarianceComputed)
    def ask_variance(self, current: StepContext[VarianceComputed]) -> Question:
        localizer = self.localizer
        predictions = current.step.fits[:, self.problem.probe_index]
        count, variance = len(predictions), float(predictions.var())
        if count <= MAX_LISTED_PREDICTIONS:
            deviations = format_list((predictions - predictions.mean()).tolist(), localizer, 4)
            given_values = localizer.format_formula("h − h̄: {deviations}", deviations=deviations)
        else:
            given_values = localizer.format_formula("Σ (h − h̄)² = {total}", total=variance * count)
        return create_numeric_question(
            localizer.format_message(
                "What is the variance of the {n} fits at the probe x₀? Divide by {n}.", n=count
            ),
            localizer.format_text("variance"),
            variance,
            given_values,
            (variance**0.5, localizer.format_message("That is the standard deviation. Square it.")),
        )

    @asks(Summed)
    def ask_error(self, current: StepContext[Summed]) -> Question:
        return self._create_error_question(current.step, previous=None)

    @asks(DegreeTried)
    def ask_trial_error(self, current: StepContext[DegreeTried]) -> Question:
        """Shows the new degree's fits, but not its bar, which is the answer."""
        question = self._create_error_question(current.step, current.find_previous(ErrorStep).error)
        fits, probe = FitsPlot(self.context).render(current), ProbePlot(self.context).render(current)
        return replace(question, panel_states={"main": fits, "beside": probe})

    def _create_error_question(self, step: ErrorStep, previous: float | None) -> Question:
        localizer, sigma = self.localizer, self.params.noise
        model_error = step.bias2 + step.variance
        return create_numeric_question(
            localizer.format_message(
                "With degree {degree}, what squared error should we expect on a new example?",
                degree=Highlight(step.degree),
            ),
            localizer.format_text("error"),
            step.error,
            localizer.join_lines(
                localizer.format_message(
                    "bias² ≈ {bias}; variance ≈ {variance}", bias=step.bias2, variance=step.variance
                ),
                localizer.format_message("noise: σ = {sigma}", sigma=sigma),
            ),
            (model_error, localizer.format_message("A new example has noise too: add σ².")),
            (model_error + sigma, localizer.format_message("The noise adds σ², not σ.")),
            previous=previous,
        )
