"""The fits over the true curve, their predictions at the probe, and the error of each degree."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from passo.algorithms.bias_variance import (
    AverageStep,
    BiasComputed,
    BiasStep,
    DegreeChosen,
    DegreeTried,
    ErrorStep,
    FitsStep,
    Fitted,
    SampleStep,
    VarianceStep,
)
from passo.lessons.bias_variance.problem import GRID, MAX_DEGREE, BiasVarianceProblem
from passo.sdk import Floats, Presenter, StepContext, ViewContext, find_steps
from passo.sdk.panels import (
    Area,
    Axis,
    LegendEntry,
    Line,
    Marker,
    PanelState,
    Plot,
    PlotMark,
    Points,
    Role,
    Text,
    create_horizontal_line,
    create_rectangle,
    create_segments,
    create_vertical_line,
)

BIAS_ROLE: Role = "pruned"
VARIANCE_ROLE: Role = "done"
MAX_DRAWN_FITS = 30
FitsContext = ViewContext[BiasVarianceProblem, FitsStep]


def _create_y_axis(problem: BiasVarianceProblem) -> Axis:
    radius = 1.3 + 2.2 * problem.params.noise
    return Axis("y", -radius, radius)


def _create_band(key: str, first: Floats, second: Floats, role: Role, opacity: float) -> Area:
    """The area between two curves on `GRID`."""
    outline = np.column_stack([np.append(GRID, GRID[::-1]), np.append(first, second[::-1])])
    return Area(key, outline, role, opacity)


class FitsPlot(Presenter[BiasVarianceProblem, FitsStep]):
    def __init__(self, context: FitsContext) -> None:
        super().__init__(context)
        localizer = self.localizer
        self.panel = Plot(
            title=localizer.format_message("Fits"),
            legend=[
                LegendEntry("best", localizer.format_message("truth f"), "dashed"),
                LegendEntry(VARIANCE_ROLE, localizer.format_message("fits h"), "line"),
                LegendEntry("current", localizer.format_message("average h̄"), "line"),
            ],
            x=Axis("x", -1.06, 1.06),
            y=_create_y_axis(self.problem),
            static_marks=[
                Line("truth", np.column_stack([GRID, self.problem.true_curve]), "best", 3.5, dashed=True)
            ],
        )

    def render(self, current: StepContext[FitsStep]) -> PanelState:
        step, probe_x = current.step, self.problem.probe_x
        marks = [
            Line("probe", create_vertical_line(self.panel, probe_x), "muted", 1.5),
            Text("x₀", (probe_x, self.panel.y.low), "x₀", offset=(-13, -12)),
            *self._create_fit_lines(step),
        ]
        if isinstance(step, SampleStep):
            marks.append(
                Points(
                    "sample", np.column_stack([self.problem.x, step.y]), size=13 if len(step.y) < 40 else 8
                )
            )
        elif isinstance(step, AverageStep):
            marks += self._create_average_marks(step)
        return PanelState(marks, note=self.localizer.format_message("degree {n}", n=step.degree))

    def _create_fit_lines(self, step: FitsStep) -> Iterator[PlotMark]:
        start = max(0, len(step.fits) - MAX_DRAWN_FITS)
        for index, fit in enumerate(step.fits[start:], start):
            is_new = isinstance(step, Fitted) and index == len(step.fits) - 1
            width, opacity = (4, 1) if is_new else (1.5, 0.4)
            yield Line(f"fit {index}", np.column_stack([GRID, fit]), VARIANCE_ROLE, width, opacity=opacity)

    def _create_average_marks(self, step: AverageStep) -> Iterator[PlotMark]:
        mean, std = step.fits.mean(axis=0), step.fits.std(axis=0)
        if isinstance(step, BiasComputed | ErrorStep):
            yield _create_band("bias", mean, self.problem.true_curve, BIAS_ROLE, 0.25)
        if isinstance(step, VarianceStep):
            yield _create_band("spread", mean + std, mean - std, VARIANCE_ROLE, 0.22)
        yield Line("mean", np.column_stack([GRID, mean]), "current", 4)


class ProbePlot(Presenter[BiasVarianceProblem, FitsStep]):
    """Each fit's prediction at the probe, against its sample's number."""

    def __init__(self, context: FitsContext) -> None:
        super().__init__(context)
        sample_count, truth = self.params.samples, self.problem.probe_truth
        self.panel = Plot(
            title=self.localizer.format_message("Predictions at x₀"),
            x=Axis(self.localizer.format_message("sample"), 0.3, sample_count + 0.7, integer_ticks=True),
            y=_create_y_axis(self.problem),
            static_marks=[Line("truth", [(0, truth), (sample_count + 1, truth)], "best", 3.5, dashed=True)],
            max_tick_counts=(5, 6),
        )

    def render(self, current: StepContext[FitsStep]) -> PanelState:
        step = current.step
        predictions = step.fits[:, self.problem.probe_index]
        points = np.column_stack([np.arange(1, len(predictions) + 1), predictions])
        marks: list[PlotMark] = [
            Points("predictions", points, VARIANCE_ROLE, size=12 if self.params.samples <= 20 else 7)
        ]
        if not isinstance(step, AverageStep):
            return PanelState(marks)
        mean, center = float(predictions.mean()), self.params.samples // 2 + 0.5
        marks.append(Line("mean", create_horizontal_line(self.panel, mean), "current", 3))
        if isinstance(step, VarianceStep):
            points_on_mean = np.column_stack([points[:, 0], np.full(len(points), mean)])
            marks.append(Line("scatter", create_segments(points, points_on_mean), VARIANCE_ROLE, 2))
        if isinstance(step, BiasComputed | ErrorStep):
            marks.append(Line("bias", [(center, mean), (center, self.problem.probe_truth)], BIAS_ROLE, 6))
        return PanelState(marks)


class ErrorBars(Presenter[BiasVarianceProblem, FitsStep]):
    """For each degree, a stack of the noise, the squared bias and the variance."""

    def __init__(self, context: FitsContext) -> None:
        super().__init__(context)
        localizer = self.localizer
        self._trials = find_steps(self.steps, DegreeTried)
        self.panel = Plot(
            title=localizer.format_message("Error"),
            legend=[
                LegendEntry(BIAS_ROLE, localizer.format_message("bias²"), "square"),
                LegendEntry(VARIANCE_ROLE, localizer.format_message("variance"), "square"),
                LegendEntry("muted", "σ²", "square"),
            ],
            x=Axis(localizer.format_message("degree"), -0.6, MAX_DEGREE + 0.6, integer_ticks=True),
            y=Axis.from_values(
                "", [step.error for step in find_steps(self.steps, ErrorStep)], include_zero=True
            ),
            max_tick_counts=(11, 4),
        )

    def render(self, current: StepContext[FitsStep]) -> PanelState:
        step = current.step
        stacks: Sequence[FitsStep] = [step]
        if isinstance(step, DegreeTried):
            stacks = self._trials[: step.degree + 1]
        elif isinstance(step, DegreeChosen):
            stacks = self._trials
        marks = [mark for stack in stacks for mark in self._create_stack(stack, stack.degree == step.degree)]
        if isinstance(step, DegreeChosen):
            marks.append(Marker("best", (step.degree, step.error), "best", "star", 22))
        return PanelState(marks)

    def _create_stack(self, step: FitsStep, is_current: bool) -> Iterator[PlotMark]:
        """A term that `step` has not yet computed has height 0, so that it grows when it appears."""
        heights: dict[Role, float] = {
            "muted": self.problem.noise_variance if isinstance(step, ErrorStep) else 0,
            BIAS_ROLE: step.bias2 if isinstance(step, BiasStep) else 0,
            VARIANCE_ROLE: step.variance if isinstance(step, VarianceStep) else 0,
        }
        for role, (bottom, top) in zip(heights, pairwise(np.cumsum([0, *heights.values()])), strict=True):
            outline = create_rectangle(step.degree - 0.4, bottom, step.degree + 0.4, top)
            yield Area(f"{role} {step.degree}", outline, role, 1 if is_current else 0.5)
