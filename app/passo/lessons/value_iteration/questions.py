"""Questions on a state's new utility and, in policy iteration, on its best action."""

from collections.abc import Iterable
from heapq import nlargest

import numpy as np

from passo.algorithms.policy_iteration import ImprovementStep, PolicyStep
from passo.algorithms.value_iteration import BackedUp
from passo.lessons.value_iteration.action_cards import render_transition_model
from passo.lessons.value_iteration.backup import Backup
from passo.lessons.value_iteration.presenter import PolicyPresenter, ValuePresenter
from passo.sdk import (
    MIN_DECISIONS,
    Markup,
    Option,
    Question,
    Quiz,
    StepContext,
    _,
    asks,
    collect_questions,
    create_numeric_question,
)
from passo.sdk.panels import DiagramMark, PanelState, Slot
from passo.sdk.worlds import ARROWS, WorldRenderer

MAX_SCANNED_STEPS = 20_000
MIN_EXTRA_CHANGE = 0.02  # beyond the step reward, as a fraction of the largest reward's magnitude
IGNORED_SLIP_FEEDBACK = _("That would hold if moves never slipped. Weigh each outcome by its chance.")


def _create_panel_states(
    backup: Backup, utility_marks: Iterable[DiagramMark], renderer: WorldRenderer
) -> dict[Slot, PanelState]:
    """The world with the backup's cell outlined, and the transition model in place of the action cards."""
    outline = renderer.grid.create_outline("current", renderer.cells[backup.s], "current")
    return {
        "main": PanelState([*utility_marks, outline]),
        "beside": render_transition_model(backup.mdp, renderer.localizer),
    }


def _format_given_values(backup: Backup, renderer: WorldRenderer) -> Markup:
    """The utility of the neighbour in each direction, and the transition probabilities."""
    localizer = renderer.localizer
    terms = [
        localizer.format_formula(
            '<span class="term">{arrow} U{cell} = {U}</span>',
            arrow=arrow,
            cell=renderer.get_state_name(s),
            U=backup.U[s],
        )
        for arrow, s in zip(ARROWS, backup.intended_states, strict=True)
    ]
    intended, slip, _other_slip = backup.mdp.p.tolist()
    probabilities = localizer.format_message(
        "chances: {intended} as intended, {slip} to each side", intended=intended, slip=slip
    )
    return localizer.join_lines(localizer.concatenate(terms), probabilities)


class ValueQuestions(ValuePresenter):
    def create_quiz(self) -> Quiz:
        """Asks about the first backup, and those that change a utility by more than just the step reward."""
        changes = self._find_distinct_changes()
        min_change = abs(self.params.step_reward) + MIN_EXTRA_CHANGE * float(np.abs(self.mdp.R).max())
        indices = {min(changes), *(index for index, change in changes.items() if change > min_change)}
        if len(indices) < MIN_DECISIONS:
            indices.update(nlargest(2 * MIN_DECISIONS, changes, key=changes.__getitem__))
        return collect_questions(self, sorted(indices))

    def _find_distinct_changes(self) -> dict[int, float]:
        """Step index -> change of utility, for the first backup to give each value.

        The result of a later one could be copied from the picture.
        """
        seen_utilities = set()
        changes = {}
        for index, step in enumerate(self.steps[:MAX_SCANNED_STEPS]):
            if isinstance(step, BackedUp):
                utility = float(self.sweeps.utilities[step.k][step.s])
                rounded_utility = float(f"{utility:.12g}")
                if rounded_utility not in seen_utilities:
                    seen_utilities.add(rounded_utility)
                    changes[index] = abs(utility - step.U[step.s])
        return changes

    @asks(BackedUp)
    def ask_utility(self, current: StepContext[BackedUp]) -> Question:
        localizer, renderer, backup = self.localizer, self.renderer, self.create_sweep_backup(current.step)
        R, gamma = backup.reward, self.mdp.gamma
        all_tied = np.ones((len(backup.U), len(ARROWS)), dtype=bool)  # so that no arrows are drawn
        return create_numeric_question(
            localizer.format_message(
                "What is the new utility of {cell}? Its reward is {R:4}, and γ = {gamma:4}.",
                cell=self.highlight_state(backup.s),
                R=R,
                gamma=gamma,
            ),
            f"U{renderer.get_state_name(backup.s)}",
            backup.new_utility,
            _format_given_values(backup, renderer),
            (
                gamma * backup.max_expected_utility,
                localizer.format_message("That leaves out the cell's own reward."),
            ),
            (
                R + gamma * float(backup.U[backup.intended_states].max()),
                localizer.format_message(IGNORED_SLIP_FEEDBACK),
            ),
            (R + backup.max_expected_utility, localizer.format_message("That leaves out the discount γ.")),
            (
                R + gamma * float(backup.expected_utilities.mean()),
                localizer.format_message("That averages the four actions, but the agent takes the best."),
            ),
            previous=float(backup.U[backup.s]),
            panel_states=_create_panel_states(
                backup, renderer.create_utility_marks(backup.U, all_tied), renderer
            ),
        )


class PolicyQuestions(PolicyPresenter):
    def create_quiz(self) -> Quiz:
        """With γ = 0 all actions tie, so there are no questions."""
        return collect_questions(self, [] if self.mdp.gamma == 0 else None)

    @asks(ImprovementStep)
    def ask_improvement(self, current: StepContext[ImprovementStep]) -> Question:
        """Even states ask for the best action, and odd ones for its expected utility."""
        backup = self.create_backup(current.step)
        marks = self.create_policy_marks(current.find_previous(PolicyStep))
        panel_states = _create_panel_states(backup, marks, self.renderer)
        if backup.s % 2 == 0:
            return self._ask_action(backup, panel_states)
        return self._ask_expected_utility(backup, panel_states)

    def _ask_action(self, backup: Backup, panel_states: dict[Slot, PanelState]) -> Question:
        localizer, renderer = self.localizer, self.renderer
        options = [
            Option(
                f"{arrow} {renderer.get_action_name(a)}",
                a in backup.best_actions,
                localizer.format_message(
                    "Counting slips, that action expects {total}, and the best expects {best}.",
                    total=backup.expected_utilities[a],
                    best=backup.max_expected_utility,
                ),
            )
            for a, arrow in enumerate(ARROWS)
        ]
        prompt = localizer.format_message(
            "With these utilities, which action should {cell} take?", cell=self.highlight_state(backup.s)
        )
        return Question(
            prompt, options, given_values=_format_given_values(backup, renderer), panel_states=panel_states
        )

    def _ask_expected_utility(self, backup: Backup, panel_states: dict[Slot, PanelState]) -> Question:
        localizer = self.localizer
        return create_numeric_question(
            localizer.format_message(
                "What is the expected utility Σ T·U of the best action from {cell}?",
                cell=self.highlight_state(backup.s),
            ),
            "Σ T·U",
            backup.max_expected_utility,
            _format_given_values(backup, self.renderer),
            (float(backup.U[backup.intended_states].max()), localizer.format_message(IGNORED_SLIP_FEEDBACK)),
            (
                backup.new_utility,
                localizer.format_message("That is the cell's utility, with its reward and the discount."),
            ),
            panel_states=panel_states,
        )
