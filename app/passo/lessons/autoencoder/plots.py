"""The points with their reconstructions, and the loss curves."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from passo.algorithms.autoencoder import (
    AutoencoderPass,
    AutoencoderStep,
    Decoded,
    EvaluatedStep,
    Finished,
    ForwardStep,
    Generated,
    LossComputed,
)
from passo.lessons.autoencoder.presenter import AutoencoderContext, AutoencoderPresenter
from passo.lessons.autoencoder.problem import PENALTY_SYMBOLS
from passo.sdk import Floats, StepContext, find_steps
from passo.sdk.panels import (
    LegendEntry,
    Line,
    Marker,
    MovingPoints,
    PanelState,
    Plot,
    PlotMark,
    Points,
    Series,
    create_metric_plot,
    create_segments,
    render_metric_cursor,
)

MAX_LARGE_MARKERS = 100  # more reconstructions are drawn as small dots, which paint faster
CURVE_POINT_COUNT = 60
GRID_SIZE = 13  # points along each axis
PCA_LINE_EXTENT = 30  # on each side of the mean, in the network's units


class ReconstructionPlot(AutoencoderPresenter):
    @cached_property
    def panel(self) -> Plot:
        localizer, model = self.localizer, self.model
        legend = [LegendEntry("best", "x̂", "diamond")]
        baseline_marks = []
        if model.kind in ("plain", "linear") and model.code_size == 1:
            legend.append(LegendEntry("class-4", "PCA", "dashed"))
            offsets = np.outer([-PCA_LINE_EXTENT, PCA_LINE_EXTENT], self.problem.pca_baseline.direction)
            ends = self._to_data_units(self.problem.x.mean(axis=0) + offsets)
            baseline_marks.append(Line("pca", ends, "class-4", 2, dashed=True))
        if model.kind == "variational":
            legend.append(LegendEntry("current", localizer.format_message("new"), "star"))
        plot = self.create_scatter_plot(localizer.format_message("Points"), *legend)
        return replace(plot, static_marks=[*plot.static_marks, *baseline_marks])

    def render(self, current: StepContext[AutoencoderStep]) -> PanelState:
        step, model, values = current.step, self.model, self.get_forward_pass(current.index)
        marks: list[PlotMark] = []
        if model.code_size == 1:
            z = np.linspace(values.z.min(), values.z.max(), CURVE_POINT_COUNT)[:, None]
            curve = self._to_data_units(model.decode(step.w, z).output)
            marks.append(Line("decoder", curve, "best", 3, opacity=0.7))
        if isinstance(step, ForwardStep):
            marks += self._create_example_marks(step, values)
        elif isinstance(step, Generated):
            points = self._to_data_units(step.x_hat)
            marks.append(Points("new", points, "current", size=12, symbol="star", opacity=0.8))
        elif isinstance(step, Finished) and model.code_size > 1 and model.kind != "sparse":
            marks += self._create_grid_marks(step.w)
        else:
            marks += self._create_reconstruction_marks(values)
        return PanelState(marks)

    def _to_data_units(self, points: Floats) -> Floats:
        return self.problem.standardizer.inverse_transform(points)

    def _create_example_marks(self, step: ForwardStep, values: AutoencoderPass) -> Iterator[PlotMark]:
        i = self.example_index
        x_tilde, x_hat = self._to_data_units(values.x_tilde[i]), self._to_data_units(values.x_hat[i])
        yield self.create_highlight_rings("example", [i])
        if self.model.kind == "denoising":
            yield Marker("noisy", (x_tilde[0], x_tilde[1]), "current", "x", 16)
        if isinstance(step, Decoded | LossComputed):
            yield Marker("x_hat", (x_hat[0], x_hat[1]), "best", "diamond")
        if isinstance(step, LossComputed):
            yield Line("gap", [self.x[i], x_hat], "pruned", 4)

    def _create_reconstruction_marks(self, values: AutoencoderPass) -> Iterator[PlotMark]:
        x_tilde = self._to_data_units(values.x_tilde[self.drawn_rows])
        x_hat = self._to_data_units(values.x_hat[self.drawn_rows])
        yield Line("gaps", create_segments(x_tilde, x_hat), "pruned", 1.5, opacity=0.6)
        yield MovingPoints(
            "rebuilt", x_hat, "best", size=10 if len(x_hat) <= MAX_LARGE_MARKERS else 6, symbol="diamond"
        )

    def _create_grid_marks(self, w: Floats) -> Iterator[PlotMark]:
        """A segment from each point of a regular grid to its reconstruction, without noise."""
        ticks = (
            np.linspace(axis.low, axis.high, GRID_SIZE + 2)[1:-1] for axis in (self.panel.x, self.panel.y)
        )
        grid = np.column_stack([coordinates.ravel() for coordinates in np.meshgrid(*ticks)])
        values = self.model.forward(w, self.problem.standardizer.transform(grid), np.zeros((1, 1)))
        x_hat = self._to_data_units(values.x_hat)
        yield Line("flow", create_segments(grid, x_hat), "best", 1.2, opacity=0.6)
        yield MovingPoints("sent", x_hat, "best", size=8, symbol="diamond")


class LossPlot:
    """The mean error, and the mean penalty if there is one, at each recorded iteration."""

    def __init__(self, context: AutoencoderContext) -> None:
        localizer, steps = context.localizer, find_steps(context.steps, EvaluatedStep)
        errors = list({step.iteration: step.error for step in steps}.items())
        curves = [Series(errors, "pruned")]
        if penalty_symbol := PENALTY_SYMBOLS.get(context.problem.model.kind):
            penalties = list({step.iteration: step.penalty for step in steps}.items())
            curves = [
                Series(errors, "pruned", localizer.format_message("error")),
                Series(penalties, "frontier", penalty_symbol, dashed=True),
            ]
        self.panel = create_metric_plot(
            localizer.format_message("Loss"),
            localizer.format_message("iteration"),
            *curves,
            has_skipped_iterations=True,
        )

    def render(self, current: StepContext[AutoencoderStep]) -> PanelState:
        step = current.find_latest(EvaluatedStep)
        return render_metric_cursor(self.panel, step.iteration, step.error, step.penalty)
