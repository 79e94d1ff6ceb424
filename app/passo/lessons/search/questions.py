"""Questions on the next node to leave the frontier and, on a small graph, on path costs."""

from passo.algorithms.search import Added, Generated, GoalReached, Improved, Node, Popped
from passo.lessons.search.decisions import find_decision_indices, list_candidates
from passo.lessons.search.frontier import FrontierTable
from passo.lessons.search.params import STRATEGIES
from passo.lessons.search.presenter import SearchPresenter, StateMap
from passo.lessons.search.problem import SearchProblem
from passo.lessons.search.search_tree import SearchTree
from passo.sdk import (
    Highlight,
    Markup,
    Option,
    Question,
    Quiz,
    Step,
    StepContext,
    ViewContext,
    _,
    asks,
    collect_questions,
    create_numeric_question,
)
from passo.sdk.formatting import count_distinct_decimals
from passo.sdk.panels import PanelState, Slot, truncate_text

SELECTION_RULES = {
    "astar": _("A* picks the lowest g + h"),
    "greedy": _("greedy search picks the lowest h"),
    "ucs": _("uniform-cost search picks the lowest g"),
    "bfs": _("breadth-first search picks a shallowest node"),
    "dfs": _("depth-first search picks a deepest node"),
}


class SearchQuestions(SearchPresenter):
    def __init__(
        self, context: ViewContext[SearchProblem, Step], state_map: StateMap, tree: SearchTree | None
    ) -> None:
        super().__init__(context)
        self.state_map, self.tree = state_map, tree

    def create_quiz(self) -> Quiz:
        return collect_questions(self, find_decision_indices(self.problem, self.history))

    def _render_panels_before(self, index: int) -> dict[Slot, PanelState]:
        """The panels before step `index`, with no highlight, because the newest node is often the answer."""
        snapshot = self.history.create_plain_snapshot(index - 1)
        states: dict[Slot, PanelState] = {
            "main": self.state_map.render_snapshot(snapshot),
            "side": FrontierTable(self.context).render_frontier(index - 1),
        }
        if self.tree:
            states["beside"] = self.tree.render_snapshot(snapshot)
        return states

    @asks(Popped)
    def ask_next_node(self, current: StepContext[Popped]) -> Question:
        localizer, ranked_nodes = self.localizer, list_candidates(self.history, current.index)
        nodes = sorted(ranked_nodes, key=lambda node: node.state)
        options = [
            Option(
                truncate_text(node.state),
                self.f(node) == self.f(ranked_nodes[0]),
                self._explain_rejection(node, ranked_nodes),
                self.state_map.get_position(node.state),
            )
            for node in nodes
        ]
        prompt = localizer.format_message(
            "{strategy}: which of these nodes is taken from the frontier next?",
            strategy=Highlight(localizer.translate(STRATEGIES[self.strategy]), "plain"),
        )
        return Question(
            prompt,
            options,
            given_values=self._format_candidates(nodes),
            panel_states=self._render_panels_before(current.index),
        )

    def _format_candidates(self, nodes: list[Node]) -> Markup:
        """The values that the strategy ranks by. For A*, they are g and h, and the student adds them."""
        localizer = self.localizer
        decimals = count_distinct_decimals(map(self.f, nodes), 3)
        if self.strategy == "astar":
            heading = f"g + {self.h_symbol}"
            values = [
                localizer.format_untranslated(
                    "{g} + {h}",
                    g=localizer.format_number(node.g, decimals + 1),
                    h=localizer.format_number(node.h, decimals + 1),
                )
                for node in nodes
            ]
        else:
            heading = self.priority_label
            values = [localizer.format_number(abs(self.f(node)), decimals) for node in nodes]
        terms = [
            localizer.format_formula(
                '<span class="term">{state}: {value}</span>',
                state=Highlight(truncate_text(node.state), "frontier"),
                value=value,
            )
            for node, value in zip(nodes, values, strict=True)
        ]
        return localizer.concatenate(
            [localizer.format_formula('<span class="term">{heading} →</span>', heading=heading), *terms]
        )

    def _explain_rejection(self, node: Node, ranked_nodes: list[Node]) -> str:
        """The feedback for choosing `node` instead of the first of `ranked_nodes`."""
        localizer = self.localizer
        values = {"state": node.state, "rule": localizer.translate(SELECTION_RULES[self.strategy])}
        if self.strategy == "astar" and node.h == min(other.h for other in ranked_nodes):
            return localizer.format_message("{state} has the lowest h, but {rule}.", **values)
        if self.strategy != "ucs" and node.g == min(other.g for other in ranked_nodes):
            return localizer.format_message("{state} has the lowest g, but {rule}.", **values)
        return localizer.format_message(
            "Here {rule}: {best_value} for {best_state}, against {value} for {state}.",
            value=abs(self.f(node)),
            best_value=abs(self.f(ranked_nodes[0])),
            best_state=ranked_nodes[0].state,
            **values,
        )

    @asks(Generated)
    def ask_path_cost(self, current: StepContext[Generated]) -> Question:
        localizer, step = self.localizer, current.step
        node, parent = step.node, step.parent
        state, parent_state = truncate_text(node.state), truncate_text(parent.state)
        edge_cost = self.problem.graph[parent.state][node.state]
        symbol, answer = "g", node.g
        given_values = localizer.format_formula(
            "g({parent}) = {g}<br>c({parent}{separator} {state}) = {cost}",
            parent=parent_state,
            g=parent.g,
            separator=localizer.separator,
            state=state,
            cost=edge_cost,
        )
        mistakes = [(edge_cost, localizer.format_message("That is the last road alone."))]
        if self.strategy == "astar" and isinstance(step, Added):
            symbol, answer = "f", self.f(node)
            given_values += localizer.format_formula(
                "<br>{h}({state}) = {estimate}", h=self.h_symbol, state=state, estimate=node.h
            )
            mistakes.append((node.g, localizer.format_message("That is g. A* adds the estimate to it.")))
        prompt = localizer.format_message(
            "The search reaches {state} from {parent}. What is {symbol} for this path?",
            state=state,
            parent=parent_state,
            symbol=symbol,
        )
        return create_numeric_question(
            prompt,
            symbol,
            self._convert_integral(answer),
            given_values,
            *mistakes,
            previous=step.previous.g if isinstance(step, Improved) else None,
            panel_states=self._render_panels_before(current.index),
        )

    @asks(GoalReached)
    def ask_optimal_cost(self, current: StepContext[GoalReached]) -> Question:
        localizer, problem = self.localizer, self.problem
        prompt = localizer.format_message(
            "The search is about to return a route. What does the cheapest route on the map from {start} to {goal} cost?",
            start=truncate_text(problem.start),
            goal=truncate_text(problem.goal),
        )
        terms = [
            localizer.format_formula(
                '<span class="term">{a}–{b}: {cost}</span>',
                a=truncate_text(a, 8),
                b=truncate_text(b, 8),
                cost=cost,
            )
            for (a, b), cost in problem.edge_costs.items()
            if (a, b) not in problem.closed_edges
        ]
        return create_numeric_question(
            prompt,
            localizer.format_text("cost"),
            self._convert_integral(problem.true_costs[problem.start]),
            localizer.concatenate(terms),
            (current.step.node.g, localizer.format_message("That is the route that the search found.")),
            panel_states=self._render_panels_before(current.index),
        )

    def _convert_integral(self, cost: float) -> float:
        """`cost` as an int if every cost and estimate is an integer, so that the question asks for one."""
        values = (*self.problem.edge_costs.values(), *self.problem.weighted_h.values())
        return int(cost) if all(value == int(value) for value in values) else float(cost)
