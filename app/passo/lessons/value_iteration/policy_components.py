"""Policy iteration's components: the policy on its utilities, one state's actions, and the table of rounds."""

from collections import Counter

import numpy as np

from passo.algorithms.policy_iteration import (
    ActionSwitched,
    PolicyConverged,
    PolicyEvaluated,
    PolicyInitialized,
    PolicyStep,
)
from passo.lessons.value_iteration.action_cards import (
    create_action_diagram,
    render_action_cards,
    render_transition_model,
)
from passo.lessons.value_iteration.presenter import PolicyContext, PolicyPresenter
from passo.sdk import StepContext, find_step_indices, find_steps
from passo.sdk.panels import Cell, PanelState, Row, Table, create_header_row
from passo.sdk.worlds import WorldRenderer


class PolicyGrid(PolicyPresenter):
    """The cells whose actions have changed in this round are outlined."""

    def __init__(self, context: PolicyContext, renderer: WorldRenderer) -> None:
        super().__init__(context, renderer)
        self._evaluations = find_steps(self.steps, PolicyEvaluated)
        self.panel = renderer.create_diagram(self.localizer.format_message("Policy π and its utilities"))

    def render(self, current: StepContext[PolicyStep]) -> PanelState:
        step, grid, cells = current.step, self.renderer.grid, self.renderer.cells
        marks = list(self.create_policy_marks(step))
        if isinstance(step, PolicyInitialized):
            return PanelState(marks)
        switched_states = np.flatnonzero(step.pi != self._evaluations[step.k - 1].pi).tolist()
        marks += [grid.create_outline(f"new {s}", cells[s], "best", dashed=True) for s in switched_states]
        current_cell = cells[self.create_backup(step).s]
        marks.append(
            grid.create_outline("current", current_cell, "current", dashed=isinstance(step, PolicyEvaluated))
        )
        if isinstance(step, PolicyConverged):
            return PanelState(marks, note=self.localizer.format_message("final"))
        return PanelState(marks, note=self.localizer.format_message("round {k}", k=step.k))


class ImprovementDiagram(PolicyPresenter):
    """The expected utility of each action of one state, with the policy's action highlighted."""

    def __init__(self, context: PolicyContext, renderer: WorldRenderer) -> None:
        super().__init__(context, renderer)
        self.panel = create_action_diagram(self.localizer)

    def render(self, current: StepContext[PolicyStep]) -> PanelState:
        step = current.step
        is_hidden = self.context.hide_answers and isinstance(step, PolicyEvaluated)
        if is_hidden or isinstance(step, PolicyInitialized):
            return render_transition_model(self.mdp, self.localizer)
        backup = self.create_backup(step)
        return render_action_cards(backup, [int(step.pi[backup.s])], self.renderer)


class RoundTable(PolicyPresenter):
    """For each round so far, the start state's utility and the number of switched actions."""

    def __init__(self, context: PolicyContext, renderer: WorldRenderer) -> None:
        super().__init__(context, renderer)
        self._evaluations = find_steps(self.steps, PolicyEvaluated)
        self._switch_indices = find_step_indices(self.steps, ActionSwitched)
        self.panel = Table(title=self.localizer.format_message("Rounds"), align="lrr")

    def render(self, current: StepContext[PolicyStep]) -> PanelState:
        localizer, start_state = self.localizer, self.renderer.start_state
        switch_counts = Counter(
            self.steps[index].k for index in self._switch_indices if index <= current.index
        )
        rows = [
            create_header_row(
                localizer.format_message("round"),
                f"U{self.renderer.get_state_name(start_state)}",
                localizer.format_message("switches"),
            )
        ]
        for k, evaluation in enumerate(self._evaluations[: current.step.k], 1):
            utility = localizer.format_number(evaluation.U[start_state], fixed=True)
            cells = (str(k), utility, Cell(str(switch_counts[k]), "best"))
            rows.append(Row(str(k), cells, "current" if k == current.step.k else "plain"))
        return PanelState(rows)
