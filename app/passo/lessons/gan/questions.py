"""Questions on the discriminator's objective and on the generator's gradient."""

import math

from passo.algorithms.gan import DiscriminatorUpdated, GanStep, GeneratorUpdated
from passo.lessons.gan.components import DistributionPlot
from passo.lessons.gan.probe import Probe, create_probe
from passo.lessons.gan.problem import GanProblem
from passo.sdk import (
    Presenter,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.panels import Marker, PanelState, PlotMark


class GanQuestions(Presenter[GanProblem, GanStep]):
    def create_quiz(self) -> Quiz:
        """G's update and D's update in alternate rounds, through the first half of the recorded rounds."""
        round_ends = find_step_indices(self.steps, GeneratorUpdated)
        round_count = len(round_ends)
        indices = []
        for order, index in enumerate(round_ends[: round_count // 2 + 1 : round_count // 8 + 1]):
            step = self.context.get_step_context(index).find_previous(DiscriminatorUpdated)
            if create_probe(step, self.params.loss).is_printable:
                indices.append(index - 1 if order % 2 else index)
        return collect_questions(self, indices)

    @asks(DiscriminatorUpdated)
    def ask_value(self, current: StepContext[DiscriminatorUpdated]) -> Question:
        localizer, probe = self.localizer, create_probe(current.step, self.params.loss)
        real_marker = Marker("probe real", (probe.real, probe.d_real), "class-0", "circle", 18)
        return create_numeric_question(
            localizer.format_message(
                "D raises the mean of ln D(x) + ln(1 − D(G(z))). What is that sum for the marked real point and fake?"
            ),
            "V",
            probe.value,
            localizer.format_formula(
                "D(x) = {real}<br>D(G(z)) = {fake}", real=probe.d_real, fake=probe.d_fake
            ),
            (
                math.log(probe.d_real * probe.d_fake),
                localizer.format_message("For a fake, D is rewarded for 1 − D."),
            ),
            panel_states={"main": PanelState([*self._render_probe(current.step, probe), real_marker])},
        )

    @asks(GeneratorUpdated)
    def ask_gradient(self, current: StepContext[GeneratorUpdated]) -> Question:
        localizer, previous_step = self.localizer, current.find_previous(DiscriminatorUpdated)
        probe = create_probe(previous_step, self.params.loss)
        if self.params.loss == "minimax":
            prompt = localizer.format_message(
                "G's turn. The pull on a fake is the derivative of −ln(1 − D(x)) there. What is it for the marked fake?"
            )
        else:
            prompt = localizer.format_message(
                "G's turn. The pull on a fake is the derivative of ln D(x) there. What is it for the marked fake?"
            )
        return create_numeric_question(
            prompt,
            localizer.format_text("pull"),
            probe.gradient,
            localizer.format_formula(
                "D(x) = {fake}<br>D′(x) = {slope}", fake=probe.d_fake, slope=probe.slope
            ),
            (
                probe.slope,
                localizer.format_message(
                    "That is the slope of D. Now apply the chain rule to the logarithm."
                ),
            ),
            panel_states={"main": PanelState(self._render_probe(previous_step, probe))},
        )

    def _render_probe(self, step: DiscriminatorUpdated, probe: Probe) -> list[PlotMark]:
        """The main panel's marks at `step`, and a marker on the probe's fake."""
        fake_marker = Marker("probe fake", (probe.fake, probe.d_fake), "class-1", "square", 18)
        return [*DistributionPlot(self.context).create_marks(step), fake_marker]
