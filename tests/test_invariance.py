"""For every lesson, what must not change, or must change in a known way, when its data change units.

`INVARIANTS` states the property for each lesson. test_convergence.py checks the runs that end as converged.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pytest

from passo.catalogue import LESSONS
from scripts.pin_results import iterate_leaves
from tests.helpers import get_result
from tests.transforms import (
    AFFINE_MAPS,
    COLUMN_SCALINGS,
    HUGE,
    IDENTITY,
    SCALINGS,
    SHIFTS,
    SIMILARITIES,
    TINY,
    Transform,
    resolve_spec,
    scale_rewards,
    transform_data,
)


@dataclass(frozen=True)
class Invariant:
    """Each of `variants` gives the same result under each of `transforms` as under `baseline`.

    create_values  (slug, variant, transform) -> the parameters of the run
    restore        result key -> function (value, transform) that converts it to the original units
    """

    statement: str
    variants: Sequence[Mapping]
    transforms: Sequence[Transform]
    create_values: Callable = transform_data
    restore: Mapping[str, Callable] = field(default_factory=dict)
    baseline: Transform = IDENTITY


@dataclass(frozen=True)
class NoNumericData:
    """A lesson whose input has no units. `real_params` names all its real-valued parameters."""

    reason: str
    real_params: set


def list_presets(*names, **values):
    return [{"preset": name, **values} for name in names]


def list_options(name, *options, **values):
    return [{name: option, **values} for option in options]


def restore_points(value, transform):
    return transform.restore_points(np.array(value))


def create_column_restorer(column):
    return lambda value, transform: transform.restore_column(value, column)


def create_scale_restorer(power=1, column=0):
    """Returns a `restore` function that divides by the scale of `column`, raised to `power`."""
    return lambda value, transform: np.array(value, dtype=float) / transform.scales[column] ** power


def create_transformer(**adapters):
    """Returns a `create_values` that transforms the data, and sets each other parameter to `adapter(spec, transform)`."""

    def create_values(slug, variant, transform):
        spec = resolve_spec(slug, variant)
        adapted = {name: adapter(spec, transform) for name, adapter in adapters.items()}
        return transform_data(slug, variant, transform) | adapted

    return create_values


def transform_query(spec, transform):
    return transform.apply_to_point(spec.form.get_display_value("query"))


def transform_graph(slug, variant, transform):
    problem = resolve_spec(slug, variant).problem
    edges = [[a, b, transform.apply_to_value(cost)] for (a, b), cost in problem.edge_costs.items()]
    estimates = {name: transform.apply_to_value(h) for name, h in problem.h.items()}
    return variant | {"edges": edges, "estimates": estimates}


def transform_leaves(slug, variant, transform):
    leaves = np.random.default_rng(0).integers(-9, 10, (3, 3, 3)) / 10
    return variant | {"tree": np.vectorize(transform.apply_to_value)(leaves).tolist()}


def transform_rewards(slug, variant, transform):
    values = scale_rewards(variant, transform.scale)
    return values | {name: variant[name] * transform.scale for name in ("tau", "c") if name in variant}


def restore_action_values(rows, transform):
    return [[cell and np.divide(list(cell.values()), transform.scale) for cell in row] for row in rows]


def transform_image(slug, variant, transform):
    image = np.random.default_rng(0).integers(0, 10, (8, 8)) / 10
    return variant | {"image": np.vectorize(transform.apply_to_value)(image).tolist()}


def transform_gate(slug, variant, transform):
    weights = [transform.apply_to_value(weight) for weight in (0.1, 0.7, -0.3)]
    return variant | {"weights": weights, "threshold": transform.apply_to_value(0.8)}


def restore_line(coefficients, transform):
    """The line's heights at the original x = 0 and x = 1."""
    x = np.array([transform.apply_to_value(value) for value in (0, 1)])
    return transform.restore_column(coefficients[0] + coefficients[1] * x, 1)


def restore_hyperplanes(weights, transform):
    """Each row of `weights` is an intercept followed by one slope for each feature."""
    weights = np.array(weights)
    slopes, column_count = weights[:, 1:], weights.shape[1] - 1
    intercepts = weights[:, 0] + slopes @ transform.offsets[:column_count]
    return np.column_stack([intercepts, slopes * transform.scales[:column_count]])


def restore_linear_machines(machines, transform):
    weights = restore_hyperplanes([[machine["b"], *machine["w"]] for machine in machines], transform)
    return [weights, [machine["support"] for machine in machines]]


def restore_kernel_machines(machines, transform):
    return [[machine["b"], machine["support"]] for machine in machines]


def restore_regressor(machines, transform):
    return [transform.restore_column(machines[0]["b"], 1), machines[0]["support"]]


def restore_elbow(trials, transform):
    return [[trial["distortion"] / transform.scale**2, trial["silhouette"]] for trial in trials]


def ignore_value(value, transform):
    return None


STANDARDIZED_FEATURES = "Features are standardised, so any change of each column's units changes nothing."
ORDER_ONLY = "Trees use only the order of each feature's values."
STANDARDIZED_INPUTS = (
    "Data outside the range that suits a network are standardised, so all such units are equivalent."
)
NETWORK_BASELINE = Transform((100, 100))
REWARD_SCALINGS = (TINY, Transform((1e3, 1e3)))  # a reward is at most 1000
POSITIVE_X = Transform(offsets=(10, 0))

INVARIANTS = {
    "search": [
        Invariant(
            "Scaling costs and estimates scales the cost. Shifting edge costs changes the problem.",
            [
                *list_options(
                    "strategy", "astar", "greedy", "ucs", "bfs", "dfs", start="Arad", goal="Bucharest"
                ),
                *list_presets("weighted", "check", start="Arad", goal="Bucharest"),
                *list_presets("inconsistent", "overestimate"),
            ],
            (TINY, Transform((0.1, 0.1)), Transform((1e6, 1e6))),  # a cost is at most 1e9
            transform_graph,
            {"cost": create_scale_restorer()},
        )
    ],
    "eight-puzzle": NoNumericData("Boards are permutations, and every move costs 1.", set()),
    "minimax": [
        Invariant(
            "An increasing affine map of the leaves maps the value, and keeps the move and the cut-offs.",
            [{}, {"pruning": False}, *list_options("order", "best", "worst")],
            (TINY, Transform((1e6, 1e6)), Transform(offsets=(9e5, 9e5))),  # a leaf is at most 1e6
            transform_leaves,
            {"value": create_column_restorer(0)},
        )
    ],
    "value-iteration": [
        Invariant(
            "Scaling the rewards scales the utilities. A shift changes whether exiting is optimal.",
            [*list_options("method", "synchronous", "in-place", "policy"), {"gamma": 0.9}, {"noise": 0}],
            REWARD_SCALINGS,
            transform_rewards,
            {"utilities": create_scale_restorer(), "sweeps": ignore_value},
        )
    ],
    "q-learning": [
        Invariant(
            "Scaling the rewards, with τ and c, scales Q. Only equal floats tie, so the scale must be exact.",
            [
                *list_options("rule", "q-learning", "sarsa", episodes=60),
                {"exploration": "ucb", "c": 1, "episodes": 60},
            ],
            (Transform((2**-30, 2**-30)), Transform((2**9, 2**9))),
            transform_rewards,
            {"q": restore_action_values, "utilities": create_scale_restorer()},
        ),
        Invariant(
            "The same for softmax, within the range of τ.",
            [{"exploration": "softmax", "tau": 0.1, "episodes": 60}],
            (Transform((0.01, 0.01)), Transform((1e3, 1e3))),
            transform_rewards,
            {"q": restore_action_values, "utilities": create_scale_restorer()},
        ),
    ],
    "preprocessing": [
        Invariant(
            STANDARDIZED_FEATURES,
            [{}, {"scaling": "min-max", "outliers": "clip", "fill": "mean"}, {"dataset": "age"}],
            (*SHIFTS, TINY, Transform((1e-9, 1e6)), Transform((1e6, 1e-9))),  # a cell is at most 1e12
        ),
        Invariant(
            "Without scaling, a shift changes no distance.",
            list_options("dataset", "messy", "age", scaling="none"),
            SHIFTS,
            restore={"features": ignore_value},
        ),
    ],
    "pca": [
        Invariant(
            "The components stay, and the variances scale with the square.",
            list_presets("six", "slanted", "units"),
            SIMILARITIES,
            restore={
                "covariance": create_scale_restorer(2),
                "variances": create_scale_restorer(2),
                "scores": create_scale_restorer(),
                "reconstruction": restore_points,
            },
        ),
        Invariant(
            STANDARDIZED_FEATURES,
            list_presets("standardised"),
            AFFINE_MAPS,
            restore={"reconstruction": restore_points},
        ),
    ],
    "feature-selection": [
        Invariant(
            STANDARDIZED_FEATURES,
            [
                *list_options("method", "forward", "backward", "filter", "rank-search"),
                {"method": "filter", "merit": "correlation"},
            ],
            AFFINE_MAPS,
        )
    ],
    "roc": [
        Invariant(
            "Only the order of the scores matters. Thresholds move with them.",
            list_presets("ten", "rare", "hours"),
            SIMILARITIES,
            create_transformer(
                threshold=lambda spec, transform: transform.apply_to_value(spec.problem.threshold)
            ),
            {"threshold": create_column_restorer(0), "youden_threshold": create_column_restorer(0)},
        )
    ],
    "cross-validation": [
        Invariant(
            STANDARDIZED_FEATURES, [{}, *list_presets("hold-out", "stratified", "time", "grid")], AFFINE_MAPS
        )
    ],
    "bias-variance": NoNumericData("It draws its own samples from a fixed curve.", {"noise", "probe"}),
    "learning-curves": [
        Invariant(
            "Polynomials are closed under affine maps. Errors scale with the square of y's scale.",
            [{}, *list_presets("cured", "good")],
            AFFINE_MAPS,
            restore={
                "training_errors": create_scale_restorer(2, 1),
                "noise": create_scale_restorer(2, 1),
                "validation_errors": create_scale_restorer(2, 1),
            },
        )
    ],
    "gradient-descent": [
        Invariant(
            "With x standardised, the line that it converges to moves with the data.",
            list_options("momentum", 0, 0.5, scale=True, rate=0.3),
            (SHIFTS[0], *SCALINGS, *COLUMN_SCALINGS, Transform(offsets=(0, 1e11))),
            restore={
                "coefficients": restore_line,
                "cost": create_scale_restorer(2, 1),
                "iterations": ignore_value,
            },
        ),
        Invariant(
            "Plain descent depends on the units of x, but is linear in y.",
            [{}, *list_presets("too-large", "momentum", "stochastic", "mini-batch", "ridge")],
            (Transform((1, 1e-9)), Transform((1, 1e9))),
            restore={"coefficients": restore_line, "cost": create_scale_restorer(2, 1)},
        ),
    ],
    "regularisation": [
        Invariant(
            "Ridge is linear in y, and its features are standardised powers of x, centred unless x spans 0.",
            list_presets("shrink", "too-strong") + list_options("degree", 2, 6),
            (*SHIFTS, Transform((1e-9, 1e9), (1e-8, 0)), Transform((1e9, 1e-9), (1e10, 0))),
            restore={
                "intercept": create_column_restorer(1),
                "coefficients": create_scale_restorer(1, 1),
                "training_error": create_scale_restorer(2, 1),
                "validation_error": create_scale_restorer(2, 1),
            },
            baseline=POSITIVE_X,
        ),
        Invariant(
            "Lasso's λ scales with y.",
            list_presets("lasso", "selection"),
            (*SCALINGS, *COLUMN_SCALINGS, Transform(offsets=(0, 1e11))),
            restore={
                "lambda": create_scale_restorer(1, 1),
                "intercept": create_column_restorer(1),
                "coefficients": create_scale_restorer(1, 1),
                "training_error": create_scale_restorer(2, 1),
                "validation_error": create_scale_restorer(2, 1),
            },
        ),
        Invariant(
            "Elastic net mixes two penalties with different units, so only x may be scaled.",
            list_presets("elastic"),
            (Transform((1e-9, 1)), Transform((1e9, 1))),
        ),
    ],
    "logistic-regression": [
        Invariant(
            STANDARDIZED_FEATURES,
            list_presets("hours", "softmax", "separable", iterations=60),
            AFFINE_MAPS,
            restore={"original_weights": restore_hyperplanes},
        ),
        Invariant(STANDARDIZED_FEATURES, list_presets("squares", "lasso", iterations=60), AFFINE_MAPS),
    ],
    "knn": [
        Invariant(
            "Distances scale, so the neighbours stay, tied ones too.",
            [
                {},
                {"weighting": "square"},
                *list_options("metric", "euclidean", "manhattan", "chebyshev", shape="noisy", k=25),
            ],
            SIMILARITIES,
            create_transformer(query=transform_query),
            {"distances": create_scale_restorer()},
        ),
        Invariant(
            STANDARDIZED_FEATURES,
            list_options("scaling", "min-max", "z-score", shape="noisy"),
            AFFINE_MAPS,
            create_transformer(query=transform_query),
        ),
        Invariant(
            "A regression's prediction moves with y.",
            list_presets("regression"),
            AFFINE_MAPS,
            create_transformer(query=transform_query),
            {"distances": create_scale_restorer(), "prediction": create_column_restorer(1)},
        ),
    ],
    "naive-bayes": [
        Invariant(
            "Each density scales by one factor for all classes, so the posterior stays.",
            list_presets("bells", "xor"),
            AFFINE_MAPS,
            create_transformer(
                query=lambda spec, transform: list(
                    map(repr, transform.apply_to_point(spec.problem.query_codes))
                )
            ),
            {"scores": lambda scores, transform: np.array([*scores.values()]) * np.prod(transform.scales)},
        )
    ],
    "decision-tree": [
        Invariant(
            ORDER_ONLY,
            [
                *list_options("criterion", "entropy", "gini", "gain-ratio", dataset="points"),
                *list_presets("overfit", "reduced-error", "cost-complexity", "minimum-error"),
            ],
            AFFINE_MAPS,
        ),
        Invariant(
            "A regression tree's gains and error scale with the square of y's scale.",
            list_presets("regression"),
            AFFINE_MAPS,
            restore={
                "gains": lambda gains, transform: create_scale_restorer(2, 1)([*gains.values()], transform),
                "error": create_scale_restorer(2, 1),
            },
        ),
    ],
    "svm": [
        Invariant(
            "A linear machine moves with the data, if C scales with the inverse square.",
            list_presets("six", "soft", "rest", "pairs"),
            (*SHIFTS, Transform((0.01, 0.01)), Transform((1e3, 1e3))),  # C is from 1e-6 to 1e6
            create_transformer(c=lambda spec, transform: spec.params.c / transform.scale**2),
            {"machines": restore_linear_machines},
        ),
        Invariant(
            "A hard margin does not depend on C.",
            list_options("shape", "six", "apart", c=1000),
            (HUGE,),
            restore={"machines": restore_linear_machines},
        ),
        Invariant(
            "The RBF kernel depends only on distances, and the default γ on the variance.",
            list_presets("rbf"),
            SIMILARITIES,
            restore={"machines": restore_kernel_machines},
        ),
        Invariant(
            "The polynomial and sigmoid kernels depend on the origin, so they need standardising.",
            list_options(
                "kernel", "linear", "polynomial", "sigmoid", shape="mixed", gamma=0.1, c=1, standardise=True
            ),
            AFFINE_MAPS,
            restore={"machines": restore_kernel_machines},
        ),
        Invariant(
            "A regression's b moves with y.",
            list_presets("tube"),
            SHIFTS,
            restore={"machines": restore_regressor},
        ),
    ],
    "random-forest": [
        Invariant(
            ORDER_ONLY,
            [{}, *list_presets("smooth", "bagging", trees=5)],
            AFFINE_MAPS,
            create_transformer(query=transform_query),
        )
    ],
    "boosting": [
        Invariant(ORDER_ONLY, list_presets("ten", "rings", "strong"), AFFINE_MAPS),
        Invariant(
            "Gradient boosting's outputs move with y.",
            list_presets("residuals", "overfit"),
            AFFINE_MAPS,
            restore={"outputs": create_column_restorer(1), "error": create_scale_restorer(2, 1)},
        ),
    ],
    "stacking": [
        Invariant(STANDARDIZED_FEATURES, list_options("method", "stack", "vote", "gate"), AFFINE_MAPS)
    ],
    "k-means": [
        Invariant(
            "The clusters stay, and the centroids move with the data.",
            [{}, *list_presets("plus-plus", "restarts", "rings", "no-clusters"), {"elbow": True, "k": 4}],
            SIMILARITIES,
            restore={
                "centroids": restore_points,
                "distortion": create_scale_restorer(2),
                "elbow": restore_elbow,
            },
        ),
        Invariant(
            "K-medoids sums plain distances.",
            list_options("shape", "small", "outliers", method="medoids"),
            SIMILARITIES,
            restore={"centroids": restore_points, "distortion": create_scale_restorer()},
        ),
    ],
    "gaussian-mixture": [
        Invariant(
            "The components move with the data, and L changes by the log of the Jacobian.",
            list_options("seed", 1, 2, shape="slanted", k=3, iterations=30),
            AFFINE_MAPS,
            restore={
                "means": restore_points,
                "covariances": lambda value, transform: value / np.outer(transform.scales, transform.scales),
                "log_likelihood": lambda L, transform: L + 120 * np.log(transform.scales).sum(),
            },
        ),
        Invariant(
            "A fixed covariance εI scales with the square.",
            [{"covariance": "fixed", "epsilon": 0.5}],
            SIMILARITIES,
            create_transformer(epsilon=lambda spec, transform: spec.params.epsilon * transform.scale**2),
            {
                "means": restore_points,
                "covariances": create_scale_restorer(2),
                "log_likelihood": lambda L, transform: L + 12 * np.log(transform.scales).sum(),
            },
        ),
        Invariant(
            "A shift changes neither L nor a collapse.",
            list_presets("twelve", "collapse", "k-means"),
            SHIFTS,
            create_transformer(
                means=lambda spec, transform: transform.apply_to_points(spec.problem.initial_means)
            ),
            {"means": restore_points},
        ),
    ],
    "self-organising-map": [
        Invariant(
            "The map moves with the data.",
            [{"ordering": 100, "converging": 100}, *list_presets("chain", ordering=100, converging=100)],
            SIMILARITIES,
            restore={"weights": restore_points, "quantisation_error": create_scale_restorer()},
        ),
        Invariant(
            STANDARDIZED_FEATURES,
            [{"standardise": True, "ordering": 100, "converging": 100}],
            AFFINE_MAPS,
            restore={"weights": restore_points},
        ),
    ],
    "semi-supervised": [
        Invariant(
            "The graph and the classifier use distances relative to the data's deviation.",
            [{}, *list_presets("bridges", "islands", "self", "confirmation")],
            SIMILARITIES,
        )
    ],
    "neuron": [
        Invariant(
            "Scaling a gate's weights and threshold scales its sums, and a sum equal to T still fires.",
            [{"gate": "free"}],
            (TINY, Transform((1e-12, 1e-12)), Transform((1e3, 1e3))),  # a weight is at most 1000
            transform_gate,
            {"sums": create_scale_restorer()},
        ),
        Invariant(
            "Winner-take-all and correlation are linear in x. The rules that use tanh or d − net are not.",
            list_presets("dead", "correlation"),
            SCALINGS,
            create_transformer(
                first=lambda spec, transform: transform.apply_to_points(spec.params.first or [(1, -1)])
            ),
            {"weights": create_scale_restorer()},
        ),
    ],
    "perceptron": [
        Invariant(
            "The bias is a weight on a constant 1, so the path depends on the units of x. It does not on η.",
            list_presets("six-points", "and", "xor", "apart"),
            (TINY, Transform((1e3, 1e3))),  # η is at most 1000
            lambda slug, variant, transform: variant | {"rate": transform.apply_to_value(0.3)},
            {"weights": create_scale_restorer(), "bias": create_scale_restorer()},
        )
    ],
    "backpropagation": [
        Invariant(
            STANDARDIZED_INPUTS,
            [{"epochs": 10}, *list_presets("rings", "three", "wave", "squares", "dropout", epochs=10)],
            AFFINE_MAPS,
            baseline=NETWORK_BASELINE,
        )
    ],
    "convolution": [
        Invariant(
            "Convolution, ReLU and pooling commute with scaling the image.",
            [{}, *list_presets("padding", "stride")],
            (TINY, Transform((1e3, 1e3))),  # a pixel is at most 1000
            transform_image,
            dict.fromkeys(("convolved", "activated", "output"), create_scale_restorer()),
        ),
        Invariant(
            "A kernel that sums to 0 ignores an offset.",
            list_options("filter", "vertical", "horizontal"),
            (Transform(offsets=(999, 999)),),
            transform_image,
        ),
    ],
    "recurrent-networks": NoNumericData(
        "It draws its own sequences, of a signal of ±1 and bounded noise.",
        {"recurrent", "forget", "rate", "noise", "noises"},
    ),
    "word2vec": NoNumericData("Its data are words.", {"rate", "first"}),
    "attention": NoNumericData("Its data are words.", set()),
    "autoencoder": [
        Invariant(
            STANDARDIZED_INPUTS,
            list_options("kind", "plain", "linear", "denoising", "sparse", "variational", iterations=20),
            AFFINE_MAPS,
            restore={"reconstructions": restore_points},
            baseline=NETWORK_BASELINE,
        )
    ],
    "gan": NoNumericData(
        "It draws its own samples, from peaks between −3 and 3.",
        {"peaks", "rate_d", "rate_g", "spread", "start"},
    ),
    "adversarial-examples": [
        Invariant(
            STANDARDIZED_INPUTS,
            [
                *list_options("method", "fgsm", "pgd", "mim", "simba", iterations=20),
                {"defence": "adversarial", "iterations": 20},
            ],
            AFFINE_MAPS,
            restore={"example": restore_points, "adversarial": restore_points},
            baseline=NETWORK_BASELINE,
        )
    ],
    "feature-effects": [
        Invariant(
            "Every model is a tree or standardises its features.",
            [
                *list_options("model", "tree", "forest", "logistic", "knn", "network"),
                *list_options("model", "tree", "logistic", method="dependence"),
            ],
            AFFINE_MAPS,
            restore={"values": create_column_restorer(0)},
        )
    ],
    "local-explanations": [
        Invariant(
            "Every model is a tree or standardises its features, and moves are in standard deviations.",
            list_options("method", "lime", "shapley", "counterfactual", model="logistic", row=32),
            AFFINE_MAPS,
            restore={"example": restore_points, "counterfactual": restore_points},
        )
    ],
}


def iterate_cases():
    for slug, invariants in INVARIANTS.items():
        if isinstance(invariants, NoNumericData):
            continue
        for invariant in invariants:
            for variant in invariant.variants:
                name = ",".join(map(str, variant.values())) or "default"
                for transform in invariant.transforms:
                    yield pytest.param(slug, invariant, variant, transform, id=f"{slug}-{name}-{transform}")


def compute_restored_result(slug, invariant, variant, transform):
    """Result key -> its scalar values in the original units."""
    actual = get_result(slug, **invariant.create_values(slug, variant, transform))
    for key, restore in invariant.restore.items():
        if actual.get(key) is not None:
            actual[key] = restore(actual[key], transform)
    return {key: list(flatten_value(value)) for key, value in actual.items()}


def flatten_value(value):
    for leaf in iterate_leaves(value):
        yield from leaf.ravel().tolist() if isinstance(leaf, np.ndarray) else [leaf]


def has_real_type(schema):
    """Whether the JSON `schema` contains the type "number" at any depth."""
    if isinstance(schema, list):
        return any(map(has_real_type, schema))
    return isinstance(schema, dict) and (schema.get("type") == "number" or has_real_type([*schema.values()]))


def test_every_lesson_states_its_invariants():
    assert INVARIANTS.keys() == LESSONS.keys()
    assert all(INVARIANTS.values())


@pytest.mark.parametrize(
    "slug", [slug for slug, entry in INVARIANTS.items() if isinstance(entry, NoNumericData)]
)
def test_an_exempt_lesson_has_no_other_real_inputs(slug):
    fields = LESSONS[slug].params_type.model_json_schema()["properties"]
    assert {name for name, schema in fields.items() if has_real_type(schema)} == INVARIANTS[slug].real_params


@pytest.mark.parametrize(("slug", "invariant", "variant", "transform"), list(iterate_cases()))
def test_the_result_does_not_depend_on_units(slug, invariant, variant, transform):
    expected = compute_restored_result(slug, invariant, variant, invariant.baseline)
    actual = compute_restored_result(slug, invariant, variant, transform)
    # SMO stops near its optimum, by a path that rounding can change.
    tolerance = max(transform.tolerance, 1e-3) if slug == "svm" else transform.tolerance
    assert actual.keys() == expected.keys()
    for key, leaves in expected.items():
        magnitude = max(
            (abs(leaf) for leaf in leaves if isinstance(leaf, float) and np.isfinite(leaf)), default=0
        )
        assert actual[key] == pytest.approx(leaves, abs=tolerance * magnitude, nan_ok=True), (
            f"{key}: {invariant.statement}"
        )
