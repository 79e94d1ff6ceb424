"""The sentence and formula of each k-NN step."""

import numpy as np

from passo.algorithms.arrays import TIE_TOLERANCE, argmax_with_tolerance, find_ties
from passo.algorithms.knn import MAX_DETAILED_COUNT, Mapped, Measured, Picked, PredictionStep, Started, Voted
from passo.lessons.knn.presenter import KnnPresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.formatting import format_threshold
from passo.sdk.panels import shorten_names

MAX_LISTED_CLASSES = 3  # a formula has at most three lines


class KnnNarrator(KnnPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        localizer = self.localizer
        query = Highlight(localizer.format_vector(self.problem.query))
        if self.params.scaling != "none":
            sentence = localizer.format_message(
                "First scale each feature, in the examples and in the query {query}, so that no unit of measurement outweighs another.",
                query=query,
            )
            return Narration(sentence, self._format_scaling())
        sentence = localizer.format_message(
            "There is no training: the model is the {n} examples themselves. The work starts when the query {query} arrives.",
            n=len(self.x),
            query=query,
        )
        return Narration(sentence, localizer.format_formula("k = {k}", k=self.problem.neighbor_count))

    @narrates(Measured)
    def narrate_measurement(self, current: StepContext[Measured]) -> Narration:
        localizer, d = self.localizer, current.step.d
        row = self.find_current_row(current.step)
        if self.is_detailed:
            sentence = localizer.format_message(
                "Example {i} is {d} away, which puts it in place {rank} among those measured so far.",
                i=Highlight(self.params.get_row_number(row)),
                d=Highlight(format_threshold(d[row], d, localizer)),
                rank=int((d[:row] <= d[row] * (1 + TIE_TOLERANCE)).sum()) + 1,
            )
        else:
            sentence = localizer.format_message(
                "Measure the distance to all {n} examples. Every query pays this price, since any of them could be the nearest.",
                n=len(self.x),
            )
        return Narration(sentence, self._format_distance(row, d[row]))

    @narrates(Picked)
    def narrate_pick(self, current: StepContext[Picked]) -> Narration:
        localizer, d, neighbors = self.localizer, current.step.d, current.step.neighbors
        row = self.find_current_row(current.step)
        distance = Highlight(format_threshold(d[row], d, localizer))
        if len(neighbors) > MAX_DETAILED_COUNT:
            sentence = localizer.format_message(
                "Widen the neighbourhood until it holds {n} examples. The last to enter is {d} away.",
                n=len(neighbors),
                d=distance,
            )
        else:
            target = (
                Highlight(self.x[row, 1]) if self.problem.is_regression else self.highlight_class(self.y[row])
            )
            sentence = localizer.format_message(
                "Neighbour {n} is example {i}, the nearest left, at {d}. It says {answer}.",
                n=len(neighbors),
                i=Highlight(self.params.get_row_number(row)),
                d=distance,
                answer=target,
            )
        has_unpicked_tie = np.delete(find_ties(d, d[row]), neighbors).any()
        if has_unpicked_tie:
            sentence = (
                sentence + " " + localizer.format_message("Another is just as near; the earlier goes first.")
            )
        return Narration(sentence, self._format_distance(row, d[row]))

    @narrates(Voted)
    def narrate_vote(self, current: StepContext[Voted]) -> Narration:
        step = current.step
        if not self.problem.is_regression:
            return Narration(self._describe_vote(step), self._format_votes(step))
        sentence = self.localizer.format_message(
            "The answer is {answer}: with numbers instead of classes, the neighbours' vote is an average.",
            answer=Highlight(step.prediction[0]),
        )
        return Narration(sentence, self._format_average(step))

    @narrates(Mapped)
    def narrate_map(self, current: StepContext[Mapped]) -> Narration:
        if self.problem.is_regression:
            sentence = self.localizer.format_message(
                "Answering every query draws this curve. It jumps wherever one neighbour gives way to another."
            )
            return Narration(sentence, self._format_average(current.step))
        sentence = self.localizer.format_message(
            "Answering every query draws these regions. A small k follows each point, and a large k smooths the border."
        )
        return Narration(sentence, self._format_votes(current.step))

    def _describe_vote(self, step: Voted) -> Markup:
        localizer, fractions = self.localizer, step.prediction
        predicted_class = int(argmax_with_tolerance(fractions))
        name = self.highlight_full_class_name(predicted_class)
        if find_ties(fractions, fractions.max()).sum() > 1:
            return localizer.format_message(
                "The vote is tied, so the first of the tied classes wins: {name}. Another k, or weighted votes, would settle it.",
                name=name,
            )
        if self.problem.power:
            return localizer.format_message(
                "The answer is {name}, with {percentage} of the weight: the nearer a neighbour, the more its vote counts.",
                name=name,
                percentage=localizer.format_percent(fractions[predicted_class]),
            )
        return localizer.format_message(
            "The answer is {name}, which wins the vote with {votes} of {k}.",
            name=name,
            votes=(self.y[step.neighbors] == predicted_class).sum(),
            k=len(step.neighbors),
        )

    def _format_scaling(self) -> Markup:
        """One line for each feature of the query."""
        problem, names = self.problem, shorten_names(self.axis_names, 18)
        offsets, scales = problem.offsets_and_scales
        lines = [
            self.localizer.format_formula(
                "{name} → ({value} − {offset:p}) / {scale} ≈ {scaled_value}",
                name=names[feature],
                value=problem.query[feature],
                offset=offsets[feature],
                scale=scales[feature],
                scaled_value=Highlight(scaled_value),
            )
            for feature, scaled_value in enumerate(problem.scale_features(problem.query))
        ]
        return self.localizer.join_lines(*lines)

    def _format_distance(self, row: int, distance: float) -> Markup:
        localizer, problem = self.localizer, self.problem
        # With one feature, every metric is the absolute difference.
        metric = "manhattan" if problem.is_regression else self.params.metric
        term_template, separator, template = {
            "euclidean": ("({a} − {b:p})²", " + ", "√({terms})"),
            "manhattan": ("|{a} − {b:p}|", " + ", "{terms}"),
            "chebyshev": ("|{a} − {b:p}|", localizer.separator + " ", "max({terms})"),
        }[metric]
        example, query = problem.scale_features(self.x[row]), problem.scale_features(problem.query)
        terms = [
            localizer.format_formula(term_template, a=a, b=b) for a, b in zip(example, query, strict=True)
        ]
        return localizer.format_formula(
            "d<sub>{i}</sub> = " + template + "<br>= {d:6}",
            i=self.params.get_row_number(row),
            terms=localizer.format_terms(terms, separator),
            d=Highlight(distance),
        )

    def _format_votes(self, step: PredictionStep) -> Markup:
        """The sum of the weights for each of the leading classes."""
        localizer, w = self.localizer, self.compute_neighbor_weights(step)
        lines = []
        for class_index in np.argsort(-step.prediction, kind="stable")[:MAX_LISTED_CLASSES]:
            class_weights = w[self.y[step.neighbors] == class_index]
            line = localizer.format_formula(
                "{name}: {terms} = {total}" if len(class_weights) > 1 else "{name}: {terms}",
                name=self.highlight_class(class_index),
                terms=localizer.format_terms(class_weights.tolist() or [0]),
                total=class_weights.sum(),
            )
            lines.append(line)
        return localizer.join_lines(*lines)

    def _format_average(self, step: PredictionStep) -> Markup:
        localizer, w = self.localizer, self.compute_neighbor_weights(step)
        targets = self.x[step.neighbors, 1]
        template = "{w:2}·{y:p}" if self.problem.power else "{y:p}"

        def format_term(index: int) -> Markup:
            return localizer.format_formula(template, w=w[index], y=targets[index])

        return localizer.format_formula(
            "ŷ = ({terms}) / {total}<br>≈ {answer}",
            terms=localizer.format_series(len(w), format_term, max_count=3),
            total=w.sum(),
            answer=Highlight(step.prediction[0]),
        )
