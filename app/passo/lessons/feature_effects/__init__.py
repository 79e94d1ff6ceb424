"""Which attributes a model uses, and how: permutation importance and partial dependence."""

from collections.abc import Sequence

from passo.algorithms.feature_effects import Shuffled
from passo.lessons.feature_effects.dependence.view import DependenceView
from passo.lessons.feature_effects.importance.view import ImportanceView
from passo.lessons.feature_effects.problem import EffectsForm, EffectsParams, EffectsProblem
from passo.lessons.feature_effects.run import build_result, generate_steps
from passo.sdk import Lesson, Preset, Step, View, _, create_seed_variant, is_last_of_tag
from passo.sdk.tables import create_benchmark_table, create_table_import

NETWORK_DEPENDENCE = {"method": "dependence", "model": "network"}
PRESETS = (
    Preset("permutation", _("Which columns does it need?")),
    Preset("twins", _("A twin column hides importance"), {"dataset": "twins"}),
    Preset("dependence", _("From ICE curves to their mean"), NETWORK_DEPENDENCE),
    Preset("steps", _("A tree answers in steps"), {"method": "dependence"}),
    Preset("hidden", _("The mean hides opposite effects"), NETWORK_DEPENDENCE | {"dataset": "doses"}),
)
COMPARISON_PRESETS = (
    Preset("twins-pair", _("Two models on twin columns"), {"dataset": "twins"}, {"model": "logistic"}),
    Preset("model-pair", _("A network and a tree"), NETWORK_DEPENDENCE, {"model": "tree"}),
)


def select_view_type(problem: EffectsProblem) -> type[View[EffectsProblem, Step]]:
    return DependenceView if problem.params.method == "dependence" else ImportanceView


def is_stage_end(steps: Sequence[Step], index: int) -> bool:
    """An attribute's shuffles and its importance form one stage."""
    return not isinstance(steps[index], Shuffled) and is_last_of_tag(steps, index)


LESSON = Lesson(
    slug="feature-effects",
    title=_("Feature importance and effects"),
    summary=_("Shuffle a column to see whether the model needs it, and sweep it to see what it does."),
    keywords=_(
        "explainability XAI global permutation importance partial dependence PDP ICE interpretability"
    ),
    params_type=EffectsParams,
    presets=PRESETS,
    build_problem=EffectsProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=select_view_type,
    form_type=EffectsForm,
    iteration_label=_("stage"),
    is_iteration_end=is_stage_end,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_seed_variant,
    data_import=create_table_import(attribute=1, explained_class=0),
    create_benchmark_params=create_benchmark_table,
    thumbnail_position=1,
    thumbnail_preset="hidden",
)
