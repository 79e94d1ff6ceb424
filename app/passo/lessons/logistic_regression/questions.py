"""Questions on an example's probability, and on a weight's update."""

from passo.algorithms.arrays import softmax
from passo.algorithms.logistic_regression import (
    DETAILED_ITERATIONS,
    GradientComputed,
    Predicted,
    Updated,
    compute_logits,
)
from passo.lessons.logistic_regression.presenter import LogisticPresenter, find_steepest_weight
from passo.sdk import (
    Floats,
    Highlight,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.formatting import format_list


class LogisticQuestions(LogisticPresenter):
    def create_quiz(self) -> Quiz:
        # The first prediction is omitted, because weights of 0 make every class equally likely.
        predict_indices = find_step_indices(self.steps, Predicted)[1:3]
        update_indices = find_step_indices(self.steps, Updated)[: DETAILED_ITERATIONS - 1]
        return collect_questions(self, sorted(predict_indices + update_indices))

    @asks(Predicted)
    def ask_probability(self, current: StepContext[Predicted]) -> Question:
        row = self.find_worst_example(current.step.W)
        z = compute_logits(self.problem.X[[row]], current.step.W)[0]
        return self._ask_sigmoid(z) if self.is_binary else self._ask_softmax(z, int(self.y[row]))

    @asks(Updated)
    def ask_update(self, current: StepContext[Updated]) -> Question:
        localizer, step, eta = self.localizer, current.step, self.problem.eta
        index = find_steepest_weight(step.G)
        name = self.format_weight_name(*index)
        old, gradient = float(current.find_previous(GradientComputed).W[index]), float(step.G[index])
        prompt = localizer.format_message("What is {name} after the update?", name=Highlight(name))
        l1 = self.problem.create_objective().l1.reshape(step.W.shape)
        if l1_shift := eta * float(l1[index]):
            prompt += " " + localizer.format_message(
                "After the gradient step, the L1 penalty moves it by {amount} towards 0, but not past 0.",
                amount=l1_shift,
            )
        return create_numeric_question(
            prompt,
            name,
            float(step.W[index]),
            localizer.format_formula(
                "{name} = {old}<br>g = {g:4}{separator} η = {eta}",
                name=name,
                old=old,
                g=gradient,
                eta=eta,
                separator=localizer.separator,
            ),
            (old + eta * gradient, localizer.format_message("The gradient points uphill, so subtract it.")),
            (old - gradient, localizer.format_message("That leaves out the rate η.")),
            previous=old,
        )

    def _ask_sigmoid(self, z: Floats) -> Question:
        localizer, p = self.localizer, softmax(z)
        feedback = localizer.format_message(
            "That is the probability of not being that class. Check the sign of z."
        )
        return create_numeric_question(
            localizer.format_message(
                "An example has this z. What probability σ(z) does the model give to {name}?",
                name=self.highlight_class(1),
            ),
            "p",
            float(p[1]),
            localizer.format_formula("z = {z}", z=z[1]),
            (float(p[0]), feedback),
        )

    def _ask_softmax(self, z: Floats, label: int) -> Question:
        localizer = self.localizer
        logits = [
            localizer.format_formula("{name}: {z}", name=self.highlight_class(index), z=logit)
            for index, logit in enumerate(z)
        ]
        return create_numeric_question(
            localizer.format_message(
                "An example has one z for each class. What probability does softmax give to {name}?",
                name=self.highlight_class(label),
            ),
            "p",
            float(softmax(z)[label]),
            format_list(logits, localizer, max_per_line=3),
        )
