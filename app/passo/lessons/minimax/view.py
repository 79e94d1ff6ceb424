"""The minimax lesson's view: the game tree, the calls in progress and, for tic-tac-toe, the board."""

from collections.abc import Sequence
from functools import cached_property

from passo.algorithms.minimax import MinimaxStep, minimax
from passo.lessons.minimax.components import BoardDiagram, CallStackTable
from passo.lessons.minimax.narration import MinimaxNarrator
from passo.lessons.minimax.presenter import MinimaxPresenter
from passo.lessons.minimax.problem import MinimaxProblem
from passo.lessons.minimax.questions import MinimaxQuestions
from passo.lessons.minimax.tools import create_board_tools, create_tree_tools
from passo.lessons.minimax.tree_diagram import TreeDiagram
from passo.lessons.minimax.tree_geometry import TreeGeometry
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, Tool, View, _

MIN_SUMMARY_DECIMALS = 3


class MinimaxView(MinimaxPresenter, View[MinimaxProblem, MinimaxStep]):
    @cached_property
    def geometry(self) -> TreeGeometry:
        return TreeGeometry(self.context)

    def create_layout(self) -> Layout:
        return Layout(
            main=TreeDiagram(self.context, self.geometry),
            beside=BoardDiagram(self.context) if self.problem.is_tic_tac_toe else None,
            side=CallStackTable(self.context),
            main_width_fraction=0.76,
        )

    def get_code_listing(self) -> CodeListing:
        variants = {
            "pruning": self.params.pruning,
            "horizon": self.params.horizon is not None,
            "counted": self.problem.has_counted_subtrees,
        }
        return CodeListing([minimax], [name for name, is_enabled in variants.items() if is_enabled])

    def create_narrators(self) -> Sequence[object]:
        return [MinimaxNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        if self.problem.is_tic_tac_toe:
            return create_board_tools(self.problem.board, self.localizer)
        if self.geometry.fixed_positions:
            return create_tree_tools(self.tree, self.geometry.fixed_positions, self.localizer)
        return ()

    def create_quiz(self) -> Quiz:
        return MinimaxQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, result, leaf_counts = (
            self.localizer,
            self.steps[-1].result,
            self.history.visited_leaf_counts,
        )
        decimals = max(MIN_SUMMARY_DECIMALS, self.history.decimals)
        summary = {
            localizer.format_text("value"): localizer.format_number(result.v, decimals),
            localizer.format_text("leaves visited"): localizer.format_number(result.leaf_count),
            localizer.format_text("nodes visited"): localizer.format_number(result.node_count),
        }
        metric = Metric(_("Leaves visited"), lambda problem, current: leaf_counts[current.index])
        return ComparisonSpec(metric, lambda current: (current.step.tag, current.step.path), summary)
