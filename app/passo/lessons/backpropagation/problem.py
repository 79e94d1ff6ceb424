"""The network and the training data that the backpropagation lesson's parameters describe, and their form."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from passo.algorithms.backpropagation import Dataset, Loss
from passo.algorithms.network.activations import ActivationName
from passo.algorithms.network.layers import Network, create_multilayer_network
from passo.algorithms.network.training import Standardizer, split_holdout
from passo.lessons.backpropagation.params import BACKPROPAGATION_SOURCES, FEATURES, BackpropagationParams
from passo.problems.samples import Sample
from passo.sdk import MAX_CLASSES, Floats, InputError, _, create_rng
from passo.sdk.points import ClassificationProblem, PointForm

DEFAULT_VALIDATION_FRACTION = 0.25
MIN_SPLIT_POINT_COUNT = 20  # by default, a smaller data set has no validation rows


class BackpropagationProblem(ClassificationProblem[BackpropagationParams]):
    """Without classes, it is the regression of the second coordinate on the first."""

    sources = BACKPROPAGATION_SOURCES
    class_counts = (0, *range(2, MAX_CLASSES + 1))

    def apply_user_data(self, built_in: Sample) -> Sample:
        """Also adds Gaussian noise, of standard deviation `noise`, to the built-in points."""
        noise = create_rng(self.params.seed + 1, "data").normal(0, self.params.noise, built_in.x.shape)
        noisy_x = (built_in.x + noise).round(2) + 0.0  # adding 0.0 turns −0.0 into 0.0
        return super().apply_user_data(replace(built_in, x=noisy_x))

    def validate(self) -> None:
        super().validate()
        weights = self.params.weights
        if weights and len(weights) != self.network.weight_count:
            message = _(
                "This network has {expected} weights, not {actual}. Empty the field to draw new ones."
            )
            raise InputError(
                message, field="weights", expected=self.network.weight_count, actual=len(weights)
            )
        if self.params.patience and not self.has_validation_rows:
            raise InputError(_("Early stopping needs some examples for validation."), field="validation")

    @property
    def is_regression(self) -> bool:
        return self.sample.class_count == 0

    @property
    def loss(self) -> Loss:
        return "squared" if self.is_regression else self.params.loss

    @property
    def validation_fraction(self) -> float:
        if self.params.validation is not None:
            return self.params.validation
        return DEFAULT_VALIDATION_FRACTION if len(self.sample.x) >= MIN_SPLIT_POINT_COUNT else 0.0

    @property
    def has_validation_rows(self) -> bool:
        return len(self.dataset.validation_rows) > 0

    @cached_property
    def standardizer(self) -> Standardizer:
        return Standardizer.fit(self.sample.x)

    @cached_property
    def feature_names(self) -> list[str]:
        """The network's inputs. The parameter `without` is ignored if it would exclude all of them."""
        params = self.params
        names = [
            name
            for name, feature in FEATURES.items()
            if params.inputs == "all" or feature.group in ("plain", params.inputs)
        ]
        if self.is_regression:
            names = [name for name in names if "x₂" not in name]
        return [name for name in names if name not in (params.without or ())] or names

    @cached_property
    def dataset(self) -> Dataset:
        sample = self.sample
        if self.is_regression:
            d = self.standardizer.transform(sample.x)[:, 1:]
            strata = np.zeros(len(sample.x), dtype=np.intp)
        else:
            # Two classes need only one output, which is 1 for the second.
            d = sample.one_hot[:, 1:] if sample.class_count == 2 else sample.one_hot
            strata = sample.y
        return Dataset(self.compute_features(sample.x), d, *split_holdout(strata, self.validation_fraction))

    @cached_property
    def network(self) -> Network:
        output_count = self.dataset.d.shape[1]
        output_activation: ActivationName = "linear"
        if not self.is_regression:
            output_activation = "sigmoid" if output_count == 1 else "softmax"
        hidden_sizes = [size for size in self.params.hidden or () if size]
        return create_multilayer_network(
            len(self.feature_names), hidden_sizes, self.params.activation, output_count, output_activation
        )

    def compute_features(self, points: Floats) -> Floats:
        """The network's inputs, shape (n, features), for `points` of shape (n, 2) in the data's units."""
        standardized = self.standardizer.transform(points)
        return np.column_stack([FEATURES[name].compute(standardized) for name in self.feature_names])

    def count_mistakes(self, w: Floats) -> tuple[int, int]:
        """The numbers of training rows and of validation rows that the weights `w` misclassify."""
        data = self.dataset
        y = self.network.predict(w, data.x)
        predicted_classes = y[:, 0] > 0.5 if y.shape[1] == 1 else y.argmax(axis=1)
        is_mistake = predicted_classes != self.sample.y
        return int(is_mistake[data.training_rows].sum()), int(is_mistake[data.validation_rows].sum())


class BackpropagationForm(PointForm[BackpropagationProblem]):
    def get_hidden_fields(self) -> set[str]:
        """`seed` is never hidden, because it also draws the initial weights."""
        params = self.params
        is_hidden_by_field = {
            "batch": params.update != "mini-batch",
            "penalty": not params.decay,
            "loss": self.problem.is_regression,
            "noise": bool(params.points),
            "without": not params.without,
        }
        return {name for name, is_hidden in is_hidden_by_field.items() if is_hidden}

    def get_display_value(self, name: str) -> Any:
        return self.problem.validation_fraction if name == "validation" else super().get_display_value(name)
