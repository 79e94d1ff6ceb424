"""The sentence and formula of each value iteration step."""

import numpy as np

from passo.algorithms.value_iteration import (
    BackedUp,
    Converged,
    Diverged,
    FinalStep,
    LimitReached,
    Started,
    SweepFinished,
    TerminalAssigned,
)
from passo.lessons.value_iteration.backup import Backup
from passo.lessons.value_iteration.presenter import POLICY_FORMULA, ValuePresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, _, narrates
from passo.sdk.worlds import count_change_decimals

BELLMAN_FORMULA = "{U}(s) = R(s) + γ · max<sub>a</sub> Σ T(s, a, s′) · U(s′)"


class ValueNarrator(ValuePresenter):
    @property
    def _new_utility_symbol(self) -> str:
        return "U" if self.problem.is_in_place else "U′"

    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "Start with U = 0 everywhere, since nothing is known yet. Each step pays {reward}, and a move goes as intended with chance {p}.",
            reward=Highlight(self.params.step_reward),
            p=Highlight(self.mdp.p[0]),
        )
        return Narration(sentence, self.localizer.format_formula(BELLMAN_FORMULA, U=self._new_utility_symbol))

    @narrates(TerminalAssigned)
    def narrate_terminal(self, current: StepContext[TerminalAssigned]) -> Narration:
        cell, reward = self.highlight_state(current.step.s), Highlight(self.mdp.R[current.step.s])
        sentence = self.localizer.format_message(
            "{cell} is a terminal: no action follows it, so its utility is just its reward, {reward:+}. Later sweeps leave it so.",
            cell=cell,
            reward=reward,
        )
        formula = self.localizer.format_formula(
            "{U}{cell} = R{cell} = {reward:+}", U=self._new_utility_symbol, cell=cell, reward=reward
        )
        return Narration(sentence, formula)

    @narrates(BackedUp)
    def narrate_backup(self, current: StepContext[BackedUp]) -> Narration:
        backup = self.create_sweep_backup(current.step)
        formula = self.localizer.format_formula(
            BELLMAN_FORMULA + "<br>{U}{cell} = {R:4} + {gamma:4} × {total:p} = {value}",
            U=self._new_utility_symbol,
            cell=self.highlight_state(backup.s),
            R=backup.reward,
            gamma=self.mdp.gamma,
            total=Highlight(backup.max_expected_utility),
            value=Highlight(backup.new_utility),
        )
        return Narration(self._describe_best_actions(backup), formula)

    def _describe_best_actions(self, backup: Backup) -> Markup:
        localizer, renderer, totals = self.localizer, self.renderer, backup.expected_utilities
        cell, value = self.highlight_state(backup.s), Highlight(backup.new_utility)
        if self.mdp.gamma == 0:
            return localizer.format_message(
                "With γ = 0 the future counts for nothing, so {cell} is worth just its reward, {value}, whatever the action.",
                cell=cell,
                value=value,
            )
        total = Highlight(backup.max_expected_utility)
        if len(backup.best_actions) == len(totals):
            return localizer.format_message(
                "From {cell}, all four actions tie at an expected utility of {total}, so there is no arrow to draw. Its new utility is {value}.",
                cell=cell,
                total=total,
                value=value,
            )
        action_names = Highlight(localizer.format_list(map(renderer.get_action_name, backup.best_actions)))
        if len(backup.best_actions) > 1:
            return localizer.format_message(
                "From {cell}, {action} tie for the best expected utility, {total}. Whichever is taken, its new utility is {value}.",
                cell=cell,
                action=action_names,
                total=total,
                value=value,
            )
        second_best = int(np.argsort(-totals, kind="stable")[1])
        return localizer.format_message(
            "From {cell}, going {action} is best: its expected utility of {total} beats going {second_best} by {margin}. The cell's new utility is {value}.",
            cell=cell,
            action=action_names,
            total=total,
            second_best=renderer.get_action_name(second_best),
            margin=backup.max_expected_utility - totals[second_best],
            value=value,
        )

    @narrates(SweepFinished)
    def narrate_sweep(self, current: StepContext[SweepFinished]) -> Narration:
        localizer, step = self.localizer, current.step
        cell, delta = self.highlight_state(step.s), Highlight(step.delta)
        if step.delta == 0:
            sentence = localizer.format_message(
                "Sweep {k} ends with no change at all: every new utility equals the old one.", k=step.k
            )
        elif step.delta < self.problem.tolerance:
            sentence = localizer.format_message(
                "Sweep {k} has backed up every cell. Even the largest change, {delta} at {cell}, is below the tolerance.",
                k=step.k,
                delta=delta,
                cell=cell,
            )
        else:
            sentence = localizer.format_message(
                "Sweep {k} has backed up every cell. {cell} changed most, by {delta}, so the utilities have not settled yet.",
                k=step.k,
                cell=cell,
                delta=delta,
            )
        decimals, old_utility = count_change_decimals(step.delta), self.sweeps.utilities[step.k - 1][step.s]
        formula = localizer.format_formula(
            "δ = max<sub>s</sub> |U′(s) − U(s)|<br>δ = |{new} − {old}| = {delta}",
            new=localizer.format_number(step.U[step.s], decimals),
            old=localizer.format_formula(f"{{old:{decimals}p}}", old=old_utility),
            delta=delta,
        )
        return Narration(sentence, formula)

    @narrates(Diverged)
    def narrate_divergence(self, current: StepContext[Diverged]) -> Narration:
        localizer, step_reward = self.localizer, self.params.step_reward
        cell, reward = self.highlight_state(self.find_first_unbounded_state()), Highlight(step_reward)
        if step_reward > 0:
            message = _(
                "Diverged: from {cell} the agent can avoid every exit and earn {reward} a step for ever. With γ = 1, that sum has no limit."
            )
        else:
            message = _(
                "Diverged: no exit can be reached from {cell}, so the agent gets {reward} a step for ever. With γ = 1, that sum has no limit."
            )
        formula = localizer.format_formula(
            "U{cell} = {reward:p} + {reward:p} + {reward:p} + … → {limit}",
            cell=cell,
            reward=reward,
            limit=step_reward * np.inf,
        )
        return Narration(localizer.format_message(message, cell=cell, reward=reward), formula)

    @narrates(Converged)
    def narrate_convergence(self, current: StepContext[Converged]) -> Narration:
        sentence = self.localizer.format_message(
            "Converged in sweep {k}: no utility changed by as much as the tolerance. Each arrow is the action with the best expected utility.",
            k=current.step.k,
        )
        return Narration(sentence, self._format_stopping_test(current.step, "<"))

    @narrates(LimitReached)
    def narrate_limit(self, current: StepContext[LimitReached]) -> Narration:
        sentence = self.localizer.format_message(
            "Stop: sweep {k} is the last allowed, and utilities still change by up to {delta}. The arrows may not be the best policy yet.",
            k=current.step.k,
            delta=Highlight(current.step.delta),
        )
        return Narration(sentence, self._format_stopping_test(current.step, "≥"))

    def _format_stopping_test(self, step: FinalStep, relation: str) -> Markup:
        return self.localizer.format_formula(
            "δ = {delta} {relation} {tolerance}<br>" + POLICY_FORMULA,
            delta=Highlight(step.delta),
            relation=relation,
            tolerance=self.problem.tolerance,
        )
