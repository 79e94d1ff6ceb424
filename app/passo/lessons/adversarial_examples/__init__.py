"""Attacks on a small classifier, and defences against them."""

from random import Random

from passo.algorithms.adversarial_examples import GradientComputed
from passo.lessons.adversarial_examples.form import AdversarialForm
from passo.lessons.adversarial_examples.problem import AdversarialParams, AdversarialProblem
from passo.lessons.adversarial_examples.run import (
    build_result,
    generate_batch_steps,
    generate_steps,
    get_batch_key,
    get_training_progress,
)
from passo.lessons.adversarial_examples.view import TRUE_CLASS_PROBABILITY, ImageAttackView, PointAttackView
from passo.sdk import Batching, Lesson, ParamUpdates, Preset, _, choose_random, create_seed_variant
from passo.sdk.points import create_benchmark_classification, create_classification_import

SPIRALS = {"shape": "spirals", "epsilon": 0.6, "iterations": 600, "example": 38}
DIGITS = {"shape": "digits"}
FRAGILE = {"shape": "fragile", "method": "pgd", "epsilon": 0.4}
PRESETS = (
    Preset("fgsm", _("FGSM: one step to a corner")),
    Preset("small", _("Too small a box: the attack fails"), {"epsilon": 0.1}),
    Preset("bim", _("BIM follows the bend"), SPIRALS | {"method": "bim"}),
    Preset("pgd", _("PGD starts at random"), SPIRALS | {"method": "pgd", "epsilon": 0.7}),
    Preset("mim", _("MIM keeps its momentum"), SPIRALS | {"method": "mim"}),
    Preset("digit", _("A faint change, another digit"), DIGITS),
    Preset("simba", _("SimBA: a pixel at a time"), DIGITS | {"method": "simba"}),
    Preset("square", _("Square: a block at a time"), DIGITS | {"method": "square"}),
    Preset("training", _("Adversarial training holds"), FRAGILE | {"defence": "adversarial"}),
    Preset("noise", _("Noise smooths the boundary"), FRAGILE | {"defence": "noise"}),
    Preset("smoothing", _("Label smoothing only softens"), FRAGILE | {"defence": "smoothing"}),
)
COMPARISON_PRESETS = (
    Preset("defence-pair", _("Without and with adversarial training"), FRAGILE, {"defence": "adversarial"}),
    Preset("steps-pair", _("One step and several"), SPIRALS, {"method": "bim"}),
)


def create_variant(problem: AdversarialProblem, rng: Random) -> ParamUpdates:
    """Another test example, and another seed, because students can outnumber the test examples."""
    example = choose_random(range(1, len(problem.test_indices) + 1), rng)
    return {"example": example, "row": None, **create_seed_variant(problem, rng)}


def create_benchmark_params(fraction: float) -> ParamUpdates:
    return {**create_benchmark_classification(fraction), "method": "pgd", "defence": "adversarial"}


LESSON = Lesson(
    slug="adversarial-examples",
    title=_("Adversarial examples"),
    summary=_("Fool a classifier with the smallest of changes, then try to defend it."),
    keywords=_("attack FGSM BIM PGD MIM SimBA Square robustness adversarial training label smoothing"),
    params_type=AdversarialParams,
    presets=PRESETS,
    build_problem=AdversarialProblem,
    generate_steps=generate_steps,
    batching=Batching(get_batch_key, generate_batch_steps),
    build_result=build_result,
    view_type=lambda problem: ImageAttackView if problem.is_image else PointAttackView,
    form_type=AdversarialForm,
    iteration_label=_("step"),
    is_iteration_end=lambda steps, index: not isinstance(steps[index], GradientComputed),
    metric=TRUE_CLASS_PROBABILITY,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    data_import=create_classification_import(epsilon=None, row=None),
    get_training_progress=get_training_progress,
    create_benchmark_params=create_benchmark_params,
    thumbnail_position=0.85,
    thumbnail_preset="digit",
)
