"""Questions on whether a node's remaining moves are pruned, and on a node's value."""

from math import isfinite

from passo.algorithms.minimax import BackedUp, Estimated, MinimaxStep, Pruned
from passo.lessons.minimax.presenter import MinimaxPresenter
from passo.problems.games import Tree, count_open_lines, iterate_leaves
from passo.sdk import (
    MIN_DECISIONS,
    Markup,
    Option,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)

MAX_LISTED_LEAVES = 6


class MinimaxQuestions(MinimaxPresenter):
    def create_quiz(self) -> Quiz:
        cut_indices = find_step_indices(self.steps, Pruned)
        # Most branches are not pruned, so without this limit "Search on" would nearly always be correct.
        choice_indices = {*cut_indices, *self._find_continuation_indices()[: max(1, len(cut_indices))]}
        value_indices = self._find_value_indices()
        if cut_indices:  # keep the last value, and only enough others to fill a worksheet
            missing_count = max(0, MIN_DECISIONS - 1 - len(choice_indices))
            value_indices = value_indices[:missing_count] + value_indices[-1:]
        value_quiz = collect_questions(self, value_indices)

        def create_question(index: int) -> Question:
            # A step of any type can answer a question on pruning, so `@asks` cannot select it.
            if index in choice_indices:
                return self.ask_cut(self.context.get_step_context(index))
            return value_quiz.create_question(index)

        return Quiz(sorted({*choice_indices, *value_indices}), create_question)

    def _find_continuation_indices(self) -> list[int]:
        """The indices of the steps that try another move where α and β are finite, so a cut was possible."""
        return [
            index + 1
            for index, step in enumerate(self.steps)
            if isinstance(step, BackedUp)
            and isfinite(step.alpha)
            and isfinite(step.beta)
            and self.tree.get_children_after(step.path, step.move)
            and not isinstance(self.steps[index + 1], Pruned)
        ]

    def _find_value_indices(self) -> list[int]:
        """The indices of the estimates, and of the back-ups that complete a node's exact value."""
        indices = []
        for index, step in enumerate(self.steps):
            if isinstance(step, Estimated):
                indices.append(index)
            elif isinstance(step, BackedUp) and not self.tree.get_children_after(step.path, step.move):
                is_exact = not step.path or not self.history.get_status(step.path, index).bound_sign
                if is_exact:
                    indices.append(index)
        return indices

    def ask_cut(self, current: StepContext[MinimaxStep]) -> Question:
        localizer, backup = self.localizer, current.find_previous(BackedUp)
        is_pruned = isinstance(current.step, Pruned)
        window = {"alpha": self.format_value(backup.alpha), "beta": self.format_value(backup.beta)}
        open_window_feedback = localizer.format_message(
            "α = {alpha:2} is still below β = {beta:2}, so another move here could change the choice above.",
            **window,
        )
        closed_window_feedback = localizer.format_message(
            "α = {alpha:2} has reached β = {beta:2}, so the player above would never come here. A tie cuts too.",
            **window,
        )
        return Question(
            localizer.format_message(
                "{node} has more moves to try. Are they cut?", node=self.highlight_name(backup.path)
            ),
            [
                Option(localizer.format_text("Cut them"), is_pruned, open_window_feedback),
                Option(localizer.format_text("Search on"), not is_pruned, closed_window_feedback),
            ],
            given_values=localizer.format_formula("α = {alpha}<br>β = {beta}", **window),
        )

    @asks(BackedUp)
    def ask_value(self, current: StepContext[BackedUp]) -> Question:
        localizer, history, path, v = self.localizer, self.history, current.step.path, current.step.result.v
        children = [history.get_status(child, current.index) for child in self.tree.children[path]]
        player = self.tree.get_player_name(path)
        select_worst = min if self.tree.is_max(path) else max
        terms = [
            localizer.format_formula(
                '<span class="term">{sign}{v}</span>', sign=child.bound_sign, v=self.format_value(child.v)
            )
            for child in children
        ]
        previous_v = history.get_status(path, current.index - 1).v
        return create_numeric_question(
            localizer.format_message(
                "Every move from {node} has been searched. What is its value?", node=self.highlight_name(path)
            ),
            "v",
            int(v) if history.is_integral else float(v),  # an int asks for a whole number
            localizer.join_lines(
                localizer.format_message("{player} chooses among:", player=player),
                localizer.concatenate(terms),
            ),
            (
                select_worst(child.v for child in children),
                localizer.format_message(
                    "That is what the opponent would choose, but {player} moves here.", player=player
                ),
            ),
            previous=previous_v if isfinite(previous_v) else None,
        )

    @asks(Estimated)
    def ask_estimate(self, current: StepContext[Estimated]) -> Question:
        step = current.step
        position = self.tree.positions[step.path]
        if self.problem.is_tic_tac_toe:
            given_values = self._format_open_lines(position)
        else:
            given_values = self._format_leaf_sum(position)
        prompt = self.localizer.format_message(
            "The depth limit stops the search at {node}. What is its estimate?",
            node=self.highlight_name(step.path),
        )
        return create_numeric_question(prompt, "V̂", float(step.result.v), given_values)

    def _format_open_lines(self, position: str) -> Markup:
        counts = self.localizer.format_message(
            "lines still open: {x} for X, {o} for O",
            x=count_open_lines(position, "X"),
            o=count_open_lines(position, "O"),
        )
        return self.localizer.join_lines(counts, self.localizer.format_formula("V̂ = (X − O) / 10"))

    def _format_leaf_sum(self, subtree: Tree) -> Markup:
        """The leaves of `subtree` and their count. More than `MAX_LISTED_LEAVES` are given as their total."""
        localizer, leaves = self.localizer, list(iterate_leaves(subtree))
        terms: str
        if len(leaves) <= MAX_LISTED_LEAVES:
            terms = localizer.format_terms(leaves, max_count=MAX_LISTED_LEAVES)
        else:
            terms = localizer.format_number(sum(leaves))
        return localizer.join_lines(
            localizer.format_message("V̂ is the mean of the leaves below"),
            localizer.format_formula("Σ = {terms}<br>n = {n}", terms=terms, n=len(leaves)),
        )
