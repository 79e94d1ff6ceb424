"""Explanations of one prediction: LIME, Shapley values and a counterfactual."""

from collections.abc import Sequence
from dataclasses import replace

from passo.algorithms.local_explanations.counterfactual import RingTested
from passo.algorithms.local_explanations.shapley import ContributionComputed
from passo.lessons.local_explanations.counterfactual.view import CounterfactualView
from passo.lessons.local_explanations.form import LocalForm
from passo.lessons.local_explanations.lime.view import LimeView
from passo.lessons.local_explanations.problem import MAX_SHAPLEY_ATTRIBUTES, LocalParams, LocalProblem
from passo.lessons.local_explanations.run import build_result, generate_steps
from passo.lessons.local_explanations.shapley.view import ShapleyView
from passo.lessons.local_explanations.variants import create_variant
from passo.sdk import Lesson, ParamUpdates, Preset, SelectedColumns, Step, View, _, is_last_of_tag
from passo.sdk.tables import create_benchmark_table, create_table_import

SHAPLEY = {"method": "shapley", "row": 32}
COUNTERFACTUAL = {"method": "counterfactual", "query": (3, 3.6)}
PRESETS = (
    Preset("lime", _("LIME: a line that holds nearby")),
    Preset(
        "wide",
        _("Too wide, and the line means nothing"),
        {"dataset": "doses", "row": 1, "query": (30, 50), "width": 5},
    ),
    Preset("shapley", _("Shapley values share the credit"), SHAPLEY),
    Preset("null", _("An unused attribute gets nothing"), SHAPLEY | {"model": "tree"}),
    Preset("counterfactual", _("The least that would change it"), COUNTERFACTUAL),
    Preset("hopeless", _("No debt is low enough"), COUNTERFACTUAL | {"free": "up"}),
)
COMPARISON_PRESETS = (
    Preset("model-pair", _("The same case under two models"), {}, {"model": "logistic"}),
    Preset("width-pair", _("A narrow and a wide kernel"), {}, {"width": 5}),
)
VIEW_TYPES: dict[str, type[View[LocalProblem, Step]]] = {
    "lime": LimeView,
    "shapley": ShapleyView,
    "counterfactual": CounterfactualView,
}
TABLE_IMPORT = create_table_import(row=None, query=None, across=None, up=None, explained_class=0)


def convert_columns(selection: SelectedColumns) -> ParamUpdates:
    """Imports a table, and changes `method` if the table's attributes rule some methods out."""
    updates, attributes = dict(TABLE_IMPORT.convert_columns(selection)), selection["attributes"]
    if sum(column.is_numeric for column in attributes) < 2:
        updates["method"] = "shapley"
    elif len(attributes) > MAX_SHAPLEY_ATTRIBUTES:
        updates["method"] = "lime"
    return updates


def is_stage_end(steps: Sequence[Step], index: int) -> bool:
    """Each ring is a stage. An attribute's contributions and its Shapley value form one stage."""
    if isinstance(steps[index], ContributionComputed):
        return False
    return isinstance(steps[index], RingTested) or is_last_of_tag(steps, index)


LESSON = Lesson(
    slug="local-explanations",
    title=_("Explaining one prediction"),
    summary=_(
        "Why this answer? Fit a local line, share out the credit, or find the least that would change it."
    ),
    keywords=_("explainability XAI local LIME SHAP Shapley counterfactual surrogate interpretability"),
    params_type=LocalParams,
    presets=PRESETS,
    build_problem=LocalProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=lambda problem: VIEW_TYPES[problem.params.method],
    form_type=LocalForm,
    iteration_label=_("stage"),
    is_iteration_end=is_stage_end,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    data_import=replace(TABLE_IMPORT, convert_columns=convert_columns),
    create_benchmark_params=lambda fraction: create_benchmark_table(fraction) | {"method": "shapley"},
    thumbnail_position=1,
)
