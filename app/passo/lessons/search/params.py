"""The search lesson's parameters."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from passo.algorithms.search import Strategy
from passo.problems import romania
from passo.problems.maze import MAX_SIDE
from passo.sdk import FormField, Params, Seed, _

MAX_COST = 1e9  # of an edge or an estimate
StateName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]
Cost = Annotated[float, Field(ge=0, le=MAX_COST)]
Edges = Annotated[list[tuple[StateName, StateName, Cost]], Field(min_length=1, max_length=400)]
EdgeEndpoints = Annotated[list[tuple[StateName, StateName]], Field(max_length=400)]
MazeRows = Annotated[list[Annotated[str, Field(max_length=200)]], Field(min_length=1, max_length=MAX_SIDE)]

STRATEGIES = {
    "astar": _("A*"),
    "greedy": _("Greedy"),
    "ucs": _("Uniform cost"),
    "bfs": _("Breadth-first"),
    "dfs": _("Depth-first"),
}
WORLDS = {"romania": _("Romania"), "maze": _("Random maze")}
SCHEMES = {"graph": _("Graph search: remembers places"), "tree": _("Tree search: may repeat them")}
EDITIONS = {"first": _("First edition (Fagaras 178)"), "later": _("Later editions (Fagaras 176)")}
GRAPH_SPECIFIC_FIELDS = ("start", "goal", "costs", "closed", "estimates")  # they name states


class SearchParams(Params):
    strategy: Annotated[Strategy, FormField(_("Strategy"), is_primary=True, choices=STRATEGIES)] = "astar"
    start: Annotated[StateName | None, FormField(_("From"), is_primary=True)] = None
    goal: Annotated[StateName | None, FormField(_("To"), is_primary=True, resets=("estimates",))] = None
    size: Annotated[int, Field(ge=3, le=MAX_SIDE), FormField(_("Size"), is_primary=True, slider_step=1)] = 15
    seed: Annotated[Seed, FormField(_("Seed"), is_primary=True)] = 1
    world: Annotated[
        Literal["romania", "maze"],
        FormField(_("Map"), choices=WORLDS, resets=(*GRAPH_SPECIFIC_FIELDS, "edges", "maze")),
    ] = "romania"
    scheme: Annotated[Literal["graph", "tree"], FormField(_("Repeated places"), choices=SCHEMES)] = "graph"
    expansions: Annotated[int, Field(ge=1, le=300), FormField(_("Most expansions"))] = 100
    weight: Annotated[
        float, Field(ge=0, le=100), FormField(_("Weight w on h"), slider_step=0.1, slider_range=(0, 5))
    ] = 1
    check: Annotated[bool, FormField(_("Check h at the end"))] = False
    edition: Annotated[romania.Edition, FormField(_("Table of distances"), choices=EDITIONS)] = "first"
    edges: Annotated[
        Edges | None,
        FormField(
            _("Your roads"),
            notation="rows",
            placeholder="S; A; 3\nA; G; 2",
            resets=(*GRAPH_SPECIFIC_FIELDS, "maze"),
        ),
    ] = None
    estimates: Annotated[
        dict[StateName, Cost] | None, FormField(_("Estimates h"), notation="pairs", placeholder="A; 2")
    ] = None
    maze: Annotated[MazeRows | None, FormField(_("Maze"), notation="lines")] = None
    costs: Annotated[Edges | None, FormField(_("Changed roads"))] = None
    closed: Annotated[EdgeEndpoints | None, FormField(_("Closed roads"))] = None
