"""Tools that edit a road map on its picture."""

from collections.abc import Mapping, Sequence

from passo.lessons.search.params import SearchParams
from passo.lessons.search.problem import EdgeKey, SearchProblem, get_edge_key
from passo.sdk import Gesture, Localizer, ParamUpdates, Target, Tool
from passo.sdk.panels import Point, interpolate_point

EDITABLE_DECIMALS = 9


def create_road_tools(
    problem: SearchProblem, positions: Mapping[str, Point], localizer: Localizer
) -> Sequence[Tool]:
    params, costs, h = problem.params, problem.edge_costs, problem.h
    states, edges = list(positions), list(costs)
    state_targets = [Target(positions[state], state) for state in states]
    edge_targets = [
        Target(
            interpolate_point(positions[a], positions[b]),
            f"{a} – {b}",
            localizer.format_number(costs[a, b], EDITABLE_DECIMALS),
        )
        for a, b in edges
    ]

    def move_start(gesture: Gesture) -> ParamUpdates:
        return {"start": states[gesture.target]}

    def move_goal(gesture: Gesture) -> ParamUpdates:
        return {"goal": states[gesture.target], "estimates": None}

    def change_cost(gesture: Gesture) -> ParamUpdates:
        return _set_edge_cost(params, edges[gesture.target], gesture.number)

    def toggle_edge(gesture: Gesture) -> ParamUpdates:
        return {"closed": sorted(problem.closed_edges ^ {edges[gesture.target]}) or None}

    def add_edge(gesture: Gesture) -> ParamUpdates:
        """A new edge gets the highest existing cost, or more if that is needed to keep h consistent."""
        a, b = get_edge_key(states[gesture.targets[0]], states[gesture.targets[1]])
        default_cost = max(*costs.values(), abs(h[a] - h[b]))
        return _set_edge_cost(params, (a, b), costs.get((a, b), default_cost))

    def change_estimate(gesture: Gesture) -> ParamUpdates:
        return {"estimates": (params.estimates or {}) | {states[gesture.target]: gesture.number}}

    tools = [
        Tool("start", localizer.format_message("Move the start"), "pick", move_start, state_targets),
        Tool("goal", localizer.format_message("Move the goal"), "pick", move_goal, state_targets),
        Tool("cost", localizer.format_message("Change a cost"), "value", change_cost, edge_targets),
        Tool("close", localizer.format_message("Close or open a road"), "pick", toggle_edge, edge_targets),
        Tool("road", localizer.format_message("Add a road"), "join", add_edge, state_targets),
    ]
    if problem.is_informed:
        estimate_targets = [
            Target(positions[state], f"h({state})", localizer.format_number(h[state], EDITABLE_DECIMALS))
            for state in states
        ]
        label = localizer.format_message("Change an estimate h")
        tools.append(Tool("estimate", label, "value", change_estimate, estimate_targets))
    return tools


def _set_edge_cost(params: SearchParams, edge: EdgeKey, cost: float) -> ParamUpdates:
    """Updates `edges` for a user's graph, so that the form stays accurate, and `costs` for Romania."""
    field, old_rows = ("edges", params.edges) if params.edges else ("costs", params.costs or [])
    rows = [(a, b, cost if get_edge_key(a, b) == edge else old_cost) for a, b, old_cost in old_rows]
    if all(get_edge_key(a, b) != edge for a, b, _cost in old_rows):
        rows.append((*edge, cost))
    return {field: rows}
