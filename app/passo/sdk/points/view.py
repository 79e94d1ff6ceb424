"""The view of a lesson on points, with the tools that edit them."""

from collections.abc import Sequence
from functools import partial

from passo.sdk.params import ParamUpdates
from passo.sdk.points.presenter import PointPresenter
from passo.sdk.points.problem import PointProblemT
from passo.sdk.steps import StepT
from passo.sdk.tools import Gesture, Tool, create_point_tools
from passo.sdk.view import View

MAX_ADD_TOOLS = 3  # one for each of the first classes


class PointView(PointPresenter[PointProblemT, StepT], View[PointProblemT, StepT]):
    """A subclass adapts the tools to its own parameters by overriding the other public methods."""

    def create_tools(self) -> Sequence[Tool]:
        """Tools that move, add and remove points, and switch their classes."""
        additions = {
            label: partial(self.add_point, class_index)
            for class_index, label in enumerate(self.get_add_tool_labels())
        }
        tools = create_point_tools(self.positions.tolist(), self.localizer, self.replace_points, additions)
        if self.class_names:
            label = self.localizer.format_message("Switch class")
            tools.append(Tool("flip", label, "paint", self._switch_classes, tools[0].targets))
        return tools

    def get_add_tool_labels(self) -> Sequence[str]:
        """The translated labels of the tools that add a point, by class index."""
        localizer, names = self.localizer, self.class_names[:MAX_ADD_TOOLS]
        if not names:
            return [localizer.format_text("Add a point")]
        return [localizer.format_text("Add to class {name}", name=name) for name in names]

    def add_point(self, class_index: int, points: Sequence[Sequence[float]]) -> ParamUpdates:
        """The updates after an addition. The new point is the last of `points`."""
        return self.create_point_updates(points, [*self.y.tolist(), class_index])

    def replace_points(self, points: Sequence[Sequence[float]], old_indices: Sequence[int]) -> ParamUpdates:
        """The updates after a move or a removal. `old_indices` has the previous index of each of `points`."""
        labels = self.y[list(old_indices)].tolist() if len(self.y) else []
        omitted_rows = self.problem.params.omit_rows(old_indices, len(self.x))
        return {**self.create_point_updates(points, labels), "omitted_rows": omitted_rows}

    def create_point_updates(self, points: Sequence[Sequence[float]], labels: Sequence[int]) -> ParamUpdates:
        """The parameters that store the edited `points` and their class indices. Every tool calls it.

        The edited data become the user's own, so the translated built-in names become parameters too.
        """
        updates = {"points": [point[: self.x.shape[1]] for point in points], "axes": self.axis_names}
        if self.full_class_names:
            return {**updates, "labels": labels, "classes": self.full_class_names}
        return updates

    def _switch_classes(self, gesture: Gesture) -> ParamUpdates:
        labels = self.y.tolist()
        for index in set(gesture.targets):
            labels[index] = (labels[index] + 1) % len(self.full_class_names)
        return self.create_point_updates(self.x.tolist(), labels)
