"""The labels that the decision tree's components, narrators and questions share."""

import re

import numpy as np

from passo.algorithms.decision_tree.growing import Node, TreeStep
from passo.algorithms.decision_tree.impurity import GAIN_TOLERANCE
from passo.lessons.decision_tree.history import TreeHistory
from passo.lessons.decision_tree.problem import TreeProblem
from passo.sdk import Highlight, Ints, Markup, ViewContext
from passo.sdk.formatting import count_distinct_decimals
from passo.sdk.panels import MAX_SENTENCE_NAME_LENGTH, Role, get_class_role
from passo.sdk.tables import TablePresenter

MAX_LABEL_LENGTH = 14  # of a branch's category or a leaf's class
MAX_COUNTED_CLASSES = 3  # with more, a set of examples is described by its size
MAX_RANKED_ATTRIBUTES = 3  # in the formula of a split
UNIT_SUFFIX = re.compile(r"(?<=\S) \([^()]*\)$")
IMPURITY_SYMBOLS = {"entropy": "H", "gain-ratio": "H", "gini": "Gini", "variance": "Var"}
TreeContext = ViewContext[TreeProblem, TreeStep]


class TreePresenter(TablePresenter[TreeProblem, TreeStep]):
    max_name_length = 16

    def __init__(self, context: TreeContext) -> None:
        super().__init__(context)
        self.examples = self.problem.examples
        self.history = context.get_cached(TreeHistory)
        self.impurity_symbol = IMPURITY_SYMBOLS[self.examples.criterion]
        self.is_gain_ratio = self.examples.criterion == "gain-ratio"

    def get_full_column_names(self) -> list[str]:
        """If some name is too long, trailing units such as "(cm)" are dropped, unless names would collide."""
        names = super().get_full_column_names()
        names_without_units = [UNIT_SUFFIX.sub("", name) for name in names]
        if max(map(len, names)) > self.max_name_length and len(set(names_without_units)) == len(names):
            return names_without_units
        return names

    def get_class_label(self, class_index: float, max_length: int = MAX_LABEL_LENGTH) -> str:
        return self.get_category_label(self.problem.target, class_index, max_length)

    def get_target_role(self, value: float) -> Role:
        """The colour of a target value: its class's, or a single one for regression."""
        return get_class_role(int(value)) if self.examples.class_count else "done"

    def format_merit_name(self) -> Markup:
        if self.is_gain_ratio:
            return self.localizer.format_message("gain ratio")
        return self.localizer.format_message("gain")

    def format_prediction(self, node: Node, max_length: int = MAX_LABEL_LENGTH) -> str:
        if self.examples.class_count:
            return self.get_class_label(node.prediction, max_length)
        return self.localizer.format_number(node.prediction, 2)

    def highlight_prediction(self, node: Node) -> Highlight:
        """The node's prediction in its colour, for a sentence."""
        return Highlight(
            self.format_prediction(node, MAX_SENTENCE_NAME_LENGTH), self.get_target_role(node.prediction)
        )

    def format_branch(self, attribute: int, threshold: float, branch: int) -> str:
        """The condition of a `branch`, such as "Sunny" or "≤ 2.5"."""
        if np.isnan(threshold):
            return self.get_category_label(self.problem.attributes[attribute], branch, MAX_LABEL_LENGTH)
        return self.localizer.format_untranslated(
            "{relation} {threshold:5}", relation=">" if branch else "≤", threshold=threshold
        )

    def count_merit_decimals(self, node: Node) -> int:
        """Enough decimals that the highest merits of `node` print differently, unless they tie."""
        merits = np.sort(node.scores.merit)[-MAX_RANKED_ATTRIBUTES:]
        differences = np.diff(np.maximum(merits, -1))  # −1 replaces −∞, whose difference is undefined
        is_distinct = np.append(differences > GAIN_TOLERANCE * node.impurity, True)
        return count_distinct_decimals(merits[is_distinct].tolist(), 3, max_decimals=8)

    def count_all_classes(self, rows: Ints) -> list[int]:
        """The number of `rows` in each class, including zeros."""
        counts = np.bincount(self.examples.y[rows].astype(int), minlength=self.examples.class_count)
        return list(counts.tolist())

    def count_present_classes(self, rows: Ints) -> dict[int, int]:
        """Class index -> number of `rows`, for the classes that occur."""
        return {index: count for index, count in enumerate(self.count_all_classes(rows)) if count}

    def format_class_counts(self, rows: Ints) -> str:
        """Such as "2 Yes, 3 No", or "n = 5" for regression or many classes."""
        if self.examples.class_count:
            counts = self.count_present_classes(rows)
            if len(counts) <= MAX_COUNTED_CLASSES:
                return ", ".join(
                    f"{count} {self.get_class_label(index, 10)}" for index, count in counts.items()
                )
        return f"n = {len(rows)}"
