"""What the components, narrators and questions of value iteration and policy iteration share."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from passo.algorithms.policy_iteration import ImprovementStep, PolicyStep
from passo.algorithms.value_iteration import (
    BackedUp,
    Diverged,
    FinalStep,
    SweepFinished,
    ValueStep,
)
from passo.lessons.value_iteration.backup import Backup
from passo.lessons.value_iteration.problem import ValueIterationProblem
from passo.sdk import Floats, Highlight, Presenter, ViewContext, cache_method_weakly
from passo.sdk.panels import DiagramMark
from passo.sdk.worlds import ARROWS, WorldRenderer

MdpStepT = TypeVar("MdpStepT", bound=ValueStep | PolicyStep, covariant=True)
ValueContext = ViewContext[ValueIterationProblem, ValueStep]
PolicyContext = ViewContext[ValueIterationProblem, PolicyStep]

POLICY_FORMULA = "π(s) = argmax<sub>a</sub> Σ T(s, a, s′) · U(s′)"


class MdpPresenter(Presenter[ValueIterationProblem, MdpStepT]):
    def __init__(
        self, context: ViewContext[ValueIterationProblem, MdpStepT], renderer: WorldRenderer
    ) -> None:
        super().__init__(context)
        self.mdp = self.problem.mdp
        self.renderer = renderer

    def highlight_state(self, s: int) -> Highlight:
        return Highlight(self.renderer.get_state_name(s))


class Sweeps:
    """The utilities and backups of value iteration. The presenters of a run share one instance."""

    def __init__(self, problem: ValueIterationProblem, steps: Sequence[ValueStep]) -> None:
        self._mdp, self._is_in_place = problem.mdp, problem.is_in_place
        self.final_steps = [step for step in steps if type(step) is SweepFinished]  # of each sweep
        # The utilities after each sweep, by its number. Index 0 has the initial ones.
        self.utilities = [steps[0].U, *(step.U for step in self.final_steps)]
        # Each panel of a frame requests the same backup.
        self.get_backup = cache_method_weakly(self._create_backup, 1)

    def get_source_utilities(self, k: int, s: int) -> Floats:
        """The utilities that the backup of `s` reads in sweep `k`."""
        old, new = self.utilities[k - 1], self.utilities[k]
        return np.concatenate([new[:s], old[s:]]) if self._is_in_place else old

    def _create_backup(self, k: int, s: int) -> Backup:
        return Backup(self._mdp, self.get_source_utilities(k, s), s)


class ValuePresenter(MdpPresenter[ValueStep]):
    def __init__(self, context: ValueContext, renderer: WorldRenderer) -> None:
        super().__init__(context, renderer)
        self.sweeps = context.get_cached(Sweeps)

    def create_sweep_backup(self, step: BackedUp | SweepFinished) -> Backup:
        """The backup of `step.s` in sweep `step.k`."""
        return self.sweeps.get_backup(step.k, step.s)

    def find_first_unbounded_state(self) -> int:
        return int(self.problem.unbounded_states.argmax())

    def select_backup(self, step: ValueStep) -> Backup | None:
        """The backup to show: the step's own, the sweep's largest change, or one from the final utilities."""
        if isinstance(step, BackedUp | SweepFinished):
            backup = self.create_sweep_backup(step)
        elif isinstance(step, Diverged):
            backup = Backup(self.mdp, step.U, self.find_first_unbounded_state())
        elif isinstance(step, FinalStep):
            backup = Backup(self.mdp, step.U, self.renderer.start_state)
        else:
            return None
        return None if self.mdp.is_terminal[backup.s] else backup


class PolicyPresenter(MdpPresenter[PolicyStep]):
    def create_backup(self, step: PolicyStep) -> Backup:
        """The backup of the state that `step` improves, or else of the start state."""
        s = step.s if isinstance(step, ImprovementStep) else self.renderer.start_state
        return Backup(self.mdp, step.U, s)

    def create_policy_marks(self, step: PolicyStep) -> list[DiagramMark]:
        """The step's utilities, with the arrows of its policy."""
        is_chosen = np.eye(len(ARROWS), dtype=bool)[step.pi]
        return self.renderer.create_utility_marks(step.U, is_chosen)
