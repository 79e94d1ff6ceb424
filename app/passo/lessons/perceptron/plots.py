"""The examples with the decision boundary, and the mistakes in each epoch."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.perceptron import (
    EpochSummary,
    ExampleStep,
    PerceptronStep,
    TrainingStep,
    Weights,
    WeightsUpdated,
    compute_activation,
    compute_output,
)
from passo.lessons.perceptron.presenter import PerceptronPresenter, get_sign_role
from passo.lessons.perceptron.problem import LABELS, PerceptronProblem
from passo.sdk import Presenter, StepContext, ViewContext, find_steps
from passo.sdk.panels import (
    Area,
    Arrow,
    Axis,
    Curve,
    LegendEntry,
    Line,
    Marker,
    PanelState,
    Plot,
    PlotMark,
    Points,
    Text,
    clip_polygon,
    get_visible_corners,
)

MAX_RINGED_POINTS = 200  # in a larger data set, misclassified points get no ring
MAX_DOTTED_EPOCHS = 39  # a longer curve has no dots
# Lengths as multiples of the plot's extent.
BOUNDARY_HALF_LENGTH = 30
ARROW_LENGTH = 0.2
LABEL_MARGIN = 0.1  # an arrow that ends nearer to an edge has no label


class BoundaryPlot(PerceptronPresenter):
    """The examples, the two half-planes, and the weight vector on the boundary between them."""

    def __init__(self, context: ViewContext[PerceptronProblem, PerceptronStep]) -> None:
        super().__init__(context)
        localizer = self.localizer
        self._should_ring_mistakes = len(self.x) <= MAX_RINGED_POINTS and not context.hide_answers
        legend = []
        if self._should_ring_mistakes:
            legend.append(LegendEntry("pruned", localizer.format_message("wrong side"), "ring"))
        self.panel = self.create_scatter_plot(localizer.format_message("Examples"), *legend)

        x, y = self.panel.x, self.panel.y
        self._center = np.array([x.low + x.high, y.low + y.high]) / 2
        spans = np.array([x.high - x.low, y.high - y.low])
        self._extents = np.full(2, spans.min()) if self.panel.equal_scale else spans

    def render(self, current: StepContext[PerceptronStep]) -> PanelState:
        step = current.step
        marks = list(self.render_boundary(step.w))
        if isinstance(step, WeightsUpdated):
            old_w = current.find_previous(PerceptronStep).w
            if any(old_w[:2]):
                marks.append(Line("old boundary", self._compute_endpoints(old_w), "muted", dashed=True))
        if self._should_ring_mistakes:
            marks += self._render_mistakes(step.w)
        if isinstance(step, ExampleStep):
            marks.append(self.render_example_ring(step))
        if isinstance(step, TrainingStep):
            return PanelState(marks, note=self.localizer.format_message("epoch {n}", n=step.epoch))
        return PanelState(marks)

    def render_example_ring(self, step: ExampleStep) -> Marker:
        return Marker("in hand", self.problem.points[step.i], size=self.point_size + 23, hollow=True)

    def render_boundary(self, w: Weights) -> Iterator[PlotMark]:
        """The half-planes, the boundary and the weight vector. If w₁ = w₂ = 0, one class covers the plot."""
        plot, corners = self.panel, get_visible_corners(self.panel)
        opacity = 0 if self.context.hide_answers else 0.1
        if not any(w[:2]):
            yield Area("everywhere", corners, get_sign_role(w[2]), opacity)
            return
        for d in LABELS:
            half_plane = clip_polygon(corners, d * np.array(w[:2]), d * w[2])
            yield Area(f"side {d} {w}", half_plane, get_sign_role(d), opacity)
        yield Line("boundary", self._compute_endpoints(w), width=3)

        anchor, normal = self._locate_boundary(w)
        tip_x, tip_y = anchor + ARROW_LENGTH * self._extents * normal
        yield Arrow("w", (anchor[0], anchor[1]), (tip_x, tip_y), "plain")
        fractions = (plot.x.to_fraction(tip_x), plot.y.to_fraction(tip_y))
        if all(LABEL_MARGIN < fraction < 1 - LABEL_MARGIN for fraction in fractions):
            yield Text("w label", (tip_x, tip_y), "w", offset=(14 * normal[0], -14 * normal[1]))

    def _render_mistakes(self, w: Weights) -> Iterator[Marker]:
        """One ring for each distinct point that `w` misclassifies."""
        examples = zip(self.problem.points, self.problem.labels, strict=True)
        for x in dict.fromkeys(x for x, d in examples if compute_output(compute_activation(w, x)) != d):
            yield Marker(f"wrong {x}", x, "pruned", size=self.point_size + 11, hollow=True)

    def _locate_boundary(self, w: Weights) -> tuple[Floats, Floats]:
        """The boundary's nearest point to the plot's centre, and its unit normal as it appears on screen."""
        normal = np.array(w[:2]) * self._extents
        length = float(np.hypot(*normal))
        distance = compute_activation(w, self._center.tolist()) / length
        return self._center - self._extents * normal / length * distance, normal / length

    def _compute_endpoints(self, w: Weights) -> Floats:
        """Two points of the boundary that lie far outside the plot, shape (2, 2)."""
        anchor, normal = self._locate_boundary(w)
        offset = BOUNDARY_HALF_LENGTH * self._extents * (-normal[1], normal[0])
        return np.array([anchor - offset, anchor + offset])


class MistakePlot(Presenter[PerceptronProblem, PerceptronStep]):
    """The curve shows the complete epochs, and a marker the count so far in the current one."""

    def __init__(self, context: ViewContext[PerceptronProblem, PerceptronStep]) -> None:
        super().__init__(context)
        points = [(step.epoch, step.mistake_count) for step in find_steps(self.steps, EpochSummary)]
        marks: list[PlotMark] = [Curve("mistakes", points, "pruned")]
        if len(points) <= MAX_DOTTED_EPOCHS:
            marks.append(Points("epochs", points, "pruned", size=7))
        y_axis = Axis.from_values("", [1, *(count for _epoch, count in points)], include_zero=True)
        self.panel = Plot(
            title=self.localizer.format_message("Mistakes in each epoch"),
            x=Axis.for_iterations(self.localizer.format_message("epoch"), len(points)),
            y=replace(y_axis, integer_ticks=True),
            history_marks=marks,
            max_tick_counts=(6, 4),
        )

    def render(self, current: StepContext[PerceptronStep]) -> PanelState:
        step = current.step
        completed_epochs, position = 0, (0.0, 0)
        if isinstance(step, ExampleStep):
            completed_epochs = step.epoch - 1
            position = (completed_epochs + (step.i + 1) / len(self.problem.points), step.mistake_count)
        elif isinstance(step, EpochSummary):
            completed_epochs, position = step.epoch, (step.epoch, step.mistake_count)
        return PanelState([Marker("now", position, size=11)], (completed_epochs, 0))
