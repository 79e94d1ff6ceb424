"""The checks of h: a table of estimates and true costs, and the narration of each result."""

import math
from functools import cached_property

from passo.algorithms.search import AdmissibilityChecked, ConsistencyChecked, Failed, GoalReached
from passo.lessons.search.decisions import has_cost_questions
from passo.lessons.search.presenter import SearchPresenter
from passo.sdk import Highlight, Narration, Step, StepContext, narrates
from passo.sdk.panels import PanelState, Role, Row, Table, create_header_row, truncate_text


class HeuristicTable(SearchPresenter):
    @cached_property
    def panel(self) -> Table:
        return Table(title=self.localizer.format_message("Estimates and true costs"), align="lrcr")

    def render(self, current: StepContext[Step]) -> PanelState:
        if self._is_hidden(current.index):
            return PanelState()
        localizer, h = self.localizer, self.problem.weighted_h
        true_costs = dict.fromkeys(h, math.inf) | self.problem.true_costs
        roles = self._get_roles(current.step)
        rows = [
            create_header_row(
                localizer.format_message("place"), self.h_symbol, "", localizer.format_message("true cost h*")
            )
        ]
        for state in sorted(h, key=lambda state: (roles.get(state) != "pruned", true_costs[state])):
            cells = (
                truncate_text(state),
                localizer.format_number(h[state]),
                ">" if h[state] > true_costs[state] else "≤",
                localizer.format_number(true_costs[state]),
            )
            rows.append(Row(f"place {state}", cells, roles.get(state, "plain")))
        return PanelState(rows)

    def _is_hidden(self, index: int) -> bool:
        """Whether the true costs would answer a later question on the cheapest route."""
        has_ended = isinstance(self.history.steps[self.history.clamp_index(index)], GoalReached | Failed)
        return self.context.hide_answers and has_cost_questions(self.problem) and not has_ended

    def _get_roles(self, step: Step) -> dict[str, Role]:
        """Marks the states that fail the check in `step` or, if it passes, all of them."""
        if isinstance(step, AdmissibilityChecked):
            failing_states = step.violations
        elif isinstance(step, ConsistencyChecked):
            failing_states = [source for source, _target in step.violations]
        else:
            return {}
        if failing_states:
            return dict.fromkeys(failing_states, "pruned")
        return dict.fromkeys(self.problem.graph, "best")


class HeuristicNarrator(SearchPresenter):
    @narrates(AdmissibilityChecked)
    def narrate_admissibility(self, current: StepContext[AdmissibilityChecked]) -> Narration:
        localizer, h = self.localizer, self.h_symbol
        condition = localizer.format_formula("{h}(n) ≤ h*(n)", h=h)
        if not current.step.violations:
            sentence = localizer.format_message(
                "{h} is admissible: no estimate is above the true cost to the goal, so A* finds a cheapest route.",
                h=h,
            )
            return Narration(sentence, condition)
        state = current.step.violations[0]
        sentence = localizer.format_message(
            "{h} is not admissible: it overestimates at {state}, so A* may miss the cheapest route.",
            h=h,
            state=Highlight(state, "pruned"),
        )
        counterexample = localizer.format_formula(
            "<br>{h}({state}) = {estimate} &gt; {true_cost}",
            h=h,
            state=state,
            estimate=Highlight(self.problem.weighted_h[state], "pruned"),
            true_cost=self.problem.true_costs[state],
        )
        return Narration(sentence, condition + counterexample)

    @narrates(ConsistencyChecked)
    def narrate_consistency(self, current: StepContext[ConsistencyChecked]) -> Narration:
        localizer, h = self.localizer, self.h_symbol
        condition = localizer.format_formula("{h}(n) ≤ c(n, m) + {h}(m)", h=h)
        if not current.step.violations:
            sentence = localizer.format_message(
                "{h} is consistent: along no road does it fall by more than the road costs, so A* never reopens a place.",
                h=h,
            )
            return Narration(sentence, condition)
        a, b = current.step.violations[0]
        sentence = localizer.format_message(
            "{h} is not consistent: from {a} to {b} it falls by more than the road costs, so A* may have to reopen a place.",
            h=h,
            a=Highlight(a, "pruned"),
            b=b,
        )
        counterexample = localizer.format_formula(
            "<br>{h}({a}) = {h_a} &gt; {cost} + {h_b}",
            h=h,
            a=a,
            h_a=Highlight(self.problem.weighted_h[a], "pruned"),
            cost=self.problem.graph[a][b],
            h_b=self.problem.weighted_h[b],
        )
        return Narration(sentence, condition + counterexample)
