"""Base classes for a lesson on points: its parameters, data set, form, scatter plot and tools."""

from passo.problems.samples import (
    Sample,
    SampleSource,
    create_fixed_source,
    create_gaussian_source,
    create_moons_source,
)
from passo.sdk.points.data_import import (
    create_benchmark_classification,
    create_benchmark_points,
    create_classification_import,
    create_point_import,
)
from passo.sdk.points.form import PointForm
from passo.sdk.points.params import (
    BasePointParams,
    ClassificationParams,
    Coordinates,
    PointParams,
    create_data_field,
)
from passo.sdk.points.presenter import (
    MAX_HIGHLIGHT_RINGS,
    MAX_LABELLED_POINTS,
    MAX_POINT_MARKS,
    PointPresenter,
)
from passo.sdk.points.problem import ClassificationProblem, PointProblem, create_point_variant
from passo.sdk.points.split import (
    TRAINING_ROLE,
    VALIDATION_ROLE,
    TrainValidationProblem,
    create_error_series,
    create_split_legend,
)
from passo.sdk.points.trees import compute_leaf_bounds, compute_node_bounds, create_leaf_areas, format_split
from passo.sdk.points.view import MAX_ADD_TOOLS, PointView

__all__ = [
    "MAX_ADD_TOOLS",
    "MAX_HIGHLIGHT_RINGS",
    "MAX_LABELLED_POINTS",
    "MAX_POINT_MARKS",
    "TRAINING_ROLE",
    "VALIDATION_ROLE",
    "BasePointParams",
    "ClassificationParams",
    "ClassificationProblem",
    "Coordinates",
    "PointForm",
    "PointParams",
    "PointPresenter",
    "PointProblem",
    "PointView",
    "Sample",
    "SampleSource",
    "TrainValidationProblem",
    "compute_leaf_bounds",
    "compute_node_bounds",
    "create_benchmark_classification",
    "create_benchmark_points",
    "create_classification_import",
    "create_data_field",
    "create_error_series",
    "create_fixed_source",
    "create_gaussian_source",
    "create_leaf_areas",
    "create_moons_source",
    "create_point_import",
    "create_point_variant",
    "create_split_legend",
    "format_split",
]
