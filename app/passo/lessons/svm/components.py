"""The boundary with its margin, the table of multipliers, and the dual objective."""

from collections.abc import Iterator, Sequence

import numpy as np

from passo.algorithms.svm.machines import REST
from passo.algorithms.svm.training import (
    Combined,
    Converged,
    DetailedStep,
    MachineFinished,
    PairPicked,
    PairStep,
    SvmStep,
)
from passo.lessons.svm.presenter import SvmPresenter
from passo.lessons.svm.problem import SvmProblem
from passo.sdk import TABLE_PAGE_SIZE, Presenter, StepContext, ViewContext, cache_method_weakly, find_steps
from passo.sdk.panels import (
    Area,
    Cell,
    LegendEntry,
    Line,
    Mesh,
    PanelState,
    PlotMark,
    Role,
    Row,
    Series,
    Table,
    create_header_row,
    create_metric_plot,
    get_class_role,
    render_metric_cursor,
    sample_function,
)

MAX_FINE_MESH_POINTS = 200  # with more examples, a non-linear machine is evaluated on a coarser mesh
MAX_LISTED_MULTIPLIERS = 16  # with more, the table has only the support vectors and the current pair


class MarginPlot(SvmPresenter):
    axis_margin = 0.14

    def __init__(self, context: ViewContext[SvmProblem, SvmStep]) -> None:
        super().__init__(context)
        self.prefer_equal_scale = not self.problem.is_regression and not self.params.standardise
        self.panel = self.create_scatter_plot(
            self.localizer.format_message("Examples"),
            LegendEntry("plain", "0 < α < C", "ring"),
            LegendEntry("pruned", "α = C", "ring"),
        )
        if self.problem.is_linear:
            margin_resolution, self._region_resolution = 2, 140  # straight contours interpolate exactly
        elif len(self.x) <= MAX_FINE_MESH_POINTS:
            margin_resolution, self._region_resolution = 56, 140
        else:
            margin_resolution, self._region_resolution = 22, 30
        self._mesh = Mesh(self.panel, margin_resolution)
        self._get_margin_marks = cache_method_weakly(self._list_margin_marks, 1)

    def render(self, current: StepContext[SvmStep]) -> PanelState:
        step = current.step
        if isinstance(step, Combined):
            return PanelState(self._create_class_regions())
        marks: list[PlotMark] = []
        if len(self.class_names) > 2:
            marks.append(self._create_other_class_points(step))
        if self.problem.is_regression:
            marks += self._create_tube_marks(step)
        elif step.alpha.any():
            # Picking a pair leaves the machine as the preceding step left it.
            marks += self._get_margin_marks(
                current.index - 1 if isinstance(step, PairPicked) else current.index
            )
        marks += self._create_support_marks(step)
        return PanelState(marks)

    def _create_class_regions(self) -> list[PlotMark]:
        mesh = Mesh(self.panel, self._region_resolution)
        final_steps = find_steps(self.steps, MachineFinished)
        return mesh.create_regions(self.problem.compute_class_scores(mesh.points, final_steps))

    def _create_other_class_points(self, step: SvmStep) -> PlotMark:
        """Grey dots that cover the examples of the classes that the machine does not name."""
        machine = self.get_machine(step)
        is_other = (self.y != machine.positive_class) & (self.y != machine.negative_class)
        return self.create_points("others", is_other, classes=None, role="muted", size=self.point_size + 5)

    def _list_margin_marks(self, step_index: int) -> list[PlotMark]:
        return list(self._create_margin_marks(self.steps[step_index]))

    def _create_margin_marks(self, step: SvmStep) -> Iterator[PlotMark]:
        """The boundary, and each side's margin. A side is shaded twice beyond its margin."""
        machine = self.get_machine(step)
        outputs = self._mesh.create_contour_grid(self.problem.compute_outputs(self._mesh.points, step))
        roles: dict[int, Role] = {
            1: get_class_role(machine.positive_class),
            -1: "muted" if machine.negative_class == REST else get_class_role(machine.negative_class),
        }
        for side, role in roles.items():
            for level in (0, 1):
                low, high = sorted((side * level, side * np.inf))
                yield Area(f"side {side} {level}", outputs.compute_band(low, high), role, 0.08, snap=True)
            yield Line(f"margin {side}", outputs.compute_contour(side), "plain", 1.5, dashed=True, snap=True)
        boundary_role: Role = "best" if isinstance(step, Converged) else "plain"
        yield Line("boundary", outputs.compute_contour(0), boundary_role, 3.5, snap=True)

    def _create_tube_marks(self, step: SvmStep) -> Iterator[PlotMark]:
        curve = sample_function(self.panel, lambda x: self.problem.compute_outputs(x[:, None], step))
        upper_wall = np.add(curve, (0, self.params.epsilon))
        lower_wall = np.add(curve, (0, -self.params.epsilon))
        yield Area("tube", np.vstack([upper_wall, lower_wall[::-1]]), "done")
        yield Line("wall 0", upper_wall, "plain", 1.5, dashed=True)
        yield Line("wall 1", lower_wall, "plain", 1.5, dashed=True)
        yield Line("fit", curve, "best" if isinstance(step, Converged) else "done", 3.5)

    def _create_support_marks(self, step: SvmStep) -> Iterator[PlotMark]:
        """Rings around the support vectors and the current pair, and the row numbers."""
        rows, alpha, C = self.get_machine(step).rows, step.alpha, self.params.c
        yield self.create_highlight_rings("free", rows[(alpha > 0) & (alpha < C)], "plain")
        yield self.create_highlight_rings("bound", rows[alpha == C], "pruned", extra_size=9)
        yield from self.create_row_number_labels(self.panel)
        if isinstance(step, DetailedStep):
            pair_rows = rows[list(step.pair)]
            yield Line("pair", self.x[pair_rows], "current", 2.5, dashed=isinstance(step, PairPicked))
            yield self.create_highlight_rings("picked", pair_rows, extra_size=22)


class MultiplierTable(SvmPresenter):
    def __init__(self, context: ViewContext[SvmProblem, SvmStep]) -> None:
        super().__init__(context)
        row_count = min(len(self.steps[0].alpha), 20) + 1
        self.panel = Table(
            title=self.localizer.format_message("Multipliers"), align="lrr", extent=(row_count, 24)
        )

    def render(self, current: StepContext[SvmStep]) -> PanelState:
        step = current.step
        pair = step.pair if isinstance(step, PairStep) else ()
        indices: Sequence[int] = range(len(step.alpha))
        if len(indices) > MAX_LISTED_MULTIPLIERS:
            indices = sorted({*np.flatnonzero(step.alpha)[:TABLE_PAGE_SIZE].tolist(), *pair})
        max_alpha = step.alpha.max() or 1
        rows = [create_header_row("", "y", "α")]
        rows += [self._create_row(step, index, max_alpha, index in pair) for index in indices]
        return PanelState(rows, note=self.localizer.format_formula("C = {C}", C=self.params.c))

    def _create_row(self, step: SvmStep, index: int, max_alpha: float, is_current: bool) -> Row:
        machine, alpha = self.get_machine(step), float(step.alpha[index])
        sign = "−1" if machine.y[index] < 0 else "+1"
        sign_cell = (
            sign if self.problem.is_regression else self.create_class_cell(self.y[machine.rows[index]], sign)
        )
        alpha_cell = Cell(
            self.localizer.format_number(alpha),
            "pruned" if alpha == self.params.c else "done",
            bar=round(alpha / max_alpha, 2),
        )
        role: Role = "plain" if alpha else "muted"
        cells = (self.format_multiplier_name(step, index), sign_cell, alpha_cell)
        return Row(str(index), cells, "current" if is_current else role)


class DualObjectivePlot(Presenter[SvmProblem, SvmStep]):
    def __init__(self, context: ViewContext[SvmProblem, SvmStep]) -> None:
        super().__init__(context)
        points = [(step.total_move_count, step.W) for step in self.steps if not isinstance(step, PairPicked)]
        self.panel = create_metric_plot(
            self.localizer.format_message("Dual objective"),
            self.localizer.format_message("move"),
            Series(points),
            has_skipped_iterations=len(self.problem.machines) == 1,
        )

    def render(self, current: StepContext[SvmStep]) -> PanelState:
        step = current.step
        note = self.localizer.format_formula("W ≈ {W}", W=step.W)
        return render_metric_cursor(self.panel, step.total_move_count, step.W, note=note)
