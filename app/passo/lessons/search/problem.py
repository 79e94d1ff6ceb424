"""The graph, the start, the goal and the heuristic that the parameters describe."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from passo.algorithms.search import (
    Graph,
    best_first_search,
    check_heuristic,
    compute_true_costs,
    round_cost,
)
from passo.lessons.search.params import SearchParams
from passo.problems import romania
from passo.problems.grid_world import format_cell_name
from passo.problems.maze import Maze, generate_maze, parse_maze
from passo.sdk import InputError, Problem, Step, _

MAX_STATES = 100  # of a road map
EdgeKey = tuple[str, str]  # the endpoints of an undirected edge, in alphabetical order


def get_edge_key(a: str, b: str) -> EdgeKey:
    return (a, b) if a < b else (b, a)


class SearchProblem(Problem[SearchParams]):
    @cached_property
    def maze(self) -> Maze | None:
        """None if the search runs on a road map."""
        params = self.params
        if params.maze:
            return parse_maze(params.maze)
        if params.world == "maze" and not params.edges:
            return generate_maze(params.size, params.seed)
        return None

    @cached_property
    def edge_costs(self) -> dict[EdgeKey, float]:
        """The cost of each road, open or closed. Of parallel edges, the cheapest counts."""
        costs: dict[EdgeKey, float] = {}
        for a, b, cost in self.params.edges or romania.ROADS:
            key = get_edge_key(a, b)
            costs[key] = min(cost, costs.get(key, cost))
        return costs | {get_edge_key(a, b): cost for a, b, cost in self.params.costs or ()}

    @cached_property
    def closed_edges(self) -> set[EdgeKey]:
        return {get_edge_key(a, b) for a, b in self.params.closed or ()}

    @cached_property
    def graph(self) -> Graph:
        if self.maze:
            return self.maze.build_graph()
        graph: dict[str, dict[str, float]] = {
            state: {} for a, b, _cost in self.params.edges or romania.ROADS for state in (a, b)
        }
        for (a, b), cost in self.edge_costs.items():
            if (a, b) not in self.closed_edges and a in graph and b in graph:
                graph[a][b] = graph[b][a] = cost
        return graph

    @cached_property
    def start(self) -> str:
        if self.maze:
            return format_cell_name(self.maze.start)
        default = "S" if self.params.edges else "Arad"
        return self.params.start or (default if default in self.graph else next(iter(self.graph)))

    @cached_property
    def goal(self) -> str:
        if self.maze:
            return format_cell_name(self.maze.goal)
        default = "G" if self.params.edges else "Bucharest"
        return self.params.goal or (default if default in self.graph else list(self.graph)[-1])

    @cached_property
    def h(self) -> Mapping[str, float]:
        """State -> estimated cost to the goal, before weighting."""
        if self.maze:
            return self.maze.compute_manhattan_distances()
        if self.params.edges:
            defaults = dict.fromkeys(self.graph, 0.0)
        else:
            defaults = romania.compute_straight_line_distances(self.goal, self.params.edition)
        return defaults | (self.params.estimates or {})

    @property
    def w(self) -> float:
        """The weight on h, which only A* uses."""
        return self.params.weight if self.params.strategy == "astar" else 1

    @cached_property
    def weighted_h(self) -> Mapping[str, float]:
        w = self.w
        return {state: round_cost(w * h) for state, h in self.h.items()}

    @property
    def is_informed(self) -> bool:
        """Whether the strategy uses h."""
        return self.params.strategy in ("astar", "greedy")

    @property
    def should_check_heuristic(self) -> bool:
        return self.params.check and self.is_informed and not self.maze

    @cached_property
    def true_costs(self) -> dict[str, float]:
        """State -> cheapest cost to the goal, for the states that can reach it."""
        return compute_true_costs(self.graph, self.goal)

    def validate(self) -> None:
        super().validate()
        if self.maze:
            return
        if len(self.graph) > MAX_STATES:
            raise InputError(_("A graph can have at most {limit} places."), field="edges", limit=MAX_STATES)
        for a, b in self.edge_costs:
            if a == b:
                raise InputError(_("A road cannot lead from {name} to itself."), field="edges", name=a)
        references = [
            ("start", self.params.start),
            ("goal", self.params.goal),
            *(("estimates", state) for state in self.params.estimates or ()),
            *(("costs", state) for edge in self.edge_costs for state in edge),
            *(("closed", state) for edge in self.closed_edges for state in edge),
        ]
        for field, state in references:
            if state is not None and state not in self.graph:
                raise InputError(_("There is no place called “{name}” on this map."), field=field, name=state)

    def generate_steps(self) -> Iterator[Step]:
        """The steps of the search, followed by the checks of h if they are requested."""
        params, h = self.params, self.weighted_h
        max_tree_expansions = params.expansions if params.scheme == "tree" else None
        yield from best_first_search(
            self.graph, self.start, self.goal, h, params.strategy, max_tree_expansions
        )
        if self.should_check_heuristic:
            yield from check_heuristic(self.graph, self.goal, h)
