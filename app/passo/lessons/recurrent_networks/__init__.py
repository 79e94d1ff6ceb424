"""An RNN and an LSTM that learn to recall the first input of a sequence."""

from collections.abc import Sequence
from random import Random

from passo.algorithms.recurrent_networks import RecurrentStep, WeightsUpdated
from passo.lessons.recurrent_networks.problem import (
    MAX_LENGTH,
    RecurrentForm,
    RecurrentParams,
    RecurrentProblem,
)
from passo.lessons.recurrent_networks.run import (
    build_result,
    generate_batch_steps,
    generate_steps,
    get_batch_key,
)
from passo.lessons.recurrent_networks.view import ACCURACY, RecurrentView
from passo.sdk import Batching, Lesson, ParamUpdates, Preset, _, create_seed_variant, is_last_of_tag


def is_iteration_end(steps: Sequence[RecurrentStep], index: int) -> bool:
    return isinstance(steps[index], WeightsUpdated) or is_last_of_tag(steps, index)


def create_variant(problem: RecurrentProblem, rng: Random) -> ParamUpdates:
    """Another seed, which also draws the noise inputs that the user may have set."""
    return {**create_seed_variant(problem, rng), "noises": None}


def create_benchmark_params(fraction: float) -> ParamUpdates:
    return {"cell": "lstm", "length": round(MAX_LENGTH * fraction), "forget": 5}


PRESETS = (
    Preset("vanishing", _("The error vanishes, and the RNN forgets")),
    Preset("short", _("A short sequence is learnt"), {"length": 3}),
    Preset("lstm", _("The LSTM remembers"), {"cell": "lstm"}),
    Preset("leaky", _("A half-shut forget gate forgets too"), {"cell": "lstm", "forget": 0}),
    Preset(
        "exploding",
        _("The error explodes"),
        {"cell": "linear", "recurrent": 1.8, "seed": 3, "noise": 3, "iterations": 20, "rate": 0.01},
    ),
)

LESSON = Lesson(
    slug="recurrent-networks",
    title=_("Recurrent networks"),
    summary=_("Unroll a network through time, see its error vanish, and see an LSTM's gates keep a memory."),
    keywords=_("RNN LSTM sequence backpropagation through time BPTT vanishing exploding gradient gates"),
    params_type=RecurrentParams,
    presets=PRESETS,
    build_problem=RecurrentProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=RecurrentView,
    form_type=RecurrentForm,
    iteration_label=_("iteration"),
    is_iteration_end=is_iteration_end,
    metric=ACCURACY,
    comparison_presets=(Preset("lstm-pair", _("RNN and LSTM"), {}, {"cell": "lstm"}),),
    create_variant=create_variant,
    get_training_progress=lambda problem, step: step.iteration / problem.params.iterations,
    batching=Batching(get_batch_key, generate_batch_steps),
    create_benchmark_params=create_benchmark_params,
    thumbnail_position=0.4,
)
