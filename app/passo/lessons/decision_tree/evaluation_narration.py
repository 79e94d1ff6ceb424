"""The sentence and formula of each step after growth: pruning, the final scores, and classifying the query."""

from passo.algorithms.decision_tree.growing import BranchFollowed, Finished, Node, Predicted, list_leaves
from passo.algorithms.decision_tree.pruning import (
    PruningStep,
    SubtreeKept,
    SubtreePruned,
    compute_total_error,
)
from passo.lessons.decision_tree.presenter import TreePresenter
from passo.lessons.decision_tree.result import evaluate_tree
from passo.problems.table import format_category
from passo.sdk import Highlight, Markup, Narration, StepContext, _, narrates
from passo.sdk.formatting import count_distinct_decimals
from passo.sdk.panels import truncate_text

COST_MESSAGES = {
    "reduced-error": _(
        "On the held-out examples, the error is {leaf} for a leaf here and {subtree} for the subtree."
    ),
    "cost-complexity": _(
        "With each leaf priced at α, one leaf here costs {leaf} and the subtree costs {subtree}."
    ),
    "minimum-error": _("The smoothed error rate is {leaf} for a leaf here and {subtree} for the subtree."),
}


class EvaluationNarrator(TreePresenter):
    @narrates(SubtreePruned)
    def narrate_pruned_subtree(self, current: StepContext[SubtreePruned]) -> Narration:
        return self._narrate_costs(
            current.step, self.localizer.format_message("The leaf is no worse, so prune.")
        )

    @narrates(SubtreeKept)
    def narrate_kept_subtree(self, current: StepContext[SubtreeKept]) -> Narration:
        conclusion = self.localizer.format_message("The split earns its place, so keep it.")
        return self._narrate_costs(current.step, conclusion)

    @narrates(Finished)
    def narrate_finish(self, current: StepContext[Finished]) -> Narration:
        localizer, root = self.localizer, current.step.node
        sentence = localizer.format_plural(
            "No node is left to split, and the tree has one leaf.",
            "No node is left to split, and the tree has {n} leaves.",
            len(list_leaves(root)),
        )
        scores = [
            evaluate_tree(self.examples, root, rows) for rows in self.problem.split_indices if len(rows)
        ]
        if self.examples.class_count:
            sentence += " " + localizer.format_message(
                "It gets {correct_count} of its {n} training examples right.",
                correct_count=Highlight(round(scores[0] * len(root.rows))),
                n=len(root.rows),
            )
            labels = [
                localizer.format_message("training accuracy"),
                localizer.format_message("held-out accuracy"),
            ]
        else:
            sentence += " " + localizer.format_message(
                "Each predicts the mean of its examples, so the fit is made of steps."
            )
            labels = [
                localizer.format_message("mean squared training error"),
                localizer.format_message("mean squared held-out error"),
            ]
        lines = [
            localizer.format_formula("{label} = {score}", label=label, score=Highlight(score))
            for label, score in zip(labels, scores, strict=False)
        ]
        return Narration(sentence, localizer.join_lines(*lines))

    @narrates(BranchFollowed)
    def narrate_branch(self, current: StepContext[BranchFollowed]) -> Narration:
        localizer, node, attribute = self.localizer, current.step.node, current.step.attribute
        name, value = self.column_names[attribute], self._highlight_query_value(attribute)
        sentence = localizer.format_message(
            "This node asks about {name}. The new example has {value}, so it goes down that branch.",
            name=name,
            value=value,
        )
        template = "{name} = {value}"
        if self.examples.is_numeric[attribute]:
            is_above = self.problem.query_codes[attribute] > node.threshold
            template += " &gt; {threshold:5}" if is_above else " ≤ {threshold:5}"
        return Narration(
            sentence, localizer.format_formula(template, name=name, value=value, threshold=node.threshold)
        )

    @narrates(Predicted)
    def narrate_prediction(self, current: StepContext[Predicted]) -> Narration:
        localizer, node = self.localizer, current.step.node
        answer = self.highlight_prediction(node)
        if node.is_leaf:
            sentence = localizer.format_message(
                "The new example has reached a leaf, so the tree answers {answer}, as the training examples here do ({counts}).",
                answer=answer,
                counts=self.format_class_counts(node.rows),
            )
        else:
            sentence = localizer.format_message(
                "No training example here had {name} = {value}, so there is no branch to follow. This node's own answer is {answer}.",
                name=self.column_names[node.attribute],
                value=self._highlight_query_value(node.attribute),
                answer=answer,
            )
        return Narration(sentence, localizer.format_formula("ŷ = {answer}", answer=answer))

    def _highlight_query_value(self, attribute: int) -> Highlight:
        if self.examples.is_numeric[attribute]:
            return Highlight(self.localizer.format_number(self.problem.query_codes[attribute], 5))
        category = format_category((self.problem.query or [])[attribute])
        return Highlight(truncate_text(self.translate_label(category)))

    def _narrate_costs(self, step: PruningStep, conclusion: Markup) -> Narration:
        localizer, method = self.localizer, self.params.pruning
        divisor = (
            len(step.node.rows) if method == "minimum-error" else 1
        )  # that method's costs print as rates
        leaf_cost, subtree_cost = step.leaf_cost / divisor, step.subtree_cost / divisor
        decimals = count_distinct_decimals((leaf_cost, subtree_cost), 3, max_decimals=8)
        leaf = Highlight(localizer.format_number(leaf_cost, decimals), "pruned")
        subtree = Highlight(localizer.format_number(subtree_cost, decimals), "done")
        sentence = localizer.format_message(COST_MESSAGES[method], leaf=leaf, subtree=subtree)
        return Narration(sentence + " " + conclusion, self._format_costs(step.node, leaf, subtree))

    def _format_costs(self, node: Node, leaf_cost: Highlight, subtree_cost: Highlight) -> Markup:
        """One line for the cost of `node` as a leaf, and one for its cost as a subtree."""
        localizer, examples = self.localizer, self.examples
        leaf_template, subtree_template = "{leaf_cost}", "{subtree_cost}"
        if self.params.pruning == "cost-complexity":
            leaf_template = "{leaf_error} / {training_count} + {alpha:4} ≈ {leaf_cost}"
            subtree_template = "{subtree_error} / {training_count} + {leaf_count}·{alpha:4} ≈ {subtree_cost}"
        elif self.params.pruning == "minimum-error":
            leaf_template = "({leaf_error} + {class_count} − 1) / ({n} + {class_count}) ≈ {leaf_cost}"
        leaves = [leaf for child in node.children.values() for leaf in list_leaves(child)]
        return localizer.format_formula(
            "{leaf_label}: " + leaf_template + "<br>{subtree_label}: " + subtree_template,
            leaf_label=localizer.format_message("leaf"),
            subtree_label=localizer.format_message("subtree"),
            leaf_cost=leaf_cost,
            subtree_cost=subtree_cost,
            leaf_error=compute_total_error(examples, node.rows, node.prediction),
            subtree_error=sum(compute_total_error(examples, leaf.rows, leaf.prediction) for leaf in leaves),
            leaf_count=len(leaves),
            training_count=len(self.history.root.rows),
            alpha=self.params.alpha,
            class_count=examples.class_count,
            n=len(node.rows),
        )
