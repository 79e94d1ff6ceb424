"""Questions on the h of a board and, for an unsolvable one, on its parity."""

from passo.algorithms.eight_puzzle import (
    BLANK,
    DETAILED_EXPANSIONS,
    Expanded,
    ProvedUnsolvable,
    compute_tile_cost,
)
from passo.lessons.eight_puzzle.boards import CURRENT_BOARD
from passo.lessons.eight_puzzle.problem import HEURISTICS, PuzzleProblem
from passo.sdk import (
    Presenter,
    Question,
    Quiz,
    Step,
    StepContext,
    asks,
    collect_questions,
    create_choice_question,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.panels import PanelState


class PuzzleQuestions(Presenter[PuzzleProblem, Step]):
    def create_quiz(self) -> Quiz:
        # The first expansion is of the root, whose h is already on screen.
        expansion_indices = find_step_indices(self.steps, Expanded)[1:DETAILED_EXPANSIONS]
        return collect_questions(self, find_step_indices(self.steps, ProvedUnsolvable) + expansion_indices)

    @asks(ProvedUnsolvable)
    def ask_solvability(self, current: StepContext[ProvedUnsolvable]) -> Question:
        localizer = self.localizer
        return create_choice_question(
            localizer.format_message(
                "A move changes the number of inversions by 0 or 2. Can this board reach the goal?"
            ),
            {localizer.format_text("It can"): False, localizer.format_text("It cannot"): True},
            localizer.format_message(
                "An even change never turns an odd count into an even one, or the reverse."
            ),
            localizer.format_message(
                "inversions: {start_count} here, {goal_count} in the goal",
                start_count=current.step.start_inversions,
                goal_count=current.step.goal_inversions,
            ),
        )

    @asks(Expanded)
    def ask_h(self, current: StepContext[Expanded]) -> Question:
        localizer, node, heuristic = self.localizer, current.step.node, self.params.heuristic
        other_h = self.problem.compute_h(node.state, "manhattan" if heuristic == "misplaced" else "misplaced")
        blank_cost = compute_tile_cost(heuristic, node.state.index(BLANK), self.problem.goal.index(BLANK))
        return create_numeric_question(
            localizer.format_message(
                "Expansion {n} takes this board. What is its h?", n=current.step.expansion_count
            ),
            "h",
            node.h,
            localizer.format_formula("h: {name}", name=localizer.translate(HEURISTICS[heuristic])),
            (other_h, localizer.format_message("That uses the other heuristic.")),
            (node.h + blank_cost, localizer.format_message("The blank is not a tile, and is not counted.")),
            panel_states={"main": PanelState(list(CURRENT_BOARD.create_marks(node.state)))},
        )
