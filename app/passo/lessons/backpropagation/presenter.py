"""What the backpropagation lesson's diagram, narrators, questions and tools share."""

from passo.algorithms.backpropagation import BackpropagationStep, TracedStep
from passo.lessons.backpropagation.problem import BackpropagationProblem
from passo.sdk import Floats, Presenter, ViewContext

Context = ViewContext[BackpropagationProblem, BackpropagationStep]


class NetworkPresenter(Presenter[BackpropagationProblem, BackpropagationStep]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.network = self.problem.network
        self.dataset = self.problem.dataset
        self.output_layer = len(self.network.activations) - 1

    def get_desired_outputs(self, step: TracedStep) -> Floats:
        """The vector d of the traced example."""
        d: Floats = self.dataset.d[step.trace.example]
        return d
