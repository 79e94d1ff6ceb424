"""The sentence and formula of each step of partial dependence."""

import numpy as np

from passo.algorithms.feature_effects import (
    DETAILED_CURVE_COUNT,
    Averaged,
    CurveJoined,
    DependenceComputed,
    Probed,
    ValuesChosen,
)
from passo.lessons.feature_effects.dependence.components import DependencePresenter
from passo.sdk import Highlight, Narration, StepContext, narrates

# Effects cancel if the curves' average range exceeds this ratio times the mean's range, plus this margin.
CANCELLATION_RATIO = 2
CANCELLATION_MARGIN = 0.1


class DependenceNarrator(DependencePresenter):
    @narrates(ValuesChosen)
    def narrate_start(self, current: StepContext[ValuesChosen]) -> Narration:
        sentence = self.localizer.format_message(
            "What does {name} do to the prediction? Try {count} values of it on each row, and leave the other columns alone.",
            name=Highlight(self.attribute_name),
            count=len(self.values),
        )
        return Narration(sentence)

    @narrates(Probed)
    def narrate_probe(self, current: StepContext[Probed]) -> Narration:
        localizer, step = self.localizer, current.step
        value, p = self.format_value(step.k), Highlight(step.prediction)
        sentence = localizer.format_message(
            "Pretend that row {row} had {name} = {value}. The model then answers {p:2}.",
            row=self._get_row_number(step.i),
            name=Highlight(self.attribute_name),
            value=value,
            p=p,
        )
        cells = [
            Highlight(value) if j == self.j else self.format_cell(j, code)
            for j, code in enumerate(self.x[step.i])
        ]
        arguments = localizer.format_terms(cells, localizer.separator + " ")
        return Narration(sentence, localizer.format_formula("f({arguments}) = {p}", arguments=arguments, p=p))

    @narrates(CurveJoined)
    def narrate_curve(self, current: StepContext[CurveJoined]) -> Narration:
        localizer, step, name = self.localizer, current.step, Highlight(self.attribute_name)
        if step.i >= DETAILED_CURVE_COUNT:
            sentence = localizer.format_message(
                "Do the same for all {n} rows. Where the curves differ in shape, {name} interacts with other attributes.",
                n=len(self.x),
                name=name,
            )
        elif np.ptp(step.curve) == 0:
            sentence = localizer.format_message(
                "The ICE curve of row {row} is flat: in this one case, {name} changes nothing.",
                row=self._get_row_number(step.i),
                name=name,
            )
        else:
            sentence = localizer.format_message(
                "The ICE curve of row {row} goes from {first:2} to {last:2}: what {name} does for this one case.",
                row=self._get_row_number(step.i),
                first=step.curve[0],
                last=step.curve[-1],
                name=name,
            )
        return Narration(sentence)

    @narrates(Averaged)
    def narrate_average(self, current: StepContext[Averaged]) -> Narration:
        localizer, step = self.localizer, current.step
        sentence = localizer.format_message(
            "If every row had {name} = {value}, the mean prediction would be {p:2}. That is the partial dependence there.",
            name=Highlight(self.attribute_name),
            value=self.format_value(step.k),
            p=Highlight(step.mean),
        )
        formula = localizer.format_formula(
            "({terms}) / {n} = {mean}",
            terms=localizer.format_terms(self.ice[:, step.k].tolist(), max_count=3),
            n=len(self.x),
            mean=Highlight(step.mean, "best"),
        )
        return Narration(sentence, formula)

    @narrates(DependenceComputed)
    def narrate_conclusion(self, current: StepContext[DependenceComputed]) -> Narration:
        localizer, name = self.localizer, Highlight(self.attribute_name)
        curve_ranges, mean_range = np.ptp(self.ice, axis=1), np.ptp(self.mean_curve)
        if not curve_ranges.any():
            sentence = localizer.format_message(
                "Every curve is flat: this model's predictions do not change with {name}.", name=name
            )
        elif curve_ranges.mean() > CANCELLATION_RATIO * mean_range + CANCELLATION_MARGIN:
            sentence = localizer.format_message(
                "The mean moves by only {mean:2}, but the curves by {curve_range:2} on average. Opposite effects cancel, and the mean hides them.",
                mean=Highlight(mean_range, "best"),
                curve_range=Highlight(curve_ranges.mean(), "done"),
            )
        else:
            sentence = localizer.format_message(
                "Over the range of {name}, the mean prediction moves by {mean:2}, and the single curves by {curve_range:2} on average.",
                name=name,
                mean=Highlight(mean_range, "best"),
                curve_range=Highlight(curve_ranges.mean(), "done"),
            )
        return Narration(sentence)

    def _get_row_number(self, test_position: int) -> int:
        return self.params.get_row_number(self.problem.test_indices[test_position])
