"""The tools that edit the network's initial weights and its architecture on the diagram."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from passo.lessons.backpropagation.diagram_layout import (
    CAPTION_OFFSET,
    WEIGHT_LABEL_FRACTION,
    DiagramPresenter,
)
from passo.lessons.backpropagation.params import MAX_INITIAL_WEIGHT
from passo.sdk import Gesture, InputError, ParamUpdates, PathMap, Target, TargetPath, Tool, _
from passo.sdk.panels import Point, interpolate_point

NEW_LAYER_SIZE = 4


class NetworkEditor(DiagramPresenter):
    """A change of architecture resets the parameter `weights`, so that new ones are drawn."""

    @property
    def hidden_sizes(self) -> list[int]:
        return list(self.network.sizes[1:-1])

    def create_tools(self) -> list[Tool]:
        tools = [self._create_weight_tool()]
        if self.hidden_sizes:
            tools += self._create_unit_tools()
        tools.append(self._create_layer_insertion_tool())
        if self.hidden_sizes:
            tools.append(self._create_layer_removal_tool())
        if len(self.problem.feature_names) > 1:
            tools.append(self._create_input_removal_tool())
        return tools

    def _create_weight_tool(self) -> Tool:
        localizer, initial_w = self.localizer, self.steps[0].w
        weight_indices, targets = [], []  # `weight_indices` has each target's index in w
        for layer, index_matrix in enumerate(
            self.select_first_pieces(np.arange(len(initial_w), dtype=float))
        ):
            for (row, j), weight_index in np.ndenumerate(index_matrix.astype(int)):
                # The sizes are in the path because no weight keeps its identity when they change.
                path = ("weights", len(self.hidden_sizes), self.network.sizes[0], layer, row, j)
                value = localizer.format_number(initial_w[weight_index])
                position = self._locate_weight(layer, row, j)
                targets.append(Target(position, localizer.format_text("Weight"), value, path))
                weight_indices.append(weight_index)

        def set_weight(gesture: Gesture) -> ParamUpdates:
            if abs(gesture.number) > MAX_INITIAL_WEIGHT:
                raise InputError(
                    _("A first weight must be from −{limit} to {limit}."), limit=MAX_INITIAL_WEIGHT
                )
            weights = initial_w.tolist()
            weights[weight_indices[gesture.target]] = gesture.number
            return {"weights": weights}

        return Tool("weight", localizer.format_message("Set a first weight"), "value", set_weight, targets)

    def _locate_weight(self, layer: int, row: int, j: int) -> Point:
        """The position of the weight in `row` of unit `j`. Row 0 is the bias, which is below the unit."""
        if row > 0:
            return self.locate_on_edge(layer, row - 1, j, WEIGHT_LABEL_FRACTION)
        x, y = self.layout.positions[layer + 1][j]
        return x, y + min(CAPTION_OFFSET, self.layout.get_unit_spacing(layer + 1) / 3)

    def _create_layer_targets(self) -> list[Target]:
        return [
            Target(
                positions[0],
                self.localizer.format_text("Hidden layer {n}", n=layer + 1),
                path=("layers", layer),
            )
            for layer, positions in enumerate(self.layout.positions[1:-1])
        ]

    def _resize_layer(self, size_change: int, gesture: Gesture) -> ParamUpdates:
        """Adds `size_change` units to the target layer, and removes the layer if it becomes empty."""
        sizes = self.hidden_sizes
        sizes[gesture.target] += size_change
        return {"hidden": [size for size in sizes if size] or [0], "weights": None}

    def _create_unit_tools(self) -> list[Tool]:
        localizer, targets = self.localizer, self._create_layer_targets()

        def renumber_after_shrinking(paths: Sequence[TargetPath]) -> PathMap:
            is_layer_removed = self.hidden_sizes[paths[0][1]] == 1
            return renumber_layers(-1, paths) if is_layer_removed else lambda path: path

        return [
            Tool(
                "grow",
                localizer.format_message("Add a unit"),
                "pick",
                partial(self._resize_layer, 1),
                targets,
            ),
            Tool(
                "shrink",
                localizer.format_message("Remove a unit"),
                "pick",
                partial(self._resize_layer, -1),
                targets,
                renumber=renumber_after_shrinking,
            ),
        ]

    def _create_layer_insertion_tool(self) -> Tool:
        def insert_layer(gesture: Gesture) -> ParamUpdates:
            sizes = self.hidden_sizes
            sizes.insert(gesture.target, NEW_LAYER_SIZE)
            return {"hidden": sizes, "weights": None}

        targets = []
        for index, (left_column, right_column) in enumerate(pairwise(self.layout.positions)):
            x, _y = interpolate_point(left_column[0], right_column[0], 0.5)
            targets.append(Target((x, 20), self.localizer.format_text("New layer"), path=("gaps", index)))
        label = self.localizer.format_message("Add a layer")
        return Tool("layer", label, "pick", insert_layer, targets, renumber=partial(renumber_layers, 1))

    def _create_layer_removal_tool(self) -> Tool:
        def remove_layer(gesture: Gesture) -> ParamUpdates:
            return self._resize_layer(-self.hidden_sizes[gesture.target], gesture)

        label, targets = self.localizer.format_message("Remove a layer"), self._create_layer_targets()
        return Tool("flatten", label, "pick", remove_layer, targets, renumber=partial(renumber_layers, -1))

    def _create_input_removal_tool(self) -> Tool:
        names = self.problem.feature_names

        def remove_input(gesture: Gesture) -> ParamUpdates:
            return {"without": [*(self.params.without or ()), names[gesture.target]], "weights": None}

        targets = [
            Target(position, name) for position, name in zip(self.layout.positions[0], names, strict=True)
        ]
        return Tool("input", self.localizer.format_message("Remove an input"), "pick", remove_input, targets)


def renumber_layers(count_change: int, paths: Sequence[TargetPath]) -> PathMap:
    """Maps target paths across the insertion (`count_change` 1) or removal (−1) of the layer at `paths[0]`."""
    changed_index = paths[0][1]

    def map_path(path: TargetPath) -> TargetPath | None:
        name, index = path[:2]
        if name == "layers" and index == changed_index:
            return (name, index + 1) if count_change > 0 else None
        return (name, index + count_change) if name in ("layers", "gaps") and index > changed_index else path

    return map_path
