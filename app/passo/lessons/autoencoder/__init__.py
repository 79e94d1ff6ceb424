"""Autoencoders: plain, linear, denoising, sparse and variational."""

from passo.lessons.autoencoder.problem import AutoencoderForm, AutoencoderParams, AutoencoderProblem
from passo.lessons.autoencoder.run import build_result, generate_batch_steps, generate_steps, get_batch_key
from passo.lessons.autoencoder.view import MEAN_ERROR, AutoencoderView
from passo.sdk import Batching, Lesson, Preset, _, create_seed_variant
from passo.sdk.points import create_benchmark_points, create_point_import

PRESETS = (
    Preset("arc", _("Two numbers through one")),
    Preset("linear", _("A linear one finds PCA's line"), {"kind": "linear"}),
    Preset("copy", _("No bottleneck: it only copies"), {"code": 4}),
    Preset("denoising", _("Denoising pulls points back"), {"kind": "denoising"}),
    Preset("sparse", _("Sparse: few units at a time"), {"kind": "sparse", "beta": 0.1}),
    Preset("vae", _("A VAE makes new points"), {"kind": "variational"}),
    Preset("collapse", _("Too much KL: the code says nothing"), {"kind": "variational", "beta": 10}),
)
COMPARISON_PRESETS = (
    Preset("linear-pair", _("Non-linear and linear"), {}, {"kind": "linear"}),
    Preset("beta-pair", _("A small and a large β"), {"kind": "variational"}, {"beta": 2}),
)

LESSON = Lesson(
    slug="autoencoder",
    title=_("Autoencoders"),
    summary=_("Squeeze points through a bottleneck, rebuild them, and make new ones with a VAE."),
    keywords=_("bottleneck encoder decoder latent PCA denoising sparse variational VAE ELBO KL"),
    params_type=AutoencoderParams,
    presets=PRESETS,
    build_problem=AutoencoderProblem,
    generate_steps=generate_steps,
    batching=Batching(get_batch_key, generate_batch_steps),
    build_result=build_result,
    view_type=AutoencoderView,
    form_type=AutoencoderForm,
    iteration_label=_("iteration"),
    iteration_end_tags=("train", "loss"),
    metric=MEAN_ERROR,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_seed_variant,
    data_import=create_point_import(example=None),
    get_training_progress=lambda problem, step: step.iteration / problem.params.iterations,
    create_benchmark_params=create_benchmark_points,
    thumbnail_position=1,
)
