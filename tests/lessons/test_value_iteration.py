import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from passo.algorithms.value_iteration import BackedUp, SweepFinished
from passo.problems.grid_world import ACTIONS
from passo.runs import quiz
from passo.sdk import find_steps
from tests.helpers import (
    TEXTBOOK,
    apply_edit,
    get_panel_text,
    get_result,
    get_sentences,
    get_validation_errors,
    index_by_cell,
    record_lesson,
    render_frames,
)
from tests.quizzes import is_accepted_by_browser, read_numbers, render_quiz

SLUG = "value-iteration"
EXPECTED = TEXTBOOK["grid_4x3_value_iteration"]["expected"]
METHODS = ["synchronous", "in-place", "policy"]
DIRECTIONS = [(0, 1), (1, 0), (0, -1), (-1, 0)]  # clockwise
ACTION_LABELS = ["↑ up", "→ right", "↓ down", "← left"]


def get_policy(**params):
    actions = index_by_cell(get_result(SLUG, **params)["policy"])
    return {cell: action.title() for cell, action in actions.items()}


def get_utilities(**params):
    return index_by_cell(get_result(SLUG, **params)["utilities"])


def compute_action_values(utilities, cell, noise):
    """The expected utility of each action from `cell`. `utilities` is keyed by (column, row)."""
    x, y = cell
    neighbors = [utilities.get((x + dx, y + dy), utilities[cell]) for dx, dy in DIRECTIONS]
    return [(1 - noise) * neighbors[a] + noise / 2 * (neighbors[a - 1] + neighbors[a - 3]) for a in range(4)]


def get_expected_answer(run, index):
    step, params, world = run.steps[index], run.params, run.problem.world
    utilities, cell = dict(zip(world.cells, run.steps[index - 1].U, strict=True)), world.cells[step.s]

    def compute_new_utility(cell):
        if cell in world.terminals:
            return world.terminals[cell]
        return params.step_reward + params.gamma * max(compute_action_values(utilities, cell, params.noise))

    if params.method == "policy":
        action_values = compute_action_values(utilities, cell, params.noise)
        return [max(action_values)] if step.s % 2 else ACTION_LABELS[np.argmax(action_values)]
    if params.method == "in-place":
        for earlier_cell in world.cells[: step.s]:
            utilities[earlier_cell] = compute_new_utility(earlier_cell)
    return [compute_new_utility(cell)]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("case", "gamma"), [("converged", 1), ("gamma_0.9", 0.9)])
def test_solution_matches_the_textbook(case, gamma, method):
    assert get_result(SLUG, gamma=gamma, method=method)["ending"] == "converged"
    assert get_utilities(gamma=gamma, method=method) == pytest.approx(EXPECTED[case]["utilities"], abs=1e-6)
    assert get_policy(gamma=gamma, method=method) == EXPECTED[case]["policy"]


@pytest.mark.parametrize("sweep_count", [1, 2, 3])
def test_first_sweeps_match_the_textbook(sweep_count):
    assert get_utilities(sweeps=sweep_count) == pytest.approx(EXPECTED[f"sweep_{sweep_count}"])


@pytest.mark.parametrize("reward", EXPECTED["policy_by_step_reward"])
def test_policy_for_each_step_reward_matches_the_textbook(reward):
    assert get_policy(step_reward=float(reward)) == EXPECTED["policy_by_step_reward"][reward]


@given(
    st.lists(st.sampled_from([".", ".", ".", "#", "1", "-2"]), min_size=11, max_size=11),
    st.sampled_from([0, 0.5, 0.9]),
    st.sampled_from([0, 0.3, 1]),
    st.sampled_from([-1, 0, 0.2]),
    st.sampled_from(METHODS),
)
def test_utilities_match_linear_programming(cells, gamma, noise, reward, method):
    tokens = np.array(["S", *cells]).reshape(3, 4)
    states = [position for position in np.ndindex(3, 4) if tokens[position] != "#"]
    one_hot = dict(zip(states, np.eye(len(states)), strict=True))
    # Minimise Σ U subject to γ Σ T·U(s′) − U(s) ≤ −R(s), for every state and action.
    constraint_rows, upper_bounds = [], []
    for state in states:
        if tokens[state] in ".S":
            for transition_row in compute_action_values(one_hot, state, noise):
                constraint_rows.append(gamma * transition_row - one_hot[state])
                upper_bounds.append(-reward)
        else:
            constraint_rows.append(-one_hot[state])
            upper_bounds.append(-float(tokens[state]))
    expected = linprog(np.ones(len(states)), constraint_rows, upper_bounds, bounds=(None, None)).x
    grid = [" ".join(row) for row in tokens]
    result = get_result(SLUG, grid=grid, gamma=gamma, noise=noise, step_reward=reward, method=method)
    assert [result["utilities"][row][column] for row, column in states] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("noise", [0, 0.2, 1])
def test_undiscounted_policy_iteration_matches_value_iteration(noise):
    params = {"preset": "rooms", "noise": noise, "tolerance": 1e-10}
    expected = get_utilities(method="in-place", **params)
    assert get_utilities(method="policy", **params) == pytest.approx(expected, abs=1e-6)


def test_utility_equals_reward_when_gamma_is_zero():
    assert set(get_utilities(gamma=0).values()) == {-0.04, 1, -1}


@pytest.mark.parametrize("method", METHODS[:2])
def test_each_backup_sentence_ends_with_the_new_utility(method):
    steps, sentences = record_lesson(SLUG, method=method).steps, get_sentences(SLUG, method=method)
    expected = find_steps(steps, SweepFinished)[2].U
    actual = {
        step.s: float(sentence.split()[-1][:-1].replace("−", "-"))
        for step, sentence in zip(steps, sentences, strict=True)
        if isinstance(step, BackedUp) and step.k == 3
    }
    assert len(actual) == 9
    assert actual == pytest.approx({s: expected[s] for s in actual}, abs=5e-4)


def test_policy_iteration_and_in_place_updates_need_fewer_sweeps():
    assert get_result(SLUG, preset="policy-iteration")["sweeps"] <= 6
    assert 6 < get_result(SLUG, preset="in-place")["sweeps"] < get_result(SLUG)["sweeps"]


@pytest.mark.parametrize(
    ("preset", "cell", "expected_action"),
    [
        ("discounted", "(3,1)", "Up"),
        ("no-noise", "(3,1)", "Up"),
        ("cautious", "(4,1)", "Down"),
        ("painful", "(3,2)", "Right"),
        ("rooms", "(5,7)", "Right"),
    ],
)
def test_preset_has_its_characteristic_action(preset, cell, expected_action):
    assert get_policy(preset=preset)[cell] == expected_action


def test_too_few_sweeps_end_at_the_limit():
    assert get_result(SLUG, preset="cut-short")["ending"] == "limit"


def test_a_positive_step_reward_diverges():
    assert get_result(SLUG, preset="never-leave")["ending"] == "diverged"
    assert "avoid every exit and earn 0.1 a step" in get_sentences(SLUG, preset="never-leave")[-1]


def test_last_frame_shows_the_textbook_utilities():
    text = get_panel_text(render_frames(SLUG)[-1])
    assert all(value in text for value in ("0.812", "0.868", "0.918"))


@pytest.mark.parametrize(
    ("grid", "expected_text"),
    [
        ([". . 1", "S ."], "Row 2"),
        (["S . S"], "(1,1) and (3,1)"),
        (["# #"], "(2,1)"),
        (["S x"], "(2,1) holds “x”"),
    ],
)
def test_error_for_an_invalid_grid_names_the_row_or_cell(grid, expected_text):
    assert expected_text in get_validation_errors(SLUG, grid=grid)["grid"]


def test_policy_iteration_rejects_singular_equations():
    assert "Lower γ" in get_validation_errors(SLUG, method="policy", step_reward=0)["gamma"]


def test_tools_update_the_grid():
    assert apply_edit(SLUG, "wall", targets=[0, 1])["grid"] == ["# # . 1", ". # . -1", "S . . ."]
    assert apply_edit(SLUG, "wall", targets=[5])["grid"][1] == ". . . -1"
    assert apply_edit(SLUG, "terminal", targets=[0], text="0,00001")["grid"][0] == "1e-05 . . 1"
    assert apply_edit(SLUG, "terminal", targets=[7], text="")["grid"][1] == ". # . ."
    assert apply_edit(SLUG, "start", targets=[0])["grid"] == ["S . . 1", ". # . -1", ". . . ."]


@pytest.mark.parametrize("variant", [1, 2, 3])
def test_a_backup_is_computable_from_its_prompt_and_given_values(variant):
    renderer, questions = render_quiz(SLUG, variant=variant)
    assert questions
    cell_name = re.compile(r"\(\d,\d\)")
    for rendered in questions:
        reward, gamma = read_numbers(cell_name.sub("", rendered.question.prompt))
        *neighbors, intended, slip = read_numbers(cell_name.sub("", rendered.frame.formula))
        totals = [intended * neighbors[a] + slip * (neighbors[a - 1] + neighbors[a - 3]) for a in range(4)]
        assert is_accepted_by_browser(
            quiz.serialize_question(renderer, rendered), [reward + gamma * max(totals)]
        )


def test_tiny_utilities_are_not_drawn_as_zero():
    last_frame = render_frames(SLUG, grid=[". . 0.0000004", "S . -0.0000003"], step_reward=-3e-8)[-1]
    assert "0.000" not in get_panel_text(last_frame)


def test_the_converged_step_holds_the_policy_of_the_result():
    run = record_lesson(SLUG)
    action_names = [ACTIONS[a] for a in run.steps[-1].policy]
    assert run.problem.world.to_rows(action_names, include_terminals=False) == run.result.values["policy"]
