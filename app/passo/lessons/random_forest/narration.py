"""The sentence and formula of each random forest step."""

import numpy as np

from passo.algorithms.decision_tree.growing import list_leaves, predict_with_tree
from passo.algorithms.random_forest import (
    BagSampled,
    Finished,
    ForestStep,
    NodeSplit,
    Started,
    TreeGrown,
    Voted,
)
from passo.lessons.random_forest.presenter import ForestPresenter
from passo.lessons.random_forest.result import compute_query_votes
from passo.sdk import Highlight, Ints, Markup, Narration, StepContext, narrates
from passo.sdk.panels import shorten_names
from passo.sdk.points import format_split

MAX_FEATURE_NAME_LENGTH = 18


class ForestNarrator(ForestPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "One tree depends on the luck of its {n} examples. Many different trees, voting, can cancel that luck, but not a fault that they share.",
            n=len(self.y),
        )
        return Narration(sentence)

    @narrates(BagSampled)
    def narrate_sample(self, current: StepContext[BagSampled]) -> Narration:
        localizer, n = self.localizer, len(self.y)
        tree_number = Highlight(current.step.tree_count + 1)
        if not self.params.bootstrap:
            sentence = localizer.format_message(
                "With no bootstrap, tree {tree} gets all {n} examples once each, and none is left over to test it.",
                tree=tree_number,
                n=n,
            )
            return Narration(sentence)
        out_of_bag_count = n - len(np.unique(current.step.bag))
        sentence = localizer.format_message(
            "Draw {n} examples for tree {tree}, with replacement. Some come up several times, which leaves {count} out of the bag.",
            n=n,
            tree=tree_number,
            count=Highlight(out_of_bag_count),
        )
        expected = localizer.format_message(
            "expected out: {probability} ≈ {percentage}",
            probability=localizer.format_formula("(1 − 1/{n})<sup>{n}</sup>", n=n),
            percentage=localizer.format_percent((1 - 1 / n) ** n),
        )
        actual = localizer.format_message(
            "this time: {count} / {n} ≈ {percentage}",
            count=Highlight(out_of_bag_count),
            n=n,
            percentage=localizer.format_percent(out_of_bag_count / n),
        )
        return Narration(sentence, localizer.join_lines(expected, actual))

    @narrates(NodeSplit)
    def narrate_split(self, current: StepContext[NodeSplit]) -> Narration:
        localizer, node = self.localizer, current.step.node
        split = Highlight(
            format_split(node, self.axis_names, np.vstack([self.x, self.problem.query]), localizer)
        )
        if self.params.method == "forest":
            sentence = localizer.format_message(
                "The draw lets this node look only at {name}, so it splits at {split}. Such limits make the trees differ.",
                name=shorten_names(self.axis_names, MAX_FEATURE_NAME_LENGTH)[node.attribute],
                split=split,
            )
        else:
            sentence = localizer.format_message(
                "This node may look at both features, and the best split of all is {split}.", split=split
            )
        formula = localizer.format_message(
            "Gini gain = {impurity} − {remainder} = {gain}",
            impurity=node.impurity,
            remainder=node.impurity - node.gain,
            gain=Highlight(node.gain),
        )
        return Narration(sentence, formula)

    @narrates(TreeGrown)
    def narrate_tree(self, current: StepContext[TreeGrown]) -> Narration:
        localizer, step = self.localizer, current.step
        is_misclassified = predict_with_tree(step.tree, self.x) != self.y
        is_in_bag = np.bincount(step.bag, minlength=len(self.y)) > 0
        in_bag_errors, out_of_bag_errors = is_misclassified[is_in_bag], is_misclassified[~is_in_bag]
        sentence = localizer.format_plural(
            "Tree {tree} is a single leaf.",
            "Tree {tree} is grown, with {n} leaves.",
            len(list_leaves(step.tree)),
            tree=Highlight(step.tree_count + 1),
        )
        if in_bag_errors.any():
            sentence += " " + localizer.format_message(
                "It stopped short of fitting its own sample, and voting cannot make up for that."
            )
        else:
            sentence += " " + localizer.format_message(
                "It fits its sample exactly, quirks and all: the vote must even those out."
            )
        lines = [
            localizer.format_message(
                "wrong in its sample: {error_count} of {n}",
                error_count=in_bag_errors.sum(),
                n=len(in_bag_errors),
            )
        ]
        if len(out_of_bag_errors):
            line = localizer.format_message(
                "wrong out of bag: {error_count} of {n}",
                error_count=Highlight(out_of_bag_errors.sum(), "pruned"),
                n=len(out_of_bag_errors),
            )
            lines.append(line)
        return Narration(sentence, localizer.join_lines(*lines))

    @narrates(Voted)
    def narrate_vote(self, current: StepContext[Voted]) -> Narration:
        localizer, step = self.localizer, current.step
        vote_counts = self._count_votes(step)
        vote = self.highlight_class(self.context.get_cached(compute_query_votes)[step.tree_count - 1])
        majority_class = self.highlight_class(int(vote_counts.argmax()))
        if (vote_counts == vote_counts.max()).sum() > 1:
            sentence = localizer.format_message(
                "At the query, tree {tree} votes {vote}. That leaves a tie, which goes to the first class, {name}.",
                tree=Highlight(step.tree_count),
                vote=vote,
                name=majority_class,
            )
        else:
            sentence = localizer.format_message(
                "At the query, tree {tree} votes {vote}. The forest answers {name}, which has {vote_count} of {tree}.",
                tree=Highlight(step.tree_count),
                vote=vote,
                name=majority_class,
                vote_count=vote_counts.max(),
            )
        return Narration(sentence, self._format_votes_and_error(step))

    @narrates(Finished)
    def narrate_finish(self, current: StepContext[Finished]) -> Narration:
        localizer, step = self.localizer, current.step
        if step.tested_count:
            sentence = localizer.format_message(
                "Every tree has voted. Judging each example only by the trees that never saw it gives an error of {error}, with no test set.",
                error=Highlight(step.error, "pruned"),
            )
        else:
            sentence = localizer.format_message(
                "Every tree has voted. They all learnt from the same examples, so there is no out-of-bag error to judge them by."
            )
        return Narration(sentence, self._format_votes_and_error(step))

    def _count_votes(self, step: ForestStep) -> Ints:
        """For each class, the number of trees so far that predict it for the query."""
        votes = self.context.get_cached(compute_query_votes)[: step.tree_count]
        return np.bincount(votes, minlength=len(self.class_names))

    def _format_votes_and_error(self, step: ForestStep) -> Markup:
        localizer = self.localizer
        terms = [
            localizer.format_formula("{name}: {n}", name=self.highlight_class(class_index), n=count)
            for class_index, count in enumerate(self._count_votes(step))
        ]
        lines = [localizer.format_terms(terms, localizer.separator + " ")]
        if step.tested_count:
            line = localizer.format_message(
                "out-of-bag error = {error_count} / {tested_count} = {error}",
                error_count=step.error_count,
                tested_count=step.tested_count,
                error=Highlight(step.error, "pruned"),
            )
            lines.append(line)
        return localizer.join_lines(*lines)
