"""The sentence and formula of each autoencoder step."""

import numpy as np

from passo.algorithms.autoencoder import (
    AutoencoderPass,
    Corrupted,
    Decoded,
    Encoded,
    EvaluatedStep,
    Finished,
    Generated,
    LossComputed,
    Sampled,
    Started,
    WeightsUpdated,
)
from passo.lessons.autoencoder.presenter import AutoencoderPresenter
from passo.lessons.autoencoder.problem import PENALTY_SYMBOLS
from passo.sdk import Floats, Highlight, Markup, Narration, StepContext, narrates

COLLAPSED_KL = 0.05  # below it, the code carries no information
MAX_ERROR_FRACTION = 0.25  # of the data's variance, for generated points to resemble the data
PRIOR_MOMENT_RANGE = (0.6, 1.6)  # of the mean z², for the codes to resemble N(0, 1)
MIN_ACTIVE_OUTPUT = 0.01  # of a sparse code's unit


class AutoencoderNarrator(AutoencoderPresenter):
    """The stages of a forward pass follow the example at `example_index`."""

    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        localizer, code_size = self.localizer, self.model.code_size
        if self.problem.standardizer.is_rescaling:
            sentence = localizer.format_message(
                "The points are standardised first. The network must give back its own input, through a code of size {size}.",
                size=code_size,
            )
        else:
            sentence = localizer.format_message(
                "The network must give back its own input, through a code of size {size}. It needs no labels.",
                size=code_size,
            )
        return Narration(sentence, localizer.format_formula("x → z → x̂"))

    @narrates(Corrupted)
    def narrate_corruption(self, current: StepContext[Corrupted]) -> Narration:
        localizer = self.localizer
        sentence = localizer.format_message(
            "Add noise to the example. The network sees only the noisy point, and is judged against the clean one."
        )
        formula = localizer.format_formula(
            "x = {x}<br>x̃ = {x_tilde}",
            x=self._format_example(self.problem.x),
            x_tilde=self._format_example(self.get_forward_pass(current.index).x_tilde),
        )
        return Narration(sentence, formula)

    @narrates(Encoded)
    def narrate_encoding(self, current: StepContext[Encoded]) -> Narration:
        localizer, i, values = self.localizer, self.example_index, self.get_forward_pass(current.index)
        if self.model.kind == "variational":
            sentence = localizer.format_message(
                "The encoder gives no single code, but a normal distribution of them, with a mean μ and a deviation σ."
            )
            code = localizer.format_formula(
                "μ = {mu}; σ = {sigma}",
                mu=localizer.format_components(values.encoding.mu[i]),
                sigma=localizer.format_components(values.encoding.sigma[i]),
            )
        else:
            sentence = localizer.format_message(
                "The encoder turns the point {point} into its code z. That is all that the decoder will get.",
                point=self._format_example(values.x_tilde),
            )
            code = localizer.format_formula("z = {z}", z=Highlight(localizer.format_components(values.z[i])))
        return Narration(
            sentence, localizer.join_lines(self._format_unit_output(current.step.w, values), code)
        )

    @narrates(Sampled)
    def narrate_sampling(self, current: StepContext[Sampled]) -> Narration:
        localizer, i, values = self.localizer, self.example_index, self.get_forward_pass(current.index)
        sentence = localizer.format_message(
            "Draw ε from N(0, 1), and shift and stretch it. The chance is all in ε, so the gradient can pass through μ and σ."
        )
        formula = localizer.format_formula(
            "z = μ + σ ε<br>= {mu:2} + {sigma:2}·{epsilon:p} = {z:2}",
            mu=values.encoding.mu[i, 0],
            sigma=values.encoding.sigma[i, 0],
            epsilon=self.problem.epsilon[i, 0],
            z=Highlight(values.z[i, 0]),
        )
        return Narration(sentence, formula)

    @narrates(Decoded)
    def narrate_decoding(self, current: StepContext[Decoded]) -> Narration:
        localizer, x = self.localizer, self._format_example(self.problem.x)
        x_hat = Highlight(self._format_example(self.get_forward_pass(current.index).x_hat), "best")
        if current.step.iteration:
            sentence = localizer.format_message(
                "From the code alone, the trained decoder rebuilds {x_hat}. The example was {x}.",
                x_hat=x_hat,
                x=x,
            )
        else:
            sentence = localizer.format_message(
                "From the code alone, the untrained decoder guesses {x_hat}. The example was {x}.",
                x_hat=x_hat,
                x=x,
            )
        return Narration(sentence, localizer.format_formula("x̂ = {x_hat}", x_hat=x_hat))

    @narrates(LossComputed)
    def narrate_loss(self, current: StepContext[LossComputed]) -> Narration:
        localizer, i, values = self.localizer, self.example_index, self.get_forward_pass(current.index)
        error, penalty = Highlight(values.error[i], "pruned"), Highlight(values.penalty[i], "frontier")
        r1, r2 = self.problem.x[i] - values.x_hat[i]
        error_line = localizer.format_formula(
            "‖x − x̂‖² = {r1:p}² + {r2:p}² = {error:2}", r1=r1, r2=r2, error=error
        )
        if self.model.kind not in PENALTY_SYMBOLS:
            sentence = localizer.format_message(
                "The loss is the squared distance from the example to its reconstruction: {error}.",
                error=error,
            )
            return Narration(sentence, error_line)
        loss_line = localizer.format_formula(
            "L = {error} + {beta}·{penalty} = {L:2}",
            error=error,
            beta=self.model.beta,
            penalty=penalty,
            L=values.L[i],
        )
        if self.model.kind == "sparse":
            sentence = localizer.format_message(
                "The loss is the error, {error}, plus a charge for all the activity in the code, {penalty}.",
                error=error,
                penalty=penalty,
            )
            return Narration(sentence, localizer.join_lines(error_line, loss_line))
        sentence = localizer.format_message(
            "The loss has two terms: the error, {error}, wants distinct codes; the KL, {penalty}, pulls them all to N(0, 1).",
            error=error,
            penalty=penalty,
        )
        penalty_line = localizer.format_formula("KL = ½ (μ² + σ² − 1) − ln σ = {penalty}", penalty=penalty)
        return Narration(sentence, localizer.join_lines(error_line, penalty_line, loss_line))

    @narrates(WeightsUpdated)
    def narrate_update(self, current: StepContext[WeightsUpdated]) -> Narration:
        sentence = self.localizer.format_message(
            "Iteration {n}: the weights of both halves move together, and the mean squared error is now {error}.",
            n=current.step.iteration,
            error=Highlight(current.step.error, "pruned"),
        )
        return Narration(sentence, self._format_mean_loss(current.step))

    @narrates(Generated)
    def narrate_generation(self, current: StepContext[Generated]) -> Narration:
        localizer, step = self.localizer, current.step
        min_moment, max_moment = PRIOR_MOMENT_RANGE
        if step.penalty < COLLAPSED_KL:
            sentence = localizer.format_message(
                "The KL term won: every example gets the same N(0, 1), so the code says nothing, and new points all land on the mean."
            )
        elif step.error > MAX_ERROR_FRACTION * self.problem.x.var(axis=0).sum():
            sentence = localizer.format_message(
                "New points come from codes drawn from N(0, 1). With an error as high as {error}, they miss the data's shape.",
                error=Highlight(step.error, "pruned"),
            )
        elif not min_moment < np.mean(self.get_forward_pass(current.index).z ** 2) < max_moment:
            sentence = localizer.format_message(
                "New points come from N(0, 1), but the examples' codes have strayed from it, so the new points cover the data unevenly."
            )
        else:
            sentence = localizer.format_message(
                "Now draw codes from N(0, 1) and decode them. The examples' codes lie there too, so the new points resemble the data."
            )
        return Narration(sentence, self._format_mean_loss(step))

    @narrates(Finished)
    def narrate_finish(self, current: StepContext[Finished]) -> Narration:
        error = Highlight(current.step.error, "pruned")
        sentence = self._describe_outcome(self.get_forward_pass(current.index), error)
        return Narration(sentence, self._format_mean_loss(current.step))

    def _describe_outcome(self, values: AutoencoderPass, error: Highlight) -> Markup:
        """What a model that is not variational has learnt, given its final forward pass and mean `error`."""
        localizer, model = self.localizer, self.model
        if model.kind == "denoising":
            return localizer.format_message(
                "Noisy points have a mean squared error of {input_error}, and their reconstructions {error}. The lines show where it sends a grid of points.",
                input_error=float(model.compute_error(self.problem.x, values.x_tilde).mean()),
                error=error,
            )
        if model.kind == "sparse":
            return localizer.format_message(
                "On average, {active:1} of the {size} code units are on for an example, and the error is {error}.",
                active=Highlight((values.z > MIN_ACTIVE_OUTPUT).sum(axis=1).mean()),
                size=model.code_size,
                error=error,
            )
        if model.code_size > 1:
            return localizer.format_message(
                "The code is no narrower than the input, so the network can simply copy. The error is {error}, but a grid of stray points is copied too.",
                error=error,
            )
        if model.kind == "linear":
            return localizer.format_message(
                "A linear decoder can only draw a line, and the best line is PCA's. The error is {error}, against PCA's {pca}.",
                error=error,
                pca=self.problem.pca_baseline.error,
            )
        return localizer.format_message(
            "The decoder draws a curve, and the code says how far along it a point lies. The error is {error}, against {pca} for PCA's line.",
            error=error,
            pca=self.problem.pca_baseline.error,
        )

    def _format_example(self, points: Floats) -> str:
        """The row of `points` that belongs to the followed example."""
        return self.localizer.format_vector(points[self.example_index], 2)

    def _format_unit_output(self, w: Floats, values: AutoencoderPass) -> Markup:
        """The arithmetic of the encoder's first unit on the followed example."""
        localizer, i = self.localizer, self.example_index
        b, w1, w2 = self.get_first_unit_weights(w)
        x1, x2 = values.x_tilde[i]
        v = localizer.format_formula(
            "{b:2} + {w1:2p}·{x1:2p} + {w2:2p}·{x2:2p}", b=b, w1=w1, x1=x1, w2=w2, x2=x2
        )
        y = values.encoding.forward_pass.y[1][i, 0]
        return localizer.format_formula("{unit} = {y:2}", unit=self.format_first_unit(v), y=y)

    def _format_mean_loss(self, step: EvaluatedStep) -> Markup:
        """The mean error, and then the mean penalty, or PCA's error for a code of size 1."""
        html = "‖x − x̂‖² = {error}"
        if self.model.kind in PENALTY_SYMBOLS:
            html += f"<br>{PENALTY_SYMBOLS[self.model.kind]} = {{penalty}}"
        elif self.model.code_size == 1:
            html += "<br>PCA: {pca}"
        return self.localizer.format_formula(
            html,
            error=Highlight(step.error, "pruned"),
            penalty=Highlight(step.penalty, "frontier"),
            pca=self.problem.pca_baseline.error,
        )
