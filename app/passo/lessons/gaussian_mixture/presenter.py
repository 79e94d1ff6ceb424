"""What the Gaussian-mixture lesson's components, narrator and questions share."""

import numpy as np

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.gaussian_mixture import Expected, Maximized, MixtureStep, compute_log_joint
from passo.lessons.gaussian_mixture.problem import MixtureProblem
from passo.sdk import Floats, Highlight, StepContext
from passo.sdk.formatting import MAX_LOGARITHM
from passo.sdk.panels import get_class_role
from passo.sdk.points import PointPresenter


class MixturePresenter(PointPresenter[MixtureProblem, MixtureStep]):
    axis_margin = 0.18
    prefer_equal_scale = True

    def compute_printable_logs(self, step: Expected, row: int) -> tuple[Floats, bool]:
        """ln π N at the point `row`, and whether it is relative to its maximum because all would print as 0."""
        logs = compute_log_joint(self.x[row : row + 1], step.pi, step.mu, step.Sigma).ravel()
        is_relative = bool(logs.max() < -MAX_LOGARITHM / 2)
        return (logs - logs.max() if is_relative else logs), is_relative


def find_most_ambiguous_row(step: Expected) -> int:
    """The point whose largest responsibility is the smallest. The E step's formula uses it."""
    return int(argmax_with_tolerance(-step.gamma.max(axis=1)))


def find_most_moved_component(current: StepContext[Maximized]) -> int:
    """The component whose mean moved furthest. The M step's formula uses it."""
    displacements = current.step.mu - current.find_previous(MixtureStep).mu
    return int(argmax_with_tolerance(np.linalg.norm(displacements, axis=1)))


def highlight_component(k: int) -> Highlight:
    """The number of the component at index `k`, in its colour."""
    return Highlight(k + 1, get_class_role(k))
