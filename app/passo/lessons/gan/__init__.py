"""A generative adversarial network on a line."""

from passo.lessons.gan.problem import GanParams, GanProblem
from passo.lessons.gan.run import build_result, generate_batch_steps, generate_steps, get_batch_key
from passo.lessons.gan.view import DISTANCE, GanView
from passo.sdk import Batching, Lesson, ParamUpdates, Preset, _, create_seed_variant

STRONG_DISCRIMINATOR = {"turns_d": 3, "rate_d": 0.3, "rounds": 800, "seed": 1}
TWO_PEAKS = STRONG_DISCRIMINATOR | {"peaks": [-1.2, 1.2], "spread": 0.25, "start": 0, "rate_g": 0.05}
DISTANT_PEAK = STRONG_DISCRIMINATOR | {"peaks": [2], "spread": 0.3, "start": -2}
PRESETS = (
    Preset("equilibrium", _("To equilibrium: D = ½")),
    Preset("two", _("Two peaks, both learnt"), TWO_PEAKS),
    Preset("collapse", _("Mode collapse"), TWO_PEAKS | {"turns_d": 1, "turns_g": 3, "rate_d": 0.02}),
    Preset("saturated", _("A sure D gives no gradient"), DISTANT_PEAK | {"loss": "minimax"}),
)
COMPARISON_PRESETS = (
    Preset("loss-pair", _("The generator's two aims"), DISTANT_PEAK, {"loss": "minimax"}),
    Preset(
        "collapse-pair",
        _("A quick and a slow discriminator"),
        TWO_PEAKS,
        {"rate_d": 0.02, "turns_d": 1, "turns_g": 3},
    ),
)


def create_benchmark_params(fraction: float) -> ParamUpdates:
    return TWO_PEAKS | {"peaks": [-2, 0, 2], "rounds": round(5000 * fraction)}


LESSON = Lesson(
    slug="gan",
    title=_("Generative adversarial networks"),
    summary=_("A forger and a detective take turns, until the fakes match the data, or collapse."),
    keywords=_("GAN generator discriminator minimax Nash equilibrium mode collapse"),
    params_type=GanParams,
    presets=PRESETS,
    build_problem=GanProblem,
    generate_steps=generate_steps,
    batching=Batching(get_batch_key, generate_batch_steps),
    build_result=build_result,
    view_type=GanView,
    iteration_label=_("round"),
    iteration_end_tags=("generate",),
    metric=DISTANCE,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_seed_variant,
    get_training_progress=lambda problem, step: step.t / problem.params.rounds,
    create_benchmark_params=create_benchmark_params,
    steps_per_second=2,
    thumbnail_position=0.3,
)
