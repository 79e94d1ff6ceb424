"""The backpropagation lesson's parameters."""

from collections.abc import Callable, Mapping
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from passo.algorithms.backpropagation import Loss
from passo.problems.samples import SOURCES, create_fixed_source
from passo.sdk import MAX_POINTS, Floats, FormField, Seed, _
from passo.sdk.networks import LearningRate
from passo.sdk.points import ClassificationParams, create_data_field

FeatureGroup = Literal["plain", "squares", "product", "sines", "all"]
HiddenActivation = Literal["sigmoid", "tanh", "relu", "leaky", "elu", "maxout", "linear"]
MAX_HIDDEN_LAYERS = 6
MAX_LAYER_SIZE = 12
MAX_INITIAL_WEIGHT = 1000  # in magnitude


class Feature(NamedTuple):
    """An input of the network."""

    group: FeatureGroup  # the value of the parameter `inputs` that adds it
    compute: Callable[[Floats], Floats]  # from points, shape (n, 2), to values, shape (n,)


BACKPROPAGATION_SOURCES = {
    "corners": create_fixed_source(
        _("XOR's four corners"), [(1, 1), (0, 1), (1, 0), (0, 0)], [0, 1, 1, 0], classes=("0", "1")
    ),
    **SOURCES,
}
FEATURES: Mapping[str, Feature] = {
    "x₁": Feature("plain", lambda x: x[:, 0]),
    "x₂": Feature("plain", lambda x: x[:, 1]),
    "x₁²": Feature("squares", lambda x: x[:, 0] ** 2),
    "x₂²": Feature("squares", lambda x: x[:, 1] ** 2),
    "x₁x₂": Feature("product", lambda x: x[:, 0] * x[:, 1]),
    "sin x₁": Feature("sines", lambda x: np.sin(x[:, 0])),
    "sin x₂": Feature("sines", lambda x: np.sin(x[:, 1])),
}
FEATURE_GROUP_LABELS = {
    "plain": _("x₁ and x₂"),
    "squares": _("Also their squares"),
    "product": _("Also their product"),
    "sines": _("Also their sines"),
    "all": _("All of these"),
}
ACTIVATION_LABELS = {
    "sigmoid": _("Sigmoid"),
    "tanh": "tanh",
    "relu": "ReLU",
    "leaky": "Leaky ReLU",
    "elu": "ELU",
    "maxout": "Maxout",
    "linear": _("Linear"),
}
UPDATE_MODE_LABELS = {
    "online": _("Online (each example)"),
    "mini-batch": _("Mini-batch"),
    "batch": _("Batch (each epoch)"),
}
LOSS_LABELS = {"squared": _("Squared error"), "cross-entropy": _("Cross-entropy")}


class BackpropagationParams(ClassificationParams):
    shape: Annotated[
        Literal["corners", "xor", "rings", "spirals", "apart", "moons", "noisy", "three", "long-wave"],
        create_data_field(BACKPROPAGATION_SOURCES, "weights"),
    ] = "corners"
    hidden: Annotated[
        Annotated[list[Annotated[int, Field(ge=0, le=MAX_LAYER_SIZE)]], Field(max_length=MAX_HIDDEN_LAYERS)]
        | None,
        FormField(
            _("Hidden units"), is_primary=True, notation="vector", placeholder="8; 4", resets=("weights",)
        ),
    ] = Field([2])
    activation: Annotated[
        HiddenActivation, FormField(_("Activation"), is_primary=True, choices=ACTIVATION_LABELS)
    ] = "sigmoid"
    rate: Annotated[LearningRate, FormField(_("Rate η"), is_primary=True)] = 2
    epochs: Annotated[int, Field(ge=1, le=50_000), FormField(_("Most epochs"))] = 500
    worked: Annotated[
        int, Field(ge=0, le=50_000), FormField(_("Show the arithmetic in epoch (0 for none)"))
    ] = 1
    update: Annotated[
        Literal["online", "mini-batch", "batch"],
        FormField(_("Update the weights"), choices=UPDATE_MODE_LABELS),
    ] = "online"
    batch: Annotated[int, Field(ge=1, le=MAX_POINTS), FormField(_("Mini-batch size"))] = 20
    loss: Annotated[Loss, FormField(_("Error function"), choices=LOSS_LABELS)] = "squared"
    momentum: Annotated[float, Field(ge=0, lt=1), FormField(_("Momentum α"))] = 0
    decay: Annotated[float, Field(ge=0, le=10), FormField(_("Weight decay λ"))] = 0
    penalty: Annotated[Literal["l2", "l1"], FormField(_("Penalty"), choices={"l2": "L2", "l1": "L1"})] = "l2"
    dropout: Annotated[float, Field(ge=0, le=0.9), FormField(_("Dropout"))] = 0
    patience: Annotated[
        int, Field(ge=0, le=50_000), FormField(_("Early stopping: epochs to wait (0 for never)"))
    ] = 0
    goal: Annotated[float, Field(ge=0, le=1e6), FormField(_("Stop when E is below"))] = 0.005
    validation: Annotated[
        Annotated[float, Field(ge=0, le=0.9)] | None, FormField(_("Share for validation"))
    ] = None
    inputs: Annotated[
        FeatureGroup, FormField(_("Inputs"), choices=FEATURE_GROUP_LABELS, resets=("weights", "without"))
    ] = "plain"
    without: Annotated[
        Annotated[list[Annotated[str, Field(max_length=8)]], Field(max_length=len(FEATURES))] | None,
        FormField(_("Inputs to leave out, one to a line"), notation="lines", resets=("weights",)),
    ] = None
    noise: Annotated[float, Field(ge=0, le=3), FormField(_("Added noise"))] = 0
    seed: Annotated[Seed, FormField(_("Seed"), resets=("weights",))] = 4
    weights: Annotated[
        Annotated[
            list[Annotated[float, Field(ge=-MAX_INITIAL_WEIGHT, le=MAX_INITIAL_WEIGHT)]],
            Field(max_length=2000),
        ]
        | None,
        FormField(_("First weights"), notation="vector"),
    ] = None
