"""Questions on a split's gain and the best split, and in a very small tree on a leaf's prediction."""

from collections import Counter
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from passo.algorithms.decision_tree.growing import (
    CandidateStep,
    ImpurityMeasured,
    LeafCreated,
    Node,
    NodeSplit,
    ThresholdTried,
)
from passo.algorithms.decision_tree.impurity import GAIN_TOLERANCE, list_allowed_thresholds, partition_rows
from passo.lessons.decision_tree.presenter import MAX_COUNTED_CLASSES, TreePresenter
from passo.lessons.decision_tree.ranking import list_best_attributes, list_top_attributes
from passo.sdk import (
    MIN_DECISIONS,
    Highlight,
    Ints,
    Markup,
    Option,
    Question,
    Quiz,
    StepContext,
    _,
    asks,
    collect_questions,
    create_choice_question,
    create_numeric_question,
    find_step_indices,
)

MAX_OPTIONS = 4
MAX_QUESTION_NODES = 30
MAX_DISTINCT_BRANCHES = 5  # of a split whose gain can be computed by hand
MAX_BRANCHES = 30  # of such a split, counting those with equal summaries
MAX_GAINS_PER_NODE = 3
GAIN_NAMES = {
    "entropy": _("information gain, in bits"),
    "gain-ratio": _("information gain, in bits"),
    "gini": _("fall in Gini impurity"),
    "variance": _("fall in variance"),
}


class SplitOption(NamedTuple):
    attribute: int
    threshold: float  # NaN for a categorical attribute
    option: Option


class TreeQuestions(TreePresenter):
    def create_quiz(self) -> Quiz:
        """Where the best split is asked, at most half of the gains are: the others would reveal the answer."""
        indices = []
        for node, gain_indices in self._gain_indices.items():
            if self._has_split_question(node):
                indices += [*self._list_early_gain_indices(node), self.history.step_indices[NodeSplit, node]]
            else:
                indices += gain_indices[:MAX_GAINS_PER_NODE]
        if len(indices) < MIN_DECISIONS:
            indices += find_step_indices(self.steps, LeafCreated)
        return collect_questions(self, sorted(indices))

    @asks(NodeSplit)
    def ask_best_split(self, current: StepContext[NodeSplit]) -> Question:
        localizer, node = self.localizer, current.step.node
        splits = self._list_split_options(node)
        prompt = localizer.format_message(
            "Which split has the highest {measure}? Each branch is given as {legend}.",
            measure=self.format_merit_name() if self.is_gain_ratio else self._gain_name,
            legend=self._format_summary_legend(),
        )
        terms = [
            localizer.format_formula(
                '<span class="term">{name}: {branches}</span>',
                name=Highlight(split.option.label, "plain"),
                branches=self._format_branch_summaries(node, split.attribute, split.threshold),
            )
            for split in splits
        ]
        impurity_index = self.history.step_indices[ImpurityMeasured, node]
        return Question(
            prompt,
            [split.option for split in splits],
            given_values=localizer.concatenate(terms),
            last_visible_index=max(self._list_early_gain_indices(node), default=impurity_index),
        )

    @asks(CandidateStep)
    def ask_gain(self, current: StepContext[CandidateStep]) -> Question:
        localizer, step, node = self.localizer, current.step, current.step.node
        name = self.column_names[step.attribute]
        if self.examples.is_numeric[step.attribute]:
            name = self._format_numeric_test(step.attribute, step.threshold)
        prompt = localizer.format_message(
            "Splitting on {name}: what is the {measure}? The node and each branch are given as {legend}.",
            name=Highlight(name),
            measure=self._gain_name,
            legend=self._format_summary_legend(),
        )
        given_values = localizer.join_lines(
            localizer.format_message(
                "node: {rows}", rows=localizer.format_vector(self._summarize_rows(node.rows))
            ),
            localizer.format_message(
                "branches: {rows}", rows=self._format_branch_summaries(node, step.attribute, step.threshold)
            ),
        )
        mistake = (
            node.impurity - step.gain,
            localizer.format_message("That is the impurity that remains. Subtract it from the node's."),
        )
        return create_numeric_question(
            prompt, localizer.format_text("gain"), step.gain, given_values, mistake
        )

    @asks(LeafCreated)
    def ask_prediction(self, current: StepContext[LeafCreated]) -> Question:
        localizer, node = self.localizer, current.step.node
        prompt = localizer.format_message("This node becomes a leaf. What does it answer?")
        if not self.examples.class_count:
            given_values = localizer.format_formula(
                "Σ y = {total}<br>n = {n}", total=self.examples.y[node.rows].sum(), n=len(node.rows)
            )
            return create_numeric_question(prompt, "ŷ", node.prediction, given_values)
        counts = self.count_all_classes(node.rows)
        ranking = sorted(range(len(counts)), key=lambda class_index: -counts[class_index])
        counts_by_label = {
            self.get_class_label(index): counts[index] for index in sorted(ranking[:MAX_OPTIONS])
        }
        return create_choice_question(
            prompt,
            {label: count == max(counts) for label, count in counts_by_label.items()},
            localizer.format_message("A leaf answers the commonest class of its examples."),
            localizer.concatenate(
                localizer.format_formula('<span class="term">{name}: {n}</span>', name=label, n=count)
                for label, count in counts_by_label.items()
            ),
        )

    @property
    def _gain_name(self) -> str:
        return self.localizer.translate(GAIN_NAMES[self.examples.criterion])

    @property
    def _has_class_counts(self) -> bool:
        """Whether a set of rows is summarised by its class counts, and not by its size and impurity."""
        return 0 < self.examples.class_count <= MAX_COUNTED_CLASSES

    @cached_property
    def _gain_indices(self) -> dict[Node, list[int]]:
        """For each of the first `MAX_QUESTION_NODES` nodes, the steps whose gain suits a question."""
        indices: dict[Node, list[int]] = {}
        for index, step in enumerate(self.steps):
            if isinstance(step, ImpurityMeasured) and len(indices) < MAX_QUESTION_NODES:
                indices[step.node] = []
            elif step.node in indices and self._has_gain_question(index):
                indices[step.node].append(index)
        return indices

    def _has_gain_question(self, index: int) -> bool:
        step = self.steps[index]
        if not isinstance(step, CandidateStep) or isinstance(self.steps[index - 1], ThresholdTried):
            return False
        if step.gain >= (1 - GAIN_TOLERANCE) * step.node.impurity:
            return False  # the answer is the node's impurity, which is on screen
        return self._is_printable(step.node, step.attribute, step.threshold)

    def _has_split_question(self, node: Node) -> bool:
        """Whether `node` is split, and has both a correct and an incorrect option."""
        if not node.children:
            return False
        return {split.option.is_correct for split in self._list_split_options(node)} == {True, False}

    def _list_early_gain_indices(self, node: Node) -> list[int]:
        """The steps whose gain is asked before the best split of `node` is."""
        start = self.history.step_indices[ImpurityMeasured, node] + 1
        stop = start + max(1, len(self._list_split_options(node)) // 2)
        return [index for index in self._gain_indices[node] if index < stop]

    def _list_split_options(self, node: Node) -> list[SplitOption]:
        """The printable splits: the best attributes, or the thresholds if the only attribute is numeric."""
        if self.examples.is_numeric.tolist() == [True]:
            splits = self._list_threshold_options(node)
        else:
            splits = self._list_attribute_options(node)
        return [split for split in splits if self._is_printable(node, split.attribute, split.threshold)]

    def _list_attribute_options(self, node: Node) -> list[SplitOption]:
        merits, best_attributes = node.scores.merit, list_best_attributes(node)
        splits = []
        for attribute in list_top_attributes(node, MAX_OPTIONS):
            name = self.column_names[attribute]
            feedback = self.localizer.format_message(
                "{name} scores {merit}, but the best scores {best}: its parts are less mixed.",
                name=name,
                merit=merits[attribute],
                best=merits.max(),
            )
            option = Option(name, attribute in best_attributes, feedback)
            splits.append(SplitOption(attribute, node.scores.threshold[attribute], option))
        return splits

    def _list_threshold_options(self, node: Node) -> list[SplitOption]:
        """The best threshold, and evenly spaced others."""
        thresholds, gains = list_allowed_thresholds(
            self.examples, node.rows, node.attribute, self.params.min_leaf
        )
        best_index = int(np.argmax(thresholds == node.threshold))
        stride = ceil(len(thresholds) / (MAX_OPTIONS - 1))
        splits = []
        for index in sorted({*range(0, len(thresholds), stride), best_index}):
            option = Option(
                self._format_numeric_test(node.attribute, thresholds[index]),
                bool(gains[index] >= node.gain - GAIN_TOLERANCE * node.impurity),
                self.localizer.format_message(
                    "That cut gains {gain}, but the best gains {best}.", gain=gains[index], best=node.gain
                ),
            )
            splits.append(SplitOption(node.attribute, thresholds[index], option))
        return splits

    def _format_numeric_test(self, attribute: int, threshold: float) -> str:
        return self.localizer.format_untranslated(
            "{name} {test}",
            name=self.column_names[attribute],
            test=self.format_branch(attribute, threshold, 0),
        )

    def _summarize_rows(self, rows: Ints) -> tuple[float, ...]:
        if self._has_class_counts:
            return tuple(self.count_all_classes(rows))
        return len(rows), self.examples.compute_impurity(rows)

    def _format_summary_legend(self) -> str:
        """The names of the components of `_summarize_rows`, such as "(No, Yes)"."""
        names = ["n", self.impurity_symbol]
        if self._has_class_counts:
            names = list(self.class_names)
        return "(" + f"{self.localizer.separator} ".join(names) + ")"

    def _count_branch_summaries(
        self, node: Node, attribute: int, threshold: float
    ) -> Counter[tuple[float, ...]]:
        parts = partition_rows(self.examples, node.rows, attribute, threshold)
        return Counter(map(self._summarize_rows, parts.values()))

    def _is_printable(self, node: Node, attribute: int, threshold: float) -> bool:
        """Whether the split has few enough branches for a question's given values."""
        is_categorical = not self.examples.is_numeric[attribute]
        if is_categorical and len(np.unique(self.examples.x[node.rows, attribute])) > MAX_BRANCHES:
            return False
        return len(self._count_branch_summaries(node, attribute, threshold)) <= MAX_DISTINCT_BRANCHES

    def _format_branch_summaries(self, node: Node, attribute: int, threshold: float) -> Markup:
        localizer = self.localizer
        return localizer.concatenate(
            localizer.format_formula(
                "{summary}" if count == 1 else "{summary}×{count}",
                count=count,
                summary=localizer.format_vector(summary),
            )
            for summary, count in self._count_branch_summaries(node, attribute, threshold).items()
        )
