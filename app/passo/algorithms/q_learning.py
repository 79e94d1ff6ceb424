"""Q-learning and SARSA, after Sutton and Barto, Reinforcement
Learning, 2nd edition, sections 6.4 and 6.5.

s, a     a state and an action; s_next and a_next are s′ and a′
Q[s][a]  the estimated value of action a in state s
N[s][a]  the number of times that a has been taken in s
q, n     one state's rows of Q and N
max_Q[s] the highest value in Q[s]
R[s], r  the reward of the state that the agent leaves
V        the estimated value of the next state s′
gamma    the discount γ
alpha    the learning rate α
epsilon  ε, the probability of a random action
tau      τ, the temperature of softmax
c        the weight of UCB's bonus for rarely tried actions
draws    a stream of uniform random numbers in [0, 1)

The agent never reads the transition model: it only observes s′.
A move's step holds the one Q value that it changed.
A long run is first trained without `is_detailed`, and the
episodes on screen are replayed from a checkpoint.
"""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import exp, floor, log, sqrt
from typing import Literal, NamedTuple

import numpy as np

from passo.algorithms.arrays import Floats, Ints, copy_read_only
from passo.algorithms.mdp import MDP, find_greedy_policy
from passo.algorithms.steps import Step

UpdateRule = Literal["q-learning", "sarsa"]
Exploration = Literal["epsilon-greedy", "softmax", "ucb"]
ChoiceReason = Literal["exploit", "explore", "tie", "untried"]
# The `a`, `reason` and `exploration_term` of a `Moved` step.
ActionChoice = tuple[int, ChoiceReason, float]
# Chooses from Q[s], max_Q[s], N[s], the strategy's parameter and `draws`.
ActionChooser = Callable[
    [list[float], float, list[float], float, Iterator[float]], ActionChoice
]
# Q or N. Counts are floats too, because mixed arithmetic is slower.
Table = list[list[float]]
# An episode's number, final state and move count, and the live Q and N.
EpisodeSummary = tuple[int, int, int, Table, Table]

# A decaying α is halved after this many updates of a Q value.
ALPHA_HALF_LIFE = 10.0


@dataclass(frozen=True, slots=True)
class Agent:
    """The hyperparameters of the learner."""

    rule: UpdateRule
    alpha: float
    alpha_decays: bool
    exploration: Exploration
    epsilon: float
    epsilon_decays: bool
    tau: float
    c: float

    def compute_exploration_parameter(self, progress: float) -> float:
        """τ, c or ε, once the fraction `progress` of the episodes is complete."""
        if self.exploration == "softmax":
            return self.tau
        if self.exploration == "ucb":
            return self.c
        if self.epsilon_decays:
            return self.epsilon * (1 - progress)
        return self.epsilon


class BoundaryStep(Step):
    """A step at the start or the end of an episode or of the run. It changes no Q value."""

    episode: int  # from 1, or 0 before the first
    s: int  # the agent's state


class Started(BoundaryStep, tag="start"): ...


class EpisodeStarted(BoundaryStep, tag="episode"): ...


class EpisodeTruncated(BoundaryStep, tag="cut"): ...


class Finished(BoundaryStep, tag="finished"): ...


class PolicyLearned(Finished):
    """The run has completed all its episodes."""

    Q: Floats
    policy: Ints  # an action for each state


class Moved(NamedTuple):
    """One transition and its update. It is a tuple, which a replay creates faster than a `Step`."""

    episode: int
    s: int
    a: int
    reason: ChoiceReason
    exploration_term: float  # ε, or the softmax probability or UCB bonus of `a`
    outcome: int  # an index into `MDP.p`; 0 is the intended outcome
    s_next: int
    a_next: int | None  # SARSA's choice in `s_next`, unless that is terminal
    alpha: float
    q: float  # Q[s][a] after the update

    @property
    def tag(self) -> str:
        return "move"


QLearningStep = BoundaryStep | Moved


def q_learning(
    mdp: MDP,
    agent: Agent,
    start_states: Sequence[int],
    episode_count: int,
    max_moves: int,
    draws: Iterator[float],
    resume_after: EpisodeSummary | None = None,
    is_detailed: bool = True,
) -> Iterator[QLearningStep | EpisodeSummary]:
    """Episode 1 begins at start_states[0], and the rest at random ones.

    Unless `is_detailed`, an episode yields only its summary.
    """
    R, gamma = mdp.R.tolist(), mdp.gamma
    is_terminal = mdp.is_terminal.tolist()
    successors = mdp.successors.tolist()
    # Outcome i occurs when a draw falls between thresholds i − 1 and i.
    outcome_thresholds = list(accumulate(mdp.p.tolist()))[:-1]
    choose_action = CHOOSER_BY_EXPLORATION[agent.exploration]
    is_sarsa = agent.rule == "sarsa"

    # [start] Q(s, a) ← 0 for every cell and action
    Q = [[0.0] * len(actions) for actions in successors]
    N = [[0.0] * len(actions) for actions in successors]

    if resume_after:
        last_episode, s, _move_count, Q, N = resume_after
    else:
        last_episode, s = 0, start_states[0]
        yield Started(0, s)
    max_Q = [max(q) for q in Q]

    # [] for each episode:
    for episode in range(last_episode + 1, episode_count + 1):
        progress = (episode - 1) / episode_count
        parameter = agent.compute_exploration_parameter(progress)
        # SARSA chooses each action during the move before it.
        next_choice: ActionChoice | None = None

        # [episode] s ← a start; then, until a terminal:
        s, move_count = start_states[0], 0
        if episode > 1:
            s = choose_uniformly(start_states, draws)
        if is_detailed:
            yield EpisodeStarted(episode, s)

        while not is_terminal[s] and move_count < max_moves:
            # [move if epsilon-greedy] a ← random with chance ε, else best
            # [move if softmax] draw a, with chance ∝ exp(Q(s, a) / τ)
            # [move if ucb] a ← best Q(s, a) + c √(ln N(s) / N(s, a))
            q, n = Q[s], N[s]
            a, reason, exploration_term = next_choice or choose_action(
                q, max_Q[s], n, parameter, draws
            )
            # [move] take a; observe r and s′
            outcome = bisect(outcome_thresholds, next(draws))
            r, s_next = R[s], successors[s][a][outcome]
            previous_tries = n[a]
            n[a] = previous_tries + 1.0
            move_count += 1
            # [move if q-learning] target ← r + γ max Q(s′, ·)
            # [move if sarsa] choose a′ now; target ← r + γ Q(s′, a′)
            a_next = None
            if is_terminal[s_next]:
                V = R[s_next]
            elif is_sarsa:
                next_choice = choose_action(
                    Q[s_next], max_Q[s_next], N[s_next], parameter, draws
                )
                a_next = next_choice[0]
                V = Q[s_next][a_next]
            else:
                V = max_Q[s_next]
            target = r + gamma * V
            # [move] Q(s, a) += α (target − Q(s, a)); s ← s′
            alpha = agent.alpha
            if agent.alpha_decays:
                alpha /= 1.0 + previous_tries / ALPHA_HALF_LIFE
            old_q = q[a]
            q[a] = new_q = old_q + alpha * (target - old_q)
            if new_q >= max_Q[s]:
                max_Q[s] = new_q
            elif old_q == max_Q[s]:  # the best action's value fell
                max_Q[s] = max(q)
            if is_detailed:
                yield Moved(
                    episode,
                    s, a, reason, exploration_term,  # the choice
                    outcome, s_next, a_next,  # the transition
                    alpha, new_q,  # the update
                )  # fmt: skip
            s = s_next

        if not is_detailed:
            yield episode, s, move_count, Q, N
        elif not is_terminal[s]:
            # [cut] if the episode is too long: cut it
            yield EpisodeTruncated(episode, s)

    # [finished] return Q and its greedy policy
    final_Q = copy_read_only(np.array(Q))
    policy = find_greedy_policy(final_Q)
    yield PolicyLearned(episode_count, s, final_Q, policy)


def choose_epsilon_greedy(
    q: list[float],
    max_q: float,
    n: list[float],
    epsilon: float,
    draws: Iterator[float],
) -> ActionChoice:
    if next(draws) < epsilon:
        return floor(next(draws) * len(q)), "explore", epsilon
    if q.count(max_q) == 1:
        return q.index(max_q), "exploit", epsilon
    return choose_uniformly(find_max_indices(q), draws), "tie", epsilon


def choose_by_softmax(
    q: list[float],
    max_q: float,
    n: list[float],
    tau: float,
    draws: Iterator[float],
) -> ActionChoice:
    total, cumulative_weights = 0.0, []
    for value in q:
        # Subtracting the maximum prevents overflow, and changes no ratio.
        total += exp((value - max_q) / tau)
        cumulative_weights.append(total)
    a = bisect(cumulative_weights, next(draws) * total)
    probability = exp((q[a] - max_q) / tau) / total
    if q[a] < max_q:
        return a, "explore", probability
    return a, "tie" if q.count(max_q) > 1 else "exploit", probability


def choose_by_ucb(
    q: list[float],
    max_q: float,
    n: list[float],
    c: float,
    draws: Iterator[float],
) -> ActionChoice:
    if 0.0 in n:
        untried_actions = [a for a, count in enumerate(n) if count == 0]
        return choose_uniformly(untried_actions, draws), "untried", 0
    log_visits = log(sum(n))
    upper_bounds = []
    for a, count in enumerate(n):
        upper_bounds.append(q[a] + c * sqrt(log_visits / count))
    best_actions = find_max_indices(upper_bounds)
    a = choose_uniformly(best_actions, draws)
    bonus = c * sqrt(log_visits / n[a])
    if len(best_actions) > 1:
        return a, "tie", bonus
    return a, "explore" if q[a] < max_q else "exploit", bonus


CHOOSER_BY_EXPLORATION: dict[Exploration, ActionChooser] = {
    "epsilon-greedy": choose_epsilon_greedy,
    "softmax": choose_by_softmax,
    "ucb": choose_by_ucb,
}


def find_max_indices(values: list[float]) -> list[int]:
    """The indices of the values that equal the maximum exactly."""
    maximum = max(values)
    if values.count(maximum) == 1:  # the usual case, and faster
        return [values.index(maximum)]
    return [index for index, value in enumerate(values) if value == maximum]


def choose_uniformly(options: Sequence[int], draws: Iterator[float]) -> int:
    """A random one of `options`. A single option consumes no random number."""
    if len(options) == 1:
        return options[0]
    return options[floor(next(draws) * len(options))]
