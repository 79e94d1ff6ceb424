"""The sentence and formula of each policy iteration step."""

from passo.algorithms.policy_iteration import (
    ActionKept,
    ActionSwitched,
    ImprovementStep,
    PolicyConverged,
    PolicyEvaluated,
    PolicyInitialized,
    PolicyStep,
)
from passo.lessons.value_iteration.presenter import POLICY_FORMULA, PolicyPresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.worlds import ARROWS

EVALUATION_FORMULA = "U(s) = R(s) + γ · Σ T(s, π(s), s′) · U(s′)"


class PolicyNarrator(PolicyPresenter):
    @narrates(PolicyInitialized)
    def narrate_initial_policy(self, current: StepContext[PolicyInitialized]) -> Narration:
        localizer = self.localizer
        if current.step.pi.any():
            sentence = localizer.format_message(
                "Start with a policy that heads for the nearest exit: with γ = 1, one that never leaves has no utilities to solve for."
            )
        else:
            sentence = localizer.format_message(
                "Start with any policy: here, up everywhere. It need not be good, since each round improves it."
            )
        return Narration(sentence, localizer.format_formula(EVALUATION_FORMULA))

    @narrates(PolicyEvaluated)
    def narrate_evaluation(self, current: StepContext[PolicyEvaluated]) -> Narration:
        step, backup = current.step, self.create_backup(current.step)
        sentence = self.localizer.format_message(
            "Evaluate the policy: with every action fixed there is no max, so the utilities come from solving one set of linear equations."
        )
        formula = self.localizer.format_formula(
            EVALUATION_FORMULA + "<br>U{cell} = {R:4} + {gamma:4} × {total:p} = {value}",
            cell=self.highlight_state(backup.s),
            R=backup.reward,
            gamma=self.mdp.gamma,
            total=Highlight(backup.expected_utilities[step.pi[backup.s]]),
            value=Highlight(step.U[backup.s]),
        )
        return Narration(sentence, formula)

    @narrates(ActionSwitched)
    def narrate_switch(self, current: StepContext[ActionSwitched]) -> Narration:
        step, totals = current.step, self.create_backup(current.step).expected_utilities
        action, old_action = step.pi[step.s], current.find_previous(PolicyStep).pi[step.s]
        sentence = self.localizer.format_message(
            "At {cell}, switch to {action}: its expected utility of {total} beats the {old_total} of going {old_action}.",
            cell=self.highlight_state(step.s),
            action=Highlight(self.renderer.get_action_name(action)),
            total=Highlight(totals[action]),
            old_total=totals[old_action],
            old_action=self.renderer.get_action_name(old_action),
        )
        return Narration(sentence, self._format_policy(step))

    @narrates(ActionKept)
    def narrate_kept_action(self, current: StepContext[ActionKept]) -> Narration:
        step, action = current.step, current.step.pi[current.step.s]
        cell, action_name = self.highlight_state(step.s), Highlight(self.renderer.get_action_name(action))
        if self.mdp.gamma == 0:
            sentence = self.localizer.format_message(
                "At {cell}, keep going {action}: with γ = 0, all actions are worth the same.",
                cell=cell,
                action=action_name,
            )
        else:
            sentence = self.localizer.format_message(
                "At {cell}, keep going {action}: no action beats its expected utility of {total}.",
                cell=cell,
                action=action_name,
                total=Highlight(self.create_backup(step).expected_utilities[action]),
            )
        return Narration(sentence, self._format_policy(step))

    @narrates(PolicyConverged)
    def narrate_convergence(self, current: StepContext[PolicyConverged]) -> Narration:
        sentence = self.localizer.format_message(
            "Converged in round {k}: no cell has a better action, so this policy is optimal and these are the true utilities.",
            k=current.step.k,
        )
        return Narration(sentence, self.localizer.format_formula(POLICY_FORMULA))

    def _format_policy(self, step: ImprovementStep) -> Markup:
        return self.localizer.format_formula(
            POLICY_FORMULA + "<br>π{cell} = {arrow}",
            cell=self.highlight_state(step.s),
            arrow=Highlight(ARROWS[step.pi[step.s]]),
        )
