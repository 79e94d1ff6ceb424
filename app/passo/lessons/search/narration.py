"""The sentence and the formula of each step of a search."""

from itertools import pairwise

from passo.algorithms.search import (
    Added,
    Failed,
    Generated,
    GoalReached,
    Improved,
    LimitReached,
    Node,
    Popped,
    Revisited,
    Skipped,
    Started,
    round_cost,
)
from passo.lessons.search.presenter import SearchPresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, _, narrates

START_MESSAGES = {
    "astar": _(
        "Start at {start}. A* always expands the node with the lowest f: the cost so far, g, plus the estimate to {goal}, h."
    ),
    "greedy": _(
        "Start at {start}. Greedy search always expands the node that looks nearest to {goal}: the lowest h."
    ),
    "ucs": _(
        "Start at {start}. Uniform-cost search always expands the node that is cheapest to reach: the lowest g."
    ),
    "bfs": _(
        "Start at {start}. Breadth-first search expands nodes in the order that it finds them, level by level."
    ),
    "dfs": _(
        "Start at {start}. Depth-first search always expands the deepest node, and backs up only at a dead end."
    ),
}
WEIGHTED_START_MESSAGE = _(
    "Start at {start}. Weighted A* expands the lowest f: the cost so far, g, plus w = {w} times the estimate to {goal}, h."
)
SUBOPTIMAL_ROUTE_MESSAGES = {
    "astar": _(
        "The route to {goal} costs {cost}, but the best costs {optimal_cost}: {h}({state}) overestimates, so A* passed {state} over."
    ),
    "greedy": _(
        "The route to {goal} costs {cost}, but the best costs {optimal_cost}: greedy search ignores the cost already paid."
    ),
    "bfs": _(
        "The route to {goal} has the fewest steps, but costs {cost} where the best costs {optimal_cost}: breadth-first ignores their lengths."
    ),
    "dfs": _(
        "The route to {goal} costs {cost}, but the best costs {optimal_cost}: depth-first keeps the first route that it comes across."
    ),
}
MAX_SUM_TERMS = 8  # a longer sum of edge costs is abbreviated


class SearchNarrator(SearchPresenter):
    @property
    def is_cost_based(self) -> bool:
        """Whether the strategy compares two paths to one state by their g."""
        return self.strategy in ("astar", "ucs")

    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        node, w = current.step.node, self.problem.w
        message = START_MESSAGES[self.strategy] if w == 1 else WEIGHTED_START_MESSAGE
        sentence = self.localizer.format_message(
            message, w=w, start=Highlight(node.state, "frontier"), goal=self.problem.goal
        )
        return Narration(sentence, self._format_priority(node, "frontier"))

    @narrates(Popped)
    def narrate_pop(self, current: StepContext[Popped]) -> Narration:
        node, frontier = current.step.node, self.history.get_frontier(current.index)
        return Narration(self._explain_pop(node, frontier), self._format_priority(node, "current"))

    def _explain_pop(self, node: Node, frontier: list[Node]) -> Markup:
        """Why `node` precedes the nodes that remain on `frontier`."""
        localizer, state = self.localizer, Highlight(node.state)
        if not frontier:
            return localizer.format_message("Take {state}: it is the only node on the frontier.", state=state)
        if self.strategy == "bfs":
            return localizer.format_message(
                "Take {state}: it has waited longest on the frontier.", state=state
            )
        if self.strategy != "dfs":
            return self._explain_lowest_priority(node, frontier)
        if frontier[0].depth == node.depth:
            return localizer.format_message(
                "Take {state}: it is as deep as {next_state}, and ties go in alphabetical order.",
                state=state,
                next_state=Highlight(frontier[0].state, "frontier"),
            )
        return localizer.format_message("Take {state}: it is the deepest node on the frontier.", state=state)

    def _explain_lowest_priority(self, node: Node, frontier: list[Node]) -> Markup:
        localizer, next_node = self.localizer, frontier[0]
        values = {
            "state": Highlight(node.state),
            "symbol": self.priority_label,
            "value": Highlight(self.f(node)),
        }
        if self.f(next_node) == self.f(node):
            return localizer.format_message(
                "Take {state}: its {symbol} of {value} ties with {next_state} for the lowest, and ties go in alphabetical order.",
                next_state=Highlight(next_node.state, "frontier"),
                **values,
            )
        goal_node = next((other for other in frontier if other.state == self.problem.goal), None)
        if goal_node and self.is_cost_based:
            return localizer.format_message(
                "Take {state}, though {goal} is on the frontier: its {symbol} of {value} is below {goal_value}, so it may lead to a cheaper route.",
                goal=Highlight(goal_node.state, "frontier"),
                goal_value=Highlight(self.f(goal_node), "frontier"),
                **values,
            )
        return localizer.format_message(
            "Take {state}: its {symbol} of {value} is the lowest on the frontier, ahead of {next_state} with {next_value}.",
            next_state=Highlight(next_node.state, "frontier"),
            next_value=Highlight(self.f(next_node), "frontier"),
            **values,
        )

    @narrates(Added)
    def narrate_addition(self, current: StepContext[Added]) -> Narration:
        if current.step.previous:
            message = _(
                "Add {state} again, now under {parent}: tree search does not check whether it has seen a place before."
            )
        else:
            message = _("Add {state} to the frontier: the way from {parent} reaches it for the first time.")
        return self._narrate_insertion(message, current.step)

    def _narrate_insertion(self, message: str, step: Generated) -> Narration:
        """Fills `message` for a node that joins the frontier, and derives its priority."""
        sentence = self.localizer.format_message(
            message, state=Highlight(step.node.state, "frontier"), parent=Highlight(step.parent.state)
        )
        if self.strategy == "ucs":
            return Narration(sentence, self._format_path_cost(step, "frontier"))
        formula = self._format_priority(step.node, "frontier")
        if self.strategy == "astar":
            formula = self.localizer.join_lines(self._format_path_cost(step, "plain"), formula)
        return Narration(sentence, formula)

    @narrates(Improved)
    def narrate_improvement(self, current: StepContext[Improved]) -> Narration:
        step = current.step
        if not self.is_cost_based:
            message = _(
                "Move {state} under {parent}: it was still waiting, and depth-first follows the deeper path."
            )
            return self._narrate_insertion(message, step)
        is_reopened = self.history.is_popped(step.previous, current.index)
        old_cost = Highlight(step.previous.g, "done" if is_reopened else "frontier")
        values = {
            "state": Highlight(step.node.state, "frontier"),
            "parent": Highlight(step.parent.state),
            "new_cost": Highlight(step.node.g),
            "old_cost": old_cost,
        }
        formula = self._format_cost_comparison(step, old_cost)
        if is_reopened:
            sentence = self.localizer.format_message(
                "Reopen {state}: it was expanded at a cost of {old_cost}, but costs {new_cost} through {parent}. Only an inconsistent {h} allows that.",
                h=self.h_symbol,
                **values,
            )
            return Narration(sentence, formula + self._format_inconsistency(step.node))
        sentence = self.localizer.format_message(
            "Replace the path to {state}: through {parent} it costs {new_cost}, less than {old_cost}.",
            **values,
        )
        return Narration(sentence, formula)

    @narrates(Skipped)
    def narrate_skip(self, current: StepContext[Skipped]) -> Narration:
        step = current.step
        is_expanded = self.history.is_popped(step.previous, current.index)
        role = "done" if is_expanded else "frontier"
        state = Highlight(step.node.state, role)
        if not self.is_cost_based:
            if is_expanded:
                message = _("Skip {state}: it has been expanded already, and going back could loop for ever.")
            else:
                message = _(
                    "Skip {state}: it is already on the frontier, and keeps the path that found it first."
                )
            return Narration(self.localizer.format_message(message, state=state))
        if is_expanded:
            message = _(
                "Skip {state}: it was expanded at a cost of {old_cost}, and getting there from {parent} costs {new_cost}."
            )
        else:
            message = _(
                "Skip {state}: it is on the frontier at a cost of {old_cost}, and {new_cost} through {parent} is no cheaper."
            )
        old_cost = Highlight(step.previous.g, role)
        sentence = self.localizer.format_message(
            message,
            state=state,
            parent=Highlight(step.parent.state),
            old_cost=old_cost,
            new_cost=Highlight(step.node.g),
        )
        return Narration(sentence, self._format_cost_comparison(step, old_cost))

    @narrates(GoalReached)
    def narrate_goal(self, current: StepContext[GoalReached]) -> Narration:
        localizer, node = self.localizer, current.step.node
        goal, cost = Highlight(node.state, "best"), Highlight(node.g, "best")
        if node.parent is None:
            message = _("{goal} is both the start and the goal, so the route is empty and costs {cost}.")
            return Narration(localizer.format_message(message, goal=goal, cost=cost), Markup("g = 0"))
        if node.g > self.problem.true_costs[self.problem.start]:
            return self._narrate_suboptimal_route(node, current.index)
        sentence = localizer.format_plural(
            "{goal} is the goal, so the search ends after expanding {n} node. The route costs {cost}, and none is cheaper.",
            "{goal} is the goal, so the search ends after expanding {n} nodes. The route costs {cost}, and none is cheaper.",
            self.history.expansion_counts[current.index],
            goal=goal,
            cost=cost,
        )
        return Narration(sentence, self._format_route_cost(node))

    def _narrate_suboptimal_route(self, goal_node: Node, index: int) -> Narration:
        localizer, true_costs = self.localizer, self.problem.true_costs
        values: dict[str, object] = {
            "goal": Highlight(goal_node.state, "best"),
            "cost": Highlight(goal_node.g, "best"),
            "optimal_cost": true_costs[self.problem.start],
        }
        formula = self._format_route_cost(goal_node)
        if self.strategy == "astar":
            # The frontier node on the optimal route is the one whose h overestimates.
            node = min(self.history.get_frontier(index), key=lambda n: n.g + true_costs[n.state])
            values |= {"h": self.h_symbol, "state": node.state}
            overestimate = localizer.format_message(
                "{h}({state}) = {value} > true cost {true_cost}",
                h=self.h_symbol,
                state=node.state,
                value=Highlight(node.h, "pruned"),
                true_cost=true_costs[node.state],
            )
            formula = localizer.join_lines(formula, overestimate)
        return Narration(
            localizer.format_message(SUBOPTIMAL_ROUTE_MESSAGES[self.strategy], **values), formula
        )

    @narrates(Failed)
    def narrate_failure(self, current: StepContext[Failed]) -> Narration:
        sentence = self.localizer.format_message(
            "There is no path: the frontier is empty, and nothing that the search can reach leads to {goal}.",
            goal=self.problem.goal,
        )
        return Narration(sentence, self.localizer.format_message("frontier = ∅"))

    @narrates(LimitReached)
    def narrate_limit(self, current: StepContext[LimitReached]) -> Narration:
        state_count = len({node.state for node in self.history.pop_indices})
        if state_count > self.params.expansions:
            sentence = self.localizer.format_message(
                "Stop after {n} expansions, the most allowed: the search has not reached {goal} yet.",
                n=self.params.expansions,
                goal=self.problem.goal,
            )
        else:
            sentence = self.localizer.format_message(
                "Stop after {n} expansions of only {state_count} different places: tree search forgets where it has been, so it can go round for ever.",
                n=self.params.expansions,
                state_count=state_count,
            )
        return Narration(sentence)

    def _format_argument(self, node: Node) -> str:
        """The state as the argument of g, h or f. A maze cell's name loses its parentheses."""
        return node.state.strip("()") if self.problem.maze else node.state

    def _format_priority(self, node: Node, role: str) -> Markup:
        localizer, state = self.localizer, self._format_argument(node)
        f = Highlight(abs(self.f(node)), role)
        if self.strategy != "astar":
            return localizer.format_formula(
                "{symbol}({state}) = {f}", symbol=self.priority_label, state=state, f=f
            )
        if self.problem.w == 1:
            return localizer.format_formula(
                "f({state}) = g + h = {g} + {h} = {f}", state=state, g=node.g, h=node.h, f=f
            )
        return localizer.format_formula(
            "f({state}) = g + w·h = {g} + {w} × {h} = {f}",
            state=state,
            g=node.g,
            w=self.problem.w,
            h=self.problem.h[node.state],
            f=f,
        )

    def _format_path_cost(self, step: Generated, role: str) -> Markup:
        return self.localizer.format_formula(
            "g({state}) = {parent_g} + {edge_cost} = {g}",
            state=self._format_argument(step.node),
            parent_g=step.parent.g,
            edge_cost=self.problem.graph[step.parent.state][step.node.state],
            g=Highlight(step.node.g, role),
        )

    def _format_cost_comparison(self, step: Revisited, old_cost: Highlight) -> Markup:
        """The g of the new path, then <, = or >, then `old_cost`."""
        sign = "="
        if step.node.g != step.previous.g:
            sign = "<" if step.node.g < step.previous.g else ">"
        comparison = self.localizer.format_formula(" {sign} {old_cost}", sign=sign, old_cost=old_cost)
        return self._format_path_cost(step, "current") + comparison

    def _format_route_cost(self, goal_node: Node) -> Markup:
        """The g of `goal_node` as the sum of the edge costs on its path."""
        localizer, state = self.localizer, self._format_argument(goal_node)
        cost = Highlight(goal_node.g, "best")
        terms = [
            localizer.format_number(child.g - parent.g) for parent, child in pairwise(goal_node.get_path())
        ]
        if len(terms) == 1:
            return localizer.format_formula("g({state}) = {cost}", state=state, cost=cost)
        if len(terms) > MAX_SUM_TERMS:
            terms = [*terms[:4], "…", *terms[-3:]]
        return localizer.format_formula(
            "g({state}) = {terms} = {cost}", state=state, terms=localizer.concatenate(terms, " + "), cost=cost
        )

    def _format_inconsistency(self, node: Node) -> Markup:
        """A line for the last edge on the path of `node` along which h falls by more than the edge's cost."""
        for child, parent in pairwise(reversed(node.get_path())):
            cost = child.g - parent.g
            if parent.h > round_cost(cost + child.h):
                return self.localizer.format_formula(
                    "<br>{h}({a}) = {h_a} &gt; c({a}, {b}) + {h}({b}) = {cost} + {h_b}",
                    h=self.h_symbol,
                    a=parent.state,
                    b=child.state,
                    h_a=Highlight(parent.h, "pruned"),
                    h_b=child.h,
                    cost=cost,
                )
        return Markup()
