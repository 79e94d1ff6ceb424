"""What the Q-learning lesson's components, narrator and questions share."""

from passo.algorithms.q_learning import Moved, QLearningStep
from passo.lessons.q_learning.history import History
from passo.lessons.q_learning.problem import QLearningProblem
from passo.sdk import Presenter, ViewContext
from passo.sdk.panels import Role
from passo.sdk.worlds import WorldRenderer

EXPLOIT_ROLE: Role = "best"
EXPLORE_ROLE: Role = "class-3"


def get_move_role(move: Moved) -> Role:
    return EXPLOIT_ROLE if move.reason == "exploit" else EXPLORE_ROLE


class QLearningPresenter(Presenter[QLearningProblem, QLearningStep]):
    def __init__(
        self, context: ViewContext[QLearningProblem, QLearningStep], history: History, renderer: WorldRenderer
    ) -> None:
        super().__init__(context)
        self.mdp = self.problem.mdp
        self.history = history
        self.renderer = renderer
