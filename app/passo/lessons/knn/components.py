"""The query among the examples, the table of distances, and the table of votes."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from passo.algorithms.arrays import Floats, argmax_with_tolerance
from passo.algorithms.knn import (
    MAX_DETAILED_COUNT,
    DistanceStep,
    KnnStep,
    Mapped,
    Measured,
    NeighborStep,
    Picked,
    PredictionStep,
    compute_distances,
    select_nearest,
)
from passo.lessons.knn.presenter import KnnPresenter, get_neighbors
from passo.lessons.knn.problem import KnnProblem
from passo.sdk import TABLE_PAGE_SIZE, StepContext, ViewContext
from passo.sdk.formatting import MIN_FIXED_MAGNITUDE, count_column_decimals
from passo.sdk.panels import (
    CIRCLE,
    Area,
    Cell,
    Line,
    Marker,
    Mesh,
    PanelState,
    PlotMark,
    Role,
    Row,
    Table,
    create_header_row,
    create_rectangle,
    create_segments,
    get_class_role,
    sample_function,
    truncate_text,
)
from passo.sdk.points import MAX_POINT_MARKS

MAX_FINE_MESH_POINTS = 100  # with more examples, the decision regions use a coarser mesh


class NeighborPlot(KnnPresenter):
    def __init__(self, context: ViewContext[KnnProblem, KnnStep]) -> None:
        super().__init__(context)
        self.prefer_equal_scale = not self.problem.is_regression and self.params.scaling == "none"
        title = self.localizer.format_message("Examples")
        self.panel = self.create_scatter_plot(title, extra_points=self.query_position)

    def render(self, current: StepContext[KnnStep]) -> PanelState:
        step = current.step
        marks = list(self._prediction_marks) if isinstance(step, Mapped) else []
        marks += self.create_row_number_labels(self.panel)
        if isinstance(step, Measured) and self.is_detailed:
            marks.append(self._create_distance_line(self.find_current_row(step)))
        elif isinstance(step, Measured):
            paths = self._create_distance_paths(self.x[:MAX_POINT_MARKS])
            marks.append(Line("measured", paths, "current", 1, opacity=0.4))
        elif isinstance(step, NeighborStep):
            marks += self._create_neighborhood_marks(step)
        if isinstance(step, PredictionStep):
            marks.append(self._create_prediction_marker(step))
        else:
            marks.append(self._create_query_marker())
        return PanelState(marks)

    def render_distance_question(self, row: int) -> PanelState:
        """Only the query, and the path from it to the example at `row`."""
        labels = self.create_row_number_labels(self.panel)
        return PanelState([*labels, self._create_distance_line(row), self._create_query_marker()])

    @cached_property
    def _prediction_marks(self) -> list[PlotMark]:
        """The regression curve, or the decision regions."""
        predict_targets = self.problem.predict_targets
        if self.problem.is_regression:
            curve = sample_function(self.panel, lambda x: predict_targets(x[:, None])[:, 0], 400)
            return [Line("curve", curve, "done", 3)]
        mesh = Mesh(self.panel, 130 if len(self.x) <= MAX_FINE_MESH_POINTS else 40)
        return mesh.create_regions(predict_targets(mesh.points))

    def _create_query_marker(self) -> Marker:
        return Marker("query", self.query_position, size=26, text="?")

    def _create_prediction_marker(self, step: PredictionStep) -> Marker:
        if self.problem.is_regression:
            return Marker("query", (self.query_position[0], step.prediction[0]), size=22)
        role = get_class_role(int(argmax_with_tolerance(step.prediction)))
        return Marker("query", self.query_position, role, size=28)

    def _create_neighborhood_marks(self, step: NeighborStep) -> Iterator[PlotMark]:
        outline = self._compute_outline(step.d[step.neighbors[-1]])
        yield Area("neighbourhood", outline, "current", 0.08)
        yield Line("edge", outline, "current", 2, dashed=True)
        yield Line("ties", self._create_distance_paths(self.x[step.neighbors]), "current", 2)
        yield self.create_highlight_rings("picked", step.neighbors)

    def _compute_outline(self, distance: float) -> Floats:
        """The points at the scaled `distance` from the query, in the data's coordinates."""
        query = self.problem.query
        _offsets, scales = self.problem.offsets_and_scales
        radii = distance * scales
        if self.problem.is_regression:
            return create_rectangle(
                query[0] - radii[0], self.panel.y.low, query[0] + radii[0], self.panel.y.high
            )
        norms = compute_distances(np.zeros((1, 2)), CIRCLE, self.params.metric).T
        return np.asarray(query + radii * CIRCLE / norms)

    def _create_distance_line(self, row: int) -> Line:
        return Line("measured", self._create_distance_paths(self.x[[row]]), "current", 3)

    def _create_distance_paths(self, ends: Floats) -> Floats:
        """Segments from the query to `ends`: straight for the Euclidean metric, and otherwise along the axes."""
        start = self.query_position
        corners = np.column_stack([np.full(len(ends), start[0]), ends[:, 1]])
        if self.problem.is_regression:
            return create_segments(corners, ends)
        if self.params.metric == "euclidean":
            return create_segments(start, ends)
        return np.vstack([create_segments(start, corners), create_segments(corners, ends)])


class DistanceTable(KnnPresenter):
    """The examples measured so far, nearest first."""

    def __init__(self, context: ViewContext[KnnProblem, KnnStep]) -> None:
        super().__init__(context)
        self.panel = Table(
            title=self.localizer.format_message("Distances"),
            align="rlr",
            extent=(len(self.x) + 1, 20 + self.max_class_name_length),
        )

    def render(self, current: StepContext[KnnStep]) -> PanelState:
        if self.problem.is_regression:
            target_title = truncate_text(self.axis_names[1], 12)
        else:
            target_title = self.localizer.format_message("Class")
        rows = [create_header_row("#", target_title, "d")]
        if isinstance(current.step, DistanceStep):
            rows += self._create_rows(current.step)
        return PanelState(rows)

    def _create_rows(self, step: DistanceStep) -> Iterator[Row]:
        localizer, d = self.localizer, step.d
        order = select_nearest(d, min(TABLE_PAGE_SIZE, len(d)))
        if self.context.hide_answers and not self.is_detailed and not isinstance(step, PredictionStep):
            order = order[: max(1, len(get_neighbors(step)))]  # the next distance may be a question
        smallest = d[order[:MAX_DETAILED_COUNT]]
        decimals = count_column_decimals(smallest)
        is_fixed = bool(smallest.max() >= MIN_FIXED_MAGNITUDE)
        max_distance = d[order[-1]] or 1
        roles = self._assign_roles(step)
        for row in order.tolist():
            target: Cell | str
            if self.problem.is_regression:
                target = localizer.format_number(self.x[row, 1])
            else:
                target = self.create_class_cell(self.y[row])
            distance = Cell(
                localizer.format_number(d[row], decimals, fixed=is_fixed), "done", bar=d[row] / max_distance
            )
            yield Row(
                str(row), (str(self.params.get_row_number(row)), target, distance), roles.get(row, "plain")
            )

    def _assign_roles(self, step: DistanceStep) -> dict[int, Role]:
        """Example index -> role, for the highlighted rows."""
        roles: dict[int, Role] = dict.fromkeys(get_neighbors(step).tolist(), "best")
        if isinstance(step, Picked) or (isinstance(step, Measured) and self.is_detailed):
            roles[self.find_current_row(step)] = "current"
        return roles


class VoteTable(KnnPresenter):
    """The total weight of each class or, in regression, the weight of each neighbour."""

    def __init__(self, context: ViewContext[KnnProblem, KnnStep]) -> None:
        super().__init__(context)
        self.panel = Table(
            title=self.localizer.format_message("Votes"),
            align="lr",
            extent=(max(len(self.class_names), 4), 20 + self.max_class_name_length),
        )

    def render(self, current: StepContext[KnnStep]) -> PanelState:
        localizer, step = self.localizer, current.step
        neighbors, w = get_neighbors(step), self.compute_neighbor_weights(step)

        def create_row(index: int, label: Cell, role: Role, weight: float) -> Row:
            cell = Cell(localizer.format_number(weight), role, bar=weight / (w.sum() or 1))
            return Row(str(index), (label, cell))

        rows = []
        if self.problem.is_regression:
            for index, y in enumerate(self.x[neighbors[:TABLE_PAGE_SIZE], 1]):
                label = Cell(localizer.format_formula("y = {y}", y=y))
                rows.append(create_row(index, label, get_class_role(0), w[index]))
        elif isinstance(step, PredictionStep) or not self.context.hide_answers:
            for index in range(len(self.class_names)):
                total = float(w[self.y[neighbors] == index].sum())
                rows.append(create_row(index, self.create_class_cell(index), get_class_role(index), total))
        return PanelState(rows)
