"""The sentence and formula of each step of the decomposition."""

from passo.algorithms.bias_variance import (
    Averaged,
    BiasComputed,
    DegreeChosen,
    DegreeTried,
    Drawn,
    ErrorStep,
    FitsStep,
    Fitted,
    Started,
    Summed,
    VarianceComputed,
)
from passo.lessons.bias_variance.components import BIAS_ROLE, VARIANCE_ROLE
from passo.lessons.bias_variance.problem import BiasVarianceProblem
from passo.sdk import Highlight, Markup, Narration, Presenter, StepContext, _, narrates

ERROR_TOLERANCE = 1e-12


class BiasVarianceNarrator(Presenter[BiasVarianceProblem, FitsStep]):
    """The formulas use the fits' predictions at the probe."""

    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        localizer = self.localizer
        sentence = localizer.format_message(
            "The learner never sees the true curve, only noisy samples of it. We know it, so we can see where the error comes from."
        )
        formula = localizer.format_formula(
            "y = f(x) + ε{separator} σ = {sigma}<br>f({x}) ≈ {f}",
            separator=localizer.separator,
            sigma=self.params.noise,
            x=self.problem.probe_x,
            f=Highlight(self.problem.probe_truth, "best"),
        )
        return Narration(sentence, formula)

    @narrates(Drawn)
    def narrate_sample(self, current: StepContext[Drawn]) -> Narration:
        sentence = self.localizer.format_message(
            "Draw sample {number}: the same {size} values of x, with fresh noise on each y.",
            number=Highlight(len(current.step.fits) + 1),
            size=self.params.size,
        )
        return Narration(sentence, self.localizer.format_formula("y = f(x) + ε"))

    @narrates(Fitted)
    def narrate_fit(self, current: StepContext[Fitted]) -> Narration:
        step, problem = current.step, self.problem
        prediction = step.fits[-1, problem.probe_index]
        values = {
            "x": problem.probe_x,
            "h": Highlight(prediction),
            "f": Highlight(problem.probe_truth, "best"),
        }
        sentence = self.localizer.format_message(
            "Fit degree {degree} to sample {n}. At x₀ = {x} it predicts {h:2}, where the truth is {f:2}.",
            degree=Highlight(step.degree),
            n=len(step.fits),
            **values,
        )
        formula = self.localizer.format_formula(
            "h({x}) − f({x}) ≈ {h} − {f:p} ≈ {difference}",
            difference=prediction - problem.probe_truth,
            **values,
        )
        return Narration(sentence, formula)

    @narrates(Averaged)
    def narrate_average(self, current: StepContext[Averaged]) -> Narration:
        localizer, step = self.localizer, current.step
        predictions = step.fits[:, self.problem.probe_index]
        sentence = localizer.format_message(
            "Average the {n} fits. The luck of each sample cancels out, leaving what degree {degree} typically predicts.",
            n=len(predictions),
            degree=Highlight(step.degree),
        )
        formula = localizer.format_formula(
            "h̄({x}) ≈ ({terms}) / {n} ≈ {mean}",
            x=self.problem.probe_x,
            terms=localizer.format_terms(predictions.tolist(), spec="2p"),
            n=len(predictions),
            mean=Highlight(predictions.mean()),
        )
        return Narration(sentence, formula)

    @narrates(BiasComputed)
    def narrate_bias(self, current: StepContext[BiasComputed]) -> Narration:
        mean, truth = current.step.fits[:, self.problem.probe_index].mean(), self.problem.probe_truth
        probe_bias = Highlight((mean - truth) ** 2, BIAS_ROLE)
        sentence = self.localizer.format_message(
            "Bias is how far the average fit is from the truth. Squared, it is {probe_bias} at x₀, and {bias} over all x.",
            probe_bias=probe_bias,
            bias=Highlight(current.step.bias2, BIAS_ROLE),
        )
        formula = self.localizer.format_formula(
            "(h̄ − f)² ≈ ({mean} − {f:p})² ≈ {probe_bias}",
            mean=Highlight(mean),
            f=Highlight(truth, "best"),
            probe_bias=probe_bias,
        )
        return Narration(sentence, formula)

    @narrates(VarianceComputed)
    def narrate_variance(self, current: StepContext[VarianceComputed]) -> Narration:
        localizer = self.localizer
        predictions = current.step.fits[:, self.problem.probe_index]
        probe_variance = Highlight(predictions.var(), VARIANCE_ROLE)
        squares = [
            localizer.format_formula("{deviation:2p}²", deviation=deviation)
            for deviation in predictions - predictions.mean()
        ]
        sentence = localizer.format_message(
            "Variance is how much the fits scatter around their own average: {probe_variance} at x₀, and {variance} over all x.",
            probe_variance=probe_variance,
            variance=Highlight(current.step.variance, VARIANCE_ROLE),
        )
        formula = localizer.format_formula(
            "Σ (h − h̄)² / {n}<br>≈ ({terms}) / {n} ≈ {probe_variance}",
            n=len(predictions),
            terms=localizer.format_terms(squares),
            probe_variance=probe_variance,
        )
        return Narration(sentence, formula)

    @narrates(Summed)
    def narrate_sum(self, current: StepContext[Summed]) -> Narration:
        localizer, step = self.localizer, current.step
        if max(step.bias2, step.variance) <= self.problem.noise_variance / 2 + ERROR_TOLERANCE:
            diagnosis = _("Bias and variance are both small.")
        elif step.bias2 > step.variance:
            diagnosis = _("Bias outweighs variance: underfitting.")
        else:
            diagnosis = _("Variance outweighs bias: overfitting.")
        sentence = localizer.format_message(
            "With the noise, which no model can predict, a new example costs {error}.",
            error=Highlight(step.error),
        )
        return Narration(sentence + " " + localizer.format_message(diagnosis), self._format_error(step))

    @narrates(DegreeTried)
    def narrate_trial(self, current: StepContext[DegreeTried]) -> Narration:
        localizer, step = self.localizer, current.step
        if step.degree == 0:
            sentence = localizer.format_message(
                "Now try every degree on the same samples. Degree 0 is a flat line, with an error of {error}.",
                error=Highlight(step.error),
            )
            return Narration(sentence, self._format_error(step))
        previous = current.find_previous(DegreeTried)
        if step.bias2 + step.variance < previous.bias2 + previous.variance - ERROR_TOLERANCE:
            message = _(
                "Degree {degree} changes bias² by {bias_change:+} and variance by {variance_change:+}: the extra freedom pays."
            )
        else:
            message = _(
                "Degree {degree} changes bias² by {bias_change:+} and variance by {variance_change:+}: the extra freedom does not pay."
            )
        sentence = localizer.format_message(
            message,
            degree=Highlight(step.degree),
            bias_change=Highlight(step.bias2 - previous.bias2, BIAS_ROLE),
            variance_change=Highlight(step.variance - previous.variance, VARIANCE_ROLE),
        )
        return Narration(sentence, self._format_error(step))

    @narrates(DegreeChosen)
    def narrate_choice(self, current: StepContext[DegreeChosen]) -> Narration:
        sentence = self.localizer.format_message(
            "Degree {degree} has the lowest error, {error}: it is the best trade between bias and variance.",
            degree=Highlight(current.step.degree),
            error=Highlight(current.step.error),
        )
        return Narration(sentence, self._format_error(current.step))

    def _format_error(self, step: ErrorStep) -> Markup:
        localizer = self.localizer
        return localizer.join_lines(
            localizer.format_message("error = bias² + variance + σ²"),
            localizer.format_formula(
                "≈ {bias} + {variance} + {noise} ≈ {error}",
                bias=Highlight(step.bias2, BIAS_ROLE),
                variance=Highlight(step.variance, VARIANCE_ROLE),
                noise=self.problem.noise_variance,
                error=Highlight(step.error),
            ),
        )
