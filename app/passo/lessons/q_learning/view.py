"""The Q-learning lesson's view."""

from collections.abc import Sequence
from math import nan

import numpy as np

from passo.algorithms.q_learning import CHOOSER_BY_EXPLORATION, Moved, QLearningStep, q_learning
from passo.lessons.q_learning.components import QTable, QValueGrid
from passo.lessons.q_learning.evaluation import compute_utility_error, find_policy_errors
from passo.lessons.q_learning.history import History
from passo.lessons.q_learning.narration import EpisodeNarrator, MoveNarrator
from passo.lessons.q_learning.plots import ReturnPlot, UtilityErrorPlot
from passo.lessons.q_learning.problem import QLearningProblem
from passo.lessons.q_learning.questions import QLearningQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Layout,
    Metric,
    Quiz,
    StepContext,
    Tool,
    View,
    ViewContext,
    _,
)
from passo.sdk.worlds import WorldRenderer, create_world_tools


def get_state_key(current: StepContext[QLearningStep]) -> tuple[float, ...]:
    """Two runs diverge at the first step where their states, actions or updated values differ."""
    step = current.step
    return (step.s, step.a, step.q) if isinstance(step, Moved) else (step.s,)


class QLearningView(View[QLearningProblem, QLearningStep]):
    def __init__(self, context: ViewContext[QLearningProblem, QLearningStep]) -> None:
        super().__init__(context)
        self.history = History(self.problem.mdp, self.steps)
        self.final_Q = self.history.get_q_table(len(self.steps) - 1)
        self.renderer = WorldRenderer(self.problem.world, self.localizer, self._compute_shade_range())

    def create_layout(self) -> Layout:
        context, history, renderer = self.context, self.history, self.renderer
        beside_type = QTable if self.params.show == "table" else ReturnPlot
        has_optimum = self.problem.optimal_utilities is not None
        return Layout(
            main=QValueGrid(context, history, renderer),
            beside=beside_type(context, history, renderer),
            side=UtilityErrorPlot(context, history, renderer) if has_optimum else None,
            main_width_fraction=0.64,
        )

    def get_code_listing(self) -> CodeListing:
        exploration = self.params.exploration
        functions = [q_learning, CHOOSER_BY_EXPLORATION[exploration]]
        return CodeListing(functions, variants=[exploration, self.params.rule])

    def create_narrators(self) -> Sequence[object]:
        return [
            MoveNarrator(self.context, self.history, self.renderer),
            EpisodeNarrator(self.context, self.history, self.renderer),
        ]

    def create_tools(self) -> Sequence[Tool]:
        return create_world_tools(self.renderer)

    def create_quiz(self) -> Quiz:
        return QLearningQuestions(self.context, self.history, self.renderer).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, problem, Q = self.localizer, self.problem, self.final_Q
        mean_return = float(np.mean(self.history.returns))
        summary: dict[str, str] = {
            localizer.format_text("mean return"): localizer.format_number(mean_return, 2)
        }
        if problem.optimal_utilities is not None:
            summary[localizer.format_text("wrong arrows")] = str(len(find_policy_errors(problem, Q)))
            summary["max |U − U*|"] = localizer.format_number(compute_utility_error(problem, Q), 2)
        return ComparisonSpec(Metric(_("Return"), self._get_mean_return), get_state_key, summary)

    def _get_mean_return(self, problem: QLearningProblem, current: StepContext[QLearningStep]) -> float:
        """The moving average at the last completed episode, or NaN before there is one."""
        episode_count = self.history.count_completed_episodes(current.index)
        return float(self.history.mean_returns[episode_count - 1]) if episode_count else nan

    def _compute_shade_range(self) -> float:
        """The magnitude that gets the strongest shade.

        It is at most twice the largest utility, or a cliff's penalty would make every other shade faint.
        """
        max_q = float(abs(self.final_Q).max())
        max_utility = float(abs(self.final_Q.max(axis=1)).max())
        max_magnitude = max([max_q, *map(abs, self.problem.world.terminals.values())])
        return min(max_magnitude, 2 * max_utility)
