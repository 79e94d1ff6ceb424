"""Bayes' rule, and the naive Bayes classifier."""

from collections.abc import Sequence
from random import Random

import numpy as np

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.naive_bayes import (
    BayesStep,
    CategoricalFeature,
    Feature,
    LikelihoodStep,
    Normalized,
    naive_bayes,
)
from passo.lessons.naive_bayes.presenter import MAX_EXPONENT
from passo.lessons.naive_bayes.problem import MEDICAL_TEST_CLASSES, BayesForm, BayesParams, BayesProblem
from passo.lessons.naive_bayes.view import select_view_type
from passo.problems.table import format_category
from passo.sdk import Lesson, ParamUpdates, Preset, RunResult, _, choose_random, find_last_step, generate_seed
from passo.sdk.tables import create_benchmark_table, create_table_import


def create_variant(problem: BayesProblem, rng: Random) -> ParamUpdates:
    """New rates for the medical test, or a query whose values come from random rows."""
    if problem.is_medical_test:
        return {
            "prevalence": choose_random(range(1, 41), rng) / 200,
            "sensitivity": choose_random(range(80, 100), rng) / 100,
        }
    query = [
        format_category(choose_random(problem.table.rows, rng)[j]) for j in range(len(problem.attributes))
    ]
    if problem.params.query and not problem.params.table:
        for j, feature in enumerate(problem.features):
            if _has_zero_count(feature):  # which such an exercise is about
                query[j] = problem.query_texts[j]
    if problem.has_random_table:
        return {"query": query}
    # A fixed table has few queries, so the seed varies which of the likelihoods are asked.
    return {"query": query, "seed": generate_seed(rng)}


def _has_zero_count(feature: Feature) -> bool:
    """Whether some class has no example with the query's category."""
    return isinstance(feature, CategoricalFeature) and any(
        feature.x not in values for values in feature.class_values
    )


def build_result(problem: BayesProblem, steps: Sequence[BayesStep]) -> RunResult:
    step = find_last_step(steps, Normalized)
    names = MEDICAL_TEST_CLASSES if problem.is_medical_test else problem.target.categories or ()
    scores = np.exp(step.scores.logs.clip(max=MAX_EXPONENT))
    values = {
        "scores": dict(zip(names, scores.tolist(), strict=True)),
        "posterior": dict(zip(names, step.posterior.tolist(), strict=True)),
        "prediction": None if step.scores.is_impossible else names[argmax_with_tolerance(step.posterior)],
    }
    return RunResult("finished", values)


def is_feature_end(steps: Sequence[BayesStep], index: int) -> bool:
    """Whether the step at `index` applies a feature to the last class."""
    step = steps[index]
    return isinstance(step, LikelihoodStep) and step.c == len(step.scores.logs) - 1


ZERO_COUNT_QUERY = {"query": ["Overcast", "Hot", "High", "Strong"]}
LESSON = Lesson(
    slug="naive-bayes",
    title=_("Naive Bayes"),
    summary=_("Turn counts into probabilities, and multiply the clues one at a time."),
    keywords=_("Bayes theorem probability Laplace Gaussian"),
    params_type=BayesParams,
    presets=(
        Preset("tennis", _("Play tennis, by hand")),
        Preset("zero", _("One zero vetoes a class"), ZERO_COUNT_QUERY),
        Preset("laplace", _("Laplace smoothing lifts the veto"), ZERO_COUNT_QUERY | {"alpha": 1}),
        Preset("bells", _("Numbers get a bell curve"), {"dataset": "bells"}),
        Preset("xor", _("XOR is beyond it"), {"dataset": "xor"}),
        Preset("test", _("A positive test, a rare disease"), {"dataset": "test"}),
        Preset("second-test", _("A second positive test"), {"dataset": "test", "positives": 2}),
    ),
    comparison_presets=(
        Preset("smoothing-pair", _("With and without smoothing"), ZERO_COUNT_QUERY, {"alpha": 1}),
        Preset("disease-pair", _("A rare and a common disease"), {"dataset": "test"}, {"prevalence": 0.2}),
    ),
    build_problem=BayesProblem,
    generate_steps=lambda problem: naive_bayes(problem.priors, problem.features),
    build_result=build_result,
    view_type=select_view_type,
    form_type=BayesForm,
    iteration_label=_("clue"),
    is_iteration_end=is_feature_end,
    create_variant=create_variant,
    data_import=create_table_import(query=None, alpha=1),
    create_benchmark_params=create_benchmark_table,
    thumbnail_position=1,
    thumbnail_preset="bells",
)
