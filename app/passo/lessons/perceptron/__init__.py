"""The perceptron learning rule."""

from passo.lessons.perceptron.data_import import DATA_IMPORT, create_benchmark_params
from passo.lessons.perceptron.problem import PerceptronForm, PerceptronParams, PerceptronProblem
from passo.lessons.perceptron.run import build_result, create_variant, generate_steps, get_training_progress
from passo.lessons.perceptron.view import MISTAKE_COUNT, PerceptronView
from passo.sdk import Lesson, Preset, _
from passo.sdk.previews import has_many_rows

PRESETS = (
    Preset("six-points", _("Six points, by hand")),
    Preset(
        "worked-step",
        _("One step, worked out"),
        {"points": [[2, 3], [-2, 1], [1, -2]], "labels": [1, -1, -1], "weights": [0.1, -0.2], "bias": 0.3},
    ),
    Preset("and", _("AND is separable"), {"shape": "and"}),
    Preset("or", _("OR is separable"), {"shape": "or"}),
    Preset("xor", _("XOR goes round in a cycle"), {"shape": "xor"}),
    Preset("apart", _("Any line that separates will do"), {"shape": "apart"}),
    Preset("mixed", _("Overlapping classes never settle"), {"shape": "mixed", "epochs": 20}),
)
COMPARISON_PRESETS = (
    Preset(
        "rate-pair", _("Two rates, from the same weights"), {"weights": [-2, 1], "bias": 1}, {"rate": 0.1}
    ),
    Preset("gate-pair", _("AND and XOR"), {"shape": "and"}, {"shape": "xor"}),
)

LESSON = Lesson(
    slug="perceptron",
    title=_("The perceptron"),
    summary=_("One neuron turns its boundary a little after each mistake, until it makes no more."),
    keywords=_("neural network neuron Rosenblatt"),
    params_type=PerceptronParams,
    presets=PRESETS,
    build_problem=PerceptronProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=PerceptronView,
    form_type=PerceptronForm,
    iteration_label=_("epoch"),
    iteration_end_tags=("epoch",),
    metric=MISTAKE_COUNT,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    data_import=DATA_IMPORT,
    get_training_progress=get_training_progress,
    is_slow=has_many_rows,
    create_benchmark_params=create_benchmark_params,
    thumbnail_position=1,
)
