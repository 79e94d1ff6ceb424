"""The search lesson's view: the map, the search tree and the frontier."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from passo.algorithms.search import GoalReached, best_first_search, check_heuristic
from passo.lessons.search.frontier import FrontierSizePlot, FrontierTable
from passo.lessons.search.heuristic import HeuristicNarrator, HeuristicTable
from passo.lessons.search.maze_map import MazeMap
from passo.lessons.search.narration import SearchNarrator
from passo.lessons.search.presenter import SearchPresenter, StateMap
from passo.lessons.search.problem import SearchProblem
from passo.lessons.search.questions import SearchQuestions
from passo.lessons.search.road_map import RoadMap
from passo.lessons.search.search_tree import SearchTree
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, Step, StepContext, Tool, View, _


class SearchView(SearchPresenter, View[SearchProblem, Step]):
    @cached_property
    def state_map(self) -> StateMap:
        return MazeMap(self.context, self.problem.maze) if self.problem.maze else RoadMap(self.context)

    @cached_property
    def tree(self) -> SearchTree | None:
        """None if another component takes its slot."""
        if self.problem.maze or self.problem.should_check_heuristic:
            return None
        return SearchTree(self.context)

    def create_layout(self) -> Layout:
        frontier = FrontierTable(self.context)
        if self.problem.maze:
            return Layout(self.state_map, FrontierSizePlot(self.context), frontier, main_width_fraction=0.7)
        return Layout(
            self.state_map, self.tree or HeuristicTable(self.context), frontier, main_width_fraction=0.54
        )

    def get_code_listing(self) -> CodeListing:
        strategy, scheme = self.strategy, self.params.scheme
        functions: list[Any] = [best_first_search]
        if self.problem.should_check_heuristic:
            functions.append(check_heuristic)
        return CodeListing(functions, variants=[strategy, scheme, f"{scheme}-{strategy}"])

    def create_narrators(self) -> Sequence[object]:
        return [SearchNarrator(self.context), HeuristicNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        return self.state_map.create_tools()

    def create_quiz(self) -> Quiz:
        return SearchQuestions(self.context, self.state_map, self.tree).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, history = self.localizer, self.history

        def get_frontier_size(problem: SearchProblem, current: StepContext[Step]) -> float:
            return history.frontier_sizes[history.clamp_index(current.index)]

        def get_state_key(current: StepContext[Step]) -> object:
            step = history.steps[history.clamp_index(current.index)]
            return step.tag, step.node.state

        last_step = history.steps[-1]
        cost = localizer.format_number(last_step.node.g) if isinstance(last_step, GoalReached) else "—"
        summary = {
            localizer.format_text("cost"): cost,
            localizer.format_text("nodes expanded"): localizer.format_number(history.expansion_counts[-1]),
            localizer.format_text("peak frontier"): localizer.format_number(history.peak_frontier_sizes[-1]),
        }
        return ComparisonSpec(Metric(_("Size of the frontier"), get_frontier_size), get_state_key, summary)
