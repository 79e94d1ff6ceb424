"""The sentence and formula of each step of the search for a counterfactual."""

from passo.algorithms.local_explanations.counterfactual import (
    CounterfactualFound,
    RangeExceeded,
    Refined,
    RingTested,
)
from passo.lessons.local_explanations.counterfactual.presenter import CounterfactualPresenter
from passo.lessons.local_explanations.presenter import LocalNarrator
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates


class CounterfactualNarrator(CounterfactualPresenter, LocalNarrator):
    @narrates(RingTested)
    def narrate_ring(self, current: StepContext[RingTested]) -> Narration:
        localizer, step, axis = self.localizer, current.step, self.free_axis
        x, deviations = self.problem.example_point[axis], self.problem.deviations
        distance = Highlight(step.radius)
        if step.has_flip:
            sentence = localizer.format_message(
                "At a distance of {d:2}, the ring crosses the boundary: some of these cases get the other answer.",
                d=distance,
            )
        else:
            sentence = localizer.format_message(
                "Try the cases at a distance of {d:2}, in standard deviations. They all get the same answer, so widen the ring.",
                d=distance,
            )
        formula = localizer.format_formula(
            "d = √((Δ₁ / {a:2})² + (Δ₂ / {b:2})²)<br>{name}: x + d σ<br>= {x} + {d}·{deviation} = {maximum}",
            a=deviations[0],
            b=deviations[1],
            name=self.axis_names[axis],
            x=x,
            d=distance,
            deviation=deviations[axis],
            maximum=x + step.radius * deviations[axis],
        )
        return Narration(sentence, formula)

    @narrates(RangeExceeded)
    def narrate_failure(self, current: StepContext[RangeExceeded]) -> Narration:
        sentence = self.localizer.format_message(
            "The rings have left the range of the data, and the answer never changed. What may change here is not enough."
        )
        return Narration(sentence)

    @narrates(Refined)
    def narrate_bisection(self, current: StepContext[Refined]) -> Narration:
        inner, outer = current.step.inner_radius, current.step.outer_radius
        sentence = self.localizer.format_message(
            "Along each direction that crossed, halve the gap again and again, to find just where the answer changes."
        )
        formula = self.localizer.format_formula(
            "d = ({inner} + {outer}) / 2 = {middle}",
            inner=inner,
            outer=outer,
            middle=Highlight((inner + outer) / 2),
        )
        return Narration(sentence, formula)

    @narrates(CounterfactualFound)
    def narrate_counterfactual(self, current: StepContext[CounterfactualFound]) -> Narration:
        counterfactual, deviations = self.counterfactual, self.problem.deviations
        sentence = self.localizer.format_message(
            "The least that changes the answer is to change {changes}. That says what to do, not why the model decides so.",
            changes=self._format_changes(),
        )
        formula = self.localizer.format_formula(
            "d = √(({x:2} / {a:2})² + ({y:2} / {b:2})²)<br>= {d:2}",
            x=float(counterfactual.changes[0]),
            y=float(counterfactual.changes[1]),
            a=deviations[0],
            b=deviations[1],
            d=Highlight(counterfactual.distance),
        )
        return Narration(sentence, formula)

    def _format_changes(self) -> Markup:
        localizer = self.localizer
        phrases = [
            localizer.format_message(
                "{name} by {change}", name=name, change=Highlight(self.format_exact(change, "+"), "best")
            )
            for name, change in zip(self.axis_names, self.counterfactual.changes, strict=True)
            if change != 0
        ]
        if len(phrases) == 2:
            return localizer.format_message("{a} and {b}", a=phrases[0], b=phrases[1])
        return localizer.concatenate(phrases)
