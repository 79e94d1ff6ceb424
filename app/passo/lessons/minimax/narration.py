"""The sentence and the formula of each step of minimax."""

from math import inf

from passo.algorithms.minimax import (
    BackedUp,
    Decided,
    Entered,
    Estimated,
    LeafReached,
    MinimaxStep,
    Path,
    Pruned,
    SubtreeCounted,
)
from passo.lessons.minimax.game_tree import ROOT
from passo.lessons.minimax.presenter import MinimaxPresenter
from passo.problems.games import count_open_lines
from passo.sdk import Highlight, Markup, Narration, StepContext, _, narrates

BOUND_MESSAGES = {"": _("{v:2}"), "≤": _("at most {v:2}"), "≥": _("at least {v:2}")}  # by `bound_sign`
GAME_OVER_REASONS = {1: _("X has three in a row"), -1: _("O has three in a row"), 0: _("the board is full")}


class MinimaxNarrator(MinimaxPresenter):
    def _highlight_v(self, step: MinimaxStep) -> Highlight:
        return Highlight(self.format_value(step.result.v))

    def _describe_value(self, path: Path, index: int) -> Highlight:
        """The value of the finished node at `path`, with "at most" or "at least" if it is a bound."""
        status = self.history.get_status(path, index)
        message = BOUND_MESSAGES[status.bound_sign]
        return Highlight(self.localizer.format_message(message, v=self.format_value(status.v)))

    @narrates(Entered)
    def narrate_entry(self, current: StepContext[Entered]) -> Narration:
        localizer, step = self.localizer, current.step
        template = "v = {v}<br>α = {alpha:2}{separator} β = {beta:2}" if self.params.pruning else "v = {v}"
        formula = localizer.format_formula(
            template,
            v=self._highlight_v(step),
            alpha=self.format_value(step.alpha),
            beta=self.format_value(step.beta),
            separator=localizer.separator,
        )
        return Narration(self._describe_descent(step) if step.path else self._describe_root(), formula)

    def _describe_root(self) -> Markup:
        if self.problem.is_root_max:
            return self.localizer.format_message(
                "MAX moves first and wants the highest value, knowing that MIN will answer with the lowest. So it must look ahead."
            )
        return self.localizer.format_message(
            "MIN moves first and wants the lowest value, knowing that MAX will answer with the highest. So it must look ahead."
        )

    def _describe_descent(self, step: Entered) -> Markup:
        node, player = self.highlight_name(step.path), self.tree.get_player_name(step.path)
        if (step.alpha, step.beta) == (-inf, inf):
            return self.localizer.format_message(
                "Go down to {node}, where {player} chooses. Its value is unknown until its moves have been tried.",
                node=node,
                player=player,
            )
        return self.localizer.format_message(
            "Go down to {node}, where {player} chooses. Only a value between α = {alpha:2} and β = {beta:2} could change a choice above.",
            node=node,
            player=player,
            alpha=self.format_value(step.alpha),
            beta=self.format_value(step.beta),
        )

    @narrates(LeafReached)
    def narrate_leaf(self, current: StepContext[LeafReached]) -> Narration:
        localizer, utility = self.localizer, current.step.result.v
        if self.problem.is_tic_tac_toe:
            sentence = localizer.format_message(
                "The game is over: {reason}, so the utility is {v:+}.",
                reason=localizer.translate(GAME_OVER_REASONS[int(utility)]),
                v=Highlight(utility),
            )
            return Narration(sentence, localizer.format_message("utility = {v:+}", v=Highlight(utility)))
        v = self._highlight_v(current.step)
        return Narration(
            localizer.format_message(
                "This leaf ends the game, so there is nothing to choose: its utility is {v}.", v=v
            ),
            localizer.format_message("utility = {v}", v=v),
        )

    @narrates(Estimated)
    def narrate_estimate(self, current: StepContext[Estimated]) -> Narration:
        localizer, step = self.localizer, current.step
        node, v = self.highlight_name(step.path), self._highlight_v(step)
        if self.problem.is_tic_tac_toe:
            position = self.tree.positions[step.path]
            x, o = count_open_lines(position, "X"), count_open_lines(position, "O")
            sentence = localizer.format_message(
                "The depth limit stops the search at {node}, so estimate: X can still complete {x} of the lines, and O can complete {o}.",
                node=node,
                x=x,
                o=o,
            )
            return Narration(sentence, localizer.format_formula("V̂ = ({x} − {o}) / 10 = {v}", x=x, o=o, v=v))
        sentence = localizer.format_message(
            "The depth limit stops the search at {node}, so estimate its value: here, as the mean of the leaves below it, {v:2}.",
            node=node,
            v=v,
        )
        leaf_count = self.tree.leaf_counts[step.path]
        formula = localizer.format_formula(
            "V̂ = {total:2} / {n} = {v:2}", total=step.result.v * leaf_count, n=leaf_count, v=v
        )
        return Narration(sentence, formula)

    @narrates(SubtreeCounted)
    def narrate_subtree(self, current: StepContext[SubtreeCounted]) -> Narration:
        localizer, step = self.localizer, current.step
        sentence = localizer.format_message(
            "The game after {node} is too large to draw. Searching its {n} positions in the same way shows that it is worth {value}.",
            node=self.highlight_name(step.path),
            n=step.result.node_count,
            value=self._describe_value(step.path, current.index),
        )
        formula = localizer.format_plural("{n} leaf visited", "{n} leaves visited", step.result.leaf_count)
        return Narration(sentence, formula)

    @narrates(BackedUp)
    def narrate_backup(self, current: StepContext[BackedUp]) -> Narration:
        step, index = current.step, current.index
        child = (*step.path, step.move)
        previous_step = self.history.get_status(step.path, index - 1).step
        old_v, child_v = previous_step.result.v, self.history.get_status(child, index).v
        if abs(old_v) == inf:
            message = _(
                "The first move from {node} is worth {value}, so that is {player}'s best there so far."
            )
        elif step.result.move == step.move:
            message = _(
                "This move is worth {value}. For {player} that beats {old_v:2}, so it is the new best at {node}."
            )
        elif child_v == old_v:
            message = _(
                "This move is worth {value}, no better for {player} than the {old_v:2} in hand. In a tie the earlier move stays."
            )
        else:
            message = _("This move is worth {value}, so {player} keeps the better {old_v:2} at {node}.")
        sentence = self.localizer.format_message(
            message,
            node=self.highlight_name(step.path),
            player=self.tree.get_player_name(step.path),
            value=self._describe_value(child, index),
            old_v=self.format_value(old_v),
        )
        if step.path and self.history.get_status(step.path, index).is_finished:
            sentence += " " + self.localizer.format_message("No moves are left there.")
        return Narration(sentence, self._format_backup(step, previous_step, child_v))

    def _format_backup(self, step: BackedUp, previous_step: MinimaxStep, child_v: float) -> Markup:
        """The update of v and, with pruning, of α or β. `previous_step` is the preceding one at this node."""
        if self.tree.is_max(step.path):
            function, symbol, old_bound, new_bound = "max", "α", previous_step.alpha, step.alpha
        else:
            function, symbol, old_bound, new_bound = "min", "β", previous_step.beta, step.beta
        template = "v = {function}({old_v:2}{separator} {child_v:2}) = {v:2}"
        if self.params.pruning:
            template += "<br>{symbol} = {function}({old_bound:2}{separator} {v:2}) = {new_bound:2}"
        return self.localizer.format_formula(
            template,
            function=function,
            separator=self.localizer.separator,
            old_v=self.format_value(previous_step.result.v),
            child_v=self.format_value(child_v),
            v=self._highlight_v(step),
            symbol=symbol,
            old_bound=self.format_value(old_bound),
            new_bound=self.format_value(new_bound),
        )

    @narrates(Pruned)
    def narrate_cut(self, current: StepContext[Pruned]) -> Narration:
        localizer, step = self.localizer, current.step
        node, v = self.highlight_name(step.path), self._highlight_v(step)
        alpha = Highlight(self.format_value(step.alpha), "pruned")
        beta = Highlight(self.format_value(step.beta), "pruned")
        if self.tree.is_max(step.path):
            reason = localizer.format_message(
                "MAX gets at least {v:2} at {node}, but MIN already has {beta:2} elsewhere and will not come here.",
                v=v,
                node=node,
                beta=beta,
            )
        else:
            reason = localizer.format_message(
                "MIN holds {node} to at most {v:2}, but MAX already has {alpha:2} elsewhere and will not come here.",
                v=v,
                node=node,
                alpha=alpha,
            )
        pruned_count = len(self.tree.get_children_after(step.path, step.move))
        action = localizer.format_plural("Cut the other move.", "Cut the other {n} moves.", pruned_count)
        formula = localizer.format_formula("α = {alpha:2} ≥ β = {beta:2}", alpha=alpha, beta=beta)
        return Narration(reason + " " + action, formula)

    @narrates(Decided)
    def narrate_decision(self, current: StepContext[Decided]) -> Narration:
        localizer, result = self.localizer, current.step.result
        v = Highlight(self.format_value(result.v), "best")
        best_child = self.history.find_principal_variation(current.index)[1]
        if self.problem.is_tic_tac_toe:
            sentence = localizer.format_message(
                "{player} plays square {move}: no other move is worth more to it than {v:2}.",
                player=self.tree.get_player_name(ROOT),
                move=Highlight(best_child[0] + 1, "best"),
                v=v,
            )
            if not self.params.horizon:
                sentence += " " + self._describe_outcome(result.v)
        else:
            sentence = self._describe_tree_decision(best_child, v)
        formula = localizer.join_lines(
            localizer.format_message("value = {v:2}", v=v),
            localizer.format_message(
                "nodes visited: {node_count}; leaves: {leaf_count}",
                node_count=result.node_count,
                leaf_count=result.leaf_count,
            ),
        )
        return Narration(sentence, formula)

    def _describe_outcome(self, v: float) -> Markup:
        """Who wins a game of tic-tac-toe whose exact value is `v`."""
        if v == 0:
            return self.localizer.format_message("With best play it is a draw.")
        return self.localizer.format_message("With best play, {winner} wins.", winner="X" if v > 0 else "O")

    def _describe_tree_decision(self, best_child: Path, v: Highlight) -> Markup:
        player, child = self.tree.get_player_name(ROOT), Highlight(self.format_name(best_child), "best")
        if self.params.horizon and self.params.horizon < self.tree.depth:
            return self.localizer.format_message(
                "{player} moves to {child}, which looks worth {v:2}. That is only an estimate: the search did not reach the end of the game.",
                player=player,
                child=child,
                v=v,
            )
        return self.localizer.format_message(
            "{player} moves to {child}: that secures {v:2} whatever {opponent} does, and no other move does better.",
            player=player,
            child=child,
            v=v,
            opponent=self.tree.get_player_name(best_child),
        )
