"""The semi-supervised lesson's view."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from passo.algorithms.semi_supervised import (
    SemiSupervisedStep,
    compute_error_bound,
    propagate_labels,
    self_train,
    sum_over_neighbors,
)
from passo.lessons.semi_supervised.components import AccuracyPlot, BeliefPlot, TrueClassPlot
from passo.lessons.semi_supervised.narration import SemiSupervisedNarrator
from passo.lessons.semi_supervised.problem import SemiSupervisedProblem
from passo.lessons.semi_supervised.questions import SemiSupervisedQuestions
from passo.sdk import CodeListing, ComparisonSpec, Gesture, Layout, Metric, ParamUpdates, Quiz, Tool, _
from passo.sdk.points import PointView

ACCURACY = Metric(
    _("Accuracy"),
    get_value=lambda problem, current: problem.compute_accuracy(current.step.F),
    get_iteration=lambda current: current.step.t,
)


class SemiSupervisedView(PointView[SemiSupervisedProblem, SemiSupervisedStep]):
    def create_layout(self) -> Layout:
        belief_plot = BeliefPlot(self.context)
        return Layout(
            main=belief_plot,
            beside=TrueClassPlot(self.context, belief_plot.panel),
            side=AccuracyPlot(self.context),
            main_width_fraction=0.62,
        )

    def get_code_listing(self) -> CodeListing:
        if self.params.method == "self":
            return CodeListing([self_train])
        return CodeListing([propagate_labels, sum_over_neighbors, compute_error_bound])

    def create_narrators(self) -> Sequence[object]:
        return [SemiSupervisedNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return SemiSupervisedQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        accuracy = self.problem.compute_accuracy(self.steps[-1].F)
        summary = {self.localizer.format_text("accuracy"): self.localizer.format_percent(accuracy)}
        return ComparisonSpec(ACCURACY, lambda current: current.step.F.tobytes(), summary)

    def create_tools(self) -> Sequence[Tool]:
        tools = {tool.name: tool for tool in super().create_tools()}
        removal = tools["remove-point"]
        tools["remove-point"] = replace(removal, apply=partial(self._remove_points, removal))
        label = self.localizer.format_message("Show or hide a label")
        return [Tool("reveal", label, "paint", self._toggle_labels, removal.targets), *tools.values()]

    def _remove_points(self, removal: Tool, gesture: Gesture) -> ParamUpdates:
        """The remaining points keep their labels and their row numbers."""
        indices = set(self.problem.labeled_indices.tolist()) - set(gesture.targets)
        return {**removal.apply(gesture), "known": self._list_row_numbers(indices)}

    def _toggle_labels(self, gesture: Gesture) -> ParamUpdates:
        indices = set(self.problem.labeled_indices.tolist()) ^ set(gesture.targets)
        return {"known": self._list_row_numbers(indices)}

    def _list_row_numbers(self, indices: set[int]) -> list[int] | None:
        return [self.params.get_row_number(index) for index in sorted(indices)] or None
