"""Questions on the distance to an example, and on the neighbours' prediction."""

from functools import cached_property

import numpy as np

from passo.algorithms.arrays import find_ties
from passo.algorithms.knn import Measured, Picked, Voted
from passo.lessons.knn.components import NeighborPlot
from passo.lessons.knn.presenter import KnnPresenter
from passo.lessons.knn.problem import METRIC_LABELS, WEIGHTING_LABELS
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

MAX_LISTED_NEIGHBORS = 7


class KnnQuestions(KnnPresenter):
    def create_quiz(self) -> Quiz:
        problem = self.problem
        indices = find_step_indices(self.steps, Measured)
        if self.is_detailed:
            indices = indices[1:4]
        else:  # one step measures every distance, and shows only that of the first neighbour
            later_picks = [
                index
                for index, step in enumerate(self.steps)
                if isinstance(step, Picked) and len(step.neighbors) > 1
            ]
            indices += later_picks[:3]
        is_majority_vote = not problem.is_regression and problem.power == 0
        if is_majority_vote or problem.neighbor_count <= MAX_LISTED_NEIGHBORS:
            indices += find_step_indices(self.steps, Voted)
        return collect_questions(self, indices)

    @asks(Measured, Picked)
    def ask_distance(self, current: StepContext[Measured | Picked]) -> Question:
        localizer, problem = self.localizer, self.problem
        row = self.find_current_row(current.step)
        example, query = problem.scale_features(self.x[row]), problem.scale_features(problem.query)
        mistakes = []
        if self.params.metric == "euclidean":
            feedback = localizer.format_message("That is the sum of the squares, before the square root.")
            mistakes.append((float(((example - query) ** 2).sum()), feedback))
        feedback = localizer.format_message("Adding the two gaps gives the Manhattan distance.")
        mistakes.append((float(np.abs(example - query).sum()), feedback))
        return create_numeric_question(
            localizer.format_message(
                "What is the distance from the query to example {i}?",
                i=Highlight(self.params.get_row_number(row)),
            ),
            "d",
            float(current.step.d[row]),
            localizer.format_formula(
                "{metric}<br>{example} ↔ {query}",
                metric=localizer.translate(METRIC_LABELS[self.params.metric]),
                example=localizer.format_vector(example),
                query=localizer.format_vector(query),
            ),
            *mistakes,
            panel_states={"main": self._plot.render_distance_question(row)},
        )

    @asks(Voted)
    def ask_prediction(self, current: StepContext[Voted]) -> Question:
        localizer, prediction = self.localizer, current.step.prediction
        given_values = self._format_neighbors(current.step)
        if self.problem.is_regression:
            prompt = localizer.format_message("What value do these neighbours predict?")
            return create_numeric_question(prompt, "ŷ", float(prediction[0]), given_values)
        return create_choice_question(
            localizer.format_message("Which class wins the vote?"),
            dict(zip(self.full_class_names, find_ties(prediction, prediction.max()), strict=True)),
            localizer.format_message("Add up the votes of the k neighbours alone, each with its weight."),
            given_values,
        )

    @cached_property
    def _plot(self) -> NeighborPlot:
        return NeighborPlot(self.context)

    def _format_neighbors(self, step: Voted) -> Markup:
        """The weighting, the neighbours' targets and, if the weights depend on them, their distances."""
        localizer = self.localizer
        weighting = localizer.format_formula(
            "k = {k}; {title}: {weighting}",
            k=self.problem.neighbor_count,
            title=localizer.format_message("Votes"),
            weighting=localizer.translate(WEIGHTING_LABELS[self.params.weighting]),
        )
        lines = [weighting, self._format_targets(step)]
        if self.problem.power:
            distances = format_list(step.d[step.neighbors].tolist(), localizer)
            lines.append(localizer.format_formula("d: {distances}", distances=distances))
        return localizer.join_lines(*lines)

    def _format_targets(self, step: Voted) -> Markup:
        """The neighbours' values or classes. Many neighbours are counted by class."""
        localizer = self.localizer
        if self.problem.is_regression:
            values = format_list(self.x[step.neighbors, 1].tolist(), localizer)
            return localizer.format_formula("y: {values}", values=values)
        labels = self.y[step.neighbors]
        if len(labels) <= MAX_LISTED_NEIGHBORS:
            return format_list([self.highlight_class(label) for label in labels], localizer)
        class_counts = [
            localizer.format_formula("{name}: {count}", name=self.highlight_class(class_index), count=count)
            for class_index, count in enumerate(np.bincount(labels, minlength=len(self.class_names)))
        ]
        return format_list(class_counts, localizer, max_per_line=4)
