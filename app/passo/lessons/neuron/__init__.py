"""The McCulloch-Pitts neuron, and the classical learning rules."""

from passo.lessons.neuron.gate_view import GateView
from passo.lessons.neuron.params import NeuronParams
from passo.lessons.neuron.problem import NeuronForm, NeuronProblem
from passo.lessons.neuron.rule_view import RuleView
from passo.lessons.neuron.run import build_result, create_variant, generate_steps, get_training_progress
from passo.sdk import Lesson, ParamUpdates, Preset, _
from passo.sdk.points import create_benchmark_classification, create_classification_import
from passo.sdk.previews import has_many_rows

THREE_CLUSTERS = {"model": "winner", "shape": "three", "rate": 0.2, "epochs": 3}

PRESETS = (
    Preset("and", _("AND from a threshold")),
    Preset("inhibition", _("Four inputs, one inhibiting"), {"gate": "free"}),
    Preset("xor", _("No threshold gives XOR"), {"gate": "xor"}),
    Preset("memory", _("A loop remembers"), {"model": "memory"}),
    Preset(
        "hebb",
        _("Hebb: weights grow without end"),
        {"model": "hebb", "shape": "apart", "rate": 0.05, "epochs": 2},
    ),
    Preset("delta", _("Delta: down the error's slope"), {"model": "delta", "rate": 0.2}),
    Preset("widrow-hoff", _("Widrow-Hoff: least squares"), {"model": "widrow-hoff"}),
    Preset(
        "diverges",
        _("Widrow-Hoff with too high a rate"),
        {"model": "widrow-hoff", "rate": 2, "epochs": 10},
    ),
    Preset("correlation", _("Correlation: add up the examples"), {"model": "correlation", "epochs": 2}),
    Preset("winner", _("Winners find the clusters"), THREE_CLUSTERS),
    Preset(
        "dead",
        _("A neuron that never wins"),
        THREE_CLUSTERS | {"shape": "fan", "first": [(1, 0.2), (-1, 0.2), (0, -1)]},
    ),
)
COMPARISON_PRESETS = (
    Preset("threshold-pair", _("One threshold for AND, another for OR"), {}, {"gate": "or"}),
    Preset("rule-pair", _("Delta and Widrow-Hoff"), {"model": "delta"}, {"model": "widrow-hoff"}),
)


def select_view_type(problem: NeuronProblem) -> type[RuleView | GateView]:
    return RuleView if problem.is_learning else GateView


def create_benchmark_params(fraction: float) -> ParamUpdates:
    return create_benchmark_classification(fraction) | {"model": "delta", "bias": True, "rate": 0.01}


LESSON = Lesson(
    slug="neuron",
    title=_("The neuron and its rules"),
    summary=_("Build gates and a memory from a threshold, then let five rules find the weights."),
    keywords=_("McCulloch-Pitts Hebb delta Widrow-Hoff LMS Adaline correlation winner-take-all competitive"),
    params_type=NeuronParams,
    presets=PRESETS,
    build_problem=NeuronProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=select_view_type,
    form_type=NeuronForm,
    iteration_label=_("example"),
    iteration_end_tags=("fire", "update", "epoch"),
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    data_import=create_classification_import(model="delta", bias=True, first=[(0, 0)], rate=0.01),
    get_training_progress=get_training_progress,
    is_slow=lambda problem: problem.is_learning and has_many_rows(problem),
    create_benchmark_params=create_benchmark_params,
    thumbnail_position=0.9,
)
