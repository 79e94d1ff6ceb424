"""The neuron lesson's parameters: fixed weights for a gate or the memory cell, and points for a rule."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Literal, NamedTuple

from numpy.typing import ArrayLike
from pydantic import Field

from passo.problems.samples import SOURCES, create_fixed_source, create_gaussian_source
from passo.sdk import MAX_CLASSES, Floats, FormField, Pair, _
from passo.sdk.networks import LearningRate
from passo.sdk.points import ClassificationParams, create_data_field


class Gate(NamedTuple):
    """A built-in threshold unit."""

    title: str  # untranslated
    weights: Sequence[float]
    threshold: float
    compute_targets: Callable[[Floats], ArrayLike] | None = None  # the desired output for each row of inputs
    rows: Sequence[Sequence[int]] = ()  # by default, the whole truth table


GATES: Mapping[str, Gate] = {
    "and": Gate("AND", (1, 1), 2, lambda x: x.all(axis=1)),
    "or": Gate("OR", (1, 1), 1, lambda x: x.any(axis=1)),
    "not": Gate("NOT", (-1,), 0, lambda x: ~x.any(axis=1)),
    "nand": Gate("NAND", (-1, -1), -1, lambda x: ~x.all(axis=1)),
    "majority": Gate(_("Majority"), (1, 1, 1), 2, lambda x: x.mean(axis=1) > 0.5),
    "xor": Gate("XOR", (1, 1), 1, lambda x: x.sum(axis=1) % 2),
    "free": Gate(_("No target"), (1, -1, 1, 1), 0, rows=[(1, 1, 0, 1), (0, 1, 0, 0), (0, 1, 1, 0)]),
}
MEMORY_CELL = Gate("", (1, -1, 1), 1, rows=[(0, 0), (1, 0), (0, 0), (0, 0), (0, 1), (0, 0)])
MODEL_LABELS = {
    "gate": _("Logic gate"),
    "memory": _("Memory cell"),
    "hebb": _("Hebbian rule"),
    "delta": _("Delta rule"),
    "widrow-hoff": _("Widrow-Hoff rule"),
    "correlation": _("Correlation rule"),
    "winner": _("Winner-take-all"),
}
NEURON_SOURCES = {
    "four": create_fixed_source(_("Four points"), [(2, 1), (-1, -2), (1, 2), (-2, 0.5)], [1, 0, 1, 0]),
    "fan": create_gaussian_source(
        _("Three clusters in a fan"), [(-1.7, 1.2), (0, 2.2), (1.7, 1.2)], 0.25, [0, 1, 2], 21
    ),
    **SOURCES,
}
GATE_FIELDS = ("weights", "threshold", "rows")
MAX_INPUTS = 5
Weight = Annotated[float, Field(ge=-1000, le=1000)]


class NeuronParams(ClassificationParams):
    model: Annotated[
        Literal["gate", "memory", "hebb", "delta", "widrow-hoff", "correlation", "winner"],
        FormField(_("Neuron"), is_primary=True, choices=MODEL_LABELS, resets=(*GATE_FIELDS, "first")),
    ] = "gate"
    gate: Annotated[
        Literal["and", "or", "not", "nand", "majority", "xor", "free"],
        FormField(
            _("Gate"),
            is_primary=True,
            choices={name: gate.title for name, gate in GATES.items()},
            resets=GATE_FIELDS,
        ),
    ] = "and"
    threshold: Annotated[Weight | None, FormField(_("Threshold T"), is_primary=True)] = None
    weights: Annotated[
        Annotated[list[Weight], Field(max_length=MAX_INPUTS)] | None,
        FormField(_("Weights"), is_primary=True, notation="reals"),
    ] = None
    rows: Annotated[
        Annotated[
            list[Annotated[list[Annotated[int, Field(ge=0, le=1)]], Field(max_length=MAX_INPUTS)]],
            Field(max_length=64),
        ]
        | None,
        FormField(_("Inputs (0 or 1), a row at a time"), notation="rows"),
    ] = None
    shape: Annotated[Literal["four", "apart", "mixed", "three", "fan"], create_data_field(NEURON_SOURCES)] = (
        "four"
    )
    rate: Annotated[LearningRate, FormField(_("Rate η"), is_primary=True)] = 0.1
    epochs: Annotated[int, Field(ge=1, le=100), FormField(_("Epochs"), is_primary=True)] = 5
    bias: Annotated[bool, FormField(_("Add a bias"))] = False
    first: Annotated[
        Annotated[list[Pair], Field(max_length=MAX_CLASSES)] | None,
        FormField(_("First weights, a neuron to a line"), notation="rows"),
    ] = None
