"""Principal component analysis."""

from passo.algorithms.pca import pca
from passo.lessons.pca.problem import PcaParams, PcaProblem
from passo.lessons.pca.result import build_result
from passo.lessons.pca.view import EXPLAINED_VARIANCE, PcaView
from passo.sdk import Lesson, Preset, _, is_last_of_tag
from passo.sdk.points import create_benchmark_points, create_point_import, create_point_variant

PRESETS = (
    Preset("six", _("Six points, by hand")),
    Preset("slanted", _("One number nearly suffices"), {"shape": "slanted"}),
    Preset("units", _("The larger numbers take the axis"), {"shape": "people"}),
    Preset("standardised", _("Standardising evens them up"), {"shape": "people", "standardise": True}),
    Preset("ring", _("A ring has no best direction"), {"shape": "rings"}),
)
COMPARISON_PRESETS = (
    Preset("shape-pair", _("A cloud and a ring"), {"shape": "slanted"}, {"shape": "rings"}),
)

LESSON = Lesson(
    slug="pca",
    title=_("Principal components"),
    summary=_("Turn an axis until the points spread along it most, and keep only that."),
    keywords=_("PCA dimensionality reduction eigenvectors covariance"),
    params_type=PcaParams,
    presets=PRESETS,
    build_problem=PcaProblem,
    generate_steps=lambda problem: pca(problem.sample.x, problem.params.standardise),
    build_result=build_result,
    view_type=PcaView,
    iteration_label=_("stage"),
    is_iteration_end=is_last_of_tag,
    metric=EXPLAINED_VARIANCE,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_point_variant,
    data_import=create_point_import(standardise=True),
    create_benchmark_params=create_benchmark_points,
    thumbnail_position=0.85,
    thumbnail_preset="slanted",
)
