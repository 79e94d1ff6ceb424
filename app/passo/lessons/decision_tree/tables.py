"""The table of the examples, grouped by the current split, and the table of each attribute's gain."""

from collections.abc import Iterator, Sequence

import numpy as np

from passo.algorithms.decision_tree.growing import (
    AttributeStep,
    BranchFollowed,
    CandidateStep,
    GainComputed,
    ImpurityMeasured,
    NodeSplit,
    Predicted,
    ThresholdTried,
    TreeStep,
)
from passo.algorithms.decision_tree.impurity import partition_rows
from passo.lessons.decision_tree.presenter import TreeContext, TreePresenter
from passo.lessons.decision_tree.ranking import list_best_attributes, list_top_attributes
from passo.problems.table import Variable, format_category
from passo.sdk import Ints, StepContext
from passo.sdk.panels import (
    Cell,
    PanelState,
    Role,
    Row,
    Table,
    create_header_row,
    get_role_symbol,
    truncate_text,
)

MAX_ROWS = 30  # of a table that is shown whole
SAMPLE_ROW_COUNT = 14  # shown of a larger table
MAX_GROUPS = 8
MAX_TITLE_LENGTH = 12
MAX_GROUP_TITLE_LENGTH = 34


class ExampleTable(TreePresenter):
    """A row's key is "row", its example index or "new", and the attribute in the last column, which varies."""

    def __init__(self, context: TreeContext, column_count: int) -> None:
        super().__init__(context)
        # The attributes with the highest merits at the root, in column order.
        ranking = np.argsort(-self.history.root.scores.merit, kind="stable")
        self.default_columns: list[int] = sorted(ranking[:column_count].tolist())
        self._is_whole = len(self.examples.y) <= MAX_ROWS
        self.panel = Table(
            title=self.localizer.format_message("Examples"), align="l" * (len(self.default_columns) + 2)
        )

    def render(self, current: StepContext[TreeStep]) -> PanelState:
        step, example_count = current.step, len(self.examples.y)
        current_attribute = step.attribute if isinstance(step, AttributeStep) else None
        columns = self.default_columns
        if current_attribute is not None and current_attribute not in columns:
            columns = [*columns[:-1], current_attribute]

        rows = [self._create_header(columns, current_attribute)]
        if self.problem.query:
            rows.append(self._create_query_row(self.problem.query, step, columns))
        if isinstance(step, CandidateStep):
            rows += self._create_groups(step, step.threshold, columns)
        elif isinstance(step, NodeSplit):
            rows += self._create_groups(step, step.node.threshold, columns)
        else:
            rows += self._create_sample(step.node.rows, SAMPLE_ROW_COUNT, columns, current_attribute)
        if self._is_whole:
            other_rows = np.setdiff1d(np.arange(example_count), step.node.rows)
            rows += [self._create_example_row(row, columns, None, "muted") for row in other_rows]
        note = self.localizer.format_message(
            "{n} of {total} in this node", n=len(step.node.rows), total=example_count
        )
        return PanelState(rows, note=note)

    def _create_header(self, columns: Sequence[int], current_attribute: int | None) -> Row:
        titles = [
            Cell(
                self.get_column_label(attribute, MAX_TITLE_LENGTH),
                _get_cell_role(attribute, current_attribute),
            )
            for attribute in columns
        ]
        target_title = truncate_text(self.translate_label(self.problem.target.name), MAX_TITLE_LENGTH)
        return create_header_row("#", *titles, target_title)

    def _create_query_row(self, query: Sequence[object], step: TreeStep, columns: Sequence[int]) -> Row:
        tested_attribute = step.attribute if isinstance(step, BranchFollowed) else None
        cells = [
            Cell(
                self._format_query_cell(attribute, query[attribute]),
                _get_cell_role(attribute, tested_attribute),
            )
            for attribute in columns
        ]
        prediction = self.format_prediction(step.node) if isinstance(step, Predicted) else "?"
        role: Role = "current" if isinstance(step, BranchFollowed | Predicted) else "frontier"
        return Row(f"row new {columns[-1]}", ("", *cells, prediction), role)

    def _format_query_cell(self, attribute: int, value: object) -> str:
        if self.examples.is_numeric[attribute]:
            return self.localizer.format_formula("{value:9}", value=value)
        return self.translate_label(format_category(value))

    def _create_groups(self, step: AttributeStep, threshold: float, columns: Sequence[int]) -> Iterator[Row]:
        """A heading and the examples for each branch of a split."""
        groups = list(partition_rows(self.examples, step.node.rows, step.attribute, threshold).items())[
            :MAX_GROUPS
        ]
        for branch, rows in groups:
            title = (
                f"{self.format_branch(step.attribute, threshold, branch)}: {self.format_class_counts(rows)}"
            )
            impurity = self.localizer.format_number(self.examples.compute_impurity(rows))
            heading = f"{truncate_text(title, MAX_GROUP_TITLE_LENGTH)} · {self.impurity_symbol} = {impurity}"
            yield Row(f"group {branch}", (Cell(heading, span=len(columns) + 2),), "current")
            yield from self._create_sample(rows, SAMPLE_ROW_COUNT // len(groups), columns, step.attribute)

    def _create_sample(
        self, rows: Ints, max_count: int, columns: Sequence[int], current_attribute: int | None
    ) -> list[Row]:
        """The first `max_count` of `rows`, or all of them in a small table."""
        visible_rows = rows if self._is_whole else rows[:max_count]
        return [self._create_example_row(row, columns, current_attribute, "plain") for row in visible_rows]

    def _create_example_row(
        self, row: int, columns: Sequence[int], current_attribute: int | None, role: Role
    ) -> Row:
        problem = self.problem
        cells = [
            Cell(
                self._format_value(problem.attributes[attribute], row),
                _get_cell_role(attribute, current_attribute),
            )
            for attribute in columns
        ]
        target_role = self.get_target_role(self.examples.y[row])
        target_cell = Cell(
            self._format_value(problem.target, row),
            target_role if role == "plain" else None,
            symbol=get_role_symbol(target_role) if self.examples.class_count else None,
        )
        row_number = self.params.get_row_number(problem.complete_rows[row])
        return Row(f"row {row} {columns[-1]}", (str(row_number), *cells, target_cell), role)

    def _format_value(self, column: Variable, row: int) -> str:
        if column.categories:
            return self.get_category_label(column, column.codes[row])
        return self.localizer.format_number(column.codes[row], 4)


def _get_cell_role(attribute: int, current_attribute: int | None) -> Role | None:
    return "current" if attribute == current_attribute else None


class GainTable(TreePresenter):
    @property
    def panel(self) -> Table:
        return Table(title=self.localizer.format_message("Splits of this node"), align="lr")

    def render(self, current: StepContext[TreeStep]) -> PanelState:
        localizer, node = self.localizer, current.step.node
        rows = [create_header_row(localizer.format_message("attribute"), self.format_merit_name())]
        if node.impurity and node.gain > -np.inf:
            rows += self._create_rows(current.step)
        return PanelState(rows, note=f"{self.impurity_symbol} = {localizer.format_number(node.impurity)}")

    def _create_rows(self, step: TreeStep) -> Iterator[Row]:
        node, decimals = step.node, self.count_merit_decimals(step.node)
        roles: dict[int, Role] = {}
        if isinstance(step, CandidateStep):
            roles = {step.attribute: "current"}
        elif not isinstance(step, ImpurityMeasured):
            roles = dict.fromkeys(list_best_attributes(node), "best")
        for attribute in list_top_attributes(node):
            name, cell = self.column_names[attribute], Cell("·")
            if _is_gain_known(step, attribute):
                merit = node.scores.merit[attribute]
                text = self.localizer.format_number(merit, decimals, fixed=True)
                cell = Cell(text, "done", bar=min(1, merit / node.impurity))
                if self.examples.is_numeric[attribute]:
                    name += " " + self.format_branch(attribute, node.scores.threshold[attribute], 0)
            yield Row(str(attribute), (name, cell), roles.get(attribute, "plain"))


def _is_gain_known(step: TreeStep, attribute: int) -> bool:
    """Whether the gain of `attribute` at the step's node has been computed by the end of `step`."""
    if isinstance(step, ThresholdTried):
        return attribute < step.attribute
    if isinstance(step, GainComputed):
        return attribute <= step.attribute
    return not isinstance(step, ImpurityMeasured)
