"""What the k-NN lesson's components, narrator and questions share."""

import numpy as np

from passo.algorithms.arrays import Floats, Ints
from passo.algorithms.knn import MAX_DETAILED_COUNT, KnnStep, Measured, NeighborStep, Picked, compute_weights
from passo.lessons.knn.problem import KnnProblem
from passo.sdk.points import PointPresenter


def get_neighbors(step: KnnStep) -> Ints:
    """The indices of the neighbours picked so far, which may be none."""
    return step.neighbors if isinstance(step, NeighborStep) else np.empty(0, dtype=np.intp)


class KnnPresenter(PointPresenter[KnnProblem, KnnStep]):
    @property
    def is_detailed(self) -> bool:
        """Whether each distance has its own step."""
        return len(self.x) <= MAX_DETAILED_COUNT

    @property
    def query_position(self) -> tuple[float, float]:
        """On the plot. A regression query has no y, so it is level with the lowest point."""
        query = self.problem.query
        if self.problem.is_regression:
            return query[0], float(self.x[:, 1].min())
        return query[0], query[1]

    def find_current_row(self, step: Measured | Picked) -> int:
        """The index of the example whose distance `step` presents. If it measures them all, the nearest."""
        if isinstance(step, Picked):
            return int(step.neighbors[-1])
        return len(step.d) - 1 if self.is_detailed else int(step.d.argmin())

    def compute_neighbor_weights(self, step: KnnStep) -> Floats:
        if not isinstance(step, NeighborStep):
            return np.empty(0)
        return compute_weights(step.d[step.neighbors], self.problem.power)
