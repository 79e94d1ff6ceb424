"""The other lessons' models behind one interface, for the lessons that explain a black box."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

import numpy as np

from passo.algorithms.arrays import Floats, compute_mean_and_std
from passo.algorithms.decision_tree.growing import (
    GrowthLimits,
    fit_tree,
    predict_with_tree,
)
from passo.algorithms.decision_tree.impurity import Examples
from passo.algorithms.knn import predict_batch
from passo.algorithms.logistic_regression import (
    add_bias_column,
    fit_logistic_regression,
    predict_probabilities,
)
from passo.algorithms.network.layers import create_multilayer_network
from passo.algorithms.network.training import Adam, sample_batch
from passo.algorithms.random_forest import Voted, grow_forest

ModelKind = Literal["tree", "forest", "logistic", "knn", "network"]
# From rows (n, attributes) to the probability of class 1, shape (n,).
Model = Callable[[Floats], Floats]
MAX_TREE_DEPTH = 4
FOREST_TREE_COUNT = 20
MAX_FOREST_DEPTH = 6
NEIGHBOR_COUNT = 7
L2_PENALTY = 1
HIDDEN_UNIT_COUNT = 8
ITERATION_COUNT = 250
BATCH_SIZE = 200
LEARNING_RATE = 0.05
WEIGHT_DECAY = 0.003


def fit_model(
    kind: ModelKind,
    x: Floats,
    category_counts: Sequence[int],
    y: Floats,
    rng: np.random.Generator,
) -> Model:
    """Train a binary classifier on `x` (n, attributes) and the labels `y` (n,), each 0 or 1.

    `category_counts` has each attribute's number of categories, or 0 if the attribute is numeric.
    """
    is_numeric = np.equal(category_counts, 0)
    if kind == "tree":
        examples = Examples(x, y, is_numeric, 0, "variance")
        root = fit_tree(
            examples, np.arange(len(y)), GrowthLimits(MAX_TREE_DEPTH)
        )
        return partial(predict_with_tree, root)
    if kind == "forest":
        return _fit_forest(
            Examples(x, y, is_numeric, 2, "gini"), math.isqrt(x.shape[1]), rng
        )

    mean, deviation = compute_mean_and_std(x)

    def encode_rows(rows: Floats) -> Floats:
        """Standardise the numeric attributes, and one-hot encode the others."""
        one_hot = [
            rows[:, [j]] == np.arange(count)
            for j, count in enumerate(category_counts)
        ]
        return np.hstack([((rows - mean) / deviation)[:, is_numeric], *one_hot])

    X = encode_rows(x)
    if kind == "knn":
        predict_encoded = _fit_knn(X, y)
    elif kind == "logistic":
        predict_encoded = _fit_logistic(X, y)
    else:
        predict_encoded = _fit_network(X, y, rng)
    return lambda rows: predict_encoded(encode_rows(rows))


def _fit_knn(X: Floats, y: Floats) -> Model:
    return lambda rows: predict_batch(rows, X, y[:, None], NEIGHBOR_COUNT)[:, 0]


def _fit_logistic(X: Floats, y: Floats) -> Model:
    one_hot = np.eye(2)[y.astype(int)]
    W = fit_logistic_regression(X, one_hot, L2_PENALTY)
    return lambda rows: predict_probabilities(add_bias_column(rows), W)[:, 1]


def _fit_forest(
    examples: Examples, attributes_per_split: int, rng: np.random.Generator
) -> Model:
    steps = grow_forest(
        examples,
        FOREST_TREE_COUNT,
        attributes_per_split,
        MAX_FOREST_DEPTH,
        use_bootstrap=True,
        rng=rng,
    )
    trees = [step.tree for step in steps if isinstance(step, Voted)]
    return lambda rows: np.mean(
        [predict_with_tree(tree, rows) for tree in trees], axis=0
    )


def _fit_network(X: Floats, y: Floats, rng: np.random.Generator) -> Model:
    """Train a network with one hidden layer on the encoded rows `X`. The model also takes encoded rows."""
    network = create_multilayer_network(
        X.shape[1], [HIDDEN_UNIT_COUNT], "tanh", 1, "sigmoid"
    )
    optimizer = Adam(LEARNING_RATE)
    w = network.initialize_weights(rng)
    for _iteration in range(ITERATION_COUNT):
        batch = sample_batch(len(X), BATCH_SIZE, rng)
        w = optimizer.fit_batch(
            network, w, X[batch], y[batch, None], WEIGHT_DECAY
        )
    return lambda rows: network.predict(w, rows)[:, 0]
