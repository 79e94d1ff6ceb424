"""What the components, narrator and questions on an attack share."""

import math

import numpy as np

from passo.algorithms.adversarial_examples import AscentStep, AttackStep, GradientComputed, NetworkStep
from passo.lessons.adversarial_examples.problem import AdversarialProblem
from passo.sdk import Floats
from passo.sdk.points import PointPresenter

MIN_PROBABILITY = 1e-300  # keeps the loss finite


def compute_loss(p: float) -> float:
    """The cross-entropy, if the true class has the probability `p`."""
    return -math.log(max(p, MIN_PROBABILITY))


def find_steepest_coordinate(step: AscentStep) -> int:
    return int(np.abs(step.g[0]).argmax())


def predict_target(problem: AdversarialProblem, step: NetworkStep) -> Floats:
    """Each class's probability for the target at `step`: clean during training, and perturbed afterwards."""
    target = step.adv if isinstance(step, AttackStep) else problem.target_input
    return problem.predict_probabilities(step.w, target)


class AttackPresenter(PointPresenter[AdversarialProblem, NetworkStep]):
    def predict_clean_target(self, step: NetworkStep) -> Floats:
        """Each class's probability for the unperturbed target, with the weights of `step`."""
        return self.problem.predict_probabilities(step.w, self.problem.target_input)

    def predict_true_probability(self, step: NetworkStep, single_input: Floats) -> float:
        """The probability of the target's class for `single_input`, with the weights of `step`."""
        return float(self.problem.predict_probabilities(step.w, single_input)[self.problem.true_class])

    def format_accuracy(self, step: NetworkStep, test_inputs: Floats) -> str:
        return self.localizer.format_percent(self.problem.compute_accuracy(step.w, test_inputs))

    def estimate_loss_rise(self, step: GradientComputed) -> float:
        """The rise in the loss after FGSM's step, to first order."""
        return self.problem.attack.epsilon * float(np.abs(step.gradient).sum())
