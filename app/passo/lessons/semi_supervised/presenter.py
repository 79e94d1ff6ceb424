"""What the semi-supervised lesson's components, narrator and questions share."""

from functools import cached_property
from typing import NamedTuple

from passo.algorithms.arrays import Floats, Ints, argmax_with_tolerance
from passo.algorithms.logistic_regression import add_bias_column, compute_logits
from passo.algorithms.semi_supervised import Adopted, ClassifierStep, Linked, Propagated, SemiSupervisedStep
from passo.lessons.semi_supervised.problem import SemiSupervisedProblem
from passo.sdk import Markup, find_last_step
from passo.sdk.points import PointPresenter


class BeliefUpdate(NamedTuple):
    row: int
    class_index: int
    neighbors: Ints


def find_least_confident(step: Adopted) -> int:
    """The index of the adopted point whose class has the lowest probability."""
    indices = step.adopted_indices
    return int(indices[step.F[indices].max(axis=1).argmin()])


class SemiSupervisedPresenter(PointPresenter[SemiSupervisedProblem, SemiSupervisedStep]):
    @cached_property
    def graph(self) -> Ints:
        """The edges of label propagation. Self-training has none."""
        return find_last_step(self.steps, Linked).graph

    def find_largest_update(self, step: Propagated) -> BeliefUpdate:
        """The belief that rose most in `step`."""
        flat_index = int(argmax_with_tolerance((step.F - step.previous_F).ravel()))
        row, class_index = divmod(flat_index, step.F.shape[1])
        return BeliefUpdate(row, class_index, self.graph[self.graph[:, 0] == row, 1])

    def compute_point_logits(self, step: ClassifierStep, row: int) -> Floats:
        """The classifier's z for each class, at the point `row`."""
        point = self.problem.scale_points(self.x[[row]])
        return compute_logits(add_bias_column(point), step.W).ravel()

    def format_softmax_terms(self, step: ClassifierStep, row: int) -> dict[str, Markup]:
        """The `numerator` and the `denominator` of the highest probability at the point `row`."""
        logits = self.compute_point_logits(step, row)
        terms = [self.localizer.format_formula("e<sup>{z}</sup>", z=z) for z in logits.tolist()]
        return {"numerator": terms[int(logits.argmax())], "denominator": self.localizer.format_terms(terms)}
