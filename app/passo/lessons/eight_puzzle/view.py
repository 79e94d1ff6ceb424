"""The 8-puzzle lesson's view."""

from collections.abc import Sequence

from passo.algorithms.eight_puzzle import (
    ADJACENT_SQUARES,
    BLANK,
    Compared,
    compute_tile_cost,
    count_inversions,
    create_heuristic,
    solve_puzzle,
)
from passo.lessons.eight_puzzle.boards import CURRENT_BOARD, BoardDiagram
from passo.lessons.eight_puzzle.narration import PuzzleNarrator
from passo.lessons.eight_puzzle.problem import PuzzleProblem, format_board, get_expansion_count
from passo.lessons.eight_puzzle.progress import CostPlot, ExpansionTable
from passo.lessons.eight_puzzle.questions import PuzzleQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Gesture,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    Step,
    StepContext,
    Target,
    Tool,
    View,
)


def compute_f(problem: PuzzleProblem, current: StepContext[Step]) -> float:
    node = problem.get_node(current.step)
    return node.g + node.h


ESTIMATED_COST = Metric("f", compute_f, get_iteration=lambda current: get_expansion_count(current.step))


class PuzzleView(View[PuzzleProblem, Step]):
    def create_layout(self) -> Layout:
        return Layout(
            main=BoardDiagram(self.context),
            beside=CostPlot(self.context),
            side=ExpansionTable(self.context),
            main_width_fraction=0.64,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([solve_puzzle, create_heuristic, compute_tile_cost, count_inversions])

    def create_narrators(self) -> Sequence[object]:
        return [PuzzleNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return PuzzleQuestions(self.context).create_quiz()

    def create_tools(self) -> Sequence[Tool]:
        board, localizer = self.problem.start, self.localizer
        blank_square = board.index(BLANK)
        movable_squares = ADJACENT_SQUARES[blank_square]
        targets = [
            Target(CURRENT_BOARD.get_square_center(square), tile, cell_size=CURRENT_BOARD.square_size)
            for square, tile in enumerate(board)
        ]
        movable_targets = [targets[square] for square in movable_squares]

        def slide_tile(gesture: Gesture) -> ParamUpdates:
            return _swap_squares(board, blank_square, movable_squares[gesture.target])

        def swap_tiles(gesture: Gesture) -> ParamUpdates:
            return _swap_squares(board, *gesture.targets)

        return [
            Tool(
                "slide",
                localizer.format_message("Slide a tile"),
                "pick",
                slide_tile,
                movable_targets,
                step_index=0,
            ),
            Tool(
                "swap",
                localizer.format_message("Swap two squares"),
                "join",
                swap_tiles,
                targets,
                step_index=0,
            ),
        ]

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, problem, last_step = self.localizer, self.problem, self.steps[-1]
        summary = {
            localizer.format_text("nodes expanded"): localizer.format_number(get_expansion_count(last_step)),
            localizer.format_text("moves"): str(last_step.node.depth)
            if isinstance(last_step, Compared)
            else "—",
        }
        return ComparisonSpec(ESTIMATED_COST, lambda current: problem.get_node(current.step).state, summary)


def _swap_squares(board: str, a: int, b: int) -> ParamUpdates:
    """The updates that start from `board` with the contents of squares `a` and `b` exchanged."""
    tiles = list(board)
    tiles[a], tiles[b] = tiles[b], tiles[a]
    return {"start": format_board("".join(tiles)), "shuffles": 0}
