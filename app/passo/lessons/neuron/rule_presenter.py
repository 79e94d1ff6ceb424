"""What the components, the narrator and the questions of a learning rule share."""

from functools import cached_property

import numpy as np

from passo.algorithms.neuron import RuleStep
from passo.lessons.neuron.problem import NeuronProblem
from passo.sdk import Floats, ViewContext
from passo.sdk.panels import Point
from passo.sdk.points import PointPresenter

MAX_ARROW_RATIO = 1.5  # of an arrow's largest coordinate to the points' largest


class RulePresenter(PointPresenter[NeuronProblem, RuleStep]):
    """Each class name includes its target. An unsupervised rule has no class names, and so no class colours."""

    prefer_equal_scale = True

    def __init__(self, context: ViewContext[NeuronProblem, RuleStep]) -> None:
        super().__init__(context)
        names = self.class_names if self.problem.is_supervised else []
        self.class_names = [
            f"{name} (+1)" if index == 1 else f"{name} (−1)" for index, name in enumerate(names)
        ]

    def get_example_row(self, step: RuleStep) -> int:
        """The index of the point that `step` presents."""
        return (step.n - 1) % len(self.x)

    def get_target(self, step: RuleStep) -> float:
        return float(self.problem.targets[self.get_example_row(step)])

    def compute_arrow_tip(self, w: Floats) -> Point:
        """The point (w₁, w₂), scaled down if it lies far outside the data."""
        x, y = (w[:2] / max(1, float(np.abs(w[:2]).max()) / self._max_arrow_coordinate)).tolist()
        return x, y

    @cached_property
    def _max_arrow_coordinate(self) -> float:
        return MAX_ARROW_RATIO * max(float(np.abs(self.x).max()), 1e-30)
