"""What the naive Bayes lesson's components, narrator and questions share."""

import math

import numpy as np

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.naive_bayes import BayesStep, FrequencyApplied, LikelihoodStep, Normalized, Scores
from passo.lessons.naive_bayes.problem import MEDICAL_TEST_CLASSES, BayesProblem
from passo.sdk import Floats, ViewContext
from passo.sdk.formatting import MAX_LOGARITHM
from passo.sdk.tables import TablePresenter

POPULATION_SIZE = 2000  # of the medical test
ILL_CLASS = 0
MAX_EXPONENT = 700  # exp overflows a little above this
MAX_COLUMN_LABEL_LENGTH = 11

BayesContext = ViewContext[BayesProblem, BayesStep]


def is_underflow(logarithm: float) -> bool:
    """Whether `Localizer.format_exponential` would print this positive number as 0."""
    return -math.inf < logarithm <= -MAX_LOGARITHM


def get_printable_logs(scores: Scores) -> Floats:
    """The logarithms of the final `scores`. If even the highest underflows, each is divided by the highest."""
    if is_underflow(scores.logs.max()):
        return np.asarray(scores.relative_logs - scores.relative_logs.max())
    return scores.logs


def compute_expected_count(step: BayesStep, c: int) -> float:
    """The expected number of people in class `c` whose tests so far are all positive."""
    return POPULATION_SIZE * math.exp(step.scores.logs[c])


class BayesPresenter(TablePresenter[BayesProblem, BayesStep]):
    def __init__(self, context: BayesContext) -> None:
        super().__init__(context)
        if self.problem.is_medical_test:
            self.full_class_names = [self.localizer.translate(name) for name in MEDICAL_TEST_CLASSES]
            self.class_names = self.full_class_names

    def format_score(self, logarithm: float, decimals: int = 4) -> str:
        """exp(`logarithm`). A density can be large, so each extra integer digit replaces a decimal."""
        if is_underflow(logarithm):
            return self.localizer.format_untranslated("exp({log})", log=logarithm)
        return self.localizer.format_exponential(logarithm, decimals - int(max(logarithm, 0) / math.log(10)))

    def format_likelihood(self, step: LikelihoodStep) -> str:
        """A frequency as a fraction, and any other likelihood as a decimal."""
        if isinstance(step, FrequencyApplied):
            return self.localizer.format_untranslated(
                "{numerator}/{denominator}", numerator=step.numerator, denominator=step.denominator
            )
        return self.format_score(step.log_p, 3)

    def format_query_value(self, j: int) -> str:
        return self.format_cell(j, self.problem.query_codes[j])

    def count_examples(self, c: int) -> int:
        return int((self.problem.y == c).sum())

    def select_explained_class(self, step: Normalized) -> int:
        """The class whose posterior is calculated on screen: the ill, or else the predicted one."""
        return ILL_CLASS if self.problem.is_medical_test else int(argmax_with_tolerance(step.posterior))
