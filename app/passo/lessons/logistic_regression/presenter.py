"""What the logistic regression lesson's components, narrator and questions share."""

import numpy as np

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.logistic_regression import LogisticStep, compute_losses, predict_probabilities
from passo.lessons.logistic_regression.problem import LogisticProblem
from passo.sdk import Floats, ViewContext
from passo.sdk.formatting import format_subscript
from passo.sdk.points import PointPresenter

LogisticContext = ViewContext[LogisticProblem, LogisticStep]
MIN_SLOPE = 1e-100  # with a smaller weight, a model of one coordinate has no decision boundary


def find_steepest_weight(G: Floats) -> tuple[int, int]:
    """The row and column of the gradient's largest magnitude. The formulas follow that weight."""
    row, column = divmod(int(argmax_with_tolerance(np.abs(G).ravel())), G.shape[1])
    return row, column


class LogisticPresenter(PointPresenter[LogisticProblem, LogisticStep]):
    @property
    def is_binary(self) -> bool:
        return len(self.class_names) == 2

    def compute_example_losses(self, W: Floats) -> Floats:
        return compute_losses(self.problem.X, self.sample.one_hot, W)

    def compute_example_errors(self, W: Floats) -> Floats:
        """Each example's 1 − P(true class)."""
        P = predict_probabilities(self.problem.X, W)
        return 1 - P[np.arange(len(P)), self.y]

    def find_worst_example(self, W: Floats) -> int:
        """The index of the example with the highest loss. The formulas follow that example."""
        return int(argmax_with_tolerance(self.compute_example_losses(W)))

    def format_weight_name(self, feature_index: int, class_index: int) -> str:
        name = f"w{format_subscript(feature_index)}"
        return name if self.is_binary else f"{name}({self.class_names[class_index]})"
