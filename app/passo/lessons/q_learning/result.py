"""The result of a Q-learning run."""

from collections.abc import Sequence
from typing import cast

from passo.algorithms.q_learning import QLearningStep
from passo.lessons.q_learning.evaluation import compute_utilities
from passo.lessons.q_learning.problem import QLearningProblem
from passo.lessons.q_learning.replay import ReplayedSteps
from passo.problems.grid_world import ACTIONS
from passo.sdk import RunResult, TerminationReason
from passo.sdk.worlds import compute_policy_rows


def build_result(problem: QLearningProblem, steps: Sequence[QLearningStep]) -> RunResult:
    world, Q = problem.world, cast(ReplayedSteps, steps).compute_q_table(len(steps) - 1)
    values = {
        "q": world.to_rows(
            [dict(zip(ACTIONS, row, strict=True)) for row in Q.tolist()], include_terminals=False
        ),
        "utilities": world.to_rows(compute_utilities(problem.mdp, Q).tolist()),
        "policy": compute_policy_rows(world, Q),
    }
    reason: TerminationReason = "limit" if steps[-1].episode < problem.params.episodes else "finished"
    return RunResult(reason, values)
