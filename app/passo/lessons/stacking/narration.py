"""The sentence and formula of each step of building an ensemble."""

import math

import numpy as np

from passo.algorithms.stacking import (
    Combined,
    Evaluated,
    FoldPredicted,
    GateUpdated,
    MetaModel,
    MetaModelFitted,
    ModelTrained,
    Started,
    TrainingSetPredicted,
    Vote,
)
from passo.lessons.stacking.presenter import MODEL_ROLES, StackingPresenter
from passo.lessons.stacking.problem import KNN_MODEL, LINEAR_MODEL, MODEL_NAMES, TREE_MODEL
from passo.sdk import Floats, Highlight, Markup, Narration, StepContext, _, narrates
from passo.sdk.formatting import format_threshold

WEIGHT_TIE_TOLERANCE = 0.0005  # half of the last printed decimal


class StackingNarrator(StackingPresenter):
    """The formulas follow the query."""

    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "Keep {test} examples for testing, and train three different kinds of model on the other {train}. They will make different mistakes.",
            train=len(self.training_rows),
            test=len(self.test_rows),
        )
        return Narration(sentence)

    @narrates(ModelTrained)
    def narrate_training(self, current: StepContext[ModelTrained]) -> Narration:
        localizer, index = self.localizer, current.step.model_index
        formula = localizer.format_formula(
            "P({name} | {x}) = {expression}{p}",
            name=self.highlight_class(1),
            x=localizer.format_vector(self.problem.query),
            expression=self._format_model_expression(index),
            p=Highlight(self.problem.query_probabilities[index], MODEL_ROLES[index]),
        )
        return Narration(self._describe_model(index), formula)

    @narrates(FoldPredicted)
    def narrate_fold(self, current: StepContext[FoldPredicted]) -> Narration:
        sentence = self.localizer.format_message(
            "Retrain all three without fold {fold}, and let them predict it. Such predictions show how each does on new examples.",
            fold=Highlight(current.step.fold_index + 1),
        )
        return Narration(sentence, self._format_correct_counts(current.step.P))

    @narrates(TrainingSetPredicted)
    def narrate_leak(self, current: StepContext[TrainingSetPredicted]) -> Narration:
        sentence = self.localizer.format_message(
            "The models predict their own training examples. One that has memorised them looks perfect, whatever it does on new ones."
        )
        return Narration(sentence, self._format_correct_counts(current.step.P))

    @narrates(MetaModelFitted)
    def narrate_meta_model(self, current: StepContext[MetaModelFitted]) -> Narration:
        localizer, V = self.localizer, current.step.combiner.V
        bias, weights = V[0, 0], V[1:, 0]
        largest_indices = np.flatnonzero(weights > weights.max() - WEIGHT_TIE_TOLERANCE).tolist()
        sentence = localizer.format_message(
            "Fit a logistic regression with the three predictions as its features. It gives the largest weight to: {name}.",
            name=localizer.format_terms(list(map(self._highlight_model, largest_indices)), " = "),
        )
        terms = [
            localizer.format_formula(
                "{w:p} p<sub>{n}</sub>", w=Highlight(weight, MODEL_ROLES[index]), n=index + 1
            )
            for index, weight in enumerate(weights)
        ]
        formula = localizer.format_formula(
            "p ≈ σ({b} + {terms})", b=bias, terms=localizer.format_terms(terms)
        )
        return Narration(sentence, formula)

    @narrates(GateUpdated)
    def narrate_gate(self, current: StepContext[GateUpdated]) -> Narration:
        localizer, weights = self.localizer, self.compute_query_weights(current.step.combiner)
        sentence = localizer.format_message(
            "Iteration {t}: the gate shifts its trust, place by place, to the model that was right there. At the query it favours: {name}.",
            t=current.step.t,
            name=self._highlight_model(int(weights.argmax())),
        )
        formula = localizer.format_formula("g = softmax(V x) ≈ {g}", g=localizer.format_vector(weights))
        return Narration(sentence, formula)

    @narrates(Combined)
    def narrate_combination(self, current: StepContext[Combined]) -> Narration:
        localizer, combiner = self.localizer, current.step.combiner
        p = self.predict_query(combiner)
        name = self.highlight_class(int(p > 0.5))
        if isinstance(combiner, Vote):
            return self._narrate_vote(name)
        terms = self._format_weighted_sum(self.compute_query_weights(combiner))
        result = Highlight(format_threshold(p, [0.5], localizer))
        if isinstance(combiner, MetaModel):
            sentence = localizer.format_message(
                "Pass the three probabilities to the meta-model, whose weights are the same everywhere. At the query the answer is {name}.",
                name=name,
            )
            formula = localizer.format_formula(
                "p ≈ σ({b:2} + {terms})<br>≈ {p}", b=combiner.V[0, 0], terms=terms, p=result
            )
            return Narration(sentence, formula)
        sentence = localizer.format_message(
            "Average the three probabilities with the gate's weights for this place. At the query the answer is {name}.",
            name=name,
        )
        return Narration(sentence, localizer.format_formula("p ≈ {terms}<br>≈ {p}", terms=terms, p=result))

    @narrates(Evaluated)
    def narrate_evaluation(self, current: StepContext[Evaluated]) -> Narration:
        localizer, test_count = self.localizer, len(self.test_rows)
        *model_accuracies, accuracy = current.step.accuracies
        if accuracy > max(model_accuracies):
            message = _(
                "On the test set the ensemble scores {accuracy}, above the {best} of its best member ({name}): their mistakes partly cancel."
            )
        else:
            message = _(
                "On the test set the ensemble scores {accuracy}, and its best member ({name}) {best}. Combining does not always gain."
            )
        sentence = localizer.format_message(
            message,
            accuracy=Highlight(localizer.format_percent(accuracy)),
            best=localizer.format_percent(max(model_accuracies)),
            name=self._highlight_model(int(np.argmax(model_accuracies))),
        )
        formula = localizer.format_message(
            "accuracy = {correct_count} / {n} = {accuracy}",
            correct_count=round(accuracy * test_count),
            n=test_count,
            accuracy=accuracy,
        )
        return Narration(sentence, formula)

    def _highlight_model(self, index: int) -> Highlight:
        return Highlight(self.localizer.translate(MODEL_NAMES[index]), MODEL_ROLES[index])

    def _describe_model(self, index: int) -> Markup:
        localizer = self.localizer
        if index == LINEAR_MODEL:
            return localizer.format_message(
                "Logistic regression draws one straight line: steady, but blind to any bend."
            )
        if index == TREE_MODEL:
            return localizer.format_message(
                "A tree of depth {depth} cuts the plane into boxes: good at corners, poor at slants.",
                depth=self.params.depth,
            )
        return localizer.format_message(
            "Nearest neighbours, with k = {k}, follow any shape, but only as finely as the examples lie.",
            k=self.params.k,
        )

    def _format_model_expression(self, index: int) -> Markup:
        """The expression that gives a model's probability, with its equals sign. Empty if there is none."""
        logit = self.compute_query_logit()
        if index == LINEAR_MODEL and math.isfinite(logit):
            return self.localizer.format_formula("σ({z}) = ", z=logit)
        if index == KNN_MODEL:
            positive_count, k = self.count_query_neighbors()
            return self.localizer.format_formula(
                "{positive_count} / {k} = ", positive_count=positive_count, k=k
            )
        return Markup()

    def _format_correct_counts(self, P: Floats) -> Markup:
        """A line for each model, on the training examples that `P` has predictions for."""
        has_prediction = np.isfinite(P[:, 0])
        is_correct = (P > 0.5) == self.y[self.training_rows, None]
        lines = [
            self.localizer.format_message(
                "{name}: {correct_count} of {n} right",
                name=self._highlight_model(index),
                correct_count=correct_count,
                n=has_prediction.sum(),
            )
            for index, correct_count in enumerate(is_correct[has_prediction].sum(axis=0))
        ]
        return self.localizer.join_lines(*lines)

    def _narrate_vote(self, winner: Highlight) -> Narration:
        localizer = self.localizer
        votes = [self.highlight_class(int(p > 0.5)) for p in self.problem.query_probabilities]
        sentence = localizer.format_message(
            "Each model has one vote, however good or sure it is. At the query the majority says {name}.",
            name=winner,
        )
        formula = localizer.format_formula(
            "{votes} → {name}", votes=localizer.format_terms(votes, f"{localizer.separator} "), name=winner
        )
        return Narration(sentence, formula)

    def _format_weighted_sum(self, weights: Floats) -> Markup:
        """Σ w·p over the models, at the query."""
        products = [
            self.localizer.format_formula("{w:2fp}·{p:2f}", w=weight, p=Highlight(p, role))
            for weight, p, role in zip(weights, self.problem.query_probabilities, MODEL_ROLES, strict=True)
        ]
        return self.localizer.format_terms(products)
