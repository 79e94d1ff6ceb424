"""The GAN lesson's view, and the tools that edit the real distribution."""

from collections.abc import Sequence

from passo.algorithms.gan import (
    GanStep,
    compute_discriminator_gradient,
    compute_generator_gradient,
    compute_input_gradient,
    train_gan,
)
from passo.lessons.gan.components import PEAK_HEIGHT, DistributionPlot, GeneratorPlot, MeanOutputPlot
from passo.lessons.gan.narration import GanNarrator
from passo.lessons.gan.problem import MAX_POSITION, GanProblem
from passo.lessons.gan.questions import GanQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Gesture,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    Target,
    Tool,
    View,
    _,
)

DISTANCE = Metric(
    _("Distance from the data"),
    get_value=lambda problem, current: problem.compute_distance(current.step.g),
    get_iteration=lambda current: current.step.t,
)


def _get_clamped_x(gesture: Gesture) -> float:
    return max(-MAX_POSITION, min(MAX_POSITION, gesture.position[0]))


class GanView(View[GanProblem, GanStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=DistributionPlot(self.context),
            beside=GeneratorPlot(self.context),
            side=MeanOutputPlot(self.context),
            main_width_fraction=0.66,
        )

    def get_code_listing(self) -> CodeListing:
        functions = [
            train_gan,
            compute_discriminator_gradient,
            compute_generator_gradient,
            compute_input_gradient,
        ]
        return CodeListing(functions, variants=[self.params.loss])

    def create_narrators(self) -> Sequence[object]:
        return [GanNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return GanQuestions(self.context).create_quiz()

    def create_tools(self) -> Sequence[Tool]:
        localizer, peaks = self.localizer, self.params.peaks
        targets = [Target((peak, PEAK_HEIGHT), localizer.format_number(peak)) for peak in peaks]

        def move_peak(gesture: Gesture) -> ParamUpdates:
            new_peaks = list(peaks)
            new_peaks[gesture.target] = _get_clamped_x(gesture)
            return {"peaks": new_peaks}

        def add_peak(gesture: Gesture) -> ParamUpdates:
            return {"peaks": [*peaks, _get_clamped_x(gesture)]}

        def remove_peak(gesture: Gesture) -> ParamUpdates:
            return {"peaks": [peak for index, peak in enumerate(peaks) if index != gesture.target]}

        def set_start(gesture: Gesture) -> ParamUpdates:
            return {"start": _get_clamped_x(gesture)}

        tools = [
            Tool("move", localizer.format_message("Move a peak"), "drag", move_peak, targets),
            Tool("add", localizer.format_message("Add a peak"), "place", add_peak),
        ]
        if len(peaks) > 1:
            tools.append(
                Tool("remove", localizer.format_message("Remove a peak"), "pick", remove_peak, targets)
            )
        tools.append(Tool("start", localizer.format_message("Place the first fakes"), "place", set_start))
        return tools

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, last_step = self.localizer, self.steps[-1]
        _real_mean, fake_mean = self.problem.compute_mean_outputs(last_step)
        distance = self.problem.compute_distance(last_step.g)
        summary = {
            localizer.format_text("distance"): localizer.format_number(distance, 2),
            "D(G(z))": localizer.format_number(fake_mean, 2),
        }
        return ComparisonSpec(DISTANCE, lambda current: current.step.g.tobytes(), summary)
