import re

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passo.algorithms.search import Added, GoalReached, Improved, Popped, Started
from passo.problems import romania
from tests.helpers import (
    TEXTBOOK,
    apply_edit,
    get_panel_text,
    get_result,
    get_sentences,
    get_validation_errors,
    record_lesson,
    render_frames,
    to_plain_text,
)
from tests.quizzes import read_numbers, render_quiz

ROMANIA = TEXTBOOK["romania_search"]["expected"]
state_names = st.sampled_from("SABCDEFG")
edge_cost_maps = st.dictionaries(
    st.frozensets(state_names, min_size=2, max_size=2), st.integers(0, 20), min_size=1, max_size=14
)


def build_graph(edges):
    graph = nx.Graph()
    graph.add_weighted_edges_from(edges)
    return graph


@pytest.mark.parametrize(
    ("case", "params"),
    [
        ("astar_first_edition", {}),
        ("astar_later_editions", {"edition": "later"}),
        ("greedy_first_edition", {"strategy": "greedy"}),
        ("greedy_later_editions", {"strategy": "greedy", "edition": "later"}),
        ("ucs", {"strategy": "ucs"}),
        ("bfs", {"strategy": "bfs"}),
        ("dfs", {"strategy": "dfs"}),
    ],
)
def test_romania_results_match_the_textbook(case, params):
    result = get_result("search", **params)
    assert [result[key] for key in ("order", "path", "cost")] == [
        ROMANIA[case][key] for key in ("order", "path", "cost")
    ]


def test_displayed_f_values_match_the_textbook():
    f_values = [
        to_plain_text(frame.formula).split()[-1] for frame in render_frames("search") if frame.tag == "pop"
    ]
    assert f_values == [str(f) for f in ROMANIA["astar_first_edition"]["f"]]


@pytest.mark.parametrize("strategy", ["ucs", "bfs"])
def test_s_to_g_results_match_the_worked_example(strategy):
    case = TEXTBOOK["s_to_g_uniform_cost"]
    result = get_result("search", strategy=strategy, **case["input"])
    assert all(result[key] == case["expected"][strategy][key] for key in ("order", "path", "cost"))


def test_astar_is_optimal_and_never_reopens_between_any_two_cities():
    for start, costs in nx.all_pairs_dijkstra_path_length(build_graph(romania.ROADS)):
        for goal, cost in costs.items():
            result = get_result("search", start=start, goal=goal)
            assert result["cost"] == cost
            assert len(set(result["order"])) == len(result["order"])


def test_estimates_are_computed_for_a_goal_other_than_bucharest():
    assert to_plain_text(render_frames("search", goal="Zerind")[0].formula) == "f(Arad) = g + h = 0 + 42 = 42"


@given(edge_cost_maps, st.data())
def test_random_graphs_agree_with_networkx(costs, data):
    edges = [[*sorted(pair), cost] for pair, cost in costs.items()]
    graph = build_graph(edges)
    start, goal = (data.draw(st.sampled_from(sorted(graph))) for _ in range(2))
    params = {"edges": edges, "start": start, "goal": goal}
    true_costs = nx.single_source_dijkstra_path_length(graph, goal)
    admissible = {name: data.draw(st.integers(0, true_costs.get(name, 50))) for name in sorted(graph)}
    assert get_result("search", strategy="ucs", **params)["cost"] == true_costs.get(start)
    assert get_result("search", estimates=admissible, **params)["cost"] == true_costs.get(start)
    if start in true_costs:
        assert len(get_result("search", strategy="bfs", **params)["path"]) == len(
            nx.shortest_path(graph, start, goal)
        )
    preorder = list(nx.dfs_preorder_nodes(graph, start, sort_neighbors=sorted))
    expected = preorder[: preorder.index(goal) + 1] if goal in preorder else preorder
    assert get_result("search", strategy="dfs", **params)["order"] == expected
    for strategy in ("astar", "greedy", "dfs"):
        assert render_frames("search", strategy=strategy, estimates=admissible, **params)[-1].tag in (
            "goal",
            "fail",
        )


def test_an_inconsistent_estimate_reopens_a_node():
    assert get_result("search", preset="inconsistent")["cost"] == 4
    reopening_frame = next(
        frame
        for frame in render_frames("search", preset="inconsistent")
        if "Reopen A" in to_plain_text(frame.sentence)
    )
    assert "inconsistent" in reopening_frame.sentence
    assert "h(B) = 3 > c(B, A) + h(A) = 1 + 0" in to_plain_text(reopening_frame.formula)


def test_narration_attributes_a_suboptimal_route_to_the_overestimate():
    assert get_result("search", preset="overestimate")["cost"] == 11
    assert "the best costs 7: h(A) overestimates" in get_sentences("search", preset="overestimate")[-3]


def test_presets_show_the_differences_between_strategies():
    astar, greedy, uniform = (
        get_result("search", preset=name) for name in ("astar", "greedy", "uniform-cost")
    )
    assert greedy["cost"] > astar["cost"] == uniform["cost"]
    assert len(greedy["order"]) < len(astar["order"]) < len(uniform["order"]) / 2
    assert len(get_result("search", preset="breadth-first")["path"]) < len(astar["path"])
    assert (
        get_result("search", preset="depth-first")["cost"]
        > 2 * get_result("search", preset="depth-first", strategy="ucs")["cost"]
    )
    assert get_result("search", preset="no-path") == {
        "ending": "no-path",
        "path": None,
        "cost": None,
        "order": ["S", "A", "B"],
        "expanded": 3,
        "peak_frontier": 2,
    }


def test_a_start_at_the_goal_needs_no_expansion():
    assert get_result("search", goal="Arad") == {
        "ending": "solved",
        "path": ["Arad"],
        "cost": 0,
        "order": ["Arad"],
        "expanded": 0,
        "peak_frontier": 1,
    }


def test_decimal_costs_tie_exactly_and_the_tie_is_narrated():
    edges = [["S", "M", 0.1], ["M", "A", 0.2], ["S", "B", 0.3], ["B", "G", 1]]
    assert any(
        "Take A: its g of 0.3 ties with B" in sentence
        for sentence in get_sentences("search", strategy="ucs", edges=edges)
    )


def test_the_frontier_table_is_sorted_by_f():
    assert "Sibiu 140 253 393 Timisoara 118 329 447 Zerind 75 374 449" in get_panel_text(
        render_frames("search")[4], "side"
    )


@pytest.mark.parametrize(
    ("params", "field", "expected_text"),
    [
        ({"edges": [["S", "G", 1], ["S", "A", -1]]}, "edges", "Item 2: This must be at least 0"),
        ({"edges": [["S", "S", 1]]}, "edges", "itself"),
        ({"maze": ["S.", "G"]}, "maze", "Row 2"),
        ({"maze": ["S.x", "G.."]}, "maze", "“x”"),
        ({"maze": ["S.."]}, "maze", "one G"),
        ({"costs": [["Arad", "Paris", 1]]}, "costs", "Paris"),
        ({"goal": "Paris"}, "goal", "Paris"),
        ({"estimates": {"Paris": 1}}, "estimates", "Paris"),
    ],
)
def test_invalid_problems_are_rejected(params, field, expected_text):
    assert expected_text in get_validation_errors("search", **params)[field]


@given(st.integers(3, 14), st.integers(0, 99), st.sampled_from(["astar", "ucs", "bfs"]))
def test_mazes_agree_with_networkx(size, seed, strategy):
    run = record_lesson("search", world="maze", size=size, seed=seed, strategy=strategy)
    maze = run.problem.maze
    graph = nx.grid_2d_graph(range(1, size + 1), range(1, size + 1))
    graph.remove_nodes_from(maze.walls)
    assert run.result.values["cost"] == nx.shortest_path_length(graph, maze.start, maze.goal)


@pytest.mark.parametrize(
    ("preset", "expected"),
    [("check", (True, True)), ("inconsistent", (True, False)), ("overestimate", (False, False))],
)
def test_admissibility_and_consistency_are_reported(preset, expected):
    result = get_result("search", preset=preset)
    assert (result["admissible"], result["consistent"]) == expected


def test_tree_search_loops_where_graph_search_does_not():
    looping = get_result("search", preset="tree-search")
    assert (looping["ending"], set(looping["order"])) == ("limit", {"Iasi", "Neamt"})
    assert get_result("search", preset="tree-search", scheme="graph")["ending"] == "solved"
    assert get_result("search", scheme="tree")["cost"] == 418


def test_a_higher_weight_gives_fewer_expansions_and_a_higher_cost():
    unweighted, weighted = get_result("search"), get_result("search", preset="weighted")
    assert (unweighted["expanded"], unweighted["peak_frontier"]) == (5, 6)
    assert (weighted["cost"], weighted["expanded"]) == (450, 3)
    assert get_result("search", weight=0)["order"] == ROMANIA["ucs"]["order"]
    assert (
        get_result("search", preset="trap")["expanded"]
        < get_result("search", preset="trap", strategy="bfs")["expanded"]
    )


def test_edited_roads_change_the_route():
    edge_index = romania.ROADS.index(("Bucharest", "Pitesti", 101))
    assert get_result("search", **apply_edit("search", "close", targets=[edge_index]))["cost"] == 450
    assert (
        get_result("search", **apply_edit("search", "cost", targets=[edge_index], text="110,5"))["cost"]
        == 427.5
    )
    assert apply_edit("search", "cost", {"preset": "s-to-g"}, targets=[0], text="7")["edges"][0] == [
        "S",
        "A",
        7,
    ]


def get_expected_answer(run, index):
    """Recomputes path costs from the graph, and the frontier from the steps before `index`."""
    problem, step, strategy = run.problem, run.steps[index], run.params.strategy
    graph = build_graph((a, b, cost) for a in problem.graph for b, cost in problem.graph[a].items())
    weight = run.params.weight if strategy == "astar" else 1

    def compute_priority(node, strategy):
        path = [node.state]
        while node := node.parent:
            path.append(node.state)
        g, h = nx.path_weight(graph, path, "weight"), weight * problem.h[path[0]]
        return {"astar": g + h, "greedy": h, "ucs": g, "bfs": len(path), "dfs": -len(path)}[strategy]

    if isinstance(step, GoalReached):
        return [nx.dijkstra_path_length(graph, problem.start, problem.goal)]
    if not isinstance(step, Popped):
        return [compute_priority(step.node, strategy if isinstance(step, Added) else "ucs")]
    frontier = list_frontier(run.steps[:index])
    if strategy == "bfs":
        return frontier[0].state
    return min(frontier, key=lambda node: (compute_priority(node, strategy), node.state)).state


def list_frontier(steps):
    """The nodes on the frontier after `steps`, oldest first."""
    removed_nodes = {step.node for step in steps if isinstance(step, Popped)}
    removed_nodes |= {step.previous for step in steps if isinstance(step, Improved)}
    inserted_nodes = [step.node for step in steps if isinstance(step, Started | Added | Improved)]
    return [node for node in inserted_nodes if node not in removed_nodes]


@pytest.mark.parametrize(
    ("preset", "strategy", "select_best"),
    [
        ("breadth-first", "Breadth-first", min),
        ("depth-first", "Depth-first", max),
        ("greedy", "Greedy", min),
        ("uniform-cost", "Uniform cost", min),
        ("weighted", "A*", min),
        ("maze", "A*", min),
    ],
)
def test_a_choice_is_solved_from_its_prompt_and_given_values(preset, strategy, select_best):
    questions = render_quiz("search", preset=preset)[1]
    assert questions
    for rendered in questions:
        terms = re.findall(
            r'<span class="term">(.*?): (.*?)</span>', rendered.frame.formula.partition("</span>")[2]
        )
        priorities = {to_plain_text(name): sum(read_numbers(values)) for name, values in terms}
        expected = {name: value == select_best(priorities.values()) for name, value in priorities.items()}
        assert to_plain_text(rendered.frame.sentence).startswith(strategy)
        assert {option.label: option.is_correct for option in rendered.question.options} == expected


@pytest.mark.parametrize("variant", [1, 2, 3])
def test_a_variant_of_a_small_graph_preserves_admissibility_and_consistency(variant):
    assert not get_result("search", preset="overestimate", variant=variant)["admissible"]
    inconsistent = get_result("search", preset="inconsistent", variant=variant)
    assert (inconsistent["admissible"], inconsistent["consistent"]) == (True, False)
