"""The sentence and formula of each Q-learning step."""

from passo.algorithms.arrays import Floats
from passo.algorithms.q_learning import (
    EpisodeStarted,
    EpisodeTruncated,
    Finished,
    Moved,
    Started,
    find_max_indices,
)
from passo.lessons.q_learning.evaluation import compute_utility_error, find_policy_errors
from passo.lessons.q_learning.presenter import QLearningPresenter, get_move_role
from passo.problems.grid_world import get_actual_direction
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.formatting import count_distinct_decimals
from passo.sdk.worlds import ARROWS

UPDATE_FORMULAS = {
    "q-learning": "Q(s, a) ← Q(s, a) + α · (r + γ · max<sub>a′</sub> Q(s′, a′) − Q(s, a))",
    "sarsa": "Q(s, a) ← Q(s, a) + α · (r + γ · Q(s′, a′) − Q(s, a))",
}
EQUAL_Q_TOLERANCE = 1e-12  # relative


class MoveNarrator(QLearningPresenter):
    """Describes a move in three sentences: the choice of action, the transition and the update."""

    @narrates(Moved)
    def narrate_move(self, current: StepContext[Moved]) -> Narration:
        move = current.step
        Q = self.history.get_q_table(current.index - 1)
        choice_values = self._get_choice_values(current)
        sentences = [
            self._describe_choice(move, choice_values),
            self._describe_transition(move),
            self._describe_update(Q.item(move.s, move.a), move.q),
        ]
        formula = self._format_update(move, Q, self._format_criterion(move, choice_values.item(move.a)))
        return Narration(self.localizer.concatenate(sentences), formula)

    def _get_choice_values(self, current: StepContext[Moved]) -> Floats:
        """Q(s, ·) when the action was chosen. SARSA chooses it before the previous move's update."""
        previous_step = self.steps[current.index - 1]
        is_chosen_early = isinstance(previous_step, Moved) and previous_step.a_next is not None
        Q = self.history.get_q_table(current.index - 2 if is_chosen_early else current.index - 1)
        values: Floats = Q[current.step.s]
        return values

    def _describe_choice(self, move: Moved, choice_values: Floats) -> Markup:
        localizer = self.localizer
        action = Highlight(self.renderer.get_action_name(move.a), get_move_role(move))
        if move.reason == "untried":
            return localizer.format_message("Explore: going {action} is still untried here.", action=action)
        if move.reason == "tie":
            return localizer.format_message("The best actions tie, so a draw picks {action}.", action=action)
        if move.reason == "exploit":
            return localizer.format_message("Exploit: going {action} has the highest Q.", action=action)
        if self.params.exploration == "ucb":
            return localizer.format_message("Explore: the bonus puts going {action} ahead.", action=action)
        if find_max_indices(choice_values.tolist()) == [move.a]:
            return localizer.format_message("Explore: a draw picks {action}, the best anyway.", action=action)
        return localizer.format_message("Explore: a random draw picks {action}.", action=action)

    def _describe_transition(self, move: Moved) -> Markup:
        localizer = self.localizer
        has_slipped = move.outcome != 0
        direction = self.renderer.get_action_name(get_actual_direction(move.a, move.outcome))
        if move.s_next == move.s:
            if has_slipped:
                return localizer.format_message(
                    "The agent slips {direction} into a wall.", direction=direction
                )
            return localizer.format_message("The agent hits a wall and stays.")
        if self.mdp.is_terminal[move.s_next]:
            reward = Highlight(self.mdp.R[move.s_next], "plain")
            if has_slipped:
                return localizer.format_message(
                    "The agent slips {direction} and exits with {reward:+}.",
                    direction=direction,
                    reward=reward,
                )
            return localizer.format_message("The agent exits with {reward:+}.", reward=reward)
        cell = Highlight(self.renderer.get_state_name(move.s_next), "plain")
        if has_slipped:
            return localizer.format_message(
                "The agent slips {direction}, to {cell}.", direction=direction, cell=cell
            )
        return localizer.format_message("The agent reaches {cell}.", cell=cell)

    def _describe_update(self, old_q: float, new_q: float) -> Markup:
        if abs(new_q - old_q) <= EQUAL_Q_TOLERANCE * abs(old_q):
            return self.localizer.format_message("Q already equals the target.")
        if new_q > old_q:
            return self.localizer.format_message("The target is above Q, so Q rises.")
        return self.localizer.format_message("The target is below Q, so Q falls.")

    def _format_criterion(self, move: Moved, q: float) -> Markup:
        """The quantity that decided the choice of action. `q` is that action's value at the time."""
        localizer, arrow = self.localizer, ARROWS[move.a]
        if move.reason == "untried":
            return localizer.format_formula("N(s, {arrow}) = 0", arrow=arrow)
        term = Highlight(move.exploration_term, get_move_role(move))
        if self.params.exploration == "softmax":
            html = "P({arrow}) = e<sup>Q/τ</sup> / Σ e<sup>Q/τ</sup> = {probability}"
            return localizer.format_formula(html, arrow=arrow, probability=term)
        if self.params.exploration == "ucb":
            html = "Q + c √(ln N(s) / N(s, {arrow})) = {q} + {bonus}"
            return localizer.format_formula(html, arrow=arrow, q=q, bonus=term)
        return localizer.format_formula("ε = {epsilon}", epsilon=term)

    def _get_next_value(self, move: Moved, Q: Floats) -> tuple[str, float]:
        """The name and the value of the estimate of s′ that the target uses."""
        if move.a_next is not None:
            return f"Q(s′, {ARROWS[move.a_next]})", Q.item(move.s_next, move.a_next)
        next_cell = self.renderer.get_state_name(move.s_next)
        if self.mdp.is_terminal[move.s_next]:
            return f"R{next_cell}", self.mdp.R.item(move.s_next)
        return f"max Q{next_cell}", max(Q[move.s_next].tolist())

    def _format_update(self, move: Moved, Q: Floats, criterion: Markup) -> Markup:
        """The `criterion`, the target and the update. `Q` is the table before the move."""
        localizer = self.localizer
        r, gamma, old_q = self.mdp.R.item(move.s), self.mdp.gamma, Q.item(move.s, move.a)
        V_name, V = self._get_next_value(move, Q)
        decimals = count_distinct_decimals((old_q, move.q), 3, max_decimals=7)
        return localizer.format_formula(
            "s = {cell}{separator} {criterion}<br>"
            "r + γ · {V_name} = {r:4} + {gamma:4} × {V:p} = {target}<br>"
            "Q(s, {arrow}) ← {old_q} + {alpha} × ({target} − {estimate:p}) = {new_q}",
            cell=self.renderer.get_state_name(move.s),
            separator=localizer.separator,
            criterion=criterion,
            V_name=V_name,
            r=r,
            gamma=gamma,
            V=V,
            target=Highlight(r + gamma * V, "plain"),
            arrow=ARROWS[move.a],
            old_q=localizer.format_number(old_q, decimals),
            alpha=move.alpha,
            estimate=old_q,
            new_q=Highlight(localizer.format_number(move.q, decimals)),
        )


class EpisodeNarrator(QLearningPresenter):
    """Describes the start and the end of the run and of each episode."""

    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "Start with every Q at 0: one triangle for each action. The agent knows neither the rewards nor where moves lead, so it has to try them."
        )
        return Narration(sentence, self._format_update_rule())

    @narrates(EpisodeStarted)
    def narrate_episode_start(self, current: StepContext[EpisodeStarted]) -> Narration:
        episode = current.step.episode
        cell = Highlight(self.renderer.get_state_name(current.step.s))
        if episode == 1:
            sentence = self.localizer.format_message(
                "Episode 1 begins at {cell}. It lasts until the agent reaches a terminal, and every move on the way updates one Q value.",
                cell=cell,
            )
            return Narration(sentence, self._format_update_rule())
        sentence = self.localizer.format_message(
            "Episode {n} begins at {cell}. Being put there is not a move, so no Q changes. The last episode returned {G:2}.",
            n=episode,
            cell=cell,
            G=Highlight(float(self.history.returns[episode - 2])),
        )
        return Narration(sentence, self._format_return(episode - 1))

    @narrates(EpisodeTruncated)
    def narrate_truncation(self, current: StepContext[EpisodeTruncated]) -> Narration:
        sentence = self.localizer.format_message(
            "The episode is cut at move {n}, its limit. {cell} is not a terminal, so the last target still counted a Q from there.",
            n=self.problem.max_moves,
            cell=Highlight(self.renderer.get_state_name(current.step.s)),
        )
        return Narration(sentence, self._format_return(current.step.episode))

    @narrates(Finished)
    def narrate_finish(self, current: StepContext[Finished]) -> Narration:
        localizer = self.localizer
        Q = self.history.get_q_table(current.index)
        sentences = [self._describe_termination(current.step.episode), self._describe_policy(Q)]
        if self.problem.optimal_utilities is None:
            return Narration(localizer.concatenate(sentences))
        formula = localizer.format_formula(
            "π(s) = argmax<sub>a</sub> Q(s, a)<br>"
            "U(s) = max<sub>a</sub> Q(s, a)<br>"
            "max<sub>s</sub> |U(s) − U*(s)| = {error}",
            error=Highlight(compute_utility_error(self.problem, Q)),
        )
        return Narration(localizer.concatenate(sentences), formula)

    def _format_update_rule(self) -> Markup:
        return self.localizer.format_formula(UPDATE_FORMULAS[self.params.rule])

    def _format_return(self, episode: int) -> Markup:
        """The return of `episode`: its step rewards, plus the terminal's reward unless it was truncated."""
        history = self.history
        if self.mdp.gamma == 1:
            terms, terminal_term = "{n} × {r:4p}", " + {reward:p}"
        else:
            terms = "{r:4p} × Σ<sub>t&lt;{n}</sub> γ<sup>t</sup>"
            terminal_term = " + γ<sup>{n}</sup> × {reward:p}"
        values = {
            "n": int(history.move_counts[episode - 1]),
            "r": self.params.step_reward,
            "G": Highlight(float(history.returns[episode - 1])),
        }
        final_state = history.final_states[episode - 1]
        if self.mdp.is_terminal[final_state]:
            terms += terminal_term
            values["reward"] = self.mdp.R[final_state]
        return self.localizer.format_formula("G = " + terms + " = {G:2}", **values)

    def _describe_termination(self, episode_count: int) -> Markup:
        localizer = self.localizer
        if episode_count < self.params.episodes:
            return localizer.format_message(
                "Stop: the run's limit on steps is reached in episode {n}.", n=episode_count
            )
        return localizer.format_plural(
            "The one episode is over.", "All {n} episodes are over.", episode_count
        )

    def _describe_policy(self, Q: Floats) -> Markup:
        """How the greedy policy of `Q` compares with the optimal one."""
        localizer = self.localizer
        if self.problem.optimal_utilities is None:
            return localizer.format_message(
                "This world's true utilities do not settle, so there is no optimum to compare with."
            )
        if not self.problem.learns_optimal_values:
            return localizer.format_message(
                "SARSA learns the values of the policy that it follows, random moves and all, so it keeps a margin that the optimum does not need."
            )
        policy_errors = find_policy_errors(self.problem, Q)
        if not policy_errors:
            return localizer.format_message(
                "In every cell the highest Q is an optimal action, learnt without a model of the world."
            )
        summary = localizer.format_plural(
            "The policy is wrong in one cell.", "The policy is wrong in {n} cells.", len(policy_errors)
        )
        s = min(policy_errors)
        return localizer.concatenate([summary, self._describe_policy_error(s, policy_errors[s])])

    def _describe_policy_error(self, s: int, optimal_action: int) -> Markup:
        cell = Highlight(self.renderer.get_state_name(s), "pruned")
        action = self.renderer.get_action_name(optimal_action)
        try_count = int(self.history.steps.get_final_counts()[s, optimal_action])
        if not try_count:
            return self.localizer.format_message(
                "At {cell}, going {action} is best, but it was never tried.", cell=cell, action=action
            )
        return self.localizer.format_plural(
            "At {cell}, going {action} is best, but its Q is not the highest after one try.",
            "At {cell}, going {action} is best, but its Q is not the highest after {n} tries.",
            try_count,
            cell=cell,
            action=action,
        )
