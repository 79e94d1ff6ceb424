"""The tools that edit the examples on the region plot."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from passo.lessons.decision_tree.presenter import TreeContext, TreePresenter
from passo.sdk import Gesture, ParamUpdates, Tool, create_point_tools

MAX_ADD_TOOLS = 4  # one for each of the first classes
RowStore = Callable[[Sequence[Sequence[Any]]], ParamUpdates]


class PlotEditor(TreePresenter):
    def __init__(self, context: TreeContext, store_rows: RowStore) -> None:
        """`store_rows` converts the table's edited, untranslated rows to parameters."""
        super().__init__(context)
        self._store_rows = store_rows
        axis_columns = (*self.problem.attributes, self.problem.target)[:2]
        self._x_column, self._y_column = (
            self.problem.table.columns.index(column.name) for column in axis_columns
        )

    def create_tools(self, positions: Sequence[Sequence[float]]) -> list[Tool]:
        localizer = self.localizer
        if classes := self.problem.target.categories:
            add_callbacks = {
                localizer.format_text("Add to class {name}", name=self.translate_label(name)): partial(
                    self._add_point, name
                )
                for name in classes[:MAX_ADD_TOOLS]
            }
        else:
            add_callbacks = {
                localizer.format_text("Add a point"): partial(self._add_point, float(self.examples.y.mean()))
            }
        return [
            *create_point_tools(positions, localizer, self._replace_points, add_callbacks, "beside"),
            Tool(
                "ask",
                localizer.format_message("Trace a new example"),
                "place",
                self._set_query,
                slot="beside",
            ),
        ]

    def _move_row(self, cells: Sequence[Any], position: Sequence[float]) -> list[Any]:
        """A copy of `cells` with the coordinates of `position`."""
        new_cells = list(cells)
        new_cells[self._x_column], new_cells[self._y_column] = position
        return new_cells

    def _replace_points(self, positions: list[list[float]], old_indices: list[int]) -> ParamUpdates:
        """The updates after a move or a removal. Rows with a missing value are not plotted, and remain."""
        old_rows = self.problem.table.rows
        rows = {index: row for index, row in enumerate(old_rows) if None in row}
        for position, example_index in zip(positions, old_indices, strict=True):
            row_index = self.problem.complete_rows[example_index]
            rows[row_index] = self._move_row(old_rows[row_index], position)
        updates = self._store_rows([rows[index] for index in sorted(rows)])
        return {**updates, "omitted_rows": self.params.omit_rows(rows.keys(), len(old_rows))}

    def _add_point(self, target_value: str | float, positions: list[list[float]]) -> ParamUpdates:
        """Appends the last of `positions`. If the y axis is the target, it overrides `target_value`."""
        table = self.problem.table
        cells = [target_value if name == self.problem.target_name else None for name in table.columns]
        return self._store_rows([*table.rows, self._move_row(cells, positions[-1])])

    def _set_query(self, gesture: Gesture) -> ParamUpdates:
        return {"query": gesture.position[: len(self.problem.attributes)]}
