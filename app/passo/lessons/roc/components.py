"""The scores with the threshold, the ROC curve, and the confusion matrix."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from passo.algorithms.roc import (
    AreaComputed,
    ConfusionMatrix,
    EqualErrorFound,
    Lowered,
    Reported,
    RocStep,
    Started,
    YoudenFound,
    compute_curve,
)
from passo.lessons.roc.presenter import RocPresenter
from passo.lessons.roc.problem import RocProblem
from passo.sdk import Floats, StepContext, ViewContext
from passo.sdk.panels import (
    Area,
    Axis,
    Cell,
    LegendEntry,
    Line,
    Marker,
    PanelState,
    Plot,
    PlotMark,
    Role,
    Row,
    Table,
    Text,
    create_header_row,
    create_rectangle,
    create_vertical_line,
)

MAX_CURVE_POINTS = 500


class ScorePlot(RocPresenter):
    """The threshold and the two classes divide the plot into the four cells of the confusion matrix."""

    def __init__(self, context: ViewContext[RocProblem, RocStep]) -> None:
        super().__init__(context)
        plot = self.create_scatter_plot(self.localizer.format_message("Scores"))
        class_axis = Axis(self.localizer.format_message("true class"), -0.5, 1.5, integer_ticks=True)
        self.panel = replace(plot, y=class_axis)

    def render(self, current: StepContext[RocStep]) -> PanelState:
        step, axis = current.step, self.panel.x
        padding = (axis.high - axis.low) / 50
        t = min(max(step.t, axis.low + padding), axis.high - padding)
        marks = [
            *self._create_quadrant("TP", step.matrix.TP, t, actual=1, predicted=1),
            *self._create_quadrant("FN", step.matrix.FN, t, actual=1, predicted=0),
            *self._create_quadrant("FP", step.matrix.FP, t, actual=0, predicted=1),
            *self._create_quadrant("TN", step.matrix.TN, t, actual=0, predicted=0),
            Line("threshold", create_vertical_line(self.panel, t), "current", 4),
        ]
        if isinstance(step, Lowered):
            marks.append(self.create_highlight_rings("passed", self.problem.scores == step.t))
        return PanelState(marks, note=self.localizer.format_formula("t = {t}", t=self.format_threshold(step)))

    def _create_quadrant(
        self, name: str, count: int, t: float, actual: int, predicted: int
    ) -> Iterator[PlotMark]:
        """The area on one side of `t` in one class's band, with its count at the edge of the plot."""
        role: Role = "best" if predicted == actual else "pruned"
        edge = self.panel.x.high if predicted else self.panel.x.low
        yield Area(name, create_rectangle(t, actual - 0.5, edge, actual + 0.5), role, 0.12)
        offset = (-10, 0) if predicted else (10, 0)
        yield Text(
            f"{name} count",
            (edge, actual + 0.38),
            f"{name} = {count}",
            role,
            offset,
            "end" if predicted else "start",
        )


class CurvePlot(RocPresenter):
    def __init__(self, context: ViewContext[RocProblem, RocStep]) -> None:
        super().__init__(context)
        self._thresholds, FPR, TPR = compute_curve(self.problem.scores, self.problem.y_true)
        self._curve = np.column_stack([FPR, TPR])
        self.panel = Plot(
            title=self.localizer.format_message("ROC curve"),
            legend=[LegendEntry("muted", self.localizer.format_message("guessing"), "dashed")],
            x=Axis("FPR", -0.05, 1.05),
            y=Axis("TPR", -0.05, 1.05),
            static_marks=[
                Line("square", create_rectangle(0, 0, 1, 1), "muted", 1),
                Line("guessing", [(0, 0), (1, 1)], "muted", dashed=True),
            ],
            max_tick_counts=(6, 6),
        )

    def render(self, current: StepContext[RocStep]) -> PanelState:
        step = current.step
        point = (step.matrix.FPR, step.matrix.TPR)
        if isinstance(step, Started | Lowered):
            curve = self._downsample_curve(self._curve[self._thresholds >= step.t])
            return PanelState([Line("curve", curve, "done", 4), Marker("now", point, size=17)])
        curve = self._downsample_curve(self._curve)
        opacity = 0.3 if isinstance(step, AreaComputed) else 0.1
        marks: list[PlotMark] = [
            Area("area", np.vstack([curve, (1, 0)]), "done", opacity),
            Line("curve", curve, "done", 4),
        ]
        if isinstance(step, YoudenFound):
            marks.append(Line("youden", [(step.matrix.FPR, step.matrix.FPR), point], "current", 4))
        if isinstance(step, EqualErrorFound):
            point = (step.EER, 1 - step.EER)
            marks.append(Line("equal errors", [(0, 1), (1, 0)], "current", 2.5, dashed=True))
        marks.append(Marker("now", point, size=17))
        note = self.localizer.format_formula("AUC = {AUC}", AUC=current.find_latest(AreaComputed).AUC)
        return PanelState(marks, note=note)

    def _downsample_curve(self, prefix: Floats) -> Floats:
        """The stride depends on the whole curve, so that every `prefix` of it has the same vertices."""
        if len(self._curve) <= MAX_CURVE_POINTS:
            return prefix
        stride = len(self._curve) // MAX_CURVE_POINTS + 1
        return np.vstack([prefix[::stride], prefix[-1:]])


class MatrixTable(RocPresenter):
    """The confusion matrix, above the metrics that follow from it."""

    def __init__(self, context: ViewContext[RocProblem, RocStep]) -> None:
        super().__init__(context)
        self.panel = Table(
            title=self.localizer.format_message("Confusion matrix"), align="lcc", extent=(7, 32)
        )

    def render(self, current: StepContext[RocStep]) -> PanelState:
        step = current.step
        rows = self.create_matrix_rows(step.matrix)
        if isinstance(step, Reported) or not self.context.hide_answers:
            rows += self._create_metric_rows(step.matrix)
        return PanelState(rows)

    def create_matrix_rows(self, matrix: ConfusionMatrix) -> list[Row]:
        localizer, P, N = self.localizer, matrix.positive_count, matrix.negative_count
        TP = Cell(f"TP {matrix.TP}", "best", shade=matrix.TP / P)
        FP = Cell(f"FP {matrix.FP}", "pruned", shade=matrix.FP / N)
        FN = Cell(f"FN {matrix.FN}", "pruned", shade=matrix.FN / P)
        TN = Cell(f"TN {matrix.TN}", "best", shade=matrix.TN / N)
        return [
            create_header_row("", localizer.format_message("is +"), localizer.format_message("is −")),
            Row("yes", (localizer.format_message("called +"), TP, FP)),
            Row("no", (localizer.format_message("called −"), FN, TN)),
        ]

    def _create_metric_rows(self, matrix: ConfusionMatrix) -> Iterator[Row]:
        localizer = self.localizer
        metrics = {
            localizer.format_message("accuracy"): matrix.accuracy,
            localizer.format_message("precision"): matrix.precision,
            localizer.format_message("recall"): matrix.TPR,
            "F1": matrix.F1,
        }
        for index, (name, value) in enumerate(metrics.items()):
            cell = Cell(
                localizer.format_number(value, fixed=True), "done", bar=float(np.nan_to_num(value)), span=2
            )
            yield Row(str(index), (name, cell))
