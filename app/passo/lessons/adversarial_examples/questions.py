"""Questions on the loss, a gradient step, and whether a query's change is kept."""

import numpy as np

from passo.algorithms.adversarial_examples import (
    AttackEvaluated,
    AttackStep,
    GradientComputed,
    Moved,
    QueryStep,
    Randomized,
    TargetChosen,
    TrialKept,
)
from passo.lessons.adversarial_examples.presenter import (
    AttackPresenter,
    compute_loss,
    find_steepest_coordinate,
)
from passo.sdk import (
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
from passo.sdk.formatting import format_subscript, to_decimal

MAX_UPDATE_QUESTIONS = 4
LOSS_PROMPTS: dict[type[AttackStep], str] = {
    TargetChosen: _(
        "Before the attack, the true class has the probability p. What is the cross-entropy loss J?"
    ),
    Randomized: _(
        "After a random start, the true class has the probability p. What is the cross-entropy loss J?"
    ),
    AttackEvaluated: _(
        "After the attack, the true class has the probability p. What is the cross-entropy loss J?"
    ),
}


class AttackQuestions(AttackPresenter):
    def create_quiz(self) -> Quiz:
        indices = find_step_indices(self.steps, *LOSS_PROMPTS)
        indices += find_step_indices(self.steps, Moved, QueryStep)[:MAX_UPDATE_QUESTIONS]
        if self.params.method == "fgsm":
            indices += find_step_indices(self.steps, GradientComputed)
        return collect_questions(self, sorted(indices))

    @asks(*LOSS_PROMPTS)
    def ask_loss(self, current: StepContext[AttackStep]) -> Question:
        localizer, step = self.localizer, current.step
        p = self.predict_true_probability(step, step.adv)
        # Near 1, the loss is about 1 − p, so p needs one more decimal for each leading 9.
        decimals = 4 + max(0, -to_decimal(1 - p).adjusted() - 1)
        previous_loss = None
        if not isinstance(step, TargetChosen):
            previous_loss = compute_loss(self.predict_true_probability(step, self.problem.target_input))
        return create_numeric_question(
            localizer.format_message(LOSS_PROMPTS[type(step)]),
            "J",
            compute_loss(p),
            localizer.format_formula("p = {p}", p=localizer.format_number(p, decimals)),
            (-compute_loss(p), localizer.format_message("The loss is minus the logarithm.")),
            previous=previous_loss,
        )

    @asks(GradientComputed)
    def ask_loss_rise(self, current: StepContext[GradientComputed]) -> Question:
        localizer, gradient, epsilon = self.localizer, current.step.gradient[0], self.problem.attack.epsilon
        if self.problem.is_image:
            gradient_text = localizer.format_message(
                "{n} pixels; mean |∇J| = {mean}", n=len(gradient), mean=np.abs(gradient).mean()
            )
        else:
            gradient_text = localizer.format_formula(
                "∇J = {gradient}", gradient=localizer.format_vector(gradient)
            )
        return create_numeric_question(
            localizer.format_message(
                "FGSM will move every coordinate by ε, up the gradient. If J were linear, by how much would it rise?"
            ),
            "ΔJ",
            self.estimate_loss_rise(current.step),
            localizer.join_lines(gradient_text, localizer.format_formula("ε = {epsilon}", epsilon=epsilon)),
            (
                epsilon * gradient.sum(),
                localizer.format_message(
                    "Each coordinate moves the way that raises J, so add the absolute values."
                ),
            ),
        )

    @asks(Moved)
    def ask_new_coordinate(self, current: StepContext[Moved]) -> Question:
        localizer, step, attack = self.localizer, current.step, self.problem.attack
        k = find_steepest_coordinate(step)
        old, g, x = step.previous_adv[0, k], step.g[0, k], self.problem.target_input[0, k]
        if self.params.method == "fgsm":
            prompt = localizer.format_message(
                "FGSM has the gradient g and the budget ε. Where does this coordinate go?"
            )
            template = "x<sub>{k}</sub> = {old}; g<sub>{k}</sub> = {g}<br>ε = {beta}"
        else:
            prompt = localizer.format_message(
                "The attack steps by β along the sign of g, and stays within ε of x. Where does this coordinate go?"
            )
            template = "x*<sub>{k}</sub> = {old}; g<sub>{k}</sub> = {g}<br>β = {beta}; ε = {epsilon}; x<sub>{k}</sub> = {x}"
        given_values = localizer.format_formula(
            template, k=k + 1, old=old, g=g, beta=attack.beta, epsilon=attack.epsilon, x=x
        )
        if self.problem.is_image:
            given_values = localizer.join_lines(
                given_values, localizer.format_message("a pixel stays from 0 to 1")
            )
        return create_numeric_question(
            prompt,
            f"x*{format_subscript(k + 1)}",
            step.adv[0, k],
            given_values,
            (old + attack.beta * g, localizer.format_message("Only the gradient's sign is used.")),
            (old - attack.beta * np.sign(g), localizer.format_message("An attack climbs the loss.")),
            previous=old,
        )

    @asks(QueryStep)
    def ask_trial_outcome(self, current: StepContext[QueryStep]) -> Question:
        localizer, step = self.localizer, current.step
        is_kept = isinstance(step, TrialKept)
        return create_choice_question(
            localizer.format_message("The next change has this effect on the true class. Is it kept?"),
            {localizer.format_text("yes"): is_kept, localizer.format_text("no"): not is_kept},
            localizer.format_message("A change stays only if it lowers p."),
            localizer.format_formula(
                "p: {old_p:5} → {trial_p:5}",
                old_p=self.predict_true_probability(step, step.previous_adv),
                trial_p=self.predict_true_probability(step, step.trial),
            ),
        )
