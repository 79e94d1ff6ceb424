"""What the stacking lesson's components, narrator and questions share."""

from collections.abc import Sequence

import numpy as np

from passo.algorithms.stacking import Combiner
from passo.lessons.stacking.problem import KNN_MODEL, LINEAR_MODEL, StackingProblem
from passo.sdk import Floats, Step, ViewContext
from passo.sdk.panels import Role
from passo.sdk.points import PointPresenter

StackingContext = ViewContext[StackingProblem, Step]
MODEL_ROLES: Sequence[Role] = ("class-2", "class-3", "class-4")  # the two classes have the first colours


class StackingPresenter(PointPresenter[StackingProblem, Step]):
    axis_margin = 0.05

    def __init__(self, context: StackingContext) -> None:
        super().__init__(context)
        self.training_rows, self.test_rows = self.problem.split_indices
        self.query_position = (self.problem.query[0], self.problem.query[1])

    def compute_query_weights(self, combiner: Combiner) -> Floats:
        """Each model's weight at the query."""
        return np.asarray(combiner.compute_weights(*self._get_query_inputs())[0])

    def predict_query(self, combiner: Combiner) -> float:
        """The ensemble's probability of class 1 at the query."""
        return float(combiner.predict(*self._get_query_inputs())[0])

    def compute_query_logit(self) -> float:
        """The linear model's z at the query. It is infinite if the probability rounds to 0 or 1."""
        probability = self.problem.query_probabilities[LINEAR_MODEL]
        with np.errstate(divide="ignore"):
            return float(np.log(probability) - np.log1p(-probability))

    def count_query_neighbors(self) -> tuple[int, int]:
        """The number of the query's neighbours in class 1, and the number of all its neighbours."""
        neighbor_count = min(self.params.k, len(self.training_rows))
        return round(self.problem.query_probabilities[KNN_MODEL] * neighbor_count), neighbor_count

    def _get_query_inputs(self) -> tuple[Floats, Floats]:
        """A combiner's `x` and `P`, each with the query as its one row."""
        problem = self.problem
        return problem.standardize(problem.query[None]), problem.query_probabilities[None]
