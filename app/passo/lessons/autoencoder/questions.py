"""Questions on the followed example's forward pass."""

from passo.algorithms.autoencoder import AutoencoderPass, Encoded, ForwardStep, LossComputed, Sampled
from passo.lessons.autoencoder.presenter import AutoencoderPresenter
from passo.sdk import Question, StepContext, asks, create_numeric_question


class AutoencoderQuestions(AutoencoderPresenter):
    @asks(Encoded)
    def ask_unit_output(self, current: StepContext[Encoded]) -> Question:
        localizer, values = self.localizer, self._propagate_example(current.step)
        weights = self.get_first_unit_weights(current.step.w)
        b, w, x = weights[0], weights[1:], values.x_tilde[0]
        return create_numeric_question(
            localizer.format_message("What does the encoder's first unit give for this example?"),
            self.first_unit_name,
            values.encoding.forward_pass.y[1][0, 0],
            localizer.format_formula(
                "{unit}<br>b = {b}; w = {w}<br>x = {x}",
                unit=self.format_first_unit(localizer.format_formula("b + w·x")),
                b=b,
                w=localizer.format_vector(w),
                x=localizer.format_vector(x),
            ),
            (b + w @ x, localizer.format_message("Now apply the activation function.")),
        )

    @asks(Sampled)
    def ask_code(self, current: StepContext[Sampled]) -> Question:
        localizer, values = self.localizer, self._propagate_example(current.step)
        mu, sigma = values.encoding.mu[0, 0], values.encoding.sigma[0, 0]
        epsilon = self.problem.epsilon[self.example_index, 0]
        return create_numeric_question(
            localizer.format_message("The noise ε is drawn from N(0, 1). Which code z does it give?"),
            "z₁",
            values.z[0, 0],
            localizer.format_formula(
                "μ = {mu}{separator} σ = {sigma}<br>ε = {epsilon}",
                mu=mu,
                sigma=sigma,
                epsilon=epsilon,
                separator=localizer.separator,
            ),
            (
                mu + sigma**2 * epsilon,
                localizer.format_message("σ is the standard deviation, not the variance."),
            ),
        )

    @asks(LossComputed)
    def ask_error(self, current: StepContext[LossComputed]) -> Question:
        localizer, values = self.localizer, self._propagate_example(current.step)
        return create_numeric_question(
            localizer.format_message("What is this example's reconstruction error?"),
            "‖x − x̂‖²",
            values.error[0],
            localizer.format_formula(
                "x = {x}<br>x̂ = {x_hat}",
                x=localizer.format_vector(self.problem.x[self.example_index]),
                x_hat=localizer.format_vector(values.x_hat[0]),
            ),
            (values.error[0] ** 0.5, localizer.format_message("That is the distance, before squaring.")),
        )

    def _propagate_example(self, step: ForwardStep) -> AutoencoderPass:
        """The forward pass of the followed example alone, whose arrays have one row."""
        return self.problem.propagate_rows(step.w, [self.example_index])
