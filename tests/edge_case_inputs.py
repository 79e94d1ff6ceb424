"""For every lesson, valid inputs whose numbers are hard to print: offset, tiny, huge or nearly equal."""

import numpy as np
import pytest

from passo.catalogue import LESSONS
from passo.runs.spec import resolve_run_spec
from passo.sdk.points import PointParams
from tests.cases import filter_params, shorten_training

POINTS = np.random.default_rng(3).normal(size=(18, 2)).round(3)
NOISY_SUMS = POINTS.sum(axis=1) + np.tile([0.6, -0.6], 9)
LABELS = np.greater(NOISY_SUMS, np.median(POINTS.sum(axis=1))).astype(int).tolist()
SCALES_AND_OFFSETS = {
    "timestamps": (4, 1.7e9),
    "millions": (3e5, 2e6),
    "tiny": (1e-7, 4e-7),
    "close": (1e-4, 0.9995),
}
TRAINING_LIMITS = {"epochs": 30, "iterations": 30, "rounds": 30, "episodes": 5}


def create_data_params(spec, points):
    """The parameters that replace the table or the points of `spec` by `points`, of shape (18, 2)."""
    lesson = spec.lesson
    if "table" in lesson.params_type.model_fields:
        rows = [[*point, "ab"[label]] for point, label in zip(points.tolist(), LABELS, strict=True)]
        resets = filter_params(lesson, dict.fromkeys(("query", "row", "target")))
        return {"table": {"columns": ["p", "q", "y"], "rows": rows}, **resets}
    if lesson.slug == "perceptron":
        return {"points": points.tolist(), "labels": [2 * label - 1 for label in LABELS]}
    if not isinstance(spec.params, PointParams):
        return {"points": points.tolist()}
    sample = spec.problem.sample
    resets = filter_params(lesson, dict.fromkeys(("query", "means")))
    labels = {"labels": LABELS} if sample.class_count else {}
    return {"points": points[:, : sample.x.shape[1]].tolist(), **labels, **resets}


def create_other_params(slug, scale, offset):
    """For a lesson with no points and no table. None if it accepts no numbers of this magnitude."""
    values = (np.abs(POINTS[:, 0]) * scale + offset).round(14).tolist()
    if slug == "search" and offset < 1e9:
        edges = [[*pair, cost] for pair, cost in zip(("SA", "SB", "AB", "AG", "BG"), values, strict=False)]
        return {"strategy": "ucs", "edges": edges}
    if slug == "minimax" and offset < 1e6:
        return {"tree": [values[:3], values[3:6], values[6:9]]}
    if slug in ("value-iteration", "q-learning") and offset < 1:
        return {"grid": [f". . {values[0]:.14f}", f"S . {-values[1]:.14f}"], "step_reward": -scale / 3}
    if slug == "convolution" and offset < 1:
        return {"image": np.reshape(values[:16], (4, 4)).tolist(), "kernel": [[1 / 3, -1 / 7], [0.125, -0.3]]}
    return None


def iterate_lesson_cases(lesson):
    """Yields (id, params). Each transform of a data set uses the default preset and one other, round-robin."""
    limits = shorten_training(lesson, TRAINING_LIMITS)
    for transform_index, (name, (scale, offset)) in enumerate(SCALES_AND_OFFSETS.items()):
        if lesson.params_type.model_fields.keys() & {"points", "table"}:
            other_preset = lesson.presets[(transform_index + 1) % len(lesson.presets)]
            for preset in dict.fromkeys((lesson.presets[0].name, other_preset.name)):
                spec = resolve_run_spec(lesson, {"preset": preset})
                data = create_data_params(spec, (POINTS * scale + offset).round(14))
                yield f"{preset}:{name}", {"preset": preset, **limits, **data}
        elif params := create_other_params(lesson.slug, scale, offset):
            yield name, limits | params


def list_edge_cases():
    """The pytest parameters (slug, params) for every lesson."""
    return [
        pytest.param(slug, params, id=f"{slug}:{case_id}")
        for slug, lesson in LESSONS.items()
        for case_id, params in iterate_lesson_cases(lesson)
    ]
