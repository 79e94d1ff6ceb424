"""The backpropagation lesson's view."""

from collections.abc import Sequence
from dataclasses import replace

from passo.algorithms.backpropagation import BackpropagationStep, train_network
from passo.algorithms.network.layers import Network
from passo.lessons.backpropagation.diagram import NetworkDiagram
from passo.lessons.backpropagation.epoch_narration import EpochNarrator
from passo.lessons.backpropagation.plots import ErrorPlot, OutputPlot
from passo.lessons.backpropagation.problem import BackpropagationProblem
from passo.lessons.backpropagation.questions import BackpropagationQuestions
from passo.lessons.backpropagation.tools import NetworkEditor
from passo.lessons.backpropagation.trace_narration import TraceNarrator
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, Tool, _
from passo.sdk.points import PointView

TRAINING_ERROR = Metric(
    _("Training error"), lambda problem, current: current.step.E, lambda current: current.step.epoch
)
VALIDATION_ERROR = Metric(
    _("Validation error"),
    lambda problem, current: current.step.validation_error,
    lambda current: current.step.epoch,
)


class BackpropagationView(PointView[BackpropagationProblem, BackpropagationStep]):
    def create_layout(self) -> Layout:
        output_plot = OutputPlot(self.context)
        return Layout(
            main=NetworkDiagram(self.context, output_plot.panel),
            beside=output_plot,
            side=ErrorPlot(self.context),
            main_width_fraction=0.57,
        )

    def get_code_listing(self) -> CodeListing:
        params = self.params
        if params.decay:
            variants = ["lasso" if params.penalty == "l1" else "decay"]
        else:
            variants = ["momentum" if params.momentum else "plain"]
        if params.patience:
            variants.append("early")
        return CodeListing(
            [train_network, Network.forward, Network.propagate_deltas, Network.backward], variants
        )

    def create_narrators(self) -> Sequence[object]:
        return [EpochNarrator(self.context), TraceNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        point_tools = [replace(tool, slot="beside") for tool in super().create_tools()]
        return [*NetworkEditor(self.context).create_tools(), *point_tools]

    def create_quiz(self) -> Quiz:
        return BackpropagationQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, last_step = self.localizer, self.steps[-1]
        metric = TRAINING_ERROR
        summary = {
            localizer.format_text("epochs"): str(last_step.epoch),
            localizer.format_text("training error"): localizer.format_number(last_step.E),
        }
        if self.problem.has_validation_rows:
            metric = VALIDATION_ERROR
            summary[localizer.format_text("validation error")] = localizer.format_number(
                last_step.validation_error
            )
        return ComparisonSpec(metric, lambda current: current.step.w.tobytes(), summary, "beside")
