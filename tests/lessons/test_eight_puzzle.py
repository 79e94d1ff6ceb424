import re
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from passo.algorithms.eight_puzzle import ProvedUnsolvable, get_neighbors
from passo.lessons.eight_puzzle.problem import HEURISTICS
from tests.helpers import (
    TEXTBOOK,
    get_panel_text,
    get_result,
    get_validation_errors,
    render_frames,
    to_plain_text,
)
from tests.quizzes import render_quiz

SLUG = "eight-puzzle"
GOAL = "123804765"


def get_expected_answer(run, index):
    step, goal = run.steps[index], run.problem.goal
    if isinstance(step, ProvedUnsolvable):
        # The determinant of a permutation matrix is the sign of the permutation.
        goal_tiles = goal.replace("0", "")
        permutation = [goal_tiles.index(tile) for tile in run.problem.start.replace("0", "")]
        return "It can" if np.linalg.det(np.eye(8)[permutation]) > 0 else "It cannot"
    coordinates, goal_coordinates = (
        np.array([divmod(board.index(tile), 3) for tile in "12345678"]) for board in (step.node.state, goal)
    )
    distances = np.abs(coordinates - goal_coordinates).sum(axis=1)
    h1, h2 = np.count_nonzero(distances), distances.sum()
    return [{"misplaced": h1, "manhattan": h2, "max": max(h1, h2)}[run.params.heuristic]]


@pytest.mark.parametrize(
    ("preset", "edition"), [("unsolvable", "first_edition"), ("textbook", "later_editions")]
)
def test_heuristics_and_solution_lengths_match_the_textbook(preset, edition):
    actual, expected = get_result(SLUG, preset=preset), TEXTBOOK["eight_puzzle"]["expected"][edition]
    assert (actual["h1"], actual["h2"], actual["moves"]) == (
        expected["h1"],
        expected["h2"],
        expected["optimal_moves"],
    )
    assert actual["ending"] == ("solved" if expected["solvable"] else "no-path")
    assert " + ".join(map(str, expected["h2_by_tile"])) in to_plain_text(
        render_frames(SLUG, preset=preset)[1].formula
    )


def test_solution_lengths_match_networkx():
    graph, frontier = nx.Graph(), {GOAL}
    for _ in range(12):
        edges = [
            (board, neighbor)
            for board in frontier
            for neighbor in get_neighbors(board)
            if neighbor not in graph
        ]
        graph.add_edges_from(edges)
        frontier = {neighbor for _, neighbor in edges}
    for seed in range(8):
        for name in HEURISTICS:
            result = get_result(SLUG, start=GOAL, shuffles=12, seed=seed, heuristic=name)
            assert (
                result["moves"]
                == nx.shortest_path_length(graph, result["path"][0], GOAL)
                >= result["h2"]
                >= result["h1"]
            )
            assert all(next_board in get_neighbors(board) for board, next_board in pairwise(result["path"]))


def test_presets_show_that_manhattan_distance_dominates():
    assert get_result(SLUG)["moves"] == 6
    counts = get_result(SLUG, preset="misplaced")["expanded_by"]
    assert counts["misplaced"] > 3 * counts["manhattan"]
    assert get_result(SLUG, preset="max")["expanded"] == counts["manhattan"]


def test_a_solved_board_needs_no_move():
    assert get_result(SLUG, start="1 2 3 / 8 _ 4 / 7 6 5")["moves"] == 0


def test_a_board_with_a_repeated_tile_is_rejected():
    assert "each digit from 0 to 8 once" in get_validation_errors(SLUG, start="123 456 788")["start"]


def test_a_quiz_does_not_show_a_successors_h_before_asking_for_it():
    renderer, questions = render_quiz(SLUG)
    for question in questions:
        panel_text = get_panel_text(renderer.render_frame(question.visible_step_index))
        assert not re.search(r"\d \+ \d+ = \d", panel_text)
    assert "1 + 5 = 6" in get_panel_text(render_frames(SLUG)[questions[0].visible_step_index])
