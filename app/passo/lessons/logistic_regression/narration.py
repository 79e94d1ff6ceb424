"""The sentence and formula of each logistic regression step."""

import numpy as np

from passo.algorithms.arrays import softmax
from passo.algorithms.logistic_regression import (
    DETAILED_ITERATIONS,
    Converged,
    Diverged,
    GradientComputed,
    LimitReached,
    LogisticStep,
    Predicted,
    Started,
    Updated,
    compute_logits,
    compute_losses,
    predict_classes,
    predict_probabilities,
)
from passo.lessons.logistic_regression.presenter import MIN_SLOPE, LogisticPresenter, find_steepest_weight
from passo.sdk import Floats, Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.formatting import format_within_tolerance
from passo.sdk.panels import truncate_text

LOGIT_TOLERANCE = 0.002  # for each of three terms, so a printed model's probability is within 0.0015
MAX_OFFSET_RATIO = 1000  # of a feature's mean to its deviation; beyond it, the feature is printed centred
MAX_FEATURE_NAME_LENGTH = 10
MIN_PENALTY_TERM = 1e-12  # a smaller one is rounding error, and is not printed
MIN_LOSS_CHANGE = 1e-5  # a smaller one does not show in five decimals


class LogisticNarrator(LogisticPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        localizer, step, J = self.localizer, current.step, Highlight(current.step.J)
        if step.W.any():
            sentence = localizer.format_message(
                "The first weights give a log loss of {J}. The boundary is where z = 0, since σ(0) is one half.",
                J=J,
            )
            return Narration(sentence, self._format_model(step))
        sentence = localizer.format_message(
            "The weights start at 0, so every class is equally likely everywhere. The log loss is {J}, the price of guessing.",
            J=J,
        )
        return Narration(
            sentence, localizer.format_formula("J = −ln(1/{K}) ≈ {J}", K=len(self.class_names), J=J)
        )

    @narrates(Predicted)
    def narrate_prediction(self, current: StepContext[Predicted]) -> Narration:
        localizer, W = self.localizer, current.step.W
        row = self.find_worst_example(W)
        features, label = self.problem.X[row : row + 1], int(self.y[row])
        z = compute_logits(features, W)[0]
        p = softmax(z)
        loss = compute_losses(features, self.sample.one_hot[row : row + 1], W)[0]
        sentence = localizer.format_message(
            "Predict every example. No loss is higher than that of example {i}: its class is {name}, and the model gives that only {p}.",
            i=Highlight(self.params.get_row_number(row)),
            name=self.highlight_class(label),
            p=Highlight(p[label]),
        )
        if self.is_binary:
            probability_formula = self._format_sigmoid(W[:, 0], features[0], z[1], p[1])
        else:
            probability_formula = self._format_softmax(z, label, p[label])
        is_complement = self.is_binary and label == 0
        loss_formula = localizer.format_message(
            "loss = −ln({p}) ≈ {loss}",
            p=localizer.format_formula("1 − {p}", p=p[1]) if is_complement else p[label],
            loss=Highlight(loss, "pruned"),
        )
        return Narration(sentence, localizer.join_lines(probability_formula, loss_formula))

    def _format_sigmoid(self, weights: Floats, features: Floats, z: float, p: float) -> Markup:
        localizer = self.localizer
        products = [
            localizer.format_formula("{w:p}·{x:2p}", w=w, x=x)
            for w, x in zip(weights[1:], features[1:], strict=True)
        ]
        return localizer.format_formula(
            "z ≈ {terms} ≈ {z}<br>p = 1 / (1 + e<sup>−z</sup>) ≈ {p}",
            terms=localizer.format_terms([weights[0], *products], max_count=3),
            z=z,
            p=Highlight(p),
        )

    def _format_softmax(self, logits: Floats, label: int, p: float) -> Markup:
        localizer = self.localizer
        exponentials = [localizer.format_formula("e<sup>{z:2}</sup>", z=z) for z in logits]
        return localizer.format_formula(
            "p ≈ {numerator} / ({terms}) ≈ {p}",
            numerator=exponentials[label],
            terms=localizer.format_terms(exponentials),
            p=Highlight(p),
        )

    @narrates(GradientComputed)
    def narrate_gradient(self, current: StepContext[GradientComputed]) -> Narration:
        localizer, step, X = self.localizer, current.step, self.problem.X
        feature_index, column = find_steepest_weight(step.G)
        g, feature = step.G[feature_index, column], X[:, feature_index]
        class_index = 1 if self.is_binary else column
        errors = (predict_probabilities(X, step.W) - self.sample.one_hot)[:, class_index]

        def format_product(row: int) -> Markup:
            return localizer.format_formula("{error:2p}·{x:2p}", error=errors[row], x=feature[row])

        penalty_term = float(g - errors @ feature / len(X))
        template = "g = Σ (p − y) x / m<br>≈ ({terms}) / {m}<br>≈ {g}"
        if abs(penalty_term) > MIN_PENALTY_TERM:
            template = "g = Σ (p − y) x / m + λw/m<br>≈ ({terms}) / {m} + {penalty_term:p}<br>≈ {g}"
        sentence = localizer.format_message(
            "Each example pulls on the weights by its error p − y, times its features. The steepest slope is {g}, for {name}.",
            g=Highlight(g),
            name=Highlight(self.format_weight_name(feature_index, column)),
        )
        terms = localizer.format_series(len(X), format_product, max_count=3)
        formula = localizer.format_formula(
            template, terms=terms, m=len(X), penalty_term=penalty_term, g=Highlight(g)
        )
        return Narration(sentence, formula)

    @narrates(Updated)
    def narrate_update(self, current: StepContext[Updated]) -> Narration:
        localizer, step, previous = self.localizer, current.step, current.find_previous(LogisticStep)
        if step.t <= DETAILED_ITERATIONS:
            sentence = localizer.format_message(
                "Move every weight against its slope. The loss goes from {old:4} to {new:4}.",
                old=previous.J,
                new=Highlight(step.J),
            )
            return Narration(sentence, self._format_update(step, previous.W))
        if abs(step.J - previous.J) < MIN_LOSS_CHANGE:
            sentence = localizer.format_message(
                "By iteration {t}, the loss has all but settled at {new:5}. Only the last decimals of the weights still move.",
                t=step.t,
                new=Highlight(step.J),
            )
        else:
            sentence = localizer.format_message(
                "By iteration {t}, the same three moves have taken the loss from {old:5} to {new:5}.",
                t=step.t,
                old=previous.J,
                new=Highlight(step.J),
            )
        return Narration(sentence, self._format_model(step))

    def _format_update(self, step: Updated, old_W: Floats) -> Markup:
        index, eta = find_steepest_weight(step.G), self.problem.eta
        old, new, g = old_W[index], step.W[index], step.G[index]
        l1_shift = float(new - old + eta * g)
        template = "{name} ← {old} − {eta}·{g:p}"
        if abs(l1_shift) > MIN_PENALTY_TERM:
            template += " {l1_shift:+}"
        return self.localizer.format_formula(
            template + " ≈ {new}",
            name=self.format_weight_name(*index),
            old=old,
            eta=eta,
            g=g,
            l1_shift=l1_shift,
            new=Highlight(new),
        )

    @narrates(Converged)
    def narrate_convergence(self, current: StepContext[Converged]) -> Narration:
        step = current.step
        sentence = self.localizer.format_plural(
            "Converged after {t} iteration: the pulls on each weight cancel out. The loss is {J}, with {error_count} of {m} misclassified.",
            "Converged after {t} iterations: the pulls on each weight cancel out. The loss is {J}, with {error_count} of {m} misclassified.",
            step.t,
            t=step.t,
            J=Highlight(step.J),
            error_count=Highlight(self._count_misclassified(step.W), "pruned"),
            m=len(self.y),
        )
        return Narration(sentence, self._format_model(step))

    @narrates(LimitReached)
    def narrate_limit(self, current: StepContext[LimitReached]) -> Narration:
        step = current.step
        error_count = self._count_misclassified(step.W)
        if not error_count and not self.problem.lam:
            sentence = self.localizer.format_message(
                "Out of iterations. The classes are separated, so larger weights always lower the loss: only a penalty would stop them."
            )
        else:
            sentence = self.localizer.format_plural(
                "Stopped at the limit of {t} iteration, with the weights still moving. The loss is {J}, with {error_count} of {m} misclassified.",
                "Stopped at the limit of {t} iterations, with the weights still moving. The loss is {J}, with {error_count} of {m} misclassified.",
                step.t,
                t=step.t,
                J=Highlight(step.J),
                error_count=Highlight(error_count, "pruned"),
                m=len(self.y),
            )
        return Narration(sentence, self._format_model(step))

    @narrates(Diverged)
    def narrate_divergence(self, current: StepContext[Diverged]) -> Narration:
        sentence = self.localizer.format_message(
            "Diverged: the rate is so high that each update overshoots, and the loss has grown to {J}.",
            J=Highlight(current.step.J),
        )
        return Narration(sentence)

    def _count_misclassified(self, W: Floats) -> int:
        return int((predict_classes(self.problem.X, W) != self.y).sum())

    def _format_model(self, step: LogisticStep) -> Markup:
        """A binary linear model in the data's units. For any other, the loss and the largest weight."""
        localizer = self.localizer
        if not self.problem.is_binary_linear:
            return localizer.format_formula("J ≈ {J}<br>max |w| ≈ {w}", J=step.J, w=np.abs(step.W[1:]).max())
        model = localizer.format_formula(
            "P({name}) ≈ σ({z})", name=self.highlight_class(1), z=self._format_logit(step.W)
        )
        intercept, *slopes = self.problem.to_original_units(step.W)[:, 0]
        if len(slopes) > 1 or abs(slopes[0]) <= MIN_SLOPE:
            return model
        # Within this tolerance, z is 0 to the precision of the first line.
        boundary = format_within_tolerance(
            -intercept / slopes[0], LOGIT_TOLERANCE / abs(slopes[0]), localizer
        )
        name = truncate_text(self.axis_names[0], MAX_FEATURE_NAME_LENGTH)
        return localizer.join_lines(
            model, localizer.format_formula("p = {p} ⇔ {name} ≈ {x}", p=0.5, name=name, x=Highlight(boundary))
        )

    def _format_logit(self, W: Floats) -> Markup:
        """z in the data's units. On every row, each printed term is within `LOGIT_TOLERANCE`."""
        localizer, problem = self.localizer, self.problem
        mean, deviation = problem.input_scaling
        weights = problem.to_original_units(W)[1:, 0]
        origins = np.where(np.abs(mean) > MAX_OFFSET_RATIO * deviation, problem.center_point, 0)
        intercept = W[0, 0] + weights @ (origins - mean)
        terms = [format_within_tolerance(intercept, LOGIT_TOLERANCE, localizer)]
        for name, weight, origin, column in zip(self.axis_names, weights, origins, self.x.T, strict=False):
            feature = truncate_text(name, MAX_FEATURE_NAME_LENGTH)
            if origin:
                exact_origin = format_within_tolerance(origin, 0, localizer, "p")
                feature = localizer.format_untranslated(
                    "({name} − {origin})", name=feature, origin=exact_origin
                )
            tolerance = LOGIT_TOLERANCE / (float(np.abs(column - origin).max()) or 1)
            coefficient = format_within_tolerance(weight, tolerance, localizer, "p")
            terms.append(localizer.format_untranslated("{w}·{feature}", w=coefficient, feature=feature))
        return localizer.format_terms(terms)
