"""The autoencoder lesson's view."""

from collections.abc import Sequence

from passo.algorithms.autoencoder import Autoencoder, AutoencoderStep, EvaluatedStep, train_autoencoder
from passo.lessons.autoencoder.diagram import NetworkDiagram
from passo.lessons.autoencoder.narration import AutoencoderNarrator
from passo.lessons.autoencoder.plots import LossPlot, ReconstructionPlot
from passo.lessons.autoencoder.problem import AutoencoderProblem
from passo.lessons.autoencoder.questions import AutoencoderQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Gesture,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    Tool,
    _,
    collect_questions,
    find_last_step,
)
from passo.sdk.networks import reset_omitted_row
from passo.sdk.points import PointView

MEAN_ERROR = Metric(
    _("Error"),
    get_value=lambda problem, current: current.find_latest(EvaluatedStep).error,
    get_iteration=lambda current: current.step.iteration,
    allow_log_scale=True,
)


class AutoencoderView(PointView[AutoencoderProblem, AutoencoderStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=ReconstructionPlot(self.context),
            beside=NetworkDiagram(self.context),
            side=LossPlot(self.context),
            main_width_fraction=0.56,
        )

    def get_code_listing(self) -> CodeListing:
        functions = [
            train_autoencoder,
            Autoencoder.corrupt_input,
            Autoencoder.encode,
            Autoencoder.sample_code,
            Autoencoder.compute_error,
            Autoencoder.compute_penalty,
            Autoencoder.compute_loss,
        ]
        return CodeListing(functions, variants=[self.params.kind])

    def create_narrators(self) -> Sequence[object]:
        return [AutoencoderNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return collect_questions(AutoencoderQuestions(self.context))

    def create_tools(self) -> Sequence[Tool]:
        def select_example(gesture: Gesture) -> ParamUpdates:
            return {"example": self.params.get_row_number(gesture.target)}

        tools = reset_omitted_row(super().create_tools(), "example", self.params.example)
        label = self.localizer.format_message("Follow an example")
        return [*tools, Tool("follow", label, "pick", select_example, tools[0].targets)]

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, last_step = self.localizer, find_last_step(self.steps, EvaluatedStep)
        summary = {localizer.format_text("error"): localizer.format_number(last_step.error)}
        if self.params.kind == "variational":
            summary["KL"] = localizer.format_number(last_step.penalty)
        return ComparisonSpec(MEAN_ERROR, lambda current: current.step.w.tobytes(), summary)
