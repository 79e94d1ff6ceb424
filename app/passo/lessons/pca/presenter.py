"""What the PCA lesson's components, narrator and questions share."""

from passo.algorithms.pca import PcaStep
from passo.lessons.pca.problem import PcaProblem
from passo.lessons.pca.result import find_decomposition
from passo.sdk import ViewContext
from passo.sdk.points import PointPresenter


class PcaPresenter(PointPresenter[PcaProblem, PcaStep]):
    def __init__(self, context: ViewContext[PcaProblem, PcaStep]) -> None:
        super().__init__(context)
        decomposition = find_decomposition(self.steps)
        self.S, self.first, self.second = decomposition
        self.explained_fraction = decomposition.explained_fraction
        self.mean = self.x.mean(axis=0)
