"""The threshold unit or the training set that the neuron lesson's parameters describe, and their form."""

from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from passo.algorithms.arrays import argmax_with_tolerance
from passo.lessons.neuron.params import GATE_FIELDS, GATES, MEMORY_CELL, NEURON_SOURCES, Gate, NeuronParams
from passo.sdk import Floats, InputError, _
from passo.sdk.points import ClassificationProblem, PointForm

RULE_FIELDS = ("shape", "seed", "points", "labels", "rate", "epochs", "bias", "first")
DEFAULT_WEIGHTS = [(0.5, -0.5)]
DEFAULT_COMPETING_WEIGHTS = [(1, 0), (-1, 0), (0, 1)]


class NeuronProblem(ClassificationProblem[NeuronParams]):
    """A threshold unit uses `w`, `T` and `input_rows`. A rule uses `initial_W`, `inputs` and `targets`."""

    sources = NEURON_SOURCES

    def validate(self) -> None:
        super().validate()
        if self.is_learning:
            return
        input_count = self.input_count
        if input_count == 0 or any(len(row) != input_count for row in self.params.rows or ()):
            message = _(
                "Each row needs {n} inputs, to match the weights. The memory cell's last weight is its loop."
            )
            raise InputError(message, field="rows" if input_count else "weights", n=max(input_count, 1))

    @property
    def is_learning(self) -> bool:
        return self.params.model not in ("gate", "memory")

    @property
    def is_memory(self) -> bool:
        return self.params.model == "memory"

    @property
    def is_competitive(self) -> bool:
        return self.params.model == "winner"

    @property
    def is_supervised(self) -> bool:
        return self.params.model not in ("hebb", "winner")

    @property
    def gate(self) -> Gate:
        return MEMORY_CELL if self.is_memory else GATES[self.params.gate]

    @cached_property
    def w(self) -> Floats:
        """The threshold unit's weights. The memory cell's last one is on its feedback loop."""
        return np.array(self.params.weights or self.gate.weights, dtype=float)

    @property
    def T(self) -> float:
        """The threshold."""
        return self.gate.threshold if self.params.threshold is None else self.params.threshold

    @property
    def input_count(self) -> int:
        """The number of the threshold unit's inputs, without the feedback loop."""
        return len(self.w) - 1 if self.is_memory else len(self.w)

    @cached_property
    def input_rows(self) -> Floats:
        """The user's rows, or else the gate's if they fit the weights, or else the whole truth table."""
        gate_rows = [row for row in self.gate.rows if len(row) == self.input_count]
        rows = self.params.rows or gate_rows or list(product((0, 1), repeat=self.input_count))
        return np.array(rows, dtype=float)

    @cached_property
    def target_outputs(self) -> list[int]:
        """The desired output for each of `input_rows`. Empty if the gate has no target."""
        if self.gate.compute_targets is None:
            return []
        return [int(target) for target in np.asarray(self.gate.compute_targets(self.input_rows))]

    @cached_property
    def inputs(self) -> Floats:
        """The points, followed by a column of ones if the neuron has a bias."""
        if self.params.bias and not self.is_competitive:
            return np.column_stack([self.sample.x, np.ones(len(self.sample.x))])
        return self.sample.x

    @cached_property
    def targets(self) -> Floats:
        """Each point's d: +1 for class 1, and −1 for every other class."""
        return np.where(self.sample.y == 1, 1.0, -1.0)

    @cached_property
    def initial_W(self) -> Floats:
        """The initial weights, shape (neurons, inputs). A bias starts at 0."""
        if self.is_competitive:
            return np.array(self.params.first or DEFAULT_COMPETING_WEIGHTS, dtype=float)
        W = np.zeros((1, self.inputs.shape[1]))
        W[0, :2] = (self.params.first or DEFAULT_WEIGHTS)[0]
        return W

    def compute_metric(self, W: Floats) -> float:
        """The mean distance to the winning neuron, the norm of w, or half the mean squared error, by rule."""
        if self.params.model in ("hebb", "correlation"):
            return float(np.linalg.norm(W))
        nets = self.inputs @ W.T
        if self.is_competitive:
            return float(np.linalg.norm(self.inputs - W[argmax_with_tolerance(nets)], axis=1).mean())
        outputs = np.tanh(nets) if self.params.model == "delta" else nets
        return float(np.mean((self.targets - outputs[:, 0]) ** 2) / 2)


class NeuronForm(PointForm[NeuronProblem]):
    def get_hidden_fields(self) -> set[str]:
        if not self.problem.is_learning:
            return {*RULE_FIELDS, "gate"} if self.problem.is_memory else set(RULE_FIELDS)
        hidden_fields = super().get_hidden_fields() | {"gate", *GATE_FIELDS}
        if self.problem.is_competitive:
            hidden_fields.add("bias")
        return hidden_fields

    def get_display_value(self, name: str) -> Any:
        problem = self.problem
        if name == "first":
            return problem.initial_W[:, :2].tolist()
        if name in GATE_FIELDS and not problem.is_learning:
            rows = problem.input_rows.astype(int).tolist()
            return {"weights": problem.w.tolist(), "threshold": problem.T, "rows": rows}[name]
        return super().get_display_value(name)
