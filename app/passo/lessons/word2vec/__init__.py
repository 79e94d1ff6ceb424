"""Word embeddings, learnt with skip-gram or CBOW."""

from passo.lessons.word2vec.problem import Word2VecForm, Word2VecParams, Word2VecProblem
from passo.lessons.word2vec.run import build_result, generate_batch_steps, generate_steps, get_batch_key
from passo.lessons.word2vec.view import LOSS, Word2VecView
from passo.sdk import Batching, Lesson, ParamUpdates, Preset, _, create_seed_variant
from passo.sdk.text import create_benchmark_text


def create_benchmark_params(fraction: float) -> ParamUpdates:
    return create_benchmark_text(fraction) | {"dimensions": 8, "epochs": 10}


PRESETS = (
    Preset("skip-gram", _("Skip-gram: a word predicts its neighbours")),
    Preset("cbow", _("CBOW: the neighbours predict a word"), {"method": "cbow"}),
    Preset("english", _("The same, in English"), {"corpus": "animals"}),
    Preset(
        "opposites",
        _("Opposites end up together"),
        {"corpus": "opostos", "epochs": 60, "window": 1, "word": "quente"},
    ),
    Preset("diverges", _("Too high a rate"), {"rate": 5}),
)
COMPARISON_PRESETS = (
    Preset("method-pair", _("Skip-gram and CBOW"), {}, {"method": "cbow"}),
    Preset("window-pair", _("A narrow and a wide window"), {"window": 1}, {"window": 2}),
)

LESSON = Lesson(
    slug="word2vec",
    title=_("Word2vec"),
    summary=_("Slide a window over a text, and watch words that keep the same company draw together."),
    keywords=_("word embeddings vectors skip-gram CBOW language NLP"),
    params_type=Word2VecParams,
    presets=PRESETS,
    build_problem=Word2VecProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=Word2VecView,
    form_type=Word2VecForm,
    iteration_label=_("epoch"),
    iteration_end_tags=("epoch",),
    metric=LOSS,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_seed_variant,
    get_training_progress=lambda problem, step: step.epoch / problem.params.epochs,
    batching=Batching(get_batch_key, generate_batch_steps),
    create_benchmark_params=create_benchmark_params,
    thumbnail_position=1,
)
