"""The chart of the folds, and the table of their errors."""

from functools import cached_property

import numpy as np

from passo.algorithms.cross_validation import Averaged, ErrorStep, FoldStep, Scored, ValidationStep
from passo.lessons.cross_validation.presenter import HELD_OUT_ROLE, Context, ValidationPresenter
from passo.sdk import Ints, StepContext
from passo.sdk.formatting import format_subscript
from passo.sdk.panels import (
    Area,
    Axis,
    Cell,
    LegendEntry,
    Line,
    PanelState,
    Plot,
    PlotMark,
    Points,
    Role,
    Row,
    Table,
    create_rectangle,
)

MAX_COLUMNS = 80


class FoldChart(ValidationPresenter):
    """A row for each fold, and a column for each of the first `MAX_COLUMNS` examples."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        localizer = self.localizer
        row_numbers = np.array(
            [self.params.get_row_number(row) for row in range(min(len(self.y), MAX_COLUMNS))]
        )
        self._row_numbers = row_numbers
        self.panel = Plot(
            title=localizer.format_message("Folds"),
            legend=[
                LegendEntry("muted", localizer.format_message("training"), "square"),
                LegendEntry(HELD_OUT_ROLE, localizer.format_message("held out"), "square"),
            ],
            x=Axis(
                localizer.format_message("example"),
                row_numbers[0] - 0.8,
                row_numbers[-1] + 0.8,
                integer_ticks=True,
            ),
            y=Axis(localizer.format_message("fold"), 0.4, len(self.problem.folds) + 0.6, integer_ticks=True),
            max_tick_counts=(6, 11),
        )

    def render(self, current: StepContext[ValidationStep]) -> PanelState:
        step, marks = current.step, list(self._fold_marks)
        if isinstance(step, FoldStep):
            left, right = self._row_numbers[0] - 0.65, self._row_numbers[-1] + 0.65
            outline = create_rectangle(left, step.fold_index + 0.56, right, step.fold_index + 1.44)
            marks.append(Line("fold", outline, "current", 3))
        return PanelState(marks)

    @cached_property
    def _fold_marks(self) -> list[PlotMark]:
        marks: list[PlotMark] = []
        point_size = 12 if len(self.y) <= 25 else 5
        for fold_number, fold in enumerate(self.problem.folds, 1):
            training, held_out = (rows[rows < MAX_COLUMNS] for rows in fold)
            if len(training):
                marks.append(self._create_cells(fold_number, training, "muted", opacity=0.3))
            if len(held_out):
                marks.append(self._create_cells(fold_number, held_out, HELD_OUT_ROLE, opacity=0.45))
            rows = np.union1d(training, held_out)
            positions = np.column_stack([self._row_numbers[rows], np.full(len(rows), fold_number)])
            marks.append(Points(f"classes {fold_number}", positions, classes=self.y[rows], size=point_size))
        return marks

    def _create_cells(self, fold_number: int, rows: Ints, role: Role, opacity: float) -> Area:
        rectangles = [
            create_rectangle(x - 0.46, fold_number - 0.36, x + 0.46, fold_number + 0.36)
            for x in self._row_numbers[rows].tolist()
        ]
        return Area(f"{role} {fold_number}", np.vstack(rectangles), role, opacity)


class ErrorTable(ValidationPresenter):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        title = self.localizer.format_message("Error")
        self.panel = Table(title=title, align="lr", extent=(len(self.problem.folds) + 1, 28))

    def render(self, current: StepContext[ValidationStep]) -> PanelState:
        step = current.step
        rows = []
        if isinstance(step, ErrorStep):
            for index, error in enumerate(step.errors):
                is_current = isinstance(step, Scored) and index == step.fold_index
                cells = (f"E{format_subscript(index + 1)}", self._create_error_cell(error))
                rows.append(Row(str(index), cells, "current" if is_current else "plain"))
        if isinstance(step, Averaged):
            label = self.localizer.format_message("mean error")
            rows.append(Row("mean", (label, self._create_error_cell(step.mean_error)), "current"))
        return PanelState(rows)

    def _create_error_cell(self, error: float) -> Cell:
        return Cell(self.localizer.format_number(error), "pruned", bar=error)
