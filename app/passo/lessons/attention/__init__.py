"""Self-attention, word by word."""

from passo.lessons.attention.form import AttentionForm
from passo.lessons.attention.problem import AttentionParams, AttentionProblem
from passo.lessons.attention.run import (
    build_result,
    generate_batch_steps,
    generate_steps,
    get_batch_key,
    get_training_progress,
)
from passo.lessons.attention.view import MAX_ATTENTION_WEIGHT, AttentionView
from passo.sdk import Batching, Lesson, Preset, _, create_seed_variant
from passo.sdk.text import create_benchmark_text

LESSON = Lesson(
    slug="attention",
    title=_("Attention"),
    summary=_("Match queries with keys, mix the values, and see one word change with its context."),
    keywords=_("self-attention transformer BERT query key value softmax masked language model LLM GPT"),
    params_type=AttentionParams,
    presets=(
        Preset("banco", _("“banco” changes with its context")),
        Preset("bank", _("“bank”, in English"), {"corpus": "bank"}),
        Preset(
            "masked",
            _("Guess a masked word"),
            {"sentence": "sentei no banco da praça florida", "masked": "praça"},
        ),
        Preset("untrained", _("Untrained, it looks anywhere"), {"iterations": 1}),
        Preset("order", _("Word order is lost"), {"other": "o dinheiro foi ao banco sacar cliente"}),
    ),
    comparison_presets=(
        Preset("training-pair", _("Trained and barely trained"), {}, {"iterations": 10}),
        Preset("scale-pair", _("With and without scaling"), {}, {"scaled": False}),
    ),
    build_problem=AttentionProblem,
    generate_steps=generate_steps,
    batching=Batching(get_batch_key, generate_batch_steps),
    build_result=build_result,
    view_type=AttentionView,
    form_type=AttentionForm,
    iteration_label=_("word"),
    iteration_end_tags=("train", "project", "sum", "context"),
    metric=MAX_ATTENTION_WEIGHT,
    create_variant=create_seed_variant,
    get_training_progress=get_training_progress,
    create_benchmark_params=create_benchmark_text,
    thumbnail_position=0.9,
)
