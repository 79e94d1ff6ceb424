"""Questions on the new Q value after a move."""

from dataclasses import replace
from heapq import nlargest

from passo.algorithms.arrays import Floats
from passo.algorithms.q_learning import Moved
from passo.lessons.q_learning.components import QValueGrid
from passo.lessons.q_learning.presenter import QLearningPresenter
from passo.lessons.q_learning.problem import RULE_LABELS
from passo.sdk import MIN_DECISIONS, Highlight, Markup, Question, Quiz, create_numeric_question
from passo.sdk.panels import PanelState
from passo.sdk.worlds import ARROWS

MAX_QUESTION_INDEX = 400  # later updates are too small to be worth computing
MIN_RELATIVE_CHANGE = 0.05  # of the largest reward's magnitude, or of 1 if that is smaller


class QLearningQuestions(QLearningPresenter):
    def create_quiz(self) -> Quiz:
        """Asks about the first update and the large ones, and about at least `MIN_DECISIONS` if possible."""
        moves = {
            index: step
            for index, step in enumerate(self.steps[:MAX_QUESTION_INDEX])
            if isinstance(step, Moved)
        }
        changes = self._measure_changes(moves)
        min_change = MIN_RELATIVE_CHANGE * min(1, float(abs(self.mdp.R).max()))
        indices = {index for index, change in changes.items() if change > min_change}
        if changes:
            indices.add(min(changes))
        if len(indices) < MIN_DECISIONS:
            indices.update(nlargest(MIN_DECISIONS, changes, key=changes.__getitem__))
        return Quiz(sorted(indices), lambda index: self._create_question(moves[index], index))

    def _measure_changes(self, moves: dict[int, Moved]) -> dict[int, float]:
        """Step index -> |ΔQ|, omitting each move whose new value could be copied from the picture."""
        Q = self.history.get_q_table(0).copy()
        changes = {}
        for index, move in moves.items():
            if move.q not in Q:
                changes[index] = abs(move.q - Q[move.s, move.a])
            Q[move.s, move.a] = move.q
        return changes

    def _create_question(self, move: Moved, index: int) -> Question:
        localizer, renderer = self.localizer, self.renderer
        Q = self.history.get_q_table(index - 1)
        old_q, r = float(Q[move.s, move.a]), float(self.mdp.R[move.s])
        target = old_q + (move.q - old_q) / move.alpha
        label = f"Q({renderer.get_state_name(move.s)}{localizer.separator} {ARROWS[move.a]})"
        question = create_numeric_question(
            localizer.format_message(
                "The agent tries going {action} from {cell}, and lands in {next_cell}. What is the new Q of that action?",
                action=Highlight(renderer.get_action_name(move.a)),
                cell=renderer.get_state_name(move.s),
                next_cell=renderer.get_state_name(move.s_next),
            ),
            label,
            float(move.q),
            self._format_given_values(move, Q, label),
            (
                target,
                localizer.format_message("That is the target. Q moves only the fraction α of the way to it."),
            ),
            (
                move.q - move.alpha * r,
                localizer.format_message("That leaves the reward r out of the target."),
            ),
            (
                old_q + move.alpha * target,
                localizer.format_message("α multiplies the target minus the old Q, not the target alone."),
            ),
            previous=old_q,
        )
        # The picture shows the move, with the values from before its update.
        marks = QValueGrid(self.context, self.history, renderer).create_marks(move, Q)
        return replace(question, panel_states={"main": PanelState(marks)})

    def _format_given_values(self, move: Moved, Q: Floats, label: str) -> Markup:
        """The inputs of the update. `Q` is the table before it, and `label` names the updated value."""
        localizer, mdp, separator = self.localizer, self.mdp, self.localizer.separator
        state_line = localizer.format_formula(
            "{label} = {old_q}{separator} r = {r:4}{separator} γ = {gamma:4}{separator} α = {alpha}",
            label=label,
            old_q=float(Q[move.s, move.a]),
            r=float(mdp.R[move.s]),
            gamma=mdp.gamma,
            alpha=move.alpha,
            separator=separator,
        )
        if mdp.is_terminal[move.s_next]:
            next_state_line = localizer.format_formula("R(s′) = {reward}", reward=mdp.R[move.s_next])
        else:
            next_state_line = localizer.format_formula(
                "Q(s′{separator} ↑→↓←) = {values}",
                separator=separator,
                values=localizer.format_vector(Q[move.s_next]),
            )
        rule = localizer.translate(RULE_LABELS[self.params.rule])
        if move.a_next is not None:
            rule += f"{separator} a′ = {ARROWS[move.a_next]}"
        return localizer.join_lines(
            state_line, next_state_line, localizer.format_formula("{rule}", rule=rule)
        )
