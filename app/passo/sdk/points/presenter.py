"""The scatter plot of a lesson's points, and the marks that go on it."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from passo.algorithms.arrays import Floats
from passo.panels.axes import Axis, has_similar_scale
from passo.panels.base import LegendEntry, Role, get_class_role, get_role_symbol
from passo.panels.names import shorten_names
from passo.panels.plot import Plot
from passo.panels.plot_marks import DENSE_POINT_THRESHOLD, Line, Points, Text, create_segments
from passo.sdk.classes import ClassPresenter
from passo.sdk.points.problem import PointProblemT
from passo.sdk.presenter import ViewContext
from passo.sdk.steps import StepT

MAX_HIGHLIGHT_RINGS = 100
MAX_LABELLED_POINTS = 15
MAX_POINT_MARKS = 300  # points that get a mark of their own, such as a residual
MAX_CLASS_NAME_LENGTH = 14


class PointPresenter(ClassPresenter[PointProblemT, StepT]):
    """The base class of a point lesson's components and narrators.

    `x` has the shape (point count, coordinate count), and `y` holds class indices or is empty. A parameter
    called `rows` is any numpy index into them.
    """

    axis_margin = 0.13  # as a fraction of the data's range
    max_axis_name_length = 40
    prefer_equal_scale = False  # set it if distances matter; it applies when the axes' ranges are similar

    def __init__(self, context: ViewContext[PointProblemT, StepT]) -> None:
        super().__init__(context)
        self.sample = self.problem.sample
        self.x, self.y = self.sample.x, self.sample.y
        self.axis_names = self.problem.get_axis_names(self.localizer)
        self.full_class_names = self.problem.get_class_names(self.localizer)
        self.class_names = list(shorten_names(self.full_class_names, MAX_CLASS_NAME_LENGTH))
        self.max_class_name_length = max(map(len, self.class_names), default=6)
        self.point_size = _choose_point_size(len(self.x))
        self._labelled_plot: Plot | None = None
        self._row_number_labels: list[Text] = []

    @cached_property
    def positions(self) -> Floats:
        """Each point's (x, y) on the plot. For points with one coordinate, y is the class index."""
        return self.x if self.x.shape[1] == 2 else np.column_stack([self.x, self.y])

    @property
    def is_dense(self) -> bool:
        """Whether the points are so many that they are plain dots, best kept among the static marks."""
        return len(self.x) > DENSE_POINT_THRESHOLD

    def create_scatter_plot(
        self, title: str, *legend: LegendEntry, extra_points: ArrayLike = (), include_points: bool = True
    ) -> Plot:
        """A plot whose axes span the points and `extra_points`. `include_points` makes them a static mark."""
        positions = np.vstack([self.positions, np.reshape(extra_points, (-1, 2))])
        names = shorten_names(self.axis_names, self.max_axis_name_length)
        x_axis, y_axis = (
            Axis.from_values(name, values, margin=self.axis_margin)
            for name, values in zip(names, positions.T, strict=True)
        )
        class_legend = [
            LegendEntry(get_class_role(index), name, get_role_symbol(get_class_role(index)))
            for index, name in enumerate(self.class_names)
        ]
        return Plot(
            title=title,
            legend=[*class_legend, *legend],
            x=x_axis,
            y=y_axis,
            equal_scale=self.prefer_equal_scale and has_similar_scale(x_axis, y_axis),
            static_marks=[self.create_points("examples")] if include_points else [],
        )

    def create_points(self, key: str, rows: Any = slice(None), **style: Any) -> Points:
        """The points at `rows` in their classes' colours. `style` overrides fields of `Points`."""
        defaults: dict[str, Any] = {
            "classes": self.y[rows] if self.class_names else None,
            "size": self.point_size,
        }
        return Points(key, self.positions[rows], **defaults | style)

    def create_highlight_rings(
        self, key: str, rows: Any, role: Role = "current", extra_size: float = 11
    ) -> Points:
        """Rings `extra_size` pixels wider than the points at `rows`, or dots if there are too many."""
        positions = self.positions[rows]
        if len(positions) > MAX_HIGHLIGHT_RINGS:
            return Points(key, positions, role, size=6)
        return Points(key, positions, role, size=self.point_size + extra_size, symbol="circle", hollow=True)

    def create_residual_lines(self, key: str, rows: Any, predictions: Floats, role: Role = "pruned") -> Line:
        """A vertical segment from each point at `rows` to its value in `predictions`."""
        starts = self.positions[rows][:MAX_POINT_MARKS]
        ends = np.column_stack([starts[:, 0], predictions[:MAX_POINT_MARKS]])
        return Line(key, create_segments(starts, ends), role, 2)

    def create_point_labels(
        self, plot: Plot, texts: Mapping[int, str], role: Role = "muted", offset: ArrayLike = 24
    ) -> Iterator[Text]:
        """Writes `texts`, keyed by row index, `offset` pixels above their points, if the data set is small.

        A label that could overlap an earlier one on a small screen is omitted.
        """
        if len(self.x) > MAX_LABELLED_POINTS:
            return
        positions, percentages = self.positions.tolist(), plot.to_percentages(self.positions).tolist()
        offsets = np.full(len(self.x), offset, dtype=float).tolist()
        anchors: list[tuple[float, float]] = []  # of the labels so far
        for row, text in texts.items():
            width, height = 3 + 3.5 * len(text), 8  # in percent of the plot
            left, top = percentages[row]
            if all(abs(x - left) > width or abs(y - top) > height for x, y in anchors):
                anchors.append((left, top))
                yield Text(f"caption {row}", tuple(positions[row]), text, role, (0, -offsets[row]))

    def create_row_number_labels(self, plot: Plot) -> Iterator[Text]:
        """Successive calls for one `plot` give the same marks, which are then rendered only once."""
        if plot is not self._labelled_plot:
            rows = range(min(len(self.x), MAX_LABELLED_POINTS))
            texts = {row: str(self.problem.params.get_row_number(row)) for row in rows}
            self._labelled_plot, self._row_number_labels = plot, list(self.create_point_labels(plot, texts))
        return iter(self._row_number_labels)


def _choose_point_size(point_count: int) -> int:
    """The diameter in pixels."""
    if point_count <= 20:
        return 19
    return 14 if point_count <= 100 else 10
