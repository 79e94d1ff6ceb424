"""Plots of the forest's vote, the current tree with its bootstrap sample, and the out-of-bag error."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from passo.algorithms.decision_tree.growing import Node, list_split_nodes, predict_with_tree
from passo.algorithms.random_forest import (
    BagSampled,
    Finished,
    ForestStep,
    NodeSplit,
    Started,
    TreeStep,
    Voted,
)
from passo.lessons.random_forest.presenter import ForestContext, ForestPresenter
from passo.sdk import StepContext, cache_method_weakly, find_steps
from passo.sdk.panels import (
    Axis,
    LegendEntry,
    Line,
    Mesh,
    PanelState,
    Plot,
    PlotMark,
    Role,
    Series,
    create_metric_plot,
    create_rectangle,
    render_metric_cursor,
)
from passo.sdk.points import compute_leaf_bounds, create_leaf_areas

MAX_EXACT_THRESHOLDS = 70  # a forest with more is evaluated on a uniform mesh
UNIFORM_MESH_RESOLUTION = 64
CONFIDENCE_LEVELS = (0.45, 0.85)
MAX_CACHED_REGIONS = 8
MIN_ERROR_AXIS_MAXIMUM = 0.1


class VotePlot(ForestPresenter):
    def __init__(self, context: ForestContext, plot: Plot) -> None:
        super().__init__(context)
        self.panel = plot
        self._trees = [step.tree for step in find_steps(self.steps, Voted)]
        self._get_mesh_votes = cache_method_weakly(self._compute_mesh_votes)
        self._get_regions = cache_method_weakly(self._create_regions, MAX_CACHED_REGIONS)

    def render(self, current: StepContext[ForestStep]) -> PanelState:
        tree_count = current.step.tree_count
        regions = self._get_regions(tree_count) if tree_count else []
        return PanelState(
            [*regions, self.create_query_marker(_get_query_role(current.step))],
            note=self.localizer.format_plural("{n} tree", "{n} trees", tree_count),
        )

    @cached_property
    def _mesh(self) -> Mesh:
        nodes = [node for tree in self._trees for node in list_split_nodes(tree)]
        thresholds = [
            sorted({node.threshold for node in nodes if node.attribute == axis}) for axis in range(2)
        ]
        if sum(map(len, thresholds)) <= MAX_EXACT_THRESHOLDS:
            return Mesh(self.panel, 2, thresholds)
        return Mesh(self.panel, UNIFORM_MESH_RESOLUTION)

    def _compute_mesh_votes(self, tree_index: int) -> NDArray[np.uint8]:
        """The class that one tree predicts at each mesh point."""
        return predict_with_tree(self._trees[tree_index], self._mesh.points).astype(np.uint8)

    def _create_regions(self, tree_count: int) -> list[PlotMark]:
        """The decision regions of the first `tree_count` trees, shaded by their agreement."""
        votes = np.array([self._get_mesh_votes(index) for index in range(tree_count)])
        fractions = [(votes == class_index).mean(axis=0) for class_index in range(len(self.class_names))]
        return self._mesh.create_regions(np.column_stack(fractions), CONFIDENCE_LEVELS)


class TreePlot(ForestPresenter):
    def __init__(self, context: ForestContext, vote_plot: Plot) -> None:
        """The panel has the axes of `vote_plot`."""
        super().__init__(context)
        self.panel = replace(
            vote_plot,
            title=self.localizer.format_message("One tree"),
            legend=[LegendEntry("plain", self.localizer.format_message("out of bag"), "ring")],
            static_marks=[],
        )
        self._get_leaf_areas = cache_method_weakly(self._create_leaf_areas, 1)

    def render(self, current: StepContext[ForestStep]) -> PanelState:
        step = current.step
        marks = [
            *self._create_tree_marks(step),
            *self._create_bag_marks(step),
            self.create_query_marker(_get_query_role(step)),
        ]
        if isinstance(step, Started):
            return PanelState(marks)
        tree_number = step.tree_count if isinstance(step, Voted | Finished) else step.tree_count + 1
        return PanelState(marks, note=f"#{tree_number}")

    def _create_tree_marks(self, step: ForestStep) -> Iterator[PlotMark]:
        if isinstance(step, NodeSplit):
            leaf_bounds = compute_leaf_bounds(self.panel, step.tree, until=step.node)
            yield from create_leaf_areas(leaf_bounds)
            outlines = [
                create_rectangle(*leaf_bounds[child].ravel()) for child in step.node.children.values()
            ]
            yield Line("split", np.vstack(outlines), "current", 3, snap=True)
        elif isinstance(step, TreeStep):
            yield from self._get_leaf_areas(step.tree)

    def _create_leaf_areas(self, tree: Node) -> list[PlotMark]:
        return list(create_leaf_areas(compute_leaf_bounds(self.panel, tree)))

    def _create_bag_marks(self, step: ForestStep) -> Iterator[PlotMark]:
        """Points whose areas show how often they were drawn, and rings for those that were not."""
        draw_counts = np.bincount(step.bag, minlength=len(self.y))
        is_in_bag = draw_counts > 0
        yield self.create_points("bag", is_in_bag, weights=draw_counts[is_in_bag] * 0.8)
        ring_rows = slice(0) if self.is_dense else ~is_in_bag
        yield self.create_points("out", ring_rows, hollow=True, size=max(self.point_size - 4, 8))
        if isinstance(step, BagSampled):
            labels = {row: f"×{draw_counts[row]}" for row in np.flatnonzero(draw_counts > 1).tolist()}
            yield from self.create_point_labels(self.panel, labels, "plain")


def _get_query_role(step: ForestStep) -> Role:
    return "best" if isinstance(step, Finished) else "current"


class ErrorPlot(ForestPresenter):
    def __init__(self, context: ForestContext) -> None:
        super().__init__(context)
        votes = find_steps(self.steps, Voted)
        points = np.reshape([(step.tree_count, step.error) for step in votes], (-1, 2))
        errors, x_title = points[:, 1], self.localizer.format_message("trees")
        self.panel = create_metric_plot(
            self.localizer.format_message("Out-of-bag error"),
            x_title,
            Series(points[np.isfinite(errors)], "pruned"),
            x=Axis.for_iterations(x_title, len(points)),
            y=Axis.from_values("", [MIN_ERROR_AXIS_MAXIMUM, *errors], include_zero=True),
        )

    def render(self, current: StepContext[ForestStep]) -> PanelState:
        note = "" if self.params.bootstrap else self.localizer.format_message("none")
        return render_metric_cursor(self.panel, current.step.tree_count, current.step.error, note=note)
