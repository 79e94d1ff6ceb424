"""The search lesson's form."""

from collections.abc import Collection, Mapping
from typing import Any, Self

from passo.lessons.search.problem import SearchProblem
from passo.sdk import Form, Localizer, ParamUpdates, _


class SearchForm(Form[SearchProblem]):
    def get_hidden_fields(self) -> set[str]:
        problem, params = self.problem, self.params
        hidden = {"start", "goal", "edges", "estimates", "check"} if problem.maze else {"maze"}
        if params.maze or not problem.maze:
            hidden |= {"size", "seed"}
        if not problem.is_informed:
            hidden |= {"edition", "estimates", "check"}
        if params.edges or problem.goal != "Bucharest":
            hidden.add("edition")
        if params.strategy != "astar":
            hidden.add("weight")
        if params.scheme == "graph":
            hidden.add("expansions")
        return hidden

    def get_choices(self, name: str, localizer: Localizer) -> Mapping[str, str]:
        if name in ("start", "goal"):
            return {state: state for state in sorted(self.problem.graph)}
        return super().get_choices(name, localizer)

    def get_custom_data_labels(self) -> Mapping[str, str]:
        return {"world": _("Your own")} if self.params.edges or self.params.maze else {}

    def get_display_value(self, name: str) -> Any:
        if name == "start":
            return self.problem.start
        if name == "goal":
            return self.problem.goal
        if name == "maze" and self.problem.maze:
            return self.problem.maze.format_lines()
        return super().get_display_value(name)

    def carry_over(self, previous: Self, changed_names: Collection[str]) -> ParamUpdates:
        old, new = previous.problem, self.problem
        if new.maze or old.maze or "world" in changed_names or {"edges", "goal"}.isdisjoint(changed_names):
            return {}
        values: dict[str, Any] = {}
        estimates = {state: h for state, h in (old.params.estimates or {}).items() if state in new.graph}
        if "edges" in changed_names:
            values = {
                "start": self._carry_over_endpoint(old, old.params.start, old.start, new.start),
                "goal": self._carry_over_endpoint(old, old.params.goal, old.goal, new.goal),
                "closed": sorted(old.closed_edges & new.edge_costs.keys()) or None,
            }
            # A graph that keeps less than half of the edges is a new one, even if it reuses names.
            if 2 * len(old.edge_costs.keys() & new.edge_costs.keys()) < len(old.edge_costs):
                values["closed"], estimates = None, {}
        if "goal" in changed_names and new.goal != old.goal:
            estimates.pop(new.goal, None)  # h(goal) = 0
        return values | {"estimates": estimates or None}

    def _carry_over_endpoint(
        self, old: SearchProblem, old_value: str | None, old_state: str, new_state: str
    ) -> str | None:
        """The parameter `start` or `goal` after the edges change. It was `old_value`, which meant `old_state`.

        The default state depends on the order of the edges, so it becomes explicit if it would change.
        """
        if old.params.edges and old_state != new_state and old_state in self.problem.graph:
            return old_state
        return old_value if old_value in self.problem.graph else None

    def describe_carry_over(self, previous: Self, localizer: Localizer) -> list[str]:
        old, new = previous.problem, self.problem
        if not new.params.estimates or not old.params.estimates:
            return []
        notices = []
        if new.goal != old.goal:
            message = _("The estimates h were made for {old}. They are kept, with h({new}) = 0: check them.")
            notices.append(localizer.format_text(message, old=old.goal, new=new.goal))
        if removed_states := sorted(old.params.estimates.keys() - new.graph.keys()):
            message = _("Estimates removed with their places: {names}.")
            notices.append(localizer.format_text(message, names=localizer.format_list(removed_states)))
        return notices
