"""The two distributions under the discriminator's curve, the generator's curve, and D's mean outputs."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from passo.algorithms.gan import (
    BatchDrawn,
    BatchStep,
    D,
    DiscriminatorUpdated,
    G,
    GanStep,
    GeneratorUpdated,
    Started,
    compute_input_gradient,
)
from passo.lessons.gan.problem import NOISE_QUANTILES, PLOT_LIMIT, GanProblem
from passo.sdk import Floats, Presenter, StepContext, ViewContext, cache_method_weakly
from passo.sdk.panels import (
    Area,
    Arrow,
    Axis,
    LegendEntry,
    Line,
    Marker,
    MovingPoints,
    PanelState,
    Plot,
    PlotMark,
    Role,
    Series,
    create_metric_plot,
    get_class_role,
    render_metric_cursor,
)

GanContext = ViewContext[GanProblem, GanStep]
GRID_X = np.linspace(-PLOT_LIMIT, PLOT_LIMIT, 145)
BIN_COUNT = 48
BIN_EDGES = np.linspace(-PLOT_LIMIT, PLOT_LIMIT, BIN_COUNT + 1)
# Heights on D's axis.
PEAK_HEIGHT = 0.62  # of the real density
MAX_BIN_HEIGHT = 1.04
RUG_HEIGHTS = (-0.05, -0.11)  # of the batch's real points, and of its fakes
MIN_ARROW_GRADIENT = 0.1
GRID_Z = NOISE_QUANTILES[::20].copy()


class DistributionPlot(Presenter[GanProblem, GanStep]):
    """The real density and a histogram of the fakes, under the curve of D."""

    def __init__(self, context: GanContext) -> None:
        super().__init__(context)
        self._density = self.problem.compute_real_density(GRID_X)
        self._density_scale = PEAK_HEIGHT / self._density.max()
        # An update changes one network, so consecutive steps share the other one's curve.
        self._get_histogram = cache_method_weakly(self._create_histogram, 1)
        self._get_discriminator_curve = cache_method_weakly(self._compute_discriminator_curve, 1)

    @cached_property
    def panel(self) -> Plot:
        localizer = self.localizer
        curve = np.column_stack([GRID_X, self._density_scale * self._density])
        outline = np.vstack([(-PLOT_LIMIT, 0), curve, (PLOT_LIMIT, 0)])
        return Plot(
            title=localizer.format_message("Real and fake"),
            legend=[
                LegendEntry("class-0", localizer.format_message("real")),
                LegendEntry("class-1", localizer.format_message("fake"), "square"),
                LegendEntry("best", "D(x)", "line"),
            ],
            x=Axis("x", -PLOT_LIMIT, PLOT_LIMIT),
            y=Axis("D", -0.16, 1.06),
            static_marks=[
                Area("real", outline, "class-0", 0.25),
                Line("real line", outline, "class-0", 2),
                Line("half", [(-PLOT_LIMIT, 0.5), (PLOT_LIMIT, 0.5)], "muted", 1.5, dashed=True),
            ],
        )

    def render(self, current: StepContext[GanStep]) -> PanelState:
        return PanelState(list(self.create_marks(current.step)))

    def create_marks(self, step: GanStep) -> Iterator[PlotMark]:
        yield self._get_histogram(step.g.tobytes())
        line_width = 7 if isinstance(step, DiscriminatorUpdated) else 4
        yield Line("D", self._get_discriminator_curve(step.d.tobytes()), "best", line_width)
        if not isinstance(step, BatchStep):
            return
        fakes = G.predict(step.g, step.z)
        for index, x in enumerate((step.real, fakes)):
            positions = np.column_stack([x, np.full_like(x, RUG_HEIGHTS[index])])[::2]
            yield MovingPoints(f"batch {index}", positions, get_class_role(index), size=9, opacity=0.7)
        if isinstance(step, GeneratorUpdated):
            yield from self._create_gradient_arrows(step.d, fakes[[4, len(fakes) // 2, -5]])

    def _compute_discriminator_curve(self, d_bytes: bytes) -> Floats:
        return np.column_stack([GRID_X, D.predict(np.frombuffer(d_bytes), GRID_X[:, None])])

    def _create_histogram(self, g_bytes: bytes) -> Area:
        fakes = self.problem.generate_fakes(np.frombuffer(g_bytes))
        counts, edges = np.histogram(fakes, BIN_EDGES)
        heights = (self._density_scale * counts / len(fakes) / (edges[1] - edges[0])).clip(max=MAX_BIN_HEIGHT)
        outline = np.column_stack([edges.repeat(2), np.concatenate([[0], heights.repeat(2), [0]])])
        return Area("fakes", outline, "class-1", 0.5)

    def _create_gradient_arrows(self, d: Floats, fakes: Floats) -> Iterator[PlotMark]:
        """A marker on D's curve for each of `fakes`, with an arrow along the gradient of G's objective."""
        gradients = compute_input_gradient(d, fakes, self.params.loss)
        rows = np.hstack([fakes, D.predict(d, fakes), gradients]).tolist()
        for index, (x, y, gradient) in enumerate(rows):
            yield Marker(f"fake {index}", (x, y), "class-1", size=11)
            if abs(gradient) > MIN_ARROW_GRADIENT:
                end_x = x + 0.6 * math.tanh(gradient / 2) + math.copysign(0.12, gradient)
                yield Arrow(f"pull {index}", (x, y), (end_x, y))


class GeneratorPlot(Presenter[GanProblem, GanStep]):
    """The curve of G(z), with a horizontal line at each real peak."""

    @cached_property
    def panel(self) -> Plot:
        return Plot(
            title=self.localizer.format_message("Generator"),
            x=Axis("z", -1.05, 1.05),
            y=Axis("G(z)", -PLOT_LIMIT, PLOT_LIMIT),
            static_marks=[
                Line(f"peak {index}", [(-1, peak), (1, peak)], "class-0", 1.5, dashed=True)
                for index, peak in enumerate(self.params.peaks)
            ],
            max_tick_counts=(4, 6),
        )

    def render(self, current: StepContext[GanStep]) -> PanelState:
        curve = np.column_stack([GRID_Z, G.predict(current.step.g, GRID_Z)])
        role: Role = "current" if isinstance(current.step, GeneratorUpdated) else "class-1"
        return PanelState([Line("G", curve, role, 4)])


class MeanOutputPlot:
    """The mean of D on the real data and on the fakes, after each recorded round."""

    def __init__(self, context: GanContext) -> None:
        localizer = context.localizer
        self._means_by_round = {
            step.t: context.problem.estimate_mean_outputs(step)
            for step in context.steps
            if isinstance(step, Started | GeneratorUpdated)
        }
        real_points = [(t, real) for t, (real, _fake) in self._means_by_round.items()]
        fake_points = [(t, fake) for t, (_real, fake) in self._means_by_round.items()]
        self.panel = create_metric_plot(
            localizer.format_message("Mean D"),
            localizer.format_message("round"),
            Series(real_points, "class-0", localizer.format_message("real")),
            Series(fake_points, "class-1", localizer.format_message("fake"), dashed=True),
            y=Axis("", -0.05, 1.05),
            has_skipped_iterations=True,
        )

    def render(self, current: StepContext[GanStep]) -> PanelState:
        step = current.step
        completed_round = step.t - 1 if isinstance(step, BatchDrawn | DiscriminatorUpdated) else step.t
        t = max(t for t in self._means_by_round if t <= completed_round)
        return render_metric_cursor(self.panel, t, *self._means_by_round[t])
