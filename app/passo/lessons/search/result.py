"""The API's result of a search."""

from collections.abc import Mapping, Sequence

from passo.algorithms.search import Failed, GoalReached, HeuristicChecked, LimitReached
from passo.lessons.search.history import History
from passo.lessons.search.problem import SearchProblem
from passo.sdk import RunResult, Step, TerminationReason

TERMINATION_REASONS: Mapping[type[Step], TerminationReason] = {
    GoalReached: "solved",
    Failed: "no-path",
    LimitReached: "limit",
}


def build_result(problem: SearchProblem, steps: Sequence[Step]) -> RunResult:
    history = History(problem, steps)
    last_step = history.steps[-1]
    is_solved = isinstance(last_step, GoalReached)
    values = {
        "path": [node.state for node in last_step.node.get_path()] if is_solved else None,
        "cost": last_step.node.g if is_solved else None,
        "order": [node.state for node in history.pop_indices],
        "expanded": history.expansion_counts[-1],
        "peak_frontier": history.peak_frontier_sizes[-1],
    }
    checks = {step.tag: not step.violations for step in steps if isinstance(step, HeuristicChecked)}
    return RunResult(TERMINATION_REASONS[type(last_step)], {**values, **checks})
