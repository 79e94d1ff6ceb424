import operator
from functools import cache
from itertools import pairwise
from math import inf, isfinite
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passo.algorithms.minimax import BackedUp, Estimated, LeafReached, Pruned
from passo.lessons.minimax.history import History
from passo.runs import quiz
from passo.sdk import find_steps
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

SLUG = "minimax"
trees = st.lists(
    st.recursive(
        st.integers(-4, 4), lambda subtrees: st.lists(subtrees, min_size=1, max_size=3), max_leaves=12
    ),
    min_size=1,
    max_size=4,
)


def compute_tree_value(tree, is_max=True, depth_limit=inf):
    """Minimax by brute force. A node at `depth_limit` is worth the mean of its leaves."""
    if not isinstance(tree, list | tuple):
        return tree
    if depth_limit == 0:
        return fmean(list_leaves(tree))
    values = [compute_tree_value(child, not is_max, depth_limit - 1) for child in tree]
    return max(values) if is_max else min(values)


def list_leaves(tree):
    return (
        [leaf for child in tree for leaf in list_leaves(child)] if isinstance(tree, list | tuple) else [tree]
    )


def play_square(board, square, is_max):
    return board[:square] + ("X" if is_max else "O") + board[square + 1 :]


@cache
def compute_board_value(board, is_max, depth_limit):
    """Tic-tac-toe by brute force. A board at `depth_limit` is worth a tenth of X's lead in open lines."""
    lines = [board[:3], board[3:6], board[6:], board[::3], board[1::3], board[2::3], board[::4], board[2:7:2]]
    if "XXX" in lines or "OOO" in lines:
        return 1 if "XXX" in lines else -1
    if depth_limit == 0 or "." not in board:
        return (sum("O" not in line for line in lines) - sum("X" not in line for line in lines)) / 10
    successors = [play_square(board, square, is_max) for square in range(9) if board[square] == "."]
    values = [compute_board_value(successor, not is_max, depth_limit - 1) for successor in successors]
    return max(values) if is_max else min(values)


def compute_node_value(problem, path):
    """The exact value of the node at `path`, up to the depth limit."""
    is_max, depth_limit = problem.is_root_max, (problem.params.horizon or inf) - len(path)
    position = problem.board if problem.is_tic_tac_toe else problem.nested_tree
    for move in path:
        position = play_square(position, move, is_max) if problem.is_tic_tac_toe else position[move]
        is_max = not is_max
    compute_value = compute_board_value if problem.is_tic_tac_toe else compute_tree_value
    return compute_value(position, is_max, depth_limit)


def is_value_question(steps, index):
    """Whether step `index` answers a numeric question. An estimate may answer one on pruning instead."""
    if not isinstance(steps[index], Estimated):
        return isinstance(steps[index], BackedUp)
    continuation_indices = [
        step_index
        for step_index, (previous, step) in enumerate(pairwise(steps), 1)
        if isinstance(previous, BackedUp)
        and isfinite(previous.beta - previous.alpha)
        and len(step.path) > len(previous.path)
    ]
    return index not in continuation_indices[: max(1, len(find_steps(steps, Pruned)))]


def get_expected_answer(run, index):
    """Values come from brute force, and α and β from the exact values of the moves tried before `index`."""
    if is_value_question(run.steps, index):
        return [compute_node_value(run.problem, run.steps[index].path)]
    path, alpha, beta = run.steps[index - 1].path, -inf, inf
    for step in find_steps(run.steps[:index], BackedUp):
        if path[: len(step.path)] == step.path:
            value = compute_node_value(run.problem, (*step.path, step.move))
            if (len(step.path) % 2 == 0) == run.problem.is_root_max:
                alpha = max(alpha, value)
            else:
                beta = min(beta, value)
    return "Cut them" if alpha >= beta else "Search on"


def test_the_default_tree_matches_the_textbook():
    expected = TEXTBOOK["two_ply_game_tree"]["expected"]
    assert all(get_result(SLUG)[key] == expected[key] for key in ("value", "best_move", "leaves_visited"))
    assert [step.result.v for step in find_steps(record_lesson(SLUG).steps, LeafReached)] == expected[
        "visited_values"
    ]
    assert get_result(SLUG, pruning=False)["leaves_visited"] == expected["leaves_total"]


@pytest.mark.parametrize("case", TEXTBOOK["tic_tac_toe"]["input"])
@pytest.mark.parametrize("method", ["minimax", "alpha_beta"])
def test_tic_tac_toe_values_and_node_counts_match_the_reference(case, method):
    inputs, expected = (TEXTBOOK["tic_tac_toe"][part][case] for part in ("input", "expected"))
    assert get_result(SLUG, board=inputs["board"], pruning=method == "alpha_beta") == {
        "ending": "solved",
        "value": expected["value"],
        "best_move": expected["best_move"],
        "nodes_visited": expected[method]["nodes"],
        "leaves_visited": expected[method]["terminals"],
    }


@given(trees, st.booleans(), st.sampled_from(["given", "best", "worst"]))
def test_values_and_bounds_agree_with_brute_force(tree, pruning, order):
    run = record_lesson(SLUG, tree=tree, pruning=pruning, order=order)
    values = [compute_tree_value(child, is_max=False) for child in tree]
    assert run.result.values["value"] == max(values)
    assert run.result.values["best_move"] == values.index(max(values))
    for path, statuses in History(run.problem, run.steps).statuses.items():
        true_value, final_status = compute_node_value(run.problem, path), statuses[-1]
        assert all(status.low <= true_value <= status.high for status in statuses)
        compare = {"": operator.eq, "≤": operator.le, "≥": operator.ge}[final_status.bound_sign]
        assert compare(true_value, final_status.v)
    assert render_frames(SLUG, tree=tree, pruning=pruning, order=order)[-1].tag == "decide"


def test_a_bound_is_shown_as_a_bound():
    assert get_result(SLUG, preset="tie")["best_move"] == 0
    assert "≤3" in get_panel_text(render_frames(SLUG, preset="tie")[-1]).split()
    assert any("MAX already has 3 elsewhere" in sentence for sentence in get_sentences(SLUG))


def test_presets_show_the_effects_of_move_order_and_depth_limit():
    # Knuth and Moore: the best order visits b^⌈d/2⌉ + b^⌊d/2⌋ − 1 leaves.
    assert get_result(SLUG, preset="best-order")["leaves_visited"] == 7
    assert get_result(SLUG, preset="large", order="best")["leaves_visited"] == 79
    assert get_result(SLUG, preset="worst-order")["leaves_visited"] >= 15
    assert (
        get_result(SLUG, preset="horizon")["best_move"]
        != get_result(SLUG, preset="horizon", horizon=None)["best_move"]
    )
    assert get_result(SLUG, preset="large")["leaves_visited"] < 512
    assert get_result(SLUG, preset="endgame")["best_move"] == 3
    assert get_result(SLUG, preset="open-lines")["best_move"] == 4


@given(trees, st.booleans())
def test_min_at_the_root_matches_brute_force(tree, pruning):
    assert get_result(SLUG, tree=tree, root_player="min", pruning=pruning)["value"] == compute_tree_value(
        tree, is_max=False
    )


def test_min_at_the_root_is_narrated_as_min():
    narration = get_sentences(SLUG, root_player="min")
    assert narration[0].startswith("MIN moves first")
    assert "MIN moves to C: that secures 6 whatever MAX does" in narration[-1]


def test_a_finished_game_has_no_move():
    assert get_result(SLUG, board="XXX/OO./...")["best_move"] is None
    assert "X has three in a row" in get_sentences(SLUG, board="XXXOO....")[0]


@pytest.mark.parametrize(
    ("params", "field", "expected_text"),
    [
        ({"tree": [[1], []]}, "tree", "from 1 to"),
        ({"tree": [1, "a"]}, "tree", "should be a number"),
        ({"tree": [[[[[[[[[[[[[1]]]]]]]]]]]]]}, "tree", "deep"),
        ({"game": "random", "depth": 9, "branching": 9}, "depth", "leaves"),
        ({"board": "XXXOOO..."}, "board", "both"),
        ({"board": "XXXX....."}, "board", "4 X and 0 O"),
        ({"board": "XXXOO.OO."}, "board", "loser"),
    ],
)
def test_invalid_games_are_rejected(params, field, expected_text):
    assert expected_text in get_validation_errors(SLUG, **params)[field]


def test_edit_targets_follow_the_drawn_order_of_nodes():
    assert apply_edit(SLUG, "value", {"order": "worst"}, targets=[0], text="7")["tree"][1] == [2, 4, 7]
    assert apply_edit(SLUG, "add", targets=[0])["tree"][-1] == 0
    assert apply_edit(SLUG, "remove", targets=[0])["tree"] == [[2, 4, 6], [14, 5, 2]]


def test_close_values_print_differently_in_the_sentence_and_the_tree():
    close_frames = render_frames("minimax", tree=[[0.125, 0.3], [0.126, 0.5]])
    assert any(
        "worth 0.126. For MAX that beats 0.125" in to_plain_text(frame.sentence) for frame in close_frames
    )
    assert {0.125, 0.126} <= set(read_numbers(get_panel_text(close_frames[0])))
    assert "0.13" not in get_panel_text(close_frames[-1]) + get_panel_text(close_frames[-1], "side")


def test_every_worksheet_variant_asks_about_a_cut():
    answer_keys = []
    for variant in range(1, 41):
        renderer, questions = render_quiz("minimax", 4, variant=variant)
        answer_keys.append([quiz.format_answer(renderer, question) for question in questions])
    assert [key for key in answer_keys if "Cut them" not in key] == []
    assert sum("Search on" in key for key in answer_keys) >= 10
