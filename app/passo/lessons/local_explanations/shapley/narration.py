"""The sentence and formula of each step of computing Shapley values."""

from passo.algorithms.local_explanations.shapley import (
    CoalitionEvaluated,
    ContributionComputed,
    ShapleyStarted,
    ShapleyValueComputed,
    ShapleyValuesSummed,
    add_member,
    compute_weight,
    has_member,
    list_coalitions_without,
)
from passo.lessons.local_explanations.presenter import LocalNarrator
from passo.lessons.local_explanations.shapley.presenter import ShapleyPresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.panels import get_weight_role

SMALL_CONTRIBUTION = 0.01  # below it, the subtraction is printed with more digits


class ShapleyNarrator(ShapleyPresenter, LocalNarrator):
    @narrates(ShapleyStarted)
    def narrate_start(self, current: StepContext[ShapleyStarted]) -> Narration:
        formula = self.localizer.format_formula("2<sup>{n}</sup> = {count}", n=self.n, count=len(self.v))
        return Narration(self.narrate_example(current).sentence, formula)

    @narrates(CoalitionEvaluated)
    def narrate_coalition(self, current: StepContext[CoalitionEvaluated]) -> Narration:
        localizer, S, value = self.localizer, current.step.S, Highlight(current.step.value)
        size = S.bit_count()
        if size == 0:
            sentence = localizer.format_message(
                "Knowing nothing about the example, the best guess is the mean prediction over {row_count} background rows: {v}.",
                row_count=len(self.problem.background),
                v=value,
            )
        elif size == self.n:
            sentence = localizer.format_message(
                "With every attribute known, nothing is left to average: this is the prediction itself, {v}.",
                v=value,
            )
        elif self.is_detailed:
            sentence = localizer.format_message(
                "Give every background row the example's {members}, and keep the rest. The mean prediction is then {v}.",
                members=self._highlight_members(S),
                v=value,
            )
        else:
            sentence = localizer.format_message(
                "Value all {count} coalitions of size {size}: their attributes take the example's values, and the rest vary.",
                count=len(self.coalitions_by_size[size]),
                size=size,
            )
            return Narration(sentence)
        name = self.format_coalition(S) if self.is_detailed or size == 0 else "x"
        return Narration(sentence, localizer.format_formula("v({S}) = {v}", S=name, v=value))

    @narrates(ContributionComputed)
    def narrate_contribution(self, current: StepContext[ContributionComputed]) -> Narration:
        localizer, step = self.localizer, current.step
        name = Highlight(self.column_names[step.j])
        contribution = Highlight(step.contribution, get_weight_role(step.contribution))
        if step.S == 0:
            sentence = localizer.format_message(
                "Arriving first, {name} moves the prediction by {contribution:+}. That is one of its marginal contributions.",
                name=name,
                contribution=contribution,
            )
        else:
            sentence = localizer.format_message(
                "Joining after {members}, {name} moves the prediction by {contribution:+}. The same attribute can add more or less, in other company.",
                members=self._highlight_members(step.S),
                name=name,
                contribution=contribution,
            )
        digits = 6 if abs(step.contribution) < SMALL_CONTRIBUTION else 4
        formula = localizer.format_formula(
            "{after} − {before} = {contribution}<br>|S|! (n − |S| − 1)! / n! = 1/{denominator}",
            after=localizer.format_number(self.v[add_member(step.S, step.j)], digits),
            before=Highlight(localizer.format_number(self.v[step.S], digits)),
            contribution=contribution,
            denominator=self._compute_weight_denominator(step.S),
        )
        return Narration(sentence, formula)

    @narrates(ShapleyValueComputed)
    def narrate_shapley_value(self, current: StepContext[ShapleyValueComputed]) -> Narration:
        localizer, step = self.localizer, current.step
        phi = Highlight(step.phi, get_weight_role(step.phi))
        sentence = localizer.format_message(
            "Averaged over every order of arrival, {name} contributes {phi:+}. That is its Shapley value.",
            name=Highlight(self.column_names[step.j]),
            phi=phi,
        )
        terms = self._format_weighted_mean(step.j)
        return Narration(sentence, localizer.format_formula("φ = {terms}<br>= {phi}", terms=terms, phi=phi))

    @narrates(ShapleyValuesSummed)
    def narrate_total(self, current: StepContext[ShapleyValuesSummed]) -> Narration:
        localizer, total = self.localizer, Highlight(current.step.total, "best")
        sentence = localizer.format_message(
            "The Shapley values add up to {total:+}: exactly the distance from the mean prediction to this one.",
            total=total,
        )
        formula = localizer.format_formula(
            "Σ φ = {terms}<br>= {p:4} − {mean:4} = {total}",
            terms=localizer.format_terms(self.phi, spec="4p"),
            p=self.problem.prediction,
            mean=self.v[0],
            total=total,
        )
        return Narration(sentence, formula)

    def _highlight_members(self, S: int) -> Highlight:
        names = [name for j, name in enumerate(self.column_names) if has_member(S, j)]
        return Highlight(self.localizer.format_list(names))

    def _compute_weight_denominator(self, S: int) -> int:
        return round(1 / compute_weight(S, self.n))

    def _format_weighted_mean(self, j: int) -> Markup:
        """The terms of attribute `j`'s Shapley value: one for each coalition, or for each size if they are many."""
        localizer = self.localizer
        if not self.is_detailed:
            means = localizer.format_terms(self.compute_mean_contributions(j))
            return localizer.format_formula("({means}) / {n}", means=means, n=self.n)
        terms = [
            localizer.format_formula(
                "{contribution:4p}/{denominator}",
                contribution=self.compute_contribution(j, S),
                denominator=self._compute_weight_denominator(S),
            )
            for S in list_coalitions_without(j, self.n)
        ]
        return localizer.format_terms(terms)
