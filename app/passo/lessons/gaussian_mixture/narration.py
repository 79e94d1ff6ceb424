"""The sentence and formula of each EM step."""

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.gaussian_mixture import (
    DETAILED_ITERATIONS,
    MIN_TOTAL_RESPONSIBILITY,
    Collapsed,
    Converged,
    Expected,
    LimitReached,
    Maximized,
    MixtureStep,
    Started,
)
from passo.lessons.gaussian_mixture.presenter import (
    MixturePresenter,
    find_most_ambiguous_row,
    find_most_moved_component,
    highlight_component,
)
from passo.sdk import Highlight, Markup, Narration, StepContext, _, narrates
from passo.sdk.panels import get_class_role

HARD_ASSIGNMENT_THRESHOLD = 0.99  # on a point's largest responsibility


class MixtureNarrator(MixturePresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "The components start with equal weights and equal shapes. The log-likelihood L measures how well they explain the points."
        )
        return Narration(sentence, self._format_likelihood(current.step))

    @narrates(Expected)
    def narrate_expectation(self, current: StepContext[Expected]) -> Narration:
        localizer, step = self.localizer, current.step
        row = find_most_ambiguous_row(step)
        k = int(argmax_with_tolerance(step.gamma[row]))
        gamma = step.gamma[row, k]
        logs, _is_relative = self.compute_printable_logs(step, row)
        terms = [
            Highlight(localizer.format_exponential(log), get_class_role(index))
            for index, log in enumerate(logs)
        ]
        formula = localizer.format_formula(
            "γ = π N / Σ π N<br>≈ {numerator} / ({terms})<br>≈ {gamma}",
            numerator=terms[k],
            terms=localizer.format_terms(terms, max_count=3),
            gamma=Highlight(gamma),
        )
        if gamma > HARD_ASSIGNMENT_THRESHOLD:
            message = _(
                "E step: every point belongs all but wholly to one component, as in K-means. Even point {row} gives {percentage} to component {k}."
            )
        else:
            message = _(
                "E step: share out each point by how well each component explains it. Point {row} is the most divided: component {k} gets {percentage}."
            )
        sentence = localizer.format_message(
            message,
            row=Highlight(self.params.get_row_number(row)),
            k=highlight_component(k),
            percentage=Highlight(localizer.format_percent(gamma)),
        )
        return Narration(sentence, formula)

    @narrates(Maximized)
    def narrate_maximization(self, current: StepContext[Maximized]) -> Narration:
        localizer, step = self.localizer, current.step
        k = find_most_moved_component(current)
        formula = localizer.format_formula(
            "N<sub>{k}</sub> = Σ γ ≈ {N}{separator} π<sub>{k}</sub> ≈ {N} / {n} ≈ {pi}<br>"
            "μ<sub>{k}</sub> = Σ γ x / N<sub>{k}</sub> ≈ {weighted_sum} / {N}<br>≈ {mu}",
            k=k + 1,
            N=step.gamma[:, k].sum(),
            n=len(self.x),
            pi=step.pi[k],
            weighted_sum=localizer.format_vector(step.gamma[:, k] @ self.x, 2),
            mu=Highlight(localizer.format_vector(step.mu[k]), get_class_role(k)),
            separator=localizer.separator,
        )
        if step.t > DETAILED_ITERATIONS:
            message = _(
                "By iteration {t}, more E and M steps have taken L from {old:4} to {new:4}. No step can lower it."
            )
        else:
            message = _(
                "M step: refit each component to all the points, each weighted by its share. L rises from {old:2} to {new:2}."
            )
        previous = current.find_previous(MixtureStep)
        return Narration(
            localizer.format_message(message, t=step.t, old=previous.L, new=Highlight(step.L)), formula
        )

    @narrates(Converged)
    def narrate_convergence(self, current: StepContext[Converged]) -> Narration:
        sentence = self.localizer.format_message(
            "Converged after {t} iterations: L has stopped rising. This is a local maximum, and another start may find a higher one.",
            t=current.step.t,
        )
        return Narration(sentence, self._format_likelihood(current.step))

    @narrates(LimitReached)
    def narrate_limit(self, current: StepContext[LimitReached]) -> Narration:
        sentence = self.localizer.format_message(
            "Stopped at the limit of {t} iterations, with L still rising. EM is slow where components overlap.",
            t=current.step.t,
        )
        return Narration(sentence, self._format_likelihood(current.step))

    @narrates(Collapsed)
    def narrate_collapse(self, current: StepContext[Collapsed]) -> Narration:
        localizer, step = self.localizer, current.step
        if step.gamma[:, step.k].sum() < MIN_TOTAL_RESPONSIBILITY:
            sentence = localizer.format_message(
                "Component {k} is so far from every point that it has no share of any, and cannot be refitted. Start it nearer the data.",
                k=highlight_component(step.k),
            )
            return Narration(sentence, self._format_likelihood(step))
        sentence = localizer.format_message(
            "Component {k} has collapsed onto a point or a line. Its density there grows without limit, so L does too, and means nothing.",
            k=highlight_component(step.k),
        )
        return Narration(sentence, localizer.format_formula("det Σ → 0 ⇒ L → ∞"))

    def _format_likelihood(self, step: MixtureStep) -> Markup:
        return self.localizer.format_formula(
            "L = Σ ln Σ π N(x | μ{separator} Σ) ≈ {L}",
            L=Highlight(step.L),
            separator=self.localizer.separator,
        )
