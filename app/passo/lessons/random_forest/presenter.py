"""What the random forest's components, narrator and questions share."""

from passo.algorithms.random_forest import ForestStep
from passo.lessons.random_forest.problem import ForestProblem
from passo.sdk import ViewContext
from passo.sdk.panels import Marker, Point, Role
from passo.sdk.points import PointPresenter

ForestContext = ViewContext[ForestProblem, ForestStep]


class ForestPresenter(PointPresenter[ForestProblem, ForestStep]):
    axis_margin = 0.17

    @property
    def query_position(self) -> Point:
        x, y = self.problem.query.tolist()
        return x, y

    def create_query_marker(self, role: Role) -> Marker:
        return Marker("query", self.query_position, role, size=24, text="?")
