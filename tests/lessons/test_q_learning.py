from collections import Counter, defaultdict
from itertools import islice, pairwise

import numpy as np
import pytest

from passo.algorithms.q_learning import Agent, EpisodeStarted, EpisodeTruncated, Finished, Moved, q_learning
from passo.config import Config
from passo.lessons.q_learning import LESSON
from passo.lessons.q_learning.history import History
from passo.lessons.q_learning.training import generate_steps
from passo.problems.grid_world import ACTIONS, ROOMS, format_cell_name, parse_world
from passo.problems.grid_world import TEXTBOOK as TEXTBOOK_WORLD
from passo.runs.errors import RequestError
from passo.runs.memory import measure_retained_bytes
from passo.runs.recorder import Recorder, record_run
from passo.runs.spec import resolve_run_spec
from passo.sdk import find_step_indices, find_steps
from tests.helpers import (
    TEXTBOOK,
    get_panel_text,
    get_result,
    get_sentences,
    index_by_cell,
    record_lesson,
    render_frames,
    to_plain_text,
)

SLUG = "q-learning"
OUTCOME_DRAWS = (0, 0.85, 0.95)  # select each outcome when the noise is 0.2


def replay_transitions(transitions):
    """The Q value after each (cell, action, next cell), run as a one-move episode with scripted draws."""
    world = parse_world(TEXTBOOK_WORLD)
    mdp = world.create_mdp(-0.04, 0.2, 1)
    names = [format_cell_name(cell) for cell in world.cells]
    start_states = [names.index(transitions[0][0]), *range(len(names))]
    draws = []
    for cell, action, next_cell in transitions:
        s, a = names.index(cell), ACTIONS.index(action.lower())
        outcome = mdp.successors[s, a].tolist().index(names.index(next_cell))
        # The draws select the start state, exploration, the action and the outcome.
        draws += [(s + 1.5) / len(start_states), 0, a / 4, OUTCOME_DRAWS[outcome]]
    agent = Agent(
        rule="q-learning",
        alpha=0.5,
        alpha_decays=False,
        exploration="epsilon-greedy",
        epsilon=1,
        epsilon_decays=False,
        tau=1,
        c=1,
    )
    # Episode 1 draws no start state.
    steps = q_learning(mdp, agent, start_states, len(transitions), 1, iter(draws[1:]))
    return [step.q for step in steps if isinstance(step, Moved)]


def list_consecutive_moves(steps):
    """The pairs of adjacent moves. There must be at least one."""
    pairs = [pair for pair in pairwise(steps) if all(isinstance(step, Moved) for step in pair)]
    assert pairs
    return pairs


def compute_mean_return(preset):
    run = record_lesson(SLUG, preset=preset)
    returns = History(run.problem.mdp, run.steps).returns
    return sum(returns) / len(returns)


def compute_max_utility_error(preset):
    expected = index_by_cell(get_result("value-iteration")["utilities"])
    actual = index_by_cell(get_result(SLUG, preset=preset)["utilities"])
    return max(abs(utility - expected[cell]) for cell, utility in actual.items())


def test_updates_match_the_worked_example():
    case = TEXTBOOK["q_learning_updates"]
    actual = replay_transitions(case["input"]["transitions"])
    assert actual == pytest.approx(case["expected"]["q_after_each_update"])


def test_a_truncated_episode_bootstraps_from_the_next_state():
    first_q, second_q = replay_transitions([["(3,3)", "Right", "(4,3)"], ["(2,3)", "Right", "(3,3)"]])
    assert second_q == pytest.approx(0.5 * (-0.04 + first_q))
    frames = render_frames(
        SLUG, grid=["S . 1.04"], noise=0, alpha=0.5, alpha_decays=False, moves=1, episodes=60
    )
    assert any("−0.04 + 1 × 0.5 = 0.46" in to_plain_text(frame.formula) for frame in frames)


def test_the_default_run_learns_the_optimal_policy():
    result = get_result(SLUG)
    assert result["policy"] == get_result("value-iteration")["policy"]
    for cell, expected in TEXTBOOK["grid_4x3_optimal_q"]["expected"].items():
        actual = index_by_cell(result["q"])[cell]
        assert {action.title(): q for action, q in actual.items()} == pytest.approx(expected, abs=0.1)


def test_an_episode_reset_changes_no_q_value():
    run = record_lesson(SLUG, preset="by-hand")
    history = History(run.problem.mdp, run.steps)
    for index in history.episode_bounds[1:]:
        assert (history.get_q_table(index) == history.get_q_table(index - 1)).all()
    assert all(next_move.s == move.s_next for move, next_move in list_consecutive_moves(run.steps))


def test_a_tie_is_broken_by_the_seed_and_narrated():
    params = {"epsilon": 0, "episodes": 1}
    assert len({record_lesson(SLUG, seed=seed, **params).steps[2].a for seed in range(12)}) > 2
    assert "tie, so a draw picks" in get_sentences(SLUG, **params)[2]


def test_sarsa_takes_the_action_that_its_target_used():
    steps = record_lesson(SLUG, rule="sarsa", episodes=20).steps
    assert all(move.a_next == next_move.a for move, next_move in list_consecutive_moves(steps))


def test_sarsa_avoids_the_cliff_and_has_a_higher_return():
    assert get_result(SLUG, preset="cliff")["policy"][2][:7] == ["right"] * 7
    assert get_result(SLUG, preset="sarsa")["policy"][2][1:6].count("right") < 3
    assert compute_mean_return("sarsa") > compute_mean_return("cliff")


def test_softmax_has_a_higher_return_than_epsilon_greedy():
    assert compute_mean_return("softmax") > compute_mean_return("textbook")


def test_the_greedy_preset_misses_the_larger_reward():
    assert index_by_cell(get_result(SLUG, preset="greedy")["policy"])["(1,1)"] == "right"
    assert index_by_cell(get_result(SLUG, preset="greedy", epsilon=0.9)["policy"])["(1,1)"] == "up"


def test_a_constant_learning_rate_leaves_a_larger_error():
    assert compute_max_utility_error("restless") > 2 * compute_max_utility_error("textbook")


def test_ucb_tries_every_action_first():
    moves = find_steps(record_lesson(SLUG, preset="ucb", episodes=9).steps, Moved)
    start_actions = [move.a for move in moves if move.s == 0]
    assert sorted(start_actions[:4]) == [0, 1, 2, 3]


def test_a_positive_step_reward_truncates_episodes():
    steps = record_lesson(SLUG, preset="no-exit").steps
    assert len(find_steps(steps[-4000:], EpisodeTruncated)) > 12


def test_the_by_hand_preset_shows_the_q_table():
    assert "(1,1) 0.00 0.00 0.00 0.00" in get_panel_text(render_frames(SLUG, preset="by-hand")[0], "beside")


@pytest.mark.slow
def test_the_utility_error_reaches_zero_without_a_step_reward():
    frames = render_frames(SLUG, step_reward=0, noise=0, episodes=300, alpha=1, alpha_decays=False)
    assert to_plain_text(frames[-1].formula).endswith("= 0")


def get_expected_answer(run, index):
    """Recomputes Q from zero with the textbook update, reading only the transitions up to `index`."""
    params, world = run.params, run.problem.world
    Q, update_counts = defaultdict(float), Counter()
    for move in find_steps(run.steps[: index + 1], Moved):
        next_cell = world.cells[move.s_next]
        if next_cell in world.terminals:
            V = world.terminals[next_cell]
        elif params.rule == "sarsa":
            V = Q[move.s_next, move.a_next]
        else:
            V = max(Q[move.s_next, a] for a in range(len(ACTIONS)))
        alpha = params.alpha
        if params.alpha_decays:
            alpha *= 10 / (10 + update_counts[move.s, move.a])
        Q[move.s, move.a] = (1 - alpha) * Q[move.s, move.a] + alpha * (params.step_reward + params.gamma * V)
        update_counts[move.s, move.a] += 1
    move = run.steps[index]
    return [Q[move.s, move.a]]


def test_the_last_step_holds_the_updated_table_and_its_greedy_policy():
    steps = record_lesson(SLUG, preset="by-hand").steps
    Q, policy = steps[-1].Q, steps[-1].policy
    expected = np.zeros(Q.shape)
    for move in find_steps(steps, Moved):
        expected[move.s, move.a] = move.q
    assert Q.tolist() == expected.tolist()
    assert policy.tolist() == expected.argmax(axis=1).tolist()


def assert_same_steps(actual, expected):
    assert list(map(repr, actual)) == list(map(repr, expected))


REPLAY_CASES = [
    {"episodes": 700, "seed": 5},
    {"episodes": 1},
    {"episodes": 400, "rule": "sarsa", "exploration": "softmax", "moves": 6, "gamma": 0.9},
    {"episodes": 40, "exploration": "ucb", "grid": ROOMS, "moves": 9},
    {"episodes": 3, "grid": ["S # 1"], "moves": 900},
]


@pytest.mark.parametrize("params", REPLAY_CASES)
def test_replayed_steps_equal_those_of_an_uninterrupted_training(params):
    run = record_lesson(SLUG, **params)
    expected = list(generate_steps(run.problem))
    assert_same_steps(run.steps[::-1], expected[::-1])
    assert_same_steps(run.steps, expected)
    episode_starts = find_step_indices(expected, EpisodeStarted)
    assert list(run.iteration_ends) == [*(index - 1 for index in episode_starts), len(expected) - 1]
    with pytest.raises(IndexError):
        run.steps[len(expected)]


@pytest.mark.parametrize("params", REPLAY_CASES)
def test_history_matches_the_moves(params):
    run = record_lesson(SLUG, **params)
    mdp, history = run.problem.mdp, History(run.problem.mdp, run.steps)
    Q, N = np.zeros((2, *mdp.successors.shape[:2]))
    tables_by_episode, rewards_by_episode = {}, defaultdict(list)
    for index, step in enumerate(generate_steps(run.problem)):
        if isinstance(step, Moved):
            Q[step.s, step.a] = step.q
            N[step.s, step.a] += 1
            rewards_by_episode[step.episode].append(mdp.R[step.s])
            if mdp.is_terminal[step.s_next]:
                rewards_by_episode[step.episode].append(mdp.R[step.s_next])
        tables_by_episode[step.episode] = Q.tolist()
        assert history.get_q_table(index).tolist() == Q.tolist()
    for stride in (1, 7):
        episodes = list(tables_by_episode)[::stride]
        assert run.steps.compute_q_tables(episodes).tolist() == [tables_by_episode[e] for e in episodes]
    assert run.steps.get_final_counts().tolist() == N.tolist()
    expected_returns = [np.polyval(rewards[::-1], mdp.gamma) for rewards in rewards_by_episode.values()]
    assert history.returns == pytest.approx(expected_returns)


@pytest.mark.parametrize("max_steps", range(600, 612))
def test_the_step_limit_ends_the_run_after_its_current_episode(monkeypatch, max_steps):
    spec = resolve_run_spec(LESSON, {})
    unlimited_steps = list(islice(generate_steps(spec.problem), 1000))
    stop = min(index for index in find_step_indices(unlimited_steps, EpisodeStarted) if index >= max_steps)
    for module in ("training", "step_store"):
        monkeypatch.setattr(f"passo.lessons.q_learning.{module}.MAX_STEPS", max_steps)
    run = record_run(spec, Config())
    last_step = Finished(unlimited_steps[stop].episode - 1, unlimited_steps[stop].s)
    assert_same_steps(run.steps[:], [*unlimited_steps[:stop], last_step])
    assert run.result.termination_reason == "limit"


def test_a_preview_is_unchanged_when_its_recorder_continues():
    recorder = Recorder(resolve_run_spec(LESSON, {"episodes": 500}), Config())
    preview = recorder.record_run(0.1)
    expected, fractions = preview.steps[:], [recorder.progress_fraction]
    while (run := recorder.advance(-1)) is None:
        fractions.append(recorder.progress_fraction)
    assert preview.is_preview
    assert fractions == sorted(set(fractions))
    assert_same_steps(preview.steps, expected)
    assert_same_steps(run.steps[: len(expected)], expected)


@pytest.mark.parametrize("params", [{}, {"episodes": 8, "grid": ["S # 1"], "moves": 2000}])
def test_the_size_of_a_run_covers_its_replayed_segments(params):
    run = record_run(resolve_run_spec(LESSON, params), Config())
    for index in range(0, min(len(run.steps), 13_000), 100):
        run.steps[index]
    measured_bytes = measure_retained_bytes([run.steps, run.iteration_ends], [run.problem])
    assert measured_bytes <= run.byte_count <= 4 * measured_bytes


@pytest.mark.parametrize(
    ("settings", "message"), [({"max_steps": 2000}, "steps"), ({"max_run_bytes": 2**16}, "MB of memory")]
)
def test_the_limits_apply_to_a_run_that_is_stored_as_checkpoints(settings, message):
    with pytest.raises(RequestError, match=message):
        record_run(resolve_run_spec(LESSON, {}), Config(**settings))
