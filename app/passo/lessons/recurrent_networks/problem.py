"""The recurrent lesson's parameters, problem and form."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.cue_sequences import draw_sequences
from passo.algorithms.recurrent_networks import Cell, LinearCell, LstmCell, SimpleCell
from passo.sdk import Floats, Form, FormField, Params, Problem, Seed, _, create_rng
from passo.sdk.networks import Iterations

CELL_LABELS = {"rnn": _("RNN (tanh)"), "linear": _("RNN (linear)"), "lstm": "LSTM"}
MAX_LENGTH = 40


class RecurrentParams(Params):
    cell: Annotated[
        Literal["rnn", "linear", "lstm"], FormField(_("Cell"), is_primary=True, choices=CELL_LABELS)
    ] = "rnn"
    length: Annotated[
        int, Field(ge=2, le=MAX_LENGTH), FormField(_("Length"), is_primary=True, resets=("noises",))
    ] = 12
    recurrent: Annotated[float, Field(ge=-3, le=3), FormField(_("First w"), is_primary=True)] = 0.3
    forget: Annotated[float, Field(ge=-10, le=10), FormField(_("First forget bias"), is_primary=True)] = 3
    iterations: Iterations = 300
    rate: Annotated[float, Field(gt=0, le=2), FormField(_("Rate η"))] = 0.5
    noise: Annotated[float, Field(ge=0, le=3), FormField(_("Largest noise"), resets=("noises",))] = 1
    seed: Annotated[Seed, FormField(_("Seed"), resets=("noises",))] = 1
    positive: Annotated[bool, FormField(_("The cue on screen is +1"))] = True
    noises: Annotated[
        Annotated[list[Annotated[float, Field(ge=-9, le=9)]], Field(max_length=MAX_LENGTH)] | None,
        FormField(_("The noise on screen"), notation="reals"),
    ] = None


class RecurrentProblem(Problem[RecurrentParams]):
    @property
    def is_lstm(self) -> bool:
        return self.params.cell == "lstm"

    @cached_property
    def cell(self) -> Cell:
        if self.is_lstm:
            return LstmCell(self.params.forget)
        return SimpleCell("tanh") if self.params.cell == "rnn" else LinearCell()

    def initialize_weights(self, rng: np.random.Generator) -> Floats:
        return self.cell.initialize_weights(0 if self.is_lstm else self.params.recurrent, rng)

    @property
    def cue(self) -> int:
        """The first input of `example`."""
        return 1 if self.params.positive else -1

    @cached_property
    def example(self) -> Floats:
        """The sequence on screen, of shape (length, 1, 2). Training draws its own sequences."""
        params = self.params
        x, _d = draw_sequences(1, params.length, params.noise, create_rng(params.seed, "data"))
        x[0, 0, 0] = self.cue
        user_noises = (params.noises or [])[: params.length - 1]
        x[1 : 1 + len(user_noises), 0, 1] = user_noises
        return x

    @property
    def noises(self) -> list[float]:
        """The inputs of `example` after the cue."""
        return list(self.example[1:, 0, 1].tolist())

    def get_input(self, t: int) -> float:
        """The input of `example` at time `t`, from 1: the cue, and afterwards the noise."""
        return float(self.example[t - 1, 0].sum())


class RecurrentForm(Form[RecurrentProblem]):
    def get_hidden_fields(self) -> set[str]:
        return {"recurrent" if self.problem.is_lstm else "forget"}

    def get_display_value(self, name: str) -> Any:
        return self.problem.noises if name == "noises" else super().get_display_value(name)
