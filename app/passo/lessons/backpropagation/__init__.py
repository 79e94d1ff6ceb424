"""A multilayer perceptron, trained by backpropagation."""

from typing import Any

from passo.lessons.backpropagation.params import BackpropagationParams
from passo.lessons.backpropagation.problem import BackpropagationForm, BackpropagationProblem
from passo.lessons.backpropagation.run import (
    build_result,
    create_variant,
    generate_batch_steps,
    generate_steps,
    get_batch_key,
    get_training_progress,
)
from passo.lessons.backpropagation.view import BackpropagationView
from passo.sdk import Batching, Lesson, ParamUpdates, Preset, _
from passo.sdk.points import create_benchmark_classification, create_classification_import

MINI_BATCH: dict[str, Any] = {
    "activation": "tanh",
    "update": "mini-batch",
    "loss": "cross-entropy",
    "rate": 0.1,
    "worked": 0,
    "goal": 0.02,
}
SPIRALS = MINI_BATCH | {"shape": "spirals", "hidden": [8, 8], "momentum": 0.9, "batch": 40}
NOISY = MINI_BATCH | {
    "shape": "noisy",
    "hidden": [12, 12],
    "momentum": 0.9,
    "batch": 40,
    "validation": 0.5,
    "epochs": 800,
    "goal": 0,
}
DEEP = SPIRALS | {"shape": "rings", "hidden": [4] * 6, "activation": "sigmoid", "epochs": 200, "rate": 0.05}

PRESETS = (
    Preset("xor", _("XOR, every number worked out")),
    Preset(
        "rings", _("Three lines make a circle"), MINI_BATCH | {"shape": "rings", "hidden": [3], "rate": 0.5}
    ),
    Preset("spirals", _("Two layers learn a spiral"), SPIRALS),
    Preset(
        "three",
        _("Three classes: ReLU and softmax"),
        MINI_BATCH | {"shape": "three", "hidden": [4], "activation": "relu", "epochs": 100},
    ),
    Preset(
        "wave",
        _("Regression: a sum of steps"),
        MINI_BATCH
        | {
            "shape": "long-wave",
            "hidden": [4],
            "momentum": 0.9,
            "rate": 0.03,
            "epochs": 200,
        },
    ),
    Preset(
        "squares",
        _("Good inputs need no hidden layer"),
        MINI_BATCH | {"shape": "rings", "hidden": [0], "inputs": "squares", "rate": 0.5},
    ),
    Preset(
        "linear",
        _("Linear layers stay a line"),
        MINI_BATCH | {"shape": "rings", "hidden": [4, 4], "activation": "linear", "epochs": 60},
    ),
    Preset("stuck", _("Stuck in a local minimum"), {"seed": 1, "worked": 0}),
    Preset("deep", _("Deep sigmoids barely learn"), DEEP),
    Preset("overfit", _("Overfitting"), NOISY),
    Preset("early", _("Early stopping"), NOISY | {"patience": 40}),
    Preset("decay", _("Weight decay"), NOISY | {"decay": 0.02}),
    Preset("dropout", _("Dropout"), NOISY | {"dropout": 0.5}),
    Preset(
        "diverges",
        _("Too high a rate"),
        MINI_BATCH
        | {"shape": "long-wave", "hidden": [4], "activation": "tanh", "update": "batch", "rate": 1.5},
    ),
)
COMPARISON_PRESETS = (
    Preset("online-pair", _("Online and batch"), {"worked": 0}, {"update": "batch"}),
    Preset("momentum-pair", _("Without and with momentum"), SPIRALS | {"momentum": 0}, {"momentum": 0.9}),
    Preset("relu-pair", _("Deep sigmoid and deep ELU"), DEEP, {"activation": "elu"}),
    Preset("decay-pair", _("Without and with weight decay"), NOISY, {"decay": 0.02}),
)


def create_benchmark_params(fraction: float) -> ParamUpdates:
    return create_benchmark_classification(fraction) | SPIRALS | {"epochs": 200, "goal": 0}


LESSON = Lesson(
    slug="backpropagation",
    title=_("Backpropagation"),
    summary=_("Send an example forward and its error back, and watch hidden units bend the boundary."),
    keywords=_(
        "MLP multilayer perceptron neural network playground dropout momentum early stopping ReLU activation function"
    ),
    params_type=BackpropagationParams,
    presets=PRESETS,
    build_problem=BackpropagationProblem,
    generate_steps=generate_steps,
    batching=Batching(get_batch_key, generate_batch_steps),
    build_result=build_result,
    view_type=BackpropagationView,
    form_type=BackpropagationForm,
    iteration_label=_("epoch"),
    iteration_end_tags=("epoch",),
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    data_import=create_classification_import(
        is_class_optional=True, **MINI_BATCH, hidden=[8, 8], epochs=200, weights=None
    ),
    get_training_progress=get_training_progress,
    create_benchmark_params=create_benchmark_params,
    thumbnail_position=1,
    thumbnail_preset="spirals",
)
