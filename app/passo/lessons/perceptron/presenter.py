"""What the perceptron lesson's components, narrator and questions share."""

from passo.algorithms.perceptron import ExampleStep, PerceptronStep
from passo.lessons.perceptron.problem import PerceptronProblem, to_class_index
from passo.sdk import MAX_NAME_LENGTH, Highlight, ViewContext
from passo.sdk.panels import Point, Role, get_class_role
from passo.sdk.points import PointPresenter

WEIGHT_NAMES = ("w₁", "w₂", "b")
MAX_LARGE_POINTS = 12  # a larger data set has smaller points


def get_sign_role(value: float) -> Role:
    """The role of the class sgn(`value`)."""
    return get_class_role(to_class_index(value))


def highlight_label(d: int) -> Highlight:
    """A label or an output, −1 or +1, in the colour of its class."""
    return Highlight(d, get_sign_role(d))


class PerceptronPresenter(PointPresenter[PerceptronProblem, PerceptronStep]):
    axis_margin = 0.25
    max_axis_name_length = MAX_NAME_LENGTH
    prefer_equal_scale = True

    def __init__(self, context: ViewContext[PerceptronProblem, PerceptronStep]) -> None:
        super().__init__(context)
        self.class_names = self.full_class_names  # the problem has abbreviated them
        self.point_size = 21 if len(self.x) <= MAX_LARGE_POINTS else 13

    def get_example(self, step: ExampleStep) -> tuple[Point, int]:
        """The inputs x and the label d of the example that `step` presents."""
        return self.problem.points[step.i], self.problem.labels[step.i]
