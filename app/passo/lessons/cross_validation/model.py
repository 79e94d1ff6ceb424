"""The model that is validated: k-NN on standardised features."""

from passo.algorithms.arrays import Floats, Ints, argmax_with_tolerance, compute_mean_and_std
from passo.algorithms.cross_validation import Hyperparameters, Model
from passo.algorithms.knn import average_targets, compute_weights, find_neighbors, predict_batch
from passo.problems.samples import Sample

MAX_NEIGHBORS = 25


class NeighborLearner:
    """A parameter called `training` holds the indices of the examples to train on."""

    def __init__(self, sample: Sample) -> None:
        self._x, self._one_hot = sample.x, sample.one_hot
        self._neighbor_cache: dict[tuple[bytes, bytes], tuple[Ints, Floats]] = {}

    def fit_model(self, training: Ints, hyperparameters: Hyperparameters) -> Model:
        k, power = hyperparameters

        def predict_classes(indices: Ints) -> Ints:
            neighbors, d = self._find_neighbors(indices, training)
            targets = self._one_hot[training[neighbors[:, :k]]]
            return argmax_with_tolerance(average_targets(targets, compute_weights(d[:, :k], power)))

        return predict_classes

    def predict_votes(self, queries: Floats, training: Ints, hyperparameters: Hyperparameters) -> Floats:
        """Each class's fraction of the vote, at each of the points `queries`."""
        k, power = hyperparameters
        return predict_batch(
            *self._standardize_points(queries, training), self._one_hot[training], k, power=power
        )

    def _find_neighbors(self, indices: Ints, training: Ints) -> tuple[Ints, Floats]:
        """The `MAX_NEIGHBORS` nearest to the examples at `indices`. They are cached, for all hyperparameters."""
        key = indices.tobytes(), training.tobytes()
        if key not in self._neighbor_cache:
            queries, x = self._standardize_points(self._x[indices], training)
            self._neighbor_cache[key] = find_neighbors(queries, x, MAX_NEIGHBORS)
        return self._neighbor_cache[key]

    def _standardize_points(self, queries: Floats, training: Ints) -> tuple[Floats, Floats]:
        """The queries and the training points, scaled by the latter alone so that no held-out data leak."""
        x = self._x[training]
        mean, std = compute_mean_and_std(x)
        return (queries - mean) / std, (x - mean) / std
