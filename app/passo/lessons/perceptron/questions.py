"""Questions on an example's activation, on whether it causes an update, and on the updated weights."""

from dataclasses import replace

from passo.algorithms.perceptron import (
    OutputComputed,
    PerceptronStep,
    WeightsUpdated,
    compute_activation,
    compute_output,
)
from passo.lessons.perceptron.diagram import NeuronDiagram
from passo.lessons.perceptron.plots import BoundaryPlot
from passo.lessons.perceptron.presenter import WEIGHT_NAMES, PerceptronPresenter, highlight_label
from passo.lessons.perceptron.problem import PerceptronProblem
from passo.sdk import (
    CommonMistake,
    Highlight,
    Markup,
    NumericAnswer,
    Question,
    StepContext,
    ViewContext,
    asks,
    create_choice_question,
    create_numeric_question,
)
from passo.sdk.panels import PanelState

# Most examples cause no update, so only every third is asked whether it does.
CHOICE_QUESTION_INTERVAL = 3


class PerceptronQuestions(PerceptronPresenter):
    def __init__(self, context: ViewContext[PerceptronProblem, PerceptronStep]) -> None:
        super().__init__(context)
        self._plot = BoundaryPlot(context)
        self._diagram = NeuronDiagram(context)

    @asks(OutputComputed)
    def ask_output(self, current: StepContext[OutputComputed]) -> Question:
        step = current.step
        if step.i % CHOICE_QUESTION_INTERVAL == 0:
            question = self._ask_whether_weights_change(step)
        else:
            question = self._ask_activation(step)
        plot_state = PanelState([*self._plot.render_boundary(step.w), self._plot.render_example_ring(step)])
        diagram_state = self._diagram.render_without_example(step.w)
        return replace(question, panel_states={"main": plot_state, "beside": diagram_state})

    @asks(WeightsUpdated)
    def ask_new_weights(self, current: StepContext[WeightsUpdated]) -> Question:
        localizer, output_step = self.localizer, current.find_previous(OutputComputed)
        old_w, new_w = output_step.w, current.step.w

        def scale_update(factor: float) -> list[float]:
            return [old + factor * (new - old) for old, new in zip(old_w, new_w, strict=True)]

        return Question(
            localizer.format_message(
                "That was a mistake. What are the weights and the bias after the update?"
            ),
            numeric_answers=[
                NumericAnswer(name, new, old)
                for name, new, old in zip(WEIGHT_NAMES, new_w, old_w, strict=True)
            ],
            common_mistakes=[
                CommonMistake(
                    scale_update(0.5), localizer.format_message("The error d − y is ±2 here, not ±1.")
                ),
                CommonMistake(
                    scale_update(-1),
                    localizer.format_message("The error is d − y, not y − d: this moves the wrong way."),
                ),
                CommonMistake(
                    scale_update(1 / self.params.rate),
                    localizer.format_message("That leaves out the rate η."),
                ),
                CommonMistake(
                    [*new_w[:2], old_w[2]],
                    localizer.format_message("The bias changes too: it is a weight whose input is always 1."),
                ),
            ],
            given_values=localizer.join_lines(
                self._format_given_values(output_step), localizer.format_formula("Δw = η (d − y) x")
            ),
        )

    def _ask_whether_weights_change(self, step: OutputComputed) -> Question:
        localizer = self.localizer
        x, d = self.get_example(step)
        v = compute_activation(step.w, x)
        y = compute_output(v)
        feedback = localizer.format_message(
            "The activation is {v}, so the output is {y:+}, and the class is {d:+}. Only a mistake changes the weights.",
            v=v,
            y=y,
            d=d,
        )
        if v == 0:
            feedback = localizer.format_message("Remember that sgn(0) = +1.") + " " + feedback
        return create_choice_question(
            localizer.format_message(
                "The next example is {x}. Does it change the weights?",
                x=Highlight(localizer.format_vector(x)),
            ),
            {localizer.format_text("They change"): y != d, localizer.format_text("They stay"): y == d},
            feedback,
            localizer.join_lines(
                self._format_given_values(step),
                localizer.format_formula(
                    "y = sgn(w·x + b){separator} sgn(0) = +1", separator=localizer.separator
                ),
            ),
        )

    def _ask_activation(self, step: OutputComputed) -> Question:
        localizer, w = self.localizer, step.w
        x, _d = self.get_example(step)
        v = compute_activation(w, x)
        return create_numeric_question(
            localizer.format_message(
                "What is the activation v of the next example, before its sign is taken?"
            ),
            "v",
            v,
            localizer.format_formula(
                "w = {w}{separator} b = {b}<br>x = {x}",
                w=localizer.format_vector(w[:2]),
                b=w[2],
                x=localizer.format_vector(x),
                separator=localizer.separator,
            ),
            (v - w[2], localizer.format_message("That leaves out the bias.")),
        )

    def _format_given_values(self, step: OutputComputed) -> Markup:
        localizer = self.localizer
        x, d = self.get_example(step)
        return localizer.format_formula(
            "w = {w}{separator} b = {b}{separator} η = {eta}<br>x = {x}{separator} d = {d:+}",
            w=localizer.format_vector(step.w[:2]),
            b=step.w[2],
            eta=self.params.rate,
            x=localizer.format_vector(x),
            d=highlight_label(d),
            separator=localizer.separator,
        )
