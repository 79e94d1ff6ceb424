"""The sentence and formula of each gradient descent step."""

import numpy as np

from passo.algorithms.gradient_descent import (
    Converged,
    DescentStep,
    Diverged,
    GradientComputed,
    LimitReached,
    Started,
    Updated,
)
from passo.lessons.gradient_descent.presenter import PARAMETER_NAMES, DescentPresenter
from passo.problems.costs import LineCost
from passo.sdk import Floats, Highlight, Markup, Narration, StepContext, _, narrates
from passo.sdk.formatting import count_distinct_decimals, format_coefficients

PENALTY_TERMS = {
    "none": "",
    "l2": " + λ β₁² / 2n",
    "l1": " + λ |β₁|",
    "elastic-net": " + λ ({l1_ratio} |β₁| + {l2_ratio} β₁² / 2)",
}
GLOBAL_MINIMUM_TOLERANCE = 1e-6  # of the cost
# The cost fluctuates if it rises in more than this fraction of the last steps.
FLUCTUATION_THRESHOLD = 0.1
FLUCTUATION_ITERATIONS = 20  # each has two steps


class DescentNarrator(DescentPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        localizer, step = self.localizer, current.step
        beta = Highlight(localizer.format_vector(step.beta))
        if isinstance(self.objective, LineCost):
            sentence = localizer.format_message(
                "Start at β = {beta}. Each point of the cost map is one line, and its cost J grows with the squared residuals.",
                beta=beta,
            )
            return Narration(sentence, self._format_line_cost(self.objective, step.J))
        sentence = localizer.format_message(
            "Start at β = {beta}. The descent cannot see this map: it feels only the slope where it stands.",
            beta=beta,
        )
        return Narration(sentence, localizer.format_formula("J = {J:4}", J=Highlight(step.J)))

    def _format_line_cost(self, objective: LineCost, J: float) -> Markup:
        """The definitions of the model and of its cost, whose value is `J`."""
        localizer, params = self.localizer, self.params
        model = "ŷ = β₀ + β₁ (x − {mean}) / {deviation}" if params.scale else "ŷ = β₀ + β₁ x"
        mean, deviation = self.problem.x_scaling
        terms = [(deviation, float(np.abs(objective.x).max())), (mean, 1)]
        deviation_text, mean_text = format_coefficients(terms, 0.005 * deviation, localizer)
        return localizer.format_formula(
            model + "<br>J = Σ (ŷ − y)² / 2n" + PENALTY_TERMS[params.penalty] + " = {J:4}",
            mean=mean_text,
            deviation=deviation_text,
            l1_ratio=params.mix,
            l2_ratio=1 - params.mix,
            J=Highlight(J),
        )

    @narrates(GradientComputed)
    def narrate_gradient(self, current: StepContext[GradientComputed]) -> Narration:
        localizer, step = self.localizer, current.step
        g = Highlight(localizer.format_vector(step.g), "plain")
        if not isinstance(self.objective, LineCost):
            sentence = localizer.format_message(
                "The gradient here is {g}. It points up the steepest slope, so the way down is the opposite one.",
                g=g,
            )
            formula = localizer.format_formula(
                "g = (∂J/∂β₀{separator} ∂J/∂β₁) = {g}", separator=localizer.separator, g=g
            )
            return Narration(sentence, formula)
        if step.batch is None:
            example_count = len(self.x)
            sentence = localizer.format_message(
                "All the residuals together give the gradient {g}. It points uphill, so the way down is the opposite one.",
                g=g,
            )
        else:
            example_count = len(step.batch)
            sentence = localizer.format_plural(
                "One example's residual gives the gradient {g}: a cheap but noisy guess at which way is uphill.",
                "The residuals of {n} examples give the gradient {g}: a cheap guess at which way is uphill.",
                example_count,
                g=g,
            )
        return Narration(sentence, self._format_line_gradient(step, example_count, self.objective.l2))

    def _format_line_gradient(self, step: GradientComputed, example_count: int, l2: float) -> Markup:
        template = "g₀ = Σ (ŷ − y) / n = {sum0} / {n} = {g0}<br>"
        if l2:
            template += "g₁ = Σ (ŷ − y) x / n + {l2} β₁ = {error_term} + {penalty_term:p} = {g1}"
        else:
            template += "g₁ = Σ (ŷ − y) x / n = {sum1} / {n} = {g1}"
        g0, g1 = step.g
        penalty_term = l2 * step.beta[1]
        return self.localizer.format_formula(
            template,
            sum0=g0 * example_count,
            sum1=g1 * example_count,
            n=example_count,
            l2=l2,
            error_term=g1 - penalty_term,
            penalty_term=penalty_term,
            g0=Highlight(g0, "plain"),
            g1=Highlight(g1, "plain"),
        )

    @narrates(Updated)
    def narrate_update(self, current: StepContext[Updated]) -> Narration:
        localizer, step = self.localizer, current.step
        previous = current.find_previous(GradientComputed)
        sentence = self._describe_cost_change(step, previous.J)
        if self.objective.l1[1] and step.beta[1]:
            sentence += " " + localizer.format_message("L1 pulls the slope towards 0.")
        elif self.objective.l1[1]:
            sentence += " " + localizer.format_message("L1 holds the slope at exactly 0.")
        return Narration(sentence, self._format_update(step, previous.beta))

    def _describe_cost_change(self, step: Updated, old_cost: float) -> Markup:
        localizer, momentum = self.localizer, self.params.momentum
        decimals = count_distinct_decimals((old_cost, step.J), 4, max_decimals=8)
        old, new = localizer.format_number(old_cost, decimals), localizer.format_number(step.J, decimals)
        if old == new:
            return localizer.format_message(
                "Step against the gradient. It is so small here that the cost stays at {new}.",
                new=Highlight(new),
            )
        has_fallen = old_cost > step.J
        if has_fallen and momentum and step.t > 1:
            message = _(
                "Keep a share α of the last move, and add a step against the gradient: the cost falls from {old} to {new}."
            )
        elif has_fallen:
            message = _("Step against the gradient, by η times its size: the cost falls from {old} to {new}.")
        elif step.batch is not None:
            message = _(
                "This step was aimed at its own examples only, and the cost over all of them rises from {old} to {new}."
            )
        elif momentum:
            message = _("Momentum carries β past the low ground, so the cost rises from {old} to {new}.")
        else:
            message = _(
                "The step is too long: it overshoots the valley, and the cost rises from {old} to {new}."
            )
        return localizer.format_message(message, old=old, new=Highlight(new))

    def _format_update(self, step: Updated, old_beta: Floats) -> Markup:
        """One line for each parameter."""
        eta, alpha = self.params.rate, self.params.momentum
        delta = self.compute_previous_change(step)
        l1_shift = step.beta - (old_beta + alpha * delta - eta * step.g)
        lines = []
        for j, name in enumerate(PARAMETER_NAMES):
            template = "{name} ← {old:4} − {eta:4}·{g:4p}"
            if alpha:
                template += " + {alpha}·{delta:4p}"
            if self.objective.l1[j]:
                template += " + {l1_shift:4p}"
            line = self.localizer.format_formula(
                template + " = {new:4}",
                name=name,
                old=old_beta[j],
                eta=eta,
                g=step.g[j],
                alpha=alpha,
                delta=delta[j],
                l1_shift=l1_shift[j],
                new=Highlight(step.beta[j]),
            )
            lines.append(line)
        return self.localizer.join_lines(*lines)

    @narrates(Diverged)
    def narrate_divergence(self, current: StepContext[Diverged]) -> Narration:
        localizer, params = self.localizer, self.params
        sentence = localizer.format_message(
            "Diverged: each step overshoots by more than the last, so the cost grows without end. Lower η."
        )
        if not isinstance(self.objective, LineCost) or self.problem.is_stochastic:
            return Narration(sentence, localizer.format_formula("J ≈ {J}", J=Highlight(current.step.J)))
        if not params.scale:
            sentence = localizer.format_message(
                "Diverged: each step overshoots by more than the last, so the cost grows without end. Lower η, or standardise x."
            )
        formula = localizer.format_message(
            "η = {eta:4}, but this cost needs η < {max_eta:4}",
            eta=Highlight(params.rate, "pruned"),
            max_eta=2 * (1 + params.momentum) / np.linalg.eigvalsh(self.objective.hessian).max(),
        )
        return Narration(sentence, formula)

    @narrates(LimitReached)
    def narrate_limit(self, current: StepContext[LimitReached]) -> Narration:
        step = current.step
        if self.problem.is_stochastic and self._is_final_cost_fluctuating():
            message = _(
                "Stop after {t} iterations, at a cost of {J:4} against the lowest, {minimum:4}. With a fixed η, noisy steps never quite settle."
            )
        else:
            message = _(
                "Stop after {t} iterations, the most allowed. The cost is {J:4}, and the lowest possible is {minimum:4}."
            )
        sentence = self.localizer.format_message(
            message, t=step.t, J=Highlight(step.J), minimum=Highlight(self.problem.min_cost, "best")
        )
        return Narration(sentence, self._format_solution(step))

    def _is_final_cost_fluctuating(self) -> bool:
        if self.steps[-1].t < FLUCTUATION_ITERATIONS:
            return False
        costs = [step.J for step in self.steps[-2 * FLUCTUATION_ITERATIONS :]]
        return bool(np.mean(np.diff(costs) > 0) > FLUCTUATION_THRESHOLD)

    @narrates(Converged)
    def narrate_convergence(self, current: StepContext[Converged]) -> Narration:
        step, min_cost = current.step, self.problem.min_cost
        if self.problem.landscape and min_cost + GLOBAL_MINIMUM_TOLERANCE < step.J:
            sentence = self.localizer.format_message(
                "Stuck at a cost of {J:4}: the ground is flat here, so the descent cannot tell that another valley goes down to {minimum:4}.",
                J=Highlight(step.J),
                minimum=Highlight(min_cost, "best"),
            )
        else:
            sentence = self.localizer.format_message(
                "Converged after {t} iterations: the ground is flat, and the cost of {J:4} is the lowest there is.",
                t=step.t,
                J=Highlight(step.J),
            )
        return Narration(sentence, self._format_solution(step))

    def _format_solution(self, step: DescentStep) -> Markup:
        """The final β and the optimal one, then the line in the data's units if x was standardised."""
        localizer = self.localizer
        formula = localizer.format_formula(
            "β = {beta}<br>β* = {minimizer}",
            beta=Highlight(localizer.format_vector(step.beta)),
            minimizer=Highlight(localizer.format_vector(self.objective.minimizer), "best"),
        )
        if self.params.scale and not self.problem.landscape:
            return localizer.join_lines(formula, self._format_line(step.beta))
        return formula

    def _format_line(self, beta: Floats) -> Markup:
        """The line `beta` in the units of the data, accurate to a thousandth of the range of y."""
        x, y = self.x.T
        intercept, slope = self.problem.to_original_units(beta)
        terms = [(intercept, 1), (slope, np.abs(x).max())]
        b0, b1 = format_coefficients(terms, 1e-3 * (np.ptp(y) or abs(y[0]) or 1), self.localizer)
        return self.localizer.format_formula("ŷ = {b0} + {b1} x", b0=b0, b1=b1)
