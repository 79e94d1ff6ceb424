"""The learner's beliefs, the true classes, and the accuracy."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from passo.algorithms.logistic_regression import add_bias_column, predict_probabilities
from passo.algorithms.semi_supervised import (
    NO_CLASS,
    Adopted,
    ClassifierStep,
    Finished,
    Propagated,
    SemiSupervisedStep,
    Started,
    Trained,
    predict_labels,
)
from passo.lessons.semi_supervised.presenter import SemiSupervisedPresenter
from passo.lessons.semi_supervised.problem import SemiSupervisedProblem
from passo.sdk import Presenter, StepContext, ViewContext
from passo.sdk.panels import (
    Axis,
    LegendEntry,
    Line,
    Marker,
    Mesh,
    PanelState,
    Plot,
    PlotMark,
    Series,
    create_metric_plot,
    create_segments,
    get_class_role,
    render_metric_cursor,
)

MAX_DRAWN_EDGES = 1500
MAX_LABEL_MARKERS = 60

Context = ViewContext[SemiSupervisedProblem, SemiSupervisedStep]


class BeliefPlot(SemiSupervisedPresenter):
    axis_margin = 0.08

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.panel = self.create_scatter_plot(
            self.localizer.format_message("Beliefs"),
            LegendEntry("muted", self.localizer.format_message("unlabelled")),
            include_points=False,
        )
        self._mesh = Mesh(self.panel, 30)

    def render(self, current: StepContext[SemiSupervisedStep]) -> PanelState:
        step = current.step
        marks = list(self._create_marks(step))
        if isinstance(step, Propagated):
            row, _class_index, neighbors = self.find_largest_update(step)
            segments = create_segments(self.x[row], self.x[neighbors])
            marks += [Line("sources", segments, "current", 3.5, snap=True), self._create_focus_ring(row)]
        return PanelState(marks)

    def render_question(self, step: SemiSupervisedStep, row: int) -> PanelState:
        """The beliefs at `step`, with a ring around the point `row` instead of the step's own."""
        return PanelState([*self._create_marks(step), self._create_focus_ring(row)])

    @cached_property
    def _edge_line(self) -> Line:
        graph = self.graph
        edges = graph[graph[:, 0] < graph[:, 1]][:MAX_DRAWN_EDGES]
        return Line("links", create_segments(*self.x[edges.T]), "muted", 1.5)

    def _create_focus_ring(self, row: int) -> PlotMark:
        return self.create_highlight_rings("worked", [row], extra_size=14)

    def _create_marks(self, step: SemiSupervisedStep) -> Iterator[PlotMark]:
        if isinstance(step, ClassifierStep):
            yield from self._create_regions(step)
        elif not isinstance(step, Started):
            yield self._edge_line
        # Self-training colours only the points that it has labelled.
        beliefs = step.Y if isinstance(step, ClassifierStep) else step.F
        labels = predict_labels(beliefs)
        has_class = labels != NO_CLASS
        yield self.create_points("unknown", ~has_class, classes=None, role="muted")
        weights = 0.4 + 1.1 * beliefs.max(axis=1)[has_class]
        yield self.create_points("believed", has_class, classes=labels[has_class], weights=weights)
        for row in self.problem.labeled_indices[:MAX_LABEL_MARKERS].tolist():
            x, y = self.x[row]
            yield Marker(f"given {row}", (x, y), get_class_role(self.y[row]), size=self.point_size + 12)
        if isinstance(step, Adopted):
            yield self.create_highlight_rings("adopted", step.adopted_indices)

    def _create_regions(self, step: ClassifierStep) -> list[PlotMark]:
        points = self.problem.scale_points(self._mesh.points)
        probabilities = predict_probabilities(add_bias_column(points), step.W)
        border_width = 4 if isinstance(step, Finished) else 2
        return self._mesh.create_regions(probabilities, confidence_levels=(0.5,), border_width=border_width)


class TrueClassPlot(SemiSupervisedPresenter):
    """The true classes on the axes of `belief_plot`, with rings around the misclassified points."""

    def __init__(self, context: Context, belief_plot: Plot) -> None:
        super().__init__(context)
        self.panel = replace(
            belief_plot,
            title=self.localizer.format_message("The hidden truth"),
            legend=[LegendEntry("pruned", self.localizer.format_message("wrong"), "ring")],
            static_marks=[self.create_points("examples", size=0.8 * self.point_size)],
            max_tick_counts=(5, 6),
        )

    def render(self, current: StepContext[SemiSupervisedStep]) -> PanelState:
        labels = predict_labels(current.step.F)
        is_misclassified = (labels != self.y) & (labels != NO_CLASS)
        return PanelState([self.create_highlight_rings("wrong", is_misclassified, "pruned", extra_size=7)])


class AccuracyPlot(Presenter[SemiSupervisedProblem, SemiSupervisedStep]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        steps = [step for step in self.steps if isinstance(step, Propagated | Trained)]
        points = [(step.t, self.problem.compute_accuracy(step.F)) for step in (*steps, self.steps[-1])]
        self.panel = create_metric_plot(
            self.localizer.format_message("Accuracy"),
            self.localizer.format_message("round"),
            Series(points, "best"),
            y=Axis("", -0.05, 1.08),
            max_tick_counts=(4, 4),
            has_skipped_iterations=True,
        )

    def render(self, current: StepContext[SemiSupervisedStep]) -> PanelState:
        step = current.step
        accuracy = self.problem.compute_accuracy(step.F) if step.t > 0 else np.nan
        return render_metric_cursor(self.panel, step.t, accuracy)
