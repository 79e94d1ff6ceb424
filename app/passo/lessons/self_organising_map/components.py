"""The weights among the data, the lattice with its neighbourhood, and the quantisation error."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from passo.algorithms.self_organising_map import (
    Adapted,
    Competed,
    Cooperated,
    Finished,
    InputStep,
    MapStep,
)
from passo.lessons.self_organising_map.problem import MapParams, MapProblem
from passo.sdk import Floats, Ints, Presenter, StepContext, ViewContext
from passo.sdk.panels import (
    Diagram,
    DiagramMark,
    Edge,
    Line,
    Marker,
    Node,
    PanelState,
    PlotMark,
    Points,
    Role,
    Series,
    Tile,
    create_metric_plot,
    create_segments,
    create_vertical_line,
    render_metric_cursor,
)
from passo.sdk.points import PointPresenter

LATTICE_WIDTH, LATTICE_HEIGHT = 300, 400
MAX_NODE_DIAMETER = 58
MIN_LABELLED_DIAMETER = 46  # a node must be larger than this to show its h


def list_adjacent_pairs(params: MapParams) -> Ints:
    """The index pairs of the neurons that are adjacent on the lattice, horizontal ones first."""
    indices = np.arange(params.rows * params.columns).reshape(params.rows, -1)
    return np.vstack(
        [np.column_stack([grid[:, :-1].ravel(), grid[:, 1:].ravel()]) for grid in (indices, indices.T)]
    )


class WeightPlot(PointPresenter[MapProblem, MapStep]):
    axis_margin = 0.05

    def __init__(self, context: ViewContext[MapProblem, MapStep]) -> None:
        super().__init__(context)
        self.prefer_equal_scale = not self.params.standardise
        plot = self.create_scatter_plot(self.localizer.format_message("Weights among the data"))
        self.panel = replace(plot, static_marks=[self.create_points("examples", role="muted", size=8)])
        self._adjacent_pairs = list_adjacent_pairs(self.params)
        self._neuron_size = 15 if len(self.problem.lattice) <= 40 else 9

    def render(self, current: StepContext[MapStep]) -> PanelState:
        step = current.step
        role: Role = "best" if isinstance(step, Finished) else "done"
        marks: list[PlotMark] = [
            Line("net", create_segments(*step.w[self._adjacent_pairs.T]), role, 2.5),
            Points("neurons", step.w, role, size=self._neuron_size),
        ]
        if isinstance(step, InputStep):
            marks += self._create_input_marks(step)
        return PanelState(marks, note=f"n = {step.n}")

    def _create_input_marks(self, step: InputStep) -> Iterator[PlotMark]:
        x, w = self.x[step.example], step.w[step.i]
        yield Marker("input", (x[0], x[1]), "frontier", "star", 26)
        yield Marker("winner", (w[0], w[1]), size=self._neuron_size + 8)
        if isinstance(step, Competed):
            yield Line("distance", [x, w], "current", dashed=True)
        # These lines end at the updated weights, which a quiz asks for.
        if isinstance(step, Cooperated) and not self.context.hide_answers:
            h = self.problem.compute_h(step)
            updated = step.w + step.eta * h[:, None] * (x - step.w)
            yield Line("pulls", create_segments(step.w, updated), "current", 2)


class LatticeDiagram(Presenter[MapProblem, MapStep]):
    def __init__(self, context: ViewContext[MapProblem, MapStep]) -> None:
        super().__init__(context)
        lattice = self.problem.lattice
        if self.params.columns > self.params.rows:
            lattice = lattice[:, ::-1]  # transposed, because the panel is taller than it is wide
        size = np.array([LATTICE_WIDTH, LATTICE_HEIGHT])
        self._spacing = float(min(size / (lattice.max(axis=0) + 1)))
        positions = (lattice - lattice.mean(axis=0)) * self._spacing + size / 2
        self._positions = [(x, y) for x, y in positions.tolist()]
        edges = [
            Edge(f"wire {start} {end}", self._positions[start], self._positions[end])
            for start, end in list_adjacent_pairs(self.params).tolist()
        ]
        title = self.localizer.format_message("Lattice")
        self.panel = Diagram(
            title=title, width=LATTICE_WIDTH, height=LATTICE_HEIGHT, static_marks=edges, follow_focus=False
        )

    def render(self, current: StepContext[MapStep]) -> PanelState:
        note = self.localizer.format_formula("σ ≈ {sigma:2}", sigma=current.step.sigma)
        return PanelState(list(self._create_neurons(current.step)), note=note)

    def _create_neurons(self, step: MapStep) -> Iterator[DiagramMark]:
        """A node for each neuron, on a tile that is shaded by its h."""
        spacing, winner = self._spacing, step.i if isinstance(step, InputStep) else None
        h: Floats = np.zeros(len(self._positions))
        if isinstance(step, Cooperated | Adapted):
            h = self.problem.compute_h(step)
        diameter = min(0.8 * spacing, MAX_NODE_DIAMETER)
        is_labelled = diameter > MIN_LABELLED_DIAMETER and h.any()
        if diameter <= MIN_LABELLED_DIAMETER:
            diameter *= 0.6
        for j, ((x, y), value) in enumerate(zip(self._positions, h.round(2).tolist(), strict=True)):
            yield Tile(
                f"glow {j}", (x - spacing / 2, y - spacing / 2), (spacing, spacing), "current", 0.6 * value
            )
            text = self.localizer.format_number(value, 2) if is_labelled else ""
            role: Role = "current" if j == winner else "done"
            yield Node(str(j), (x, y), text, role, size=(diameter, diameter), text_size=17, solid=j == winner)


class QuantizationErrorPlot(Presenter[MapProblem, MapStep]):
    def __init__(self, context: ViewContext[MapProblem, MapStep]) -> None:
        super().__init__(context)
        self._errors = {  # by the number of completed updates
            step.n: self.problem.compute_quantization_error(step.w)
            for step in self.steps
            if not isinstance(step, Competed | Cooperated)
        }
        plot = create_metric_plot(
            self.localizer.format_message("Distance to the winner"),
            self.localizer.format_message("inputs"),
            Series(list(self._errors.items())),
            has_skipped_iterations=True,
        )
        phase_boundary = Line(
            "phases", create_vertical_line(plot, self.params.ordering), "muted", 1.5, dashed=True
        )
        self.panel = replace(plot, static_marks=[phase_boundary])

    def render(self, current: StepContext[MapStep]) -> PanelState:
        step = current.step
        update_count = step.n - 1 if isinstance(step, Competed | Cooperated) else step.n
        return render_metric_cursor(self.panel, update_count, self._errors[update_count])
