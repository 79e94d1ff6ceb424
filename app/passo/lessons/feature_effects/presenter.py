"""What the presenters of both methods share, and the table of test rows."""

from collections.abc import Iterator, Sequence

from passo.lessons.feature_effects.problem import EffectsProblem
from passo.sdk import Step, ViewContext
from passo.sdk.panels import Cell, Row, Table, create_header_row, shorten_names, truncate_text
from passo.sdk.tables import TablePresenter

VISIBLE_ROW_COUNT = 12


class EffectsPresenter(TablePresenter[EffectsProblem, Step]):
    max_name_length = 22
    max_visible_columns = 3

    def __init__(self, context: ViewContext[EffectsProblem, Step]) -> None:
        super().__init__(context)
        self.x = self.problem.test_x
        self.probability_label = f"p({shorten_names(self.full_class_names, 7)[self.problem.class_index]})"


class PredictionTable(EffectsPresenter):
    """The base class of the tables that list the first test rows with the model's predictions."""

    def __init__(self, context: ViewContext[EffectsProblem, Step]) -> None:
        super().__init__(context)
        class_width = max(map(len, self.class_names))
        self.has_class_predictions = self.params.method == "permutation" and self.problem.class_count > 2
        if self.has_class_predictions:
            self._prediction_title = self.localizer.format_text("predicted")
            prediction_width = 2 + max(9, class_width)
        else:
            self._prediction_title = self.probability_label
            prediction_width = len(self.probability_label)
        column_count = len(self.get_visible_columns(0))
        self.panel = Table(
            title=self.localizer.format_message("Test rows"),
            align="r" * (column_count + 3),
            extent=(VISIBLE_ROW_COUNT + 1, 9 * column_count + 15 + class_width + prediction_width),
        )

    def format_probability(self, p: float) -> str:
        return self.localizer.format_number(p, 2, fixed=True)

    def create_rows(
        self,
        attribute_index: int,
        replacements: Sequence[float],
        predictions: Sequence[Cell],
        highlighted_position: int | None = None,
    ) -> Iterator[Row]:
        """The header and the rows. `replacements` and `predictions` may cover only the first rows.

        `replacements` are shown, highlighted, instead of the values of the attribute at `attribute_index`.
        """
        columns = self.get_visible_columns(attribute_index)
        yield create_header_row(
            "#",
            *(self.get_column_label(j, 9) for j in columns),
            truncate_text(self.translate_label(self.problem.target.name), 10),
            self._prediction_title,
        )
        for position, row_index in enumerate(self.problem.test_indices[:VISIBLE_ROW_COUNT].tolist()):
            cells: list[Cell | str] = [str(self.params.get_row_number(row_index))]
            for j in columns:
                if j == attribute_index and position < len(replacements):
                    cells.append(Cell(self.format_cell(j, replacements[position]), "current", shade=0.4))
                else:
                    cells.append(self.format_cell(j, self.x[position, j]))
            cells.append(self.create_class_cell(int(self.problem.y[row_index])))
            cells.append(predictions[position] if position < len(predictions) else "")
            is_highlighted = position == highlighted_position
            yield Row(
                self.get_row_key(row_index, columns), tuple(cells), "current" if is_highlighted else "plain"
            )
