"""Five search strategies on a road map or a maze."""

from passo.algorithms.search import Popped
from passo.lessons.search.form import SearchForm
from passo.lessons.search.params import SearchParams
from passo.lessons.search.problem import SearchProblem
from passo.lessons.search.result import build_result
from passo.lessons.search.variants import create_variant
from passo.lessons.search.view import SearchView
from passo.problems.maze import MAX_SIDE, TRAP
from passo.sdk import Lesson, Preset, _

S_TO_G = [["S", "A", 1], ["S", "B", 5], ["S", "C", 15], ["A", "G", 10], ["B", "G", 5], ["C", "G", 5]]
PRESETS = (
    Preset("astar", _("A* finds the best route")),
    Preset("greedy", _("Greedy is quick, but wrong"), {"strategy": "greedy"}),
    Preset("uniform-cost", _("Uniform cost looks everywhere"), {"strategy": "ucs"}),
    Preset("breadth-first", _("Breadth-first counts roads"), {"strategy": "bfs"}),
    Preset(
        "depth-first",
        _("Depth-first wanders"),
        {"strategy": "dfs", "start": "Timisoara", "goal": "Craiova"},
    ),
    Preset("s-to-g", _("S to G: the first route is not the best"), {"edges": S_TO_G, "strategy": "ucs"}),
    Preset(
        "tree-search",
        _("Tree search can loop for ever"),
        {"strategy": "greedy", "scheme": "tree", "start": "Iasi", "goal": "Fagaras", "expansions": 6},
    ),
    Preset("weighted", _("A weight on h trades cost for speed"), {"weight": 2}),
    Preset("check", _("Is the straight line a good h?"), {"check": True}),
    Preset("trap", _("A maze with a trap"), {"maze": TRAP}),
    Preset("maze", _("A 40×40 maze"), {"world": "maze", "size": 40}),
    Preset(
        "inconsistent",
        _("An inconsistent h reopens a node"),
        {
            "edges": [["S", "A", 3], ["S", "B", 1], ["B", "A", 1], ["A", "G", 2]],
            "estimates": {"B": 3},
            "check": True,
        },
    ),
    Preset(
        "overestimate",
        _("An overestimate misleads A*"),
        {"edges": [["S", "G", 11], ["S", "A", 1], ["A", "G", 6]], "estimates": {"A": 16}, "check": True},
    ),
    Preset(
        "no-path",
        _("The goal is cut off"),
        {"edges": [["S", "A", 2], ["S", "B", 3], ["A", "B", 4], ["C", "G", 1]]},
    ),
)
COMPARISON_PRESETS = (
    Preset("astar-greedy", _("A* and greedy"), {}, {"strategy": "greedy"}),
    Preset("astar-uniform-cost", _("A* and uniform cost"), {}, {"strategy": "ucs"}),
    Preset("maze-pair", _("A* and breadth-first in a maze"), {"maze": TRAP}, {"strategy": "bfs"}),
)

LESSON = Lesson(
    slug="search",
    title=_("A* and other searches"),
    summary=_(
        "Find a route across Romania by A*, greedy, uniform-cost, breadth-first or depth-first search."
    ),
    keywords=_("A* BFS DFS breadth depth greedy uniform cost Dijkstra heuristic maze A-star"),
    params_type=SearchParams,
    presets=PRESETS,
    build_problem=SearchProblem,
    generate_steps=SearchProblem.generate_steps,
    build_result=build_result,
    view_type=SearchView,
    form_type=SearchForm,
    iteration_label=_("expansion"),
    is_iteration_end=lambda steps, index: isinstance(steps[index + 1], Popped),
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    create_benchmark_params=lambda fraction: {"world": "maze", "size": round(MAX_SIDE * fraction**0.5)},
    thumbnail_position=0.75,
)
