"""The model on a plane of two attributes, with the others fixed at the example's values."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from passo.lessons.local_explanations.presenter import LocalPresenter
from passo.lessons.local_explanations.problem import LocalProblem
from passo.sdk import Step, StepContext, Tool, View, ViewContext, create_query_tool
from passo.sdk.panels import (
    Axis,
    LegendEntry,
    Marker,
    Mesh,
    PanelState,
    Plot,
    get_class_role,
    get_role_symbol,
)


class PlanePlot(LocalPresenter, ABC):
    """A subclass draws its method's marks with `regions` and `example_marker`."""

    def __init__(self, context: ViewContext[LocalProblem, Step]) -> None:
        super().__init__(context)
        problem = self.problem
        points = np.vstack([problem.x[:, problem.plane_columns], problem.example_point])
        x_axis, y_axis = map(Axis.from_values, self.axis_names, points.T)
        title = self.localizer.format_message("The model")
        self.panel = Plot(title=title, legend=self._create_legend(), x=x_axis, y=y_axis)
        mesh = Mesh(self.panel, 50)
        p = problem.predict_points(mesh.points)
        self.regions = mesh.create_regions(np.column_stack([1 - p, p]), (0.6,), 1.5)
        x, y = problem.example_point
        self.example_marker = Marker("example", (x, y), size=26, text="x")

    @abstractmethod
    def render(self, current: StepContext[Step]) -> PanelState: ...

    def _create_legend(self) -> list[LegendEntry]:
        """The explained class has the role of class 1, and the others that of class 0."""
        if self.problem.class_count == 2:
            other_name = self.class_names[1 - self.problem.class_index]
        else:
            other_name = self.localizer.format_message("others")
        return [
            LegendEntry(get_class_role(index), name, get_role_symbol(get_class_role(index)))
            for index, name in enumerate((other_name, self.class_name))
        ]


class PlaneView(LocalPresenter, View[LocalProblem, Step]):
    def create_tools(self) -> Sequence[Tool]:
        x, y = self.problem.example_point
        tool = create_query_tool((x, y), self.localizer)
        return [replace(tool, label=self.localizer.format_message("Move the example"))]
