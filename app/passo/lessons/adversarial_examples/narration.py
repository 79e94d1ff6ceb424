"""The sentence and formula of each step of training and attacking."""

import numpy as np

from passo.algorithms.adversarial_examples import (
    LABEL_SMOOTHING,
    AllExamplesAttacked,
    AscentStep,
    AttackEvaluated,
    GradientComputed,
    Initialized,
    Moved,
    Randomized,
    TargetChosen,
    Trained,
    TrialKept,
    TrialRejected,
)
from passo.lessons.adversarial_examples.presenter import (
    AttackPresenter,
    compute_loss,
    find_steepest_coordinate,
    predict_target,
)
from passo.sdk import Floats, Highlight, Markup, Narration, StepContext, _, narrates

TRAINING_MESSAGES = {
    "none": _("After iteration {n} of ordinary training, it gets {accuracy} of the test examples right."),
    "adversarial": _(
        "Iteration {n}: each batch is attacked before it is learnt, so whole boxes must be right. Test accuracy is {accuracy}."
    ),
    "noise": _(
        "Iteration {n}: each example is shaken by noise of size ε, so the boundary keeps its distance. Test accuracy is {accuracy}."
    ),
    "smoothing": _(
        "Iteration {n}: the true class's target is only {smoothed_target}, so the network never grows sure. Test accuracy is {accuracy}."
    ),
}


class AttackNarrator(AttackPresenter):
    """For an image, the formulas follow the pixel with the largest |g|. For a point, they show vectors."""

    @narrates(Initialized)
    def narrate_start(self, current: StepContext[Initialized]) -> Narration:
        sentence = self.localizer.format_message(
            "First train the classifier, a small network. A third of the examples are held out, to be attacked later."
        )
        layer_sizes = " → ".join(map(str, self.problem.network.sizes))
        return Narration(sentence, self.localizer.format_formula(layer_sizes))

    @narrates(Trained)
    def narrate_training(self, current: StepContext[Trained]) -> Narration:
        sentence = self.localizer.format_message(
            TRAINING_MESSAGES[self.params.defence],
            n=current.step.iteration,
            smoothed_target=1 - LABEL_SMOOTHING,
            accuracy=self.format_accuracy(current.step, self.problem.test_inputs),
        )
        return Narration(sentence)

    @narrates(TargetChosen)
    def narrate_target(self, current: StepContext[TargetChosen]) -> Narration:
        localizer, problem = self.localizer, self.problem
        probabilities = predict_target(problem, current.step)
        p, true_class = probabilities[problem.true_class], self.highlight_class(problem.true_class)
        if probabilities.argmax() == problem.true_class:
            sentence = localizer.format_message(
                "The classifier gives the class of row {row}, {true_class}, a chance of {p}. The attacker may change each coordinate by at most {epsilon}.",
                row=problem.target_row_number,
                true_class=true_class,
                p=self._highlight_percent(p),
                epsilon=problem.attack.epsilon,
            )
        else:
            sentence = localizer.format_message(
                "The classifier already gets row {row} wrong: it gives its class, {true_class}, only {p}. Choose another to attack.",
                row=problem.target_row_number,
                true_class=true_class,
                p=self._highlight_percent(p),
            )
        template = "‖x* − x‖∞ ≤ {epsilon}"
        if problem.standardizer.is_rescaling:
            template += " σ"
        constraint = localizer.format_formula(template, epsilon=problem.attack.epsilon)
        return Narration(sentence, localizer.join_lines(constraint, self._format_loss(p)))

    @narrates(Randomized)
    def narrate_random_start(self, current: StepContext[Randomized]) -> Narration:
        p = self.predict_true_probability(current.step, current.step.adv)
        if self.problem.is_gradient_attack:
            sentence = self.localizer.format_message(
                "PGD starts from a random place in the box, where the gradient may be more telling. The true class now has {p}.",
                p=self._highlight_percent(p),
            )
        else:
            sentence = self.localizer.format_message(
                "Square sees no gradients, only answers. It starts by moving each column by ±ε, and the true class has {p}.",
                p=self._highlight_percent(p),
            )
        return Narration(sentence, self._format_loss(p))

    @narrates(GradientComputed)
    def narrate_gradient(self, current: StepContext[GradientComputed]) -> Narration:
        localizer, step = self.localizer, current.step
        if self.params.method == "mim":
            sentence = localizer.format_message(
                "Step {n}: add the normalised gradient to the earlier ones. Their sum keeps its course where the gradient wavers.",
                n=step.n,
            )
            template = "∇J{subscript} ≈ {gradient}<br>g{subscript} ≈ {g}<br>sign = {signs}"
        else:
            sentence = localizer.format_message(
                "Backpropagate to the input, with the weights fixed. The gradient says which way each coordinate raises the loss."
            )
            template = "∇J{subscript} ≈ {gradient}<br>sign = {signs}"
        formula = localizer.format_formula(
            template,
            subscript=self._format_pixel_subscript(step),
            gradient=self._format_coordinates(step, step.gradient),
            g=self._format_coordinates(step, step.g),
            signs=Highlight(self._format_coordinates(step, np.sign(step.g))),
        )
        if self.params.method == "fgsm":
            estimate = localizer.format_formula(
                "ΔJ ≈ ε ‖∇J‖₁ = {epsilon}·{norm} = {rise}",
                epsilon=self.problem.attack.epsilon,
                norm=np.abs(step.gradient).sum(),
                rise=self.estimate_loss_rise(step),
            )
            formula = localizer.join_lines(formula, estimate)
        return Narration(sentence, formula)

    @narrates(Moved)
    def narrate_move(self, current: StepContext[Moved]) -> Narration:
        localizer, step = self.localizer, current.step
        old_p = localizer.format_percent(self.predict_true_probability(step, step.previous_adv))
        new_p = self._highlight_percent(self.predict_true_probability(step, step.adv))
        if self.params.method == "fgsm":
            sentence = localizer.format_message(
                "Only the signs count: every coordinate moves by the whole ε at once. The true class goes from {old} to {p}.",
                old=old_p,
                p=new_p,
            )
        else:
            sentence = localizer.format_message(
                "Step {n}: move each coordinate by {beta}, without leaving the box. The true class goes from {old} to {p}.",
                n=step.n,
                beta=self.problem.attack.beta,
                old=old_p,
                p=new_p,
            )
        return Narration(sentence, self._format_update(step))

    @narrates(TrialKept)
    def narrate_kept_trial(self, current: StepContext[TrialKept]) -> Narration:
        step = current.step
        p = self.predict_true_probability(step, step.adv)
        sentence = self.localizer.format_message(
            "Query {n}: this change lowers the true class from {old} to {p}, so it stays. No gradient was needed.",
            n=step.n,
            old=self._format_precise_percent(self.predict_true_probability(step, step.previous_adv)),
            p=Highlight(self._format_precise_percent(p)),
        )
        return Narration(sentence, self._format_loss(p))

    @narrates(TrialRejected)
    def narrate_rejected_trial(self, current: StepContext[TrialRejected]) -> Narration:
        step = current.step
        p = self.predict_true_probability(step, step.adv)
        trial_p = self.predict_true_probability(step, step.trial)
        sentence = self.localizer.format_message(
            "Query {n}: with this change the true class would have {trial_p}, against {p}. It is undone.",
            n=step.n,
            trial_p=Highlight(self._format_precise_percent(trial_p), "pruned"),
            p=Highlight(self._format_precise_percent(p)),
        )
        return Narration(sentence, self._format_loss(p))

    @narrates(AttackEvaluated)
    def narrate_outcome(self, current: StepContext[AttackEvaluated]) -> Narration:
        localizer, problem, step = self.localizer, self.problem, current.step
        clean, attacked = self.predict_clean_target(step), predict_target(problem, step)
        p, true_class = attacked[problem.true_class], self.highlight_class(problem.true_class)
        predicted_class = self.highlight_class(int(attacked.argmax()))
        if not step.is_misclassified:
            sentence = localizer.format_message(
                "The attack failed: the answer is still {true_class}, with {p}. Either the box holds no mistake, or this attack missed it.",
                true_class=true_class,
                p=self._highlight_percent(p),
            )
        elif clean.argmax() != problem.true_class:
            sentence = localizer.format_message(
                "The classifier answers {predicted_class}, but it was wrong before the attack. Choose an example that it gets right.",
                predicted_class=predicted_class,
            )
        else:
            sentence = localizer.format_message(
                "Fooled: with no coordinate moved by more than {epsilon}, the classifier answers {predicted_class}, with {confidence}.",
                epsilon=problem.attack.epsilon,
                predicted_class=predicted_class,
                confidence=localizer.format_percent(attacked.max()),
            )
        formula = localizer.format_formula(
            "p({true_class}): {clean_p} → {p}<br>‖x* − x‖∞ ≈ {distance}<br>{loss}",
            true_class=true_class,
            clean_p=localizer.format_percent(clean[problem.true_class]),
            p=self._highlight_percent(p),
            distance=np.abs(step.adv - problem.target_input).max(),
            loss=self._format_loss(p),
        )
        return Narration(sentence, formula)

    @narrates(AllExamplesAttacked)
    def narrate_test_accuracy(self, current: StepContext[AllExamplesAttacked]) -> Narration:
        step = current.step
        accuracy = self.format_accuracy(step, self.problem.test_inputs)
        attacked_accuracy = self.format_accuracy(step, step.test_adv)
        if attacked_accuracy == accuracy:
            sentence = self.localizer.format_message(
                "Now attack all {count} test examples in the same way. The accuracy stays at {accuracy}.",
                count=len(step.test_adv),
                accuracy=accuracy,
            )
        else:
            sentence = self.localizer.format_message(
                "Now attack all {count} test examples in the same way. The accuracy goes from {accuracy} to {attacked}.",
                count=len(step.test_adv),
                accuracy=accuracy,
                attacked=Highlight(attacked_accuracy, "pruned"),
            )
        return Narration(sentence)

    def _highlight_percent(self, p: float) -> Highlight:
        return Highlight(self.localizer.format_percent(p))

    def _format_precise_percent(self, p: float) -> str:
        """With more digits than usual, because one query changes `p` very little."""
        return self.localizer.format_untranslated("{percent:3}%", percent=100 * p)

    def _format_loss(self, p: float) -> Markup:
        return self.localizer.format_formula("J = −ln p ≈ {J}", J=compute_loss(p))

    def _format_pixel_subscript(self, step: AscentStep) -> Markup:
        if not self.problem.is_image:
            return Markup()
        return self.localizer.format_formula("<sub>{k}</sub>", k=find_steepest_coordinate(step) + 1)

    def _format_coordinates(self, step: AscentStep, row: Floats) -> str:
        """`row`, of shape (1, coordinate count), as a vector. For an image, only the steepest pixel."""
        if self.problem.is_image:
            return self.localizer.format_number(row[0, find_steepest_coordinate(step)])
        return self.localizer.format_vector(row[0])

    def _format_update(self, step: Moved) -> Markup:
        beta, signs = self.problem.attack.beta, np.sign(step.g)
        if np.allclose(step.adv, step.previous_adv + beta * signs, atol=1e-12):
            template = "x*{subscript} ← {old} + {beta}·{signs:p}<br>≈ {new}"
        else:
            template = "x*{subscript} ← clip({old} + {beta}·{signs:p})<br>≈ {new}"
        if self.problem.is_image:  # a number, so that `:p` parenthesises it if it is negative
            highlighted_signs = Highlight(float(signs[0, find_steepest_coordinate(step)]))
        else:
            highlighted_signs = Highlight(self._format_coordinates(step, signs))
        return self.localizer.format_formula(
            template,
            subscript=self._format_pixel_subscript(step),
            old=self._format_coordinates(step, step.previous_adv),
            beta=beta,
            signs=highlighted_signs,
            new=Highlight(self._format_coordinates(step, step.adv)),
        )
