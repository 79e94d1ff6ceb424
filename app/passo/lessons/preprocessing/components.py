"""The table as it is cleaned, and a chart of the current column."""

from collections.abc import Iterator, Sequence

import numpy as np

from passo.algorithms.preprocessing import (
    MAX_TEST_ROWS,
    ChangeStep,
    ColumnStep,
    Correlated,
    DuplicatesFound,
    Encoded,
    Imputed,
    Inspected,
    OutliersTreated,
    PreprocessingStep,
    Scaled,
    Scored,
    Split,
    drop_missing,
    split_rows,
)
from passo.lessons.preprocessing.charts import (
    HEIGHT,
    MAX_BAR_COUNT,
    WIDTH,
    create_bar_chart,
    create_heat_map,
    create_histogram,
)
from passo.lessons.preprocessing.presenter import PreprocessingPresenter
from passo.lessons.preprocessing.problem import PreprocessingProblem
from passo.sdk import StepContext, ViewContext, find_step_indices, has_step_type
from passo.sdk.panels import (
    Cell,
    Diagram,
    DiagramMark,
    LegendEntry,
    PanelState,
    Role,
    Row,
    Table,
    create_header_row,
    truncate_text,
)

MAX_VISIBLE_ROWS = 30
MAX_HEADER_LENGTH = 10
MAX_VALUES_PER_CELL = 6  # of an encoded category
DUPLICATE_PAGE_SIZE = 12  # the table starts at a multiple of this, so that the first duplicate is in view


class DataTable(PreprocessingPresenter):
    def __init__(self, context: ViewContext[PreprocessingProblem, PreprocessingStep]) -> None:
        super().__init__(context)
        localizer = self.localizer
        self._split_index = 0
        self._test_rows: set[int] = set()
        if split_indices := find_step_indices(self.steps, Split):  # a preview ends before the split
            (self._split_index,) = split_indices
            _train_rows, test_rows = split_rows(self.steps[self._split_index].rows)
            self._test_rows = set(test_rows.tolist())
        # Attribute -> index of the step that scales or encodes it.
        self._conversion_indices = {
            step.j: index for index, step in enumerate(self.steps) if isinstance(step, Scaled | Encoded)
        }
        self.panel = Table(
            title=localizer.format_message("The table"),
            legend=[
                LegendEntry("frontier", localizer.format_message("test row"), "line"),
                LegendEntry("pruned", localizer.format_message("fault"), "line"),
            ],
            align="r" * (self.max_visible_columns + 1) + "l",
            extent=(len(self.problem.y) + 1, 14 + 11 * len(self.get_visible_columns(0))),
        )

    def render(self, current: StepContext[PreprocessingStep]) -> PanelState:
        step = current.step
        current_column = step.j if isinstance(step, ColumnStep) else None
        columns = self.get_visible_columns(current_column or 0)
        faulty_rows, highlighted_rows = _get_faulty_rows(step), _get_highlighted_rows(step)
        rows = [self._create_header(columns, current_column)]
        for i in self._get_visible_rows(step):
            cells = [
                self._create_cell(current, i, j, j == current_column and i in highlighted_rows)
                for j in columns
            ]
            role: Role = "plain"
            if i in faulty_rows:
                role = "pruned"
            elif current.index >= self._split_index and i in self._test_rows:
                role = "frontier"
            number, class_cell = str(self.params.get_row_number(i)), self.create_class_cell(self.problem.y[i])
            rows.append(Row(self.get_row_key(i, columns), (number, *cells, class_cell), role))
        return PanelState(rows)

    def _create_header(self, columns: range, current_column: int | None) -> Row:
        names = [
            Cell(self.get_column_label(j, MAX_HEADER_LENGTH), "current" if j == current_column else None)
            for j in columns
        ]
        target_name = truncate_text(self.translate_label(self.problem.target.name), MAX_HEADER_LENGTH)
        return create_header_row("#", *names, target_name)

    def _get_visible_rows(self, step: PreprocessingStep) -> Sequence[int]:
        """The first rows in use. The step that finds duplicates also shows the rows that it drops."""
        if isinstance(step, DuplicatesFound) and len(step.duplicate_rows):
            start = int(step.duplicate_rows[0]) // DUPLICATE_PAGE_SIZE * DUPLICATE_PAGE_SIZE
            return range(start, len(self.problem.y))[:MAX_VISIBLE_ROWS]
        return list(map(int, step.rows[:MAX_VISIBLE_ROWS]))

    def _create_cell(
        self, current: StepContext[PreprocessingStep], i: int, j: int, is_highlighted: bool
    ) -> Cell:
        values = current.step.table[j][i].tolist()
        if current.index < self._conversion_indices.get(j, len(self.steps)):
            text = self.format_cell(j, values[0])
        else:
            text = " ".join(self.localizer.format_number(value, 2) for value in values[:MAX_VALUES_PER_CELL])
            if len(values) > MAX_VALUES_PER_CELL:
                text += " …"
        if np.isnan(values[0]) or (is_highlighted and isinstance(current.step, OutliersTreated)):
            return Cell(text, "pruned", shade=0.5)
        return Cell(text, "current", shade=0.5) if is_highlighted else Cell(text)


def _get_faulty_rows(step: PreprocessingStep) -> set[int]:
    """The rows that `step` finds to be duplicates, or misclassifies."""
    if isinstance(step, DuplicatesFound):
        return set(step.duplicate_rows.tolist())
    if isinstance(step, Scored):
        return set(step.misclassified_rows.tolist())
    return set()


def _get_highlighted_rows(step: PreprocessingStep) -> set[int]:
    """The rows whose cell in the current column `step` inspects or changes."""
    if isinstance(step, Inspected):
        return set(step.rows.tolist())
    if isinstance(step, ChangeStep):
        return set(step.changed_rows.tolist())
    return set()


class DetailChart(PreprocessingPresenter):
    """The distribution of the current column, or the statistics of a step about the whole table."""

    def __init__(self, context: ViewContext[PreprocessingProblem, PreprocessingStep]) -> None:
        super().__init__(context)
        title = self.localizer.format_message("A closer look")
        self.panel = Diagram(title=title, width=WIDTH, height=HEIGHT, follow_focus=False)

    def render(self, current: StepContext[PreprocessingStep]) -> PanelState:
        if has_step_type(current, ColumnStep):
            return PanelState(list(self._draw_column(current)), note=self.column_names[current.step.j])
        return PanelState(list(self._draw_table_statistics(current.step)))

    def _draw_table_statistics(self, step: PreprocessingStep) -> Iterator[DiagramMark]:
        localizer = self.localizer
        if isinstance(step, Correlated):
            return create_heat_map(self.get_correlated_names(step), step.r, localizer)
        if isinstance(step, Scored):
            return self._draw_accuracies(step)
        if isinstance(step, Split):
            train_rows, test_rows = split_rows(step.rows)
            sizes = {
                localizer.format_text("training"): len(train_rows),
                localizer.format_text("test"): len(test_rows),
            }
            return create_bar_chart(sizes)
        class_counts = np.bincount(self.problem.y[step.rows]).tolist()
        return create_bar_chart(dict(zip(self.class_names, class_counts, strict=False)))

    def _draw_accuracies(self, step: Scored) -> Iterator[DiagramMark]:
        localizer, y = self.localizer, self.problem.y
        accuracies = {localizer.format_text("this test"): step.accuracy}
        if self.params.leak:
            accuracies[localizer.format_text("with no leak")] = self.problem.leak_free_accuracy
        train_rows, test_rows = split_rows(step.rows)
        is_majority_class = y[test_rows[:MAX_TEST_ROWS]] == np.bincount(y[train_rows]).argmax()
        accuracies[localizer.format_text("commonest class")] = float(is_majority_class.mean())
        return create_bar_chart(accuracies, localizer.format_percent, "best", max_value=1)

    def _draw_column(self, current: StepContext[ColumnStep]) -> Iterator[DiagramMark]:
        localizer, step = self.localizer, current.step
        # The outliers, or the categories, no longer exist after these steps.
        shows_input = isinstance(step, OutliersTreated | Encoded)
        column = self.get_input_values(current) if shows_input else step.table[step.j][:, 0]
        values = drop_missing(column[step.rows])
        if self.is_categorical(step):
            counts = np.bincount(values.astype(int))
            top_codes = (-counts).argsort(kind="stable")[:MAX_BAR_COUNT]
            return create_bar_chart({self.format_cell(step.j, code): int(counts[code]) for code in top_codes})
        if isinstance(step, OutliersTreated):
            fences = step.fences
            fence = fences.high if values.max() > fences.high else fences.low
            return create_histogram(values, localizer, localizer.format_text("fence"), fence, fences)
        if isinstance(step, Imputed):
            return create_histogram(values, localizer, localizer.format_text("filled with"), step.fill_value)
        return create_histogram(values, localizer, localizer.format_text("median"), float(np.median(values)))
