"""Gradient boosting's view: the ensemble, the residuals with the tree that fits them, and the training error."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from passo.algorithms.boosting import (
    BoostingStep,
    CorrectionAdded,
    CorrectionFitted,
    CorrectionStep,
    GradientBoostingFinished,
    MeanPredicted,
    ResidualsComputed,
    gradient_boost,
)
from passo.algorithms.decision_tree.growing import Node, predict_with_tree
from passo.lessons.boosting.gradient_narration import GradientBoostingNarrator
from passo.lessons.boosting.gradient_questions import GradientBoostingQuestions
from passo.lessons.boosting.presenter import BoostingContext, BoostingPresenter
from passo.lessons.boosting.view import TRAINING_ERROR, BoostingView
from passo.sdk import (
    CodeListing,
    Floats,
    Layout,
    MetricPlot,
    Quiz,
    StepContext,
    find_step_indices,
    find_steps,
)
from passo.sdk.panels import Axis, Line, PanelState, Plot, PlotMark, Points, Role, create_segments
from passo.sdk.points import MAX_POINT_MARKS


def _is_update_pending(step: BoostingStep) -> bool:
    """Whether the tree of the step's round has yet to be added to F."""
    return isinstance(step, ResidualsComputed | CorrectionFitted)


def _count_trees(step: BoostingStep) -> int:
    return step.t - 1 if _is_update_pending(step) else step.t


class Intervals:
    """The intervals of the x axis between thresholds. Every tree is constant on each of them."""

    def __init__(self, axis: Axis, thresholds: Sequence[float]) -> None:
        self._edges = np.array([axis.low, *thresholds, axis.high])
        self.midpoints = (self._edges[:-1] + self._edges[1:]) / 2

    def evaluate_tree(self, tree: Node) -> Floats:
        return predict_with_tree(tree, self.midpoints[:, None])

    def create_step_curve(self, values: Floats) -> Floats:
        """The vertices of the piecewise constant curve that has one of `values` on each interval."""
        return np.column_stack([self._edges.repeat(2)[1:-1], values.repeat(2)])


class GradientBoostingView(BoostingView):
    ensemble_slot = "main"
    axis_margin = 0.06

    def create_layout(self) -> Layout:
        context = self.context
        plot = self.create_scatter_plot(self.localizer.format_message("Ensemble"))
        intervals = Intervals(plot.x, self.list_thresholds(0))
        error_plot = MetricPlot(
            context,
            replace(TRAINING_ERROR, get_iteration=lambda current: _count_trees(current.step)),
            self.localizer.format_message("round"),
            step_indices=find_step_indices(self.steps, MeanPredicted, CorrectionAdded),
            role="pruned",
        )
        return Layout(
            main=FitPlot(context, plot, intervals),
            beside=ResidualPlot(context, plot.x, intervals),
            side=error_plot,
            main_width_fraction=0.5,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([gradient_boost])

    def create_narrators(self) -> Sequence[object]:
        return [GradientBoostingNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return GradientBoostingQuestions(self.context).create_quiz()


class FitPlot(BoostingPresenter):
    """The curve of the ensemble F among the examples."""

    def __init__(self, context: BoostingContext, plot: Plot, intervals: Intervals) -> None:
        super().__init__(context)
        self.panel, self._intervals = plot, intervals
        mean = np.full(len(intervals.midpoints), self.steps[0].F[0])
        corrections = [
            self.params.rate * intervals.evaluate_tree(step.tree)
            for step in find_steps(self.steps, CorrectionAdded)
        ]
        self._outputs = np.cumsum([mean, *corrections], axis=0)  # indexed by tree count and interval

    def render(self, current: StepContext[BoostingStep]) -> PanelState:
        step, tree_count = current.step, _count_trees(current.step)
        role: Role = "best" if isinstance(step, GradientBoostingFinished) else "done"
        marks = [Line("F", self._intervals.create_step_curve(self._outputs[tree_count]), role, 4)]
        if _is_update_pending(step):
            marks.append(self.create_residual_lines("gaps", slice(None), step.F))
        return PanelState(marks, note=self.localizer.format_plural("{n} tree", "{n} trees", tree_count))


class ResidualPlot(BoostingPresenter):
    def __init__(self, context: BoostingContext, x_axis: Axis, intervals: Intervals) -> None:
        super().__init__(context)
        self._intervals = intervals
        y_axis = Axis.from_values("r", self.problem.targets - self.steps[0].F)
        self.panel = Plot(title=self.localizer.format_message("Residuals"), x=x_axis, y=y_axis)

    def render(self, current: StepContext[BoostingStep]) -> PanelState:
        step, intervals = current.step, self._intervals
        if isinstance(step, MeanPredicted):
            return PanelState([])
        positions = np.column_stack([self.x[:, 0], self.problem.targets - step.F])
        marks: list[PlotMark] = [Points("residuals", positions, "pruned", size=self.point_size - 2)]
        if _is_update_pending(step):
            starts = positions[:MAX_POINT_MARKS]
            marks.append(Line("gaps", create_segments(starts, starts * (1, 0)), "pruned", 2))
        if isinstance(step, CorrectionStep):
            curve = intervals.create_step_curve(intervals.evaluate_tree(step.tree))
            marks.append(
                Line("h", curve, "current", 4, opacity=1 if isinstance(step, CorrectionFitted) else 0.55)
            )
        return PanelState(marks)
