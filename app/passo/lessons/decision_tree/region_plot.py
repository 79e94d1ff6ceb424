"""The examples on a plot that the tree partitions: two numeric attributes, or one and a numeric target."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from passo.algorithms.decision_tree.growing import (
    BranchFollowed,
    CandidateStep,
    Finished,
    Node,
    Predicted,
    ThresholdTried,
    TreeStep,
)
from passo.algorithms.decision_tree.impurity import Examples, list_allowed_thresholds
from passo.lessons.decision_tree.presenter import TreeContext, TreePresenter
from passo.sdk import Floats, Ints, StepContext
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
    create_rectangle,
    downsample_curve,
)
from passo.sdk.points import compute_node_bounds

LINE_BREAK = (np.nan, np.nan)
MAX_DIVIDED_NODES = 300  # the splits of smaller nodes are not drawn
MAX_LARGE_POINTS = 30
MAX_GAIN_CURVE_POINTS = 120
Vertices = list[Sequence[float] | Floats]


def is_plottable(examples: Examples) -> bool:
    supported_attribute_counts = (2,) if examples.class_count else (1, 2)
    return bool(examples.is_numeric.all()) and len(examples.is_numeric) in supported_attribute_counts


class RegionPlot(TreePresenter):
    def __init__(self, context: TreeContext) -> None:
        super().__init__(context)
        problem, history = self.problem, self.history
        columns = (*problem.attributes, problem.target)[:2]
        self.positions = np.column_stack([column.codes for column in columns])
        self._is_curve = len(problem.attributes) == 1  # the y axis is the target
        x_axis, y_axis = (
            Axis.from_values(
                self.translate_label(column.name),
                [*column.codes, *problem.query_codes[axis : axis + 1]],
                margin=0.12,
            )
            for axis, column in enumerate(columns)
        )
        training_rows, held_out_rows = problem.split_indices
        legend, points = [], [self._create_points("learnt", training_rows, is_hollow=False)]
        if len(held_out_rows):
            legend.append(LegendEntry("plain", self.localizer.format_message("held out"), "ring"))
            points.append(self._create_points("held", held_out_rows, is_hollow=True))
        title = self.localizer.format_message("Examples")
        self.panel = Plot(title=title, legend=legend, x=x_axis, y=y_axis, static_marks=points)
        self._bounds = compute_node_bounds(self.panel, history.root)
        self._largest_nodes = set(sorted(history.nodes, key=lambda node: -len(node.rows))[:MAX_DIVIDED_NODES])

    def render(self, current: StepContext[TreeStep]) -> PanelState:
        step, node = current.step, current.step.node
        marks = list(self._create_regions(current.index))
        if not isinstance(step, Finished):
            marks.append(Line("in hand", create_rectangle(*self._bounds[node].ravel()), "current", 3))
        if isinstance(step, CandidateStep):
            segment = self._compute_split_segment(node, step.attribute, step.threshold)
            marks.append(Line(f"trial {step.attribute}", segment, "current", 3, dashed=True))
            marks.append(self._create_gain_area(step))
        if isinstance(step, BranchFollowed | Predicted):
            x, y = (*self.problem.query_codes, node.prediction)[:2]
            marks.append(Marker("new", (x, y), size=24, text="?"))
        if isinstance(step, ThresholdTried):
            return PanelState(marks, note=self.localizer.format_message("shaded: gain of each threshold"))
        return PanelState(marks)

    def _create_points(self, key: str, rows: Ints, is_hollow: bool) -> Points:
        classes = self.problem.y[rows] if self.examples.class_count else None
        size = 16 if len(self.positions) <= MAX_LARGE_POINTS else 11
        return Points(key, self.positions[rows], classes=classes, size=size, hollow=is_hollow)

    def _compute_split_segment(self, node: Node, attribute: int, threshold: float) -> Floats:
        """The two ends of the line that divides the rectangle of `node`."""
        endpoints = self._bounds[node].copy()
        endpoints[:, attribute] = threshold
        return endpoints

    def _create_gain_area(self, step: CandidateStep) -> Area:
        """The area under the gains of the thresholds tried so far, along one side of the node's rectangle."""
        node, attribute = step.node, step.attribute
        thresholds, gains = list_allowed_thresholds(self.examples, node.rows, attribute, self.params.min_leaf)
        if isinstance(step, ThresholdTried):
            is_tried = thresholds <= step.threshold
            thresholds, gains = thresholds[is_tried], gains[is_tried]
        low, high = self._bounds[node][:, 1 - attribute]
        heights = low + (high - low) * 0.5 * gains / node.impurity
        curve = downsample_curve(np.column_stack([thresholds, heights]), MAX_GAIN_CURVE_POINTS)
        outline = np.vstack([(curve[0, 0], low), curve, (curve[-1, 0], low)])
        if attribute == 1:
            outline = outline[:, ::-1]
        return Area(f"gains {attribute}", outline, "current", 0.35)

    def _create_regions(self, index: int) -> Iterator[PlotMark]:
        """The splits and the leaves' predictions at the step `index`."""
        history, nodes = self.history, [self.history.root]
        split_lines: Vertices = []
        prediction_lines: Vertices = []
        outlines_by_style: dict[tuple[Role, float], Vertices] = defaultdict(list)
        for node in nodes:
            bounds = self._bounds[node]
            if (
                history.is_split(node, index)
                and not history.is_pruned(node, index)
                and node in self._largest_nodes
            ):
                nodes += node.children.values()
                split_lines += [
                    *self._compute_split_segment(node, node.attribute, node.threshold),
                    LINE_BREAK,
                ]
            elif self._is_curve:
                prediction_lines += [
                    (bounds[0, 0], node.prediction),
                    (bounds[1, 0], node.prediction),
                    LINE_BREAK,
                ]
            elif history.is_leaf(node, index) or history.is_split(node, index):
                outlines_by_style[self._get_fill_style(node)] += list(create_rectangle(*bounds.ravel()))
        for style, outlines in outlines_by_style.items():
            yield Area(f"fill {style}", np.array(outlines), *style)
        yield Line(
            f"cuts {len(split_lines)}", np.array(split_lines), "muted" if self._is_curve else "plain", 1.5
        )
        yield Line(f"levels {len(prediction_lines)}", np.array(prediction_lines), "done", 4)

    def _get_fill_style(self, node: Node) -> tuple[Role, float]:
        """A role and an opacity. For regression, the opacity has 11 levels that span the range of y."""
        if self.examples.class_count:
            return self.get_target_role(node.prediction), 0.16
        y = self.examples.y
        fraction = (node.prediction - y.min()) / (np.ptp(y) or 1)
        return "done", round(0.04 + round(10 * fraction) * 0.06, 2)
