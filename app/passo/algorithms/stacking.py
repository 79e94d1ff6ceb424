"""Voting, stacking (Wolpert, 1992) and a mixture of experts (Jacobs
and others, 1991), for two classes.

x, y      the examples, and their classes (0 or 1)
learner   a function that fits a model to x and y
model     a function that gives each point's probability of class 1
P         those probabilities: a row for each example, and a column
          for each model
combiner  turns a row of P into the ensemble's probability
V         the combiner's weights
gate      softmax(V x): each model's weight at the point x
t         the iteration of the gate's training, from 1

The combiner learns from out-of-fold predictions. From the models' own
training examples, it would favour the model that overfits most.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from passo.algorithms.arrays import Floats, Ints, copy_read_only, softmax
from passo.algorithms.caching import cache_method_weakly
from passo.algorithms.cross_validation import split_folds
from passo.algorithms.decision_tree.growing import (
    GrowthLimits,
    fit_tree,
    predict_with_tree,
)
from passo.algorithms.decision_tree.impurity import Examples
from passo.algorithms.gradient_descent import Batch, Updated, gradient_descent
from passo.algorithms.knn import predict_batch
from passo.algorithms.logistic_regression import (
    add_bias_column,
    fit_logistic_regression,
    predict_probabilities,
)
from passo.algorithms.steps import Step

Model = Callable[[Floats], Floats]
Learner = Callable[[Floats, Ints], Model]
Method = Literal["vote", "stack", "gate"]
FOLD_COUNT = 4
META_MODEL_PENALTY = 0.1  # the λ of its L2 penalty
GATE_ITERATIONS = 100
RECORDED_GATE_ITERATIONS = (1, 3, 10, 30, GATE_ITERATIONS)


@dataclass(frozen=True)
class Vote:
    def compute_weights(self, x: Floats, P: Floats) -> Floats:
        """Each model's weight at each point, with the shape of `P`."""
        return np.ones(P.shape)

    def predict(self, x: Floats, P: Floats) -> Floats:
        """The fraction of the models that vote for class 1."""
        return np.asarray((P > 0.5).mean(axis=1))


@dataclass(frozen=True, eq=False)
class MetaModel:
    V: Floats  # one column: the bias, then a weight for each model

    def compute_weights(self, x: Floats, P: Floats) -> Floats:
        return np.broadcast_to(self.V[1:, 0], P.shape)

    def predict(self, x: Floats, P: Floats) -> Floats:
        return predict_probabilities(add_bias_column(P), self.V)[:, 1]


@dataclass(frozen=True, eq=False)
class Gate:
    V: Floats  # a column for each model: a bias, then a weight per coordinate

    def compute_weights(self, x: Floats, P: Floats | None = None) -> Floats:
        return softmax(add_bias_column(x) @ self.V)

    def predict(self, x: Floats, P: Floats) -> Floats:
        return np.asarray((self.compute_weights(x) * P).sum(axis=1))


Combiner = Vote | MetaModel | Gate


class Started(Step, tag="start"):
    pass


class ModelTrained(Step, tag="train"):
    model_index: int


class PredictionStep(Step):
    P: Floats  # for the training examples; NaN where there is no prediction


class FoldPredicted(PredictionStep, tag="fold"):
    fold_index: int
    rows: Ints  # of P


class TrainingSetPredicted(PredictionStep, tag="leak"):
    pass


class CombinerStep(PredictionStep):
    combiner: Combiner


class MetaModelFitted(CombinerStep, tag="meta"):
    combiner: MetaModel


class GateUpdated(CombinerStep, tag="gate"):
    combiner: Gate
    t: int


class Combined(CombinerStep, tag="combine"):
    pass


class Evaluated(CombinerStep, tag="test"):
    # A row for each test example: each model, and then the ensemble.
    is_wrong: NDArray[np.bool_]

    @property
    def accuracies(self) -> Floats:
        """Each model's test accuracy, and then the ensemble's."""
        return np.asarray(1 - self.is_wrong.mean(axis=0))


class HoldOut:
    """A split into training and test examples. It caches its models."""

    def __init__(
        self, x: Floats, y: Ints, training_rows: Ints, test_rows: Ints
    ) -> None:
        self.x, self.y = x, y
        self.training_rows, self.test_rows = training_rows, test_rows
        self.training_set = x[training_rows], y[training_rows]
        self.test_set = x[test_rows], y[test_rows]
        self.fit_model = cache_method_weakly(self._fit_model)
        self.predict_test_set = cache_method_weakly(self._predict_test_set)

    def _fit_model(self, learner: Learner) -> Model:
        return learner(*self.training_set)

    def _predict_test_set(self, *models: Model) -> Floats:
        return predict_with_models(models, self.test_set[0])


def ensemble(
    data: HoldOut,
    learners: Sequence[Learner],
    method: Method,
    should_cross_validate: bool,
) -> Iterator[Step]:
    # [start] set the test examples aside
    x_test, y_test = data.x[data.test_rows], data.y[data.test_rows]
    x, y = data.x[data.training_rows], data.y[data.training_rows]
    yield Started()

    # [train] train each model
    models = []
    for model_index, learner in enumerate(learners):
        models.append(data.fit_model(learner))
        yield ModelTrained(model_index)

    P = np.full((len(y), len(models)), np.nan)
    # [fold if honest] predict each fold from the rest
    if method != "vote" and should_cross_validate:
        folds = split_folds(np.arange(len(y)), y, "stratified", FOLD_COUNT)
        for fold_index, (rest, fold) in enumerate(folds):
            fold_models = [learner(x[rest], y[rest]) for learner in learners]
            P[fold] = predict_with_models(fold_models, x[fold])
            yield FoldPredicted(copy_read_only(P), fold_index, fold)
    # [leak if leaky] predict the models' own examples
    elif method != "vote":
        P = predict_with_models(models, x)
        yield TrainingSetPredicted(P)

    combiner: Combiner = Vote()
    # [meta if stack] fit a meta-model to the predictions
    if method == "stack":
        V = fit_logistic_regression(P, np.eye(2)[y], META_MODEL_PENALTY)
        combiner = MetaModel(V)
        yield MetaModelFitted(P, combiner)
    # [gate if gate] teach the gate whom to trust where
    elif method == "gate":
        for t, V in train_gate(x, y, P):
            combiner = Gate(V)
            yield GateUpdated(P, combiner, t)

    # [combine if vote] answer by majority
    # [combine if stack] answer with the meta-model
    # [combine if gate] answer with the gated average
    P_test = data.predict_test_set(*models)
    p_ensemble = combiner.predict(x_test, P_test)
    yield Combined(P, combiner)

    # [test] test them all
    predictions = np.column_stack([P_test, p_ensemble]) > 0.5
    is_wrong = predictions != y_test[:, None]
    yield Evaluated(P, combiner, is_wrong)


def select_recorded_steps(steps: Iterable[Step]) -> Iterator[Step]:
    """Omit the gate's updates, except at `RECORDED_GATE_ITERATIONS`."""
    for step in steps:
        if (
            not isinstance(step, GateUpdated)
            or step.t in RECORDED_GATE_ITERATIONS
        ):
            yield step


def predict_with_models(models: Sequence[Model], x: Floats) -> Floats:
    """P, with the shape (len(x), len(models))."""
    return np.column_stack([model(x) for model in models])


def train_gate(x: Floats, y: Ints, P: Floats) -> Iterator[tuple[int, Floats]]:
    """The iteration and V after each update of gradient descent."""
    f = GateLoss(x, y, P)
    steps = gradient_descent(
        f,
        initial_beta=np.zeros(len(f.l1)),
        eta=2,
        alpha=0.8,
        batches=repeat(None),
        max_iterations=GATE_ITERATIONS,
    )
    for step in steps:
        if isinstance(step, Updated):
            yield step.t, step.beta.reshape(f.shape)


class GateLoss:
    """The mean of −ln Σ gate · P(true class), as an `Objective` of V."""

    l2 = 0.002  # keeps the gate smooth

    def __init__(self, x: Floats, y: Ints, P: Floats) -> None:
        self._X = add_bias_column(x)
        likelihoods = np.where(y[:, None] == 1, P, 1 - P)
        self._likelihoods = likelihoods.clip(0.01, 0.99)
        self.shape = (self._X.shape[1], P.shape[1])  # of V
        self.l1 = self.gradient_tolerance = np.zeros(self.shape).ravel()

    def compute_cost(self, *beta: Floats) -> Floats:
        v = np.array(beta)
        mixture = (self._compute_gate(v) * self._likelihoods).sum(axis=1)
        return np.asarray(-np.log(mixture).mean() + self.l2 * v @ v / 2)

    def compute_gradient(self, beta: Floats, batch: Batch = None) -> Floats:
        gate = self._compute_gate(beta)
        joint = gate * self._likelihoods
        responsibilities = joint / joint.sum(axis=1, keepdims=True)
        total = self._X.T @ (gate - responsibilities)
        return np.asarray(total.ravel() / len(gate) + self.l2 * beta)

    def _compute_gate(self, v: Floats) -> Floats:
        return softmax(self._X @ v.reshape(self.shape))


def fit_linear_model(x: Floats, y: Ints) -> Model:
    """Logistic regression with an L2 penalty."""
    W = fit_logistic_regression(x, np.eye(2)[y], lam=1)

    def predict_probability(points: Floats) -> Floats:
        return predict_probabilities(add_bias_column(points), W)[:, 1]

    return predict_probability


def fit_tree_model(x: Floats, y: Ints, max_depth: int) -> Model:
    """A regression tree, so that a leaf's mean of y is its probability."""
    is_numeric = np.ones(x.shape[1], dtype=bool)
    examples = Examples(x, y.astype(float), is_numeric, 0, "variance")
    root = fit_tree(examples, np.arange(len(y)), GrowthLimits(max_depth))
    return lambda points: predict_with_tree(root, points)


def fit_knn_model(x: Floats, y: Ints, k: int) -> Model:
    """The probability is the mean of y over the `k` nearest neighbours."""
    targets = y[:, None].astype(float)
    return lambda points: predict_batch(points, x, targets, k)[:, 0]
