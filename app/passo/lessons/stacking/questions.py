"""Questions on a model's probability, the ensemble's answer, and its accuracy."""

import math

from passo.algorithms.stacking import Combined, Evaluated, MetaModel, ModelTrained, Vote
from passo.lessons.stacking.presenter import StackingPresenter
from passo.lessons.stacking.problem import KNN_MODEL, LINEAR_MODEL
from passo.sdk import (
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_choice_question,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.formatting import format_list, format_threshold


class StackingQuestions(StackingPresenter):
    def create_quiz(self) -> Quiz:
        training_indices = find_step_indices(self.steps, ModelTrained)
        indices = [training_indices[KNN_MODEL], *find_step_indices(self.steps, Combined, Evaluated)]
        if math.isfinite(self.compute_query_logit()):
            indices.insert(0, training_indices[LINEAR_MODEL])
        return collect_questions(self, indices)

    @asks(ModelTrained)
    def ask_model_probability(self, current: StepContext[ModelTrained]) -> Question:
        localizer, model_index = self.localizer, current.step.model_index
        if model_index == LINEAR_MODEL:
            prompt = localizer.format_message(
                "At the query, logistic regression has this z. What probability σ(z) does it give to {name}?",
                name=self.highlight_class(1),
            )
            given_values = localizer.format_formula("z = {z}", z=self.compute_query_logit())
        else:
            prompt = localizer.format_message(
                "These are the classes of the query's nearest neighbours. What probability does k-NN give to {name}?",
                name=self.highlight_class(1),
            )
            positive_count, neighbor_count = self.count_query_neighbors()
            given_values = localizer.format_formula(
                "{first}: {negative_count}<br>{second}: {positive_count}",
                first=self.highlight_class(0),
                negative_count=neighbor_count - positive_count,
                second=self.highlight_class(1),
                positive_count=positive_count,
            )
        probability = float(self.problem.query_probabilities[model_index])
        mistake = (1 - probability, localizer.format_message("That is the probability of the other class."))
        return create_numeric_question(prompt, "p", probability, given_values, mistake)

    @asks(Combined)
    def ask_combination(self, current: StepContext[Combined]) -> Question:
        localizer, combiner = self.localizer, current.step.combiner
        if isinstance(combiner, Vote):
            return self._ask_vote(combiner)
        probabilities = self.problem.query_probabilities
        given_values = localizer.format_formula(
            "p = {p}<br>w = {w}",
            p=localizer.format_vector(probabilities),
            w=localizer.format_vector(self.compute_query_weights(combiner)),
        )
        if isinstance(combiner, MetaModel):
            prompt = localizer.format_message(
                "The meta-model computes σ(b + w·p). What probability does it give to {name}?",
                name=self.highlight_class(1),
            )
            given_values = localizer.join_lines(
                given_values, localizer.format_formula("b = {b}", b=combiner.V[0, 0])
            )
        else:
            prompt = localizer.format_message(
                "The gate gives the weights w to the probabilities p. What probability does the ensemble give to {name}?",
                name=self.highlight_class(1),
            )
        feedback = localizer.format_message("That is their plain mean. Use the weights.")
        return create_numeric_question(
            prompt, "P", self.predict_query(combiner), given_values, (float(probabilities.mean()), feedback)
        )

    @asks(Evaluated)
    def ask_accuracy(self, current: StepContext[Evaluated]) -> Question:
        localizer, is_wrong = self.localizer, current.step.is_wrong[:, -1]
        labels = self.y[self.test_rows]
        lines = [
            localizer.format_message(
                "{name}: {error_count} of {n} wrong",
                name=self.highlight_class(label),
                error_count=is_wrong[labels == label].sum(),
                n=(labels == label).sum(),
            )
            for label in range(2)
        ]
        error_rate = float(is_wrong.mean())
        return create_numeric_question(
            localizer.format_message(
                "The ensemble makes these mistakes on the test set. What is its accuracy, between 0 and 1?"
            ),
            localizer.format_text("accuracy"),
            1 - error_rate,
            localizer.join_lines(*lines),
            (error_rate, localizer.format_message("That is the error, not the accuracy.")),
        )

    def _ask_vote(self, combiner: Vote) -> Question:
        localizer = self.localizer
        winner = int(self.predict_query(combiner) > 0.5)
        probabilities = [format_threshold(p, [0.5], localizer) for p in self.problem.query_probabilities]
        return create_choice_question(
            localizer.format_message(
                "Each model votes for {name} if its probability p is above one half. What does the ensemble answer?",
                name=self.highlight_class(1),
            ),
            {name: index == winner for index, name in enumerate(self.full_class_names)},
            localizer.format_message(
                "Each model votes for the class that it finds more likely, and the majority wins."
            ),
            localizer.format_formula("p: {p}", p=format_list(probabilities, localizer)),
        )
