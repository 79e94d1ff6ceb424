"""The logistic regression lesson's parameters, the features that they define, and its form."""

from functools import cached_property
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
from numpy.polynomial.polynomial import polyvander
from pydantic import Field

from passo.algorithms.arrays import compute_mean_and_std
from passo.algorithms.logistic_regression import LogLoss, add_bias_column, predict_classes
from passo.problems.samples import SOURCES, Sample, SampleSource
from passo.sdk import Floats, FormField, InputError, Ints, Number, _
from passo.sdk.points import ClassificationParams, ClassificationProblem, PointForm, create_data_field

L1_RATIOS = {"none": 0, "ridge": 0, "lasso": 1, "elastic": 0.5}


def _generate_noisy_parabola(rng: np.random.Generator) -> Sample:
    """A jittered 7×6 grid whose classes lie on either side of a parabola, with five labels inverted."""
    grid = np.array(list(product(range(7), range(6)))) - (3, 2.5)
    x = (grid + rng.uniform(-0.35, 0.35, grid.shape)).round(1)
    is_above = x[:, 1] > 0.3 * x[:, 0] ** 2 - 1.2
    is_inverted = rng.random(len(x)).argsort() < 5
    return Sample(x, (is_above ^ is_inverted).astype(np.intp))


LOGISTIC_SOURCES = {
    "speckled": SampleSource(_("A curve, with wrong labels"), _generate_noisy_parabola),
    **SOURCES,
}
PENALTIES = {"none": _("No penalty"), "ridge": "Ridge (L2)", "lasso": "Lasso (L1)", "elastic": "Elastic net"}


class LogisticParams(ClassificationParams):
    shape: Annotated[
        Literal["hours", "mixed", "apart", "three", "rings", "speckled", "noisy"],
        create_data_field(LOGISTIC_SOURCES, "initial"),
    ] = "hours"
    degree: Annotated[
        int, Field(ge=1, le=6), FormField(_("Degree"), is_primary=True, resets=("initial",))
    ] = 1
    penalty: Annotated[
        Literal["none", "ridge", "lasso", "elastic"],
        FormField(_("Penalty"), is_primary=True, choices=PENALTIES),
    ] = "none"
    strength: Annotated[float, Field(ge=0, le=1e4), FormField(_("Penalty λ"))] = 1
    rate: Annotated[float | None, Field(gt=0, le=100), FormField(_("Rate η"))] = None
    iterations: Annotated[int, Field(ge=1, le=10_000), FormField(_("Most iterations"))] = 500
    initial: Annotated[
        Annotated[list[Number], Field(min_length=2, max_length=3)] | None,
        FormField(_("First b and weights"), notation="vector"),
    ] = None


class LogisticProblem(ClassificationProblem[LogisticParams]):
    """The features are the standardised monomials, up to `degree`, of the standardised coordinates."""

    sources = LOGISTIC_SOURCES
    dimensions = (2, 1)

    def validate(self) -> None:
        super().validate()
        initial = self.params.initial
        if initial and (not self.is_binary_linear or len(initial) != self.sample.x.shape[1] + 1):
            message = _(
                "First weights need two classes and degree 1. Give b, and then one weight for each coordinate."
            )
            raise InputError(message, field="initial")

    @property
    def is_binary_linear(self) -> bool:
        """Whether the model is one sigmoid of a linear function of the coordinates."""
        return self.params.degree == 1 and self.sample.class_count == 2

    @cached_property
    def exponents(self) -> Ints:
        """Each coordinate's exponent in each feature, shape (feature count, coordinate count)."""
        degree = self.params.degree
        combinations = product(range(degree + 1), repeat=self.sample.x.shape[1])
        monomials = [exponents for exponents in combinations if 0 < sum(exponents) <= degree]
        return np.array(sorted(monomials, key=lambda exponents: (sum(exponents), exponents[::-1])))

    @cached_property
    def input_scaling(self) -> tuple[Floats, Floats]:
        """Each coordinate's mean and standard deviation."""
        return compute_mean_and_std(self.sample.x)

    @cached_property
    def X(self) -> Floats:
        return self.compute_features(self.sample.x)

    @property
    def lam(self) -> float:
        return 0.0 if self.params.penalty == "none" else self.params.strength

    @cached_property
    def eta(self) -> float:
        """`rate`, or else a round rate that is sure to lower J: about 1 / its curvature, and at most 1."""
        if self.params.rate:
            return self.params.rate
        return min(float(f"{1 / self.create_objective().compute_max_curvature():.1g}"), 1)

    @property
    def initial_weights(self) -> Floats:
        """W for the standardised features. The parameter `initial` is in the data's units."""
        if not self.params.initial:
            return np.zeros(self.create_objective().shape)
        bias, *weights = self.params.initial
        mean, deviation = self.input_scaling
        return np.array([bias + mean @ weights, *(deviation * weights)])[:, None]

    def create_objective(self) -> LogLoss:
        return LogLoss(self.X, self.sample.one_hot, self.lam, L1_RATIOS[self.params.penalty])

    def compute_features(self, x: Floats) -> Floats:
        """A row for each point of `x`: a 1, and then its features."""
        mean, deviation = self._monomial_scaling
        return add_bias_column((self._compute_monomials(x) - mean) / deviation)

    def compute_accuracy(self, W: Floats) -> float:
        return float(np.mean(predict_classes(self.X, W) == self.sample.y))

    def to_original_units(self, W: Floats) -> Floats:
        """For degree 1: the intercept and each coordinate's weight, for unstandardised points."""
        mean, deviation = self.input_scaling
        slopes = W[1:] / deviation[:, None]
        return np.vstack([W[0] - mean @ slopes, slopes])

    @cached_property
    def _monomial_scaling(self) -> tuple[Floats, Floats]:
        return compute_mean_and_std(self._compute_monomials(self.sample.x))

    def _compute_monomials(self, x: Floats) -> Floats:
        mean, deviation = self.input_scaling
        powers = polyvander((x - mean) / deviation, self.params.degree)  # (point, coordinate, exponent)
        return np.asarray(powers[:, np.arange(x.shape[1]), self.exponents].prod(axis=2))


class LogisticForm(PointForm[LogisticProblem]):
    def get_hidden_fields(self) -> set[str]:
        names = super().get_hidden_fields()
        if self.params.penalty == "none":
            names.add("strength")
        if not self.problem.is_binary_linear:
            names.add("initial")
        return names

    def get_display_value(self, name: str) -> Any:
        return self.problem.eta if name == "rate" else super().get_display_value(name)
