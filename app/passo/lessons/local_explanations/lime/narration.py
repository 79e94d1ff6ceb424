"""The sentence and formula of each step of LIME."""

import math
from typing import Any

import numpy as np

from passo.algorithms.local_explanations.lime import Explained, Fitted, Predicted, Sampled, Weighted
from passo.lessons.local_explanations.lime.presenter import MIN_REPORTED_VARIANCE, LimePresenter
from passo.lessons.local_explanations.presenter import LocalNarrator
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.panels import get_weight_role


class LimeNarrator(LimePresenter, LocalNarrator):
    @narrates(Sampled)
    def narrate_sampling(self, current: StepContext[Sampled]) -> Narration:
        localizer, problem = self.localizer, self.problem
        sentence = localizer.format_message(
            "Make up {n} cases round it, varying {a} and {b}. Any other attribute keeps the example's value.",
            n=len(current.step.u),
            a=self.axis_names[0],
            b=self.axis_names[1],
        )
        formula = localizer.format_formula(
            "σ = {deviations}<br>{name}: x + u σ<br>= {x} + {u:p}·{deviation} = {value}",
            deviations=localizer.format_vector(problem.deviations),
            name=self.axis_names[0],
            x=problem.example_point[0],
            u=self.tracked_offset[0],
            deviation=problem.deviations[0],
            value=Highlight(problem.to_points(self.tracked_offset)[0]),
        )
        return Narration(sentence, formula)

    @narrates(Predicted)
    def narrate_predictions(self, current: StepContext[Predicted]) -> Narration:
        sentence = self.localizer.format_message(
            "Ask the model about each one. It answers {name} for {n} of them. Its probabilities are now the data to learn from.",
            name=Highlight(self.class_name, "class-1"),
            n=int(np.sum(current.step.p > 0.5)),
        )
        return Narration(sentence)

    @narrates(Weighted)
    def narrate_weights(self, current: StepContext[Weighted]) -> Narration:
        sentence = self.localizer.format_message(
            "Weigh each case by how near it is, in standard deviations: 1 at x, {ring_weight:2} on the dashed ring, and {outer_weight:2} at twice that distance.",
            ring_weight=math.exp(-1),
            outer_weight=math.exp(-4),
        )
        formula = self.localizer.format_formula(
            "π = exp(−d² / {width}²)<br>≈ exp(−{d}² / {width}²) ≈ {pi}",
            d=np.hypot(*self.tracked_offset),
            width=self.params.width,
            pi=Highlight(self.tracked_weight),
        )
        return Narration(sentence, formula)

    @narrates(Fitted)
    def narrate_fit(self, current: StepContext[Fitted]) -> Narration:
        localizer, r_squared = self.localizer, current.step.r_squared
        sentence = localizer.format_message(
            "Fit a linear model g to the weighted cases, where u is the move from x in deviations. The line marks where g = ½."
        )
        residual, total = self.variances
        if total > MIN_REPORTED_VARIANCE:
            score = localizer.format_formula(
                "R² = 1 − {residual} / {total} = {r2:2}", residual=residual, total=total, r2=r_squared
            )
        else:
            score = localizer.format_formula("R² = {r2:2}", r2=r_squared)
        return Narration(sentence, localizer.join_lines(self._format_linear_model(), score))

    @narrates(Explained)
    def narrate_explanation(self, current: StepContext[Explained]) -> Narration:
        localizer, u = self.localizer, self.tracked_offset
        if not self.has_slope:
            sentence = localizer.format_message(
                "The model hardly changes near this example, so the slopes are nearly 0. A wider kernel would reach the boundary."
            )
        elif not self.has_good_fit:
            sentence = localizer.format_message(
                "The line explains only {r_squared} of the model's variation here, so its slopes are no explanation. Try a narrower kernel.",
                r_squared=Highlight(localizer.format_percent(current.step.r_squared), "pruned"),
            )
        else:
            sentence = localizer.format_message(
                "Of these two attributes, {name} counts most here: the slope is {w:2+} for each standard deviation. Further away, that may not hold.",
                name=Highlight(self.axis_names[self.steepest_axis]),
                w=self.slopes[self.steepest_axis],
            )
        prediction = localizer.format_formula(
            "{b} + {w1:p}·{u1:2p} + {w2:p}·{u2:2p}<br>= {g:2}",
            u1=u[0],
            u2=u[1],
            g=Highlight(self.intercept + u @ self.slopes),
            **self._get_coefficient_placeholders(),
        )
        return Narration(sentence, localizer.join_lines(self._format_linear_model(), prediction))

    def _get_coefficient_placeholders(self) -> dict[str, Any]:
        w1, w2 = (Highlight(slope, get_weight_role(slope)) for slope in self.slopes.tolist())
        return {"b": self.intercept, "w1": w1, "w2": w2}

    def _format_linear_model(self) -> Markup:
        return self.localizer.format_formula(
            "g ≈ {b} + {w1:p}·u₁ + {w2:p}·u₂", **self._get_coefficient_placeholders()
        )
