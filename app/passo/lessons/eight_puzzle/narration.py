"""The sentence and the formula of each step of the 8-puzzle."""

import math

from passo.algorithms.eight_puzzle import (
    BLANK,
    DETAILED_EXPANSIONS,
    Compared,
    Expanded,
    GoalReached,
    InversionsCounted,
    Moved,
    NodeStep,
    ProvedUnsolvable,
    Started,
)
from passo.algorithms.search import Node
from passo.lessons.eight_puzzle.problem import PuzzleProblem
from passo.lessons.eight_puzzle.progress import format_expansion_count
from passo.sdk import Highlight, Markup, Narration, Presenter, Step, StepContext, _, narrates

REACHABLE_BOARD_COUNT = math.factorial(9) // 2


class PuzzleNarrator(Presenter[PuzzleProblem, Step]):
    @narrates(InversionsCounted)
    def narrate_inversions(self, current: StepContext[InversionsCounted]) -> Narration:
        localizer = self.localizer
        start_count = Highlight(current.step.start_inversions)
        goal_count = Highlight(current.step.goal_inversions, "best")
        sentence = localizer.format_message(
            "Read the tiles in order, and count the pairs with the larger first: {start_count} here, and {goal_count} in the goal. A move changes that by 0 or 2.",
            start_count=start_count,
            goal_count=goal_count,
        )
        lines = [
            localizer.format_formula(
                "{tiles} → {count}", tiles=" ".join(board.replace(BLANK, "")), count=count
            )
            for board, count in ((self.problem.start, start_count), (self.problem.goal, goal_count))
        ]
        return Narration(sentence, localizer.join_lines(*lines))

    @narrates(ProvedUnsolvable)
    def narrate_unsolvable(self, current: StepContext[ProvedUnsolvable]) -> Narration:
        sentence = self.localizer.format_message(
            "One count is odd and the other even, so no moves can join them. A* would visit all {board_count} reachable boards to find that out.",
            board_count=REACHABLE_BOARD_COUNT,
        )
        return Narration(sentence, self._format_h(self.problem.start))

    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        if self.params.heuristic == "misplaced":
            message = _(
                "The parities agree, so it can be solved. Each misplaced tile needs at least one move, so h = {h} never overestimates."
            )
        else:
            message = _(
                "The parities agree, so it can be solved. Each tile must cover its own distance, one square a move, so h = {h} never overestimates."
            )
        node = current.step.node
        return Narration(self.localizer.format_message(message, h=Highlight(node.h)), self._format_f(node))

    @narrates(Expanded)
    def narrate_expansion(self, current: StepContext[Expanded]) -> Narration:
        node, count = current.step.node, current.step.expansion_count
        if count > DETAILED_EXPANSIONS:
            message = _(
                "Expansion {n} has f = {f}. Every board with a lower f is done, so no solution is shorter than that."
            )
        elif node.parent and node.parent.state != current.find_previous(NodeStep).node.state:
            message = _(
                "Expansion {n} jumps to another branch: this board was waiting with f = {f}, and none on the frontier is lower."
            )
        else:
            message = _(
                "Expansion {n}: this board's f of {f} is the lowest. Each tile beside the blank can slide, which gives the boards below."
            )
        sentence = self.localizer.format_message(message, n=count, f=Highlight(current.step.f))
        return Narration(sentence, self._format_f(node))

    @narrates(GoalReached)
    def narrate_goal(self, current: StepContext[GoalReached]) -> Narration:
        sentence = self.localizer.format_message(
            "The goal leaves the frontier, at depth {g}. No waiting board has a lower f, so no solution is shorter.",
            g=current.step.node.g,
        )
        return Narration(sentence, self._format_f(current.step.node))

    @narrates(Moved)
    def narrate_move(self, current: StepContext[Moved]) -> Narration:
        node = current.step.node
        sentence = self.localizer.format_message(
            "Move {g}: slide tile {tile}. The true number of moves left is {remaining_count}, and h says {h}.",
            g=node.g,
            tile=Highlight(current.step.tile),
            remaining_count=current.find_previous(GoalReached).node.depth - node.depth,
            h=Highlight(node.h),
        )
        return Narration(sentence, self._format_h(node.state))

    @narrates(Compared)
    def narrate_comparison(self, current: StepContext[Compared]) -> Narration:
        localizer = self.localizer
        h1_count, h2_count, _max_count = current.step.expansion_counts
        sentence = localizer.format_message(
            "Expansions: {h1_count} with h₁, and {h2_count} with h₂. Since h₂ is never below h₁, it dominates, and their maximum is h₂ itself.",
            h1_count=Highlight(format_expansion_count(h1_count, localizer)),
            h2_count=Highlight(format_expansion_count(h2_count, localizer)),
        )
        return Narration(sentence, localizer.format_formula("h₁ ≤ h₂ ≤ h*"))

    def _format_h(self, board: str) -> Markup:
        """The h of `board` as a sum over the tiles, or as the maximum of h₁ and h₂."""
        localizer, heuristic = self.localizer, self.params.heuristic
        costs = list(self.problem.compute_tile_costs(board, heuristic).values())
        if heuristic == "max":
            h1, h2 = sum(cost > 0 for cost in costs), sum(costs)
            return localizer.format_formula(
                "h = max({h1}{separator} {h2}) = {h}",
                h1=h1,
                h2=h2,
                h=Highlight(max(h1, h2)),
                separator=localizer.separator,
            )
        return localizer.format_formula(
            "{symbol} = {terms} = {h}",
            symbol="h₁" if heuristic == "misplaced" else "h₂",
            terms=localizer.format_terms(costs, max_count=len(costs)),
            h=Highlight(sum(costs)),
        )

    def _format_f(self, node: Node) -> Markup:
        """Two lines, which derive the h and the f of `node`."""
        f_line = self.localizer.format_formula(
            "f = g + h = {g} + {h} = {f}", g=node.g, h=Highlight(node.h), f=Highlight(node.g + node.h)
        )
        return self.localizer.join_lines(self._format_h(node.state), f_line)
