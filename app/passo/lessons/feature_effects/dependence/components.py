"""The plot of ICE curves and their mean, and the test rows with one attribute replaced."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from passo.algorithms.feature_effects import (
    DETAILED_CURVE_COUNT,
    Averaged,
    CurveJoined,
    CurveStep,
    DependenceComputed,
    Probed,
    ValuesChosen,
)
from passo.lessons.feature_effects.presenter import VISIBLE_ROW_COUNT, EffectsPresenter, PredictionTable
from passo.lessons.feature_effects.problem import EffectsProblem
from passo.sdk import Floats, Step, StepContext, ViewContext, find_last_step
from passo.sdk.panels import (
    Axis,
    Cell,
    LegendEntry,
    Line,
    PanelState,
    Plot,
    PlotMark,
    Points,
    Text,
    create_vertical_line,
    truncate_text,
)

MAX_DRAWN_CURVES = 100
MAX_CATEGORY_LABELS = 5


class DependencePresenter(EffectsPresenter):
    def __init__(self, context: ViewContext[EffectsProblem, Step]) -> None:
        super().__init__(context)
        last = find_last_step(self.steps, DependenceComputed)
        self.values, self.ice = last.values, last.ice
        self.mean_curve = self.ice.mean(axis=0)
        self.j = self.problem.attribute_index
        self.attribute_name = self.column_names[self.j]

    def format_value(self, k: int) -> str:
        """The number or category that the attribute has at index `k` of `values`."""
        return self.format_cell(self.j, self.values[k])


class IcePlot(DependencePresenter):
    def __init__(self, context: ViewContext[EffectsProblem, Step]) -> None:
        super().__init__(context)
        is_categorical = self.problem.is_attribute_categorical
        x_axis = Axis.from_values(self.attribute_name, self.values, margin=0.2 if is_categorical else 0.05)
        self.panel = Plot(
            title=self.localizer.format_message("Predictions"),
            legend=[
                LegendEntry("done", "ICE", "line"),
                LegendEntry("best", self.localizer.format_message("mean"), "line"),
            ],
            x=replace(x_axis, integer_ticks=is_categorical),
            y=Axis(self.probability_label, -0.12 if is_categorical else -0.04, 1.04),
        )

    def render(self, current: StepContext[Step]) -> PanelState:
        return PanelState([*self._create_category_labels(), *self._create_step_marks(current.step)])

    def _create_category_labels(self) -> Iterator[Text]:
        if self.problem.is_attribute_categorical and len(self.values) <= MAX_CATEGORY_LABELS:
            max_length = 18 // len(self.values) + 2
            for k, code in enumerate(self.values.tolist()):
                yield Text(f"name {code}", (code, -0.07), truncate_text(self.format_value(k), max_length))

    def _create_step_marks(self, step: Step) -> Iterator[PlotMark]:
        if isinstance(step, ValuesChosen):
            yield self._create_value_lines()
        elif isinstance(step, Probed):
            yield Points("answers", self._to_points(self.ice[step.i])[: step.k + 1], "current")
            yield self._create_cursor(step.k)
        elif isinstance(step, CurveJoined):
            yield self._create_curves(step.i + 1)
            if step.i < DETAILED_CURVE_COUNT:
                points = self._to_points(step.curve)
                yield Points("answers", points, "current")
                yield Line("curve", points, "current", 4)
        elif isinstance(step, Averaged):
            yield from self._create_mean_marks(step.k + 1)
            yield self._create_cursor(step.k)
        else:
            yield from self._create_mean_marks(len(self.values))

    def _to_points(self, curve: Floats) -> Floats:
        return np.column_stack([self.values, curve])

    def _create_value_lines(self) -> Line:
        lines = [np.vstack([create_vertical_line(self.panel, x), (np.nan, np.nan)]) for x in self.values]
        return Line("values", np.vstack(lines), "current", 1.5, dashed=True)

    def _create_cursor(self, k: int) -> Line:
        return Line("value", create_vertical_line(self.panel, self.values[k]), "current", 1.5, dashed=True)

    def _create_curves(self, curve_count: int) -> Line:
        """The first `curve_count` ICE curves as one line, with NaN between them."""
        curves = self.ice[: min(curve_count, MAX_DRAWN_CURVES)]
        x = np.tile(np.append(self.values, np.nan), len(curves))
        y = np.hstack([curves, np.full((len(curves), 1), np.nan)]).ravel()
        opacity = 0.8 if curve_count <= DETAILED_CURVE_COUNT else 0.35
        return Line("curves", np.column_stack([x, y]), "done", 1.8, opacity=opacity, snap=True)

    def _create_mean_marks(self, value_count: int) -> Iterator[PlotMark]:
        """Every ICE curve, and their mean at the first `value_count` values."""
        points = self._to_points(self.mean_curve)[:value_count]
        yield self._create_curves(len(self.ice))
        yield Line("mean", points, "best", 6, snap=True)
        yield Points("means", points, "best", size=15)


class ProbeTable(DependencePresenter, PredictionTable):
    def __init__(self, context: ViewContext[EffectsProblem, Step]) -> None:
        super().__init__(context)
        self._original_predictions = self.problem.predict_probability(self.x[:VISIBLE_ROW_COUNT])

    def render(self, current: StepContext[Step]) -> PanelState:
        step = current.step
        replacements, p = [], self._original_predictions
        if isinstance(step, Probed | Averaged):
            row_count = 1 if isinstance(step, Probed) else VISIBLE_ROW_COUNT
            replacements = [self.values[step.k]] * row_count
            p = self.ice[:row_count, step.k]
        predictions = [Cell(self.format_probability(probability)) for probability in p]
        position = step.i if isinstance(step, CurveStep) and step.i < DETAILED_CURVE_COUNT else None
        return PanelState(list(self.create_rows(self.j, replacements, predictions, position)))
