"""The decision tree lesson's view: the tree, the examples beside it, and each attribute's gain."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from passo.algorithms.decision_tree.growing import (
    AttributeStep,
    ImpurityMeasured,
    NodeSplit,
    TreeStep,
    classify_example,
    create_node,
    finish_tree,
    grow_tree,
    list_leaves,
)
from passo.algorithms.decision_tree.impurity import score_attributes, score_thresholds
from passo.algorithms.decision_tree.pruning import SubtreePruned, prune_tree
from passo.lessons.decision_tree.evaluation_narration import EvaluationNarrator
from passo.lessons.decision_tree.narration import GrowthNarrator
from passo.lessons.decision_tree.presenter import TreeContext, TreePresenter
from passo.lessons.decision_tree.problem import TreeProblem
from passo.lessons.decision_tree.questions import TreeQuestions
from passo.lessons.decision_tree.region_plot import RegionPlot, is_plottable
from passo.lessons.decision_tree.result import evaluate_tree
from passo.lessons.decision_tree.tables import MAX_ROWS, ExampleTable, GainTable
from passo.lessons.decision_tree.tools import PlotEditor
from passo.lessons.decision_tree.tree_diagram import TreeDiagram
from passo.problems.table import Variable
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Gesture,
    InputError,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    StepContext,
    Tool,
    _,
)
from passo.sdk.tables import TableView

MAX_NORMAL_TREE_WIDTH = 500  # in pixels; a wider tree is illegible in the normal layout at 1280×720
NORMAL_WIDTH_FRACTION, NORMAL_COLUMN_COUNT = 0.52, 4
WIDE_TREE_WIDTH_FRACTION, WIDE_TREE_COLUMN_COUNT = 0.66, 2
ROW_KEY = re.compile(r"row (?P<row>new|[0-9]{1,5}) (?P<last_attribute>[0-9]{1,3})")


class TreeView(TreePresenter, TableView[TreeProblem, TreeStep]):
    def __init__(self, context: TreeContext) -> None:
        super().__init__(context)
        self._diagram = TreeDiagram(context)
        self._main_width_fraction = NORMAL_WIDTH_FRACTION
        self._example_component: RegionPlot | ExampleTable
        if is_plottable(self.examples):
            self._example_component = RegionPlot(context)
        elif len(self.examples.y) > MAX_ROWS and self._diagram.layout.width > MAX_NORMAL_TREE_WIDTH:
            # A table that shows only a sample gives some of its width to a wide tree.
            self._main_width_fraction = WIDE_TREE_WIDTH_FRACTION
            self._example_component = ExampleTable(context, WIDE_TREE_COLUMN_COUNT)
        else:
            self._example_component = ExampleTable(context, NORMAL_COLUMN_COUNT)

    def create_layout(self) -> Layout:
        return Layout(
            self._diagram, self._example_component, GainTable(self.context), self._main_width_fraction
        )

    def get_code_listing(self) -> CodeListing:
        functions: list[Any] = [grow_tree]
        if self.params.pruning != "none":
            functions.append(prune_tree)
        functions.append(finish_tree)
        if self.problem.query:
            functions.append(classify_example)
        functions += [create_node, score_attributes]
        if self.examples.is_numeric.any():
            return CodeListing([*functions, score_thresholds], ["numeric"])
        return CodeListing(functions)

    def create_narrators(self) -> Sequence[object]:
        return [GrowthNarrator(self.context), EvaluationNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return TreeQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer = self.localizer
        leaf_counts = 1 + np.cumsum([_count_added_leaves(step) for step in self.steps])
        summary = {localizer.format_text("leaves"): str(leaf_counts[-1])}
        score_name = (
            localizer.format_text("accuracy") if self.examples.class_count else localizer.format_text("error")
        )
        subset_names = (localizer.format_text("training"), localizer.format_text("held out"))
        for subset_name, rows in zip(subset_names, self.problem.split_indices, strict=True):
            if len(rows):
                score = evaluate_tree(self.examples, self.history.root, rows)
                summary[f"{score_name}, {subset_name}"] = localizer.format_number(score, 2)
        metric = Metric(_("Leaves"), lambda problem, current: leaf_counts[current.index])
        return ComparisonSpec(metric, _get_state_key, summary)

    def create_tools(self) -> Sequence[Tool]:
        if isinstance(self._example_component, RegionPlot):
            return PlotEditor(self.context, self._store_rows).create_tools(
                self._example_component.positions.tolist()
            )
        return [self.create_cell_tool("beside")]

    def edit_cell(self, gesture: Gesture) -> ParamUpdates:
        """Changes a cell of the table, or of the query's row."""
        problem = self.problem
        row_name, column = self._locate_example_cell(*gesture.cell)
        text = gesture.text.strip()
        if not text:
            raise InputError(_("A value is missing."))
        value = (self.find_category(column, text) or text) if column.categories else gesture.number
        if row_name == "new":
            query = list(problem.query or ())
            query[problem.attributes.index(column)] = value
            return {"query": query}
        rows = [list(cells) for cells in problem.table.rows]
        rows[problem.complete_rows[int(row_name)]][problem.table.columns.index(column.name)] = value
        return self._store_rows(rows)

    def _locate_example_cell(self, row_key: str, cell_index: int) -> tuple[str, Variable]:
        """The example index or "new", and the column, of a cell of `ExampleTable`. Cell 0 is the row number."""
        problem, table, match = self.problem, self._example_component, ROW_KEY.fullmatch(row_key)
        if (
            isinstance(table, ExampleTable)
            and match
            and int(match["last_attribute"]) < len(problem.attributes)
        ):
            attributes = [*table.default_columns[:-1], int(match["last_attribute"])]
            columns = [problem.attributes[attribute] for attribute in attributes]
            if match["row"] == "new":
                has_row = bool(problem.query)
            else:
                has_row = int(match["row"]) < len(self.examples.y)
                columns.append(problem.target)
            if has_row and 1 <= cell_index <= len(columns):
                return match["row"], columns[cell_index - 1]
        raise InputError(_("That cell cannot be changed."))

    def _store_rows(self, rows: Sequence[Sequence[Any]]) -> ParamUpdates:
        """The updates for edited, untranslated `rows`. `target` and `query` are translated with the table."""
        params = self.params
        updates = {
            **self.create_table_update([self.translate_row(row) for row in rows]),
            "target": params.target and self.translate_label(params.target),
            "query": params.query and self.translate_row(params.query),
        }
        if not self.examples.class_count:
            updates["task"] = "regression"  # even if an edit leaves few distinct values
        return updates


def _count_added_leaves(step: TreeStep) -> int:
    """The change in the tree's leaf count at `step`."""
    if isinstance(step, NodeSplit):
        return len(step.node.children) - 1
    if isinstance(step, SubtreePruned):
        return 1 - sum(len(list_leaves(child)) for child in step.node.children.values())
    return 0


def _get_state_key(current: StepContext[TreeStep]) -> object:
    step = current.step
    attribute = step.attribute if isinstance(step, AttributeStep) else None
    rows = step.node.rows.tobytes() if isinstance(step, ImpurityMeasured) else None
    return step.tag, step.node.path, attribute, rows
