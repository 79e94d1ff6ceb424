"""Questions on a bootstrap sample, a split's gain, a tree's vote and the out-of-bag error."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from passo.algorithms.decision_tree.growing import Node
from passo.algorithms.random_forest import BagSampled, NodeSplit, Voted
from passo.lessons.random_forest.presenter import ForestContext, ForestPresenter
from passo.lessons.random_forest.result import find_query_path
from passo.sdk import (
    Highlight,
    Markup,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_choice_question,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.formatting import format_list
from passo.sdk.panels import PanelState, Plot
from passo.sdk.points import compute_leaf_bounds, create_leaf_areas, format_split

MAX_LISTED_DRAWS = 20
MAX_LISTED_SPLITS = 4
MAX_VOTE_QUESTION_TREE = 3  # a later tree's question is about the out-of-bag error


class ForestQuestions(ForestPresenter):
    def __init__(self, context: ForestContext, plot: Plot) -> None:
        """`plot` is the main panel."""
        super().__init__(context)
        self._plot = plot

    def create_quiz(self) -> Quiz:
        vote_indices = find_step_indices(self.steps, Voted)
        indices = [*find_step_indices(self.steps, NodeSplit)[:2], *vote_indices[:MAX_VOTE_QUESTION_TREE:2]]
        if self.params.bootstrap and len(self.y) <= MAX_LISTED_DRAWS:
            indices += find_step_indices(self.steps, BagSampled)[:2]
        if len(vote_indices) > MAX_VOTE_QUESTION_TREE and self.steps[vote_indices[-1]].tested_count:
            indices.append(vote_indices[-1])
        return collect_questions(self, sorted(indices))

    @asks(BagSampled)
    def ask_out_of_bag_count(self, current: StepContext[BagSampled]) -> Question:
        localizer, step = self.localizer, current.step
        in_bag_count = len(np.unique(step.bag))
        return create_numeric_question(
            localizer.format_message(
                "Tree {tree} draws these from the {n} examples. How many examples are out of the bag?",
                tree=Highlight(step.tree_count + 1),
                n=len(self.y),
            ),
            localizer.format_text("out of bag"),
            len(self.y) - in_bag_count,
            format_list([self.params.get_row_number(row) for row in step.bag], localizer, 10),
            (
                in_bag_count,
                localizer.format_message("That is the number in the bag. Count those that were never drawn."),
            ),
        )

    @asks(NodeSplit)
    def ask_gain(self, current: StepContext[NodeSplit]) -> Question:
        localizer, node = self.localizer, current.step.node
        left, right = (
            localizer.format_vector(np.bincount(self.y[child.rows], minlength=len(self.class_names)).tolist())
            for child in node.children.values()
        )
        return create_numeric_question(
            localizer.format_message(
                "A split divides a node into two children, with these class counts. What is its Gini gain?"
            ),
            localizer.format_text("gain"),
            node.gain,
            localizer.join_lines(
                localizer.format_formula("Gini = 1 − Σ p²"),
                localizer.format_message("children: {left} and {right}", left=left, right=right),
            ),
            (
                node.impurity - node.gain,
                localizer.format_message("That is the impurity that remains. Subtract it from the node's."),
            ),
        )

    @asks(Voted)
    def ask_vote_or_error(self, current: StepContext[Voted]) -> Question:
        step = current.step
        return self._ask_error(step) if step.tree_count > MAX_VOTE_QUESTION_TREE else self._ask_vote(step)

    def _ask_error(self, step: Voted) -> Question:
        localizer = self.localizer
        return create_numeric_question(
            localizer.format_message(
                "Each example is judged by the trees that never saw it. What is the out-of-bag error?"
            ),
            localizer.format_text("error"),
            step.error,
            localizer.join_lines(
                localizer.format_message(
                    "right: {correct_count}; wrong: {error_count}",
                    correct_count=step.tested_count - step.error_count,
                    error_count=step.error_count,
                ),
                localizer.format_message("seen by every tree: {n}", n=len(self.y) - step.tested_count),
            ),
            (1 - step.error, localizer.format_message("That is the accuracy, not the error.")),
        )

    def _ask_vote(self, step: Voted) -> Question:
        """The main panel shows the step's tree in place of the forest."""
        localizer, query = self.localizer, self.problem.query
        path = find_query_path(step.tree, query)
        question = create_choice_question(
            localizer.format_message(
                "Find the query among the new tree's boxes. Which class does this tree vote for?"
            ),
            {name: index == path[-1].prediction for index, name in enumerate(self.full_class_names)},
            localizer.format_message(
                "A tree votes for the class of the query's own box, however near the other points are."
            ),
            localizer.join_lines(
                localizer.format_message(
                    "tree {n}; query: {query}", n=step.tree_count, query=localizer.format_vector(query)
                ),
                self._format_conditions(path),
            ),
        )
        marks = [
            *create_leaf_areas(compute_leaf_bounds(self._plot, step.tree)),
            self.create_query_marker("current"),
        ]
        note = localizer.format_message("tree {n} alone", n=step.tree_count)
        return replace(question, panel_states={"main": PanelState(marks, note=note)})

    def _format_conditions(self, path: Sequence[Node]) -> Markup:
        """The last conditions on the query's `path`, which the plot cannot show near a region's boundary."""
        points = self.problem.query[None]
        conditions = [
            format_split(
                node, self.axis_names, points, self.localizer, relation=">" if child.path[-1] else "≤"
            )
            for node, child in pairwise(path)
        ]
        return format_list(conditions[-MAX_LISTED_SPLITS:], self.localizer, 2) if conditions else Markup()
