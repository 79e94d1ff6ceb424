"""Gaussian mixtures, fitted by expectation-maximisation."""

from collections.abc import Iterator, Sequence
from random import Random

from passo.algorithms.gaussian_mixture import Collapsed, MixtureStep, record_mixture
from passo.lessons.gaussian_mixture.problem import MixtureForm, MixtureParams, MixtureProblem
from passo.lessons.gaussian_mixture.view import LOG_LIKELIHOOD, MixtureView
from passo.sdk import Lesson, ParamUpdates, Preset, RunResult, _, generate_seed, get_termination_reason
from passo.sdk.points import create_benchmark_points, create_point_import
from passo.sdk.previews import estimate_progress, has_many_rows


def generate_steps(problem: MixtureProblem) -> Iterator[MixtureStep]:
    params = problem.params
    epsilon = params.epsilon if params.covariance == "fixed" else None
    return record_mixture(problem.sample.x, problem.initial_means, epsilon, params.iterations)


def build_result(problem: MixtureProblem, steps: Sequence[MixtureStep]) -> RunResult:
    last = steps[-1]
    values = {
        "weights": last.pi,
        "means": last.mu,
        "covariances": last.Sigma,
        "log_likelihood": last.L,
        "iterations": last.t,
    }
    return RunResult("diverged" if isinstance(last, Collapsed) else get_termination_reason(last), values)


def create_variant(problem: MixtureProblem, rng: Random) -> ParamUpdates:
    return {"seed": generate_seed(rng), "k": len(problem.initial_means), "means": None}


SLANTED = {"shape": "slanted", "means": [[-3, 1], [0, -1], [2, 2]]}
LESSON = Lesson(
    slug="gaussian-mixture",
    title=_("Gaussian mixtures"),
    summary=_("Share each point among several ellipses, refit them to their shares, and repeat."),
    keywords=_("GMM EM expectation-maximisation clustering unsupervised"),
    params_type=MixtureParams,
    presets=(
        Preset("twelve", _("Twelve points, by hand")),
        Preset("slanted", _("Ellipses follow slanting clouds"), SLANTED),
        Preset("k-means", _("A tiny ε gives K-means"), SLANTED | {"covariance": "fixed"}),
        Preset("local", _("A bad start stays bad"), SLANTED | {"means": [[-1, 0], [3, 1], [3, -0.5]]}),
        Preset("collapse", _("A component collapses"), {"shape": "stray", "means": [[2, 2], [6, 4]]}),
    ),
    comparison_presets=(
        Preset("covariance-pair", _("Ellipses and K-means"), SLANTED, {"covariance": "fixed"}),
    ),
    metric=LOG_LIKELIHOOD,
    create_variant=create_variant,
    get_training_progress=lambda problem, step: estimate_progress(step.t, problem.params.iterations),
    is_slow=has_many_rows,
    create_benchmark_params=lambda fraction: create_benchmark_points(fraction) | {"k": 3},
    build_problem=MixtureProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    form_type=MixtureForm,
    view_type=MixtureView,
    iteration_label=_("round"),
    iteration_end_tags=["maximise"],
    data_import=create_point_import(means=None),
    thumbnail_position=1,
    thumbnail_preset="slanted",
)
