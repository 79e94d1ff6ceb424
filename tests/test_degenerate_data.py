"""On valid but degenerate data, steps, questions and comparisons render with finite numbers and escaped text."""

import re

import numpy as np
import pytest

from passo.catalogue import LESSONS
from passo.config import Config
from passo.devtools.contract.subject import sample_step_indices
from passo.runs.comparison import Comparison
from passo.runs.errors import RequestError
from passo.runs.recorder import record_run
from passo.runs.renderer import RunRenderer
from passo.runs.spec import resolve_run_spec
from passo.sdk.points import PointParams
from passo.sdk.tables import TableParams
from tests.cases import filter_params, shorten_training
from tests.quizzes import render_run_quiz

pytestmark = pytest.mark.slow

POINTS = np.random.default_rng(0).normal(size=(16, 2)).round(2)
DATASETS = {
    "identical": POINTS * 0 + 3,
    "vertical": POINTS * (0, 1),
    "horizontal": POINTS * (1, 0),
    "few": POINTS[:4],
    "repeated": POINTS[:2].repeat(8, axis=0),
    "huge": POINTS * 1e11,
    "tiny": POINTS * 1e-20,
    "years and rates": POINTS * (10, 0.001) + (2000, 0.05),
}
REJECTED_CASES = {
    ("pca", "identical"),
    ("gaussian-mixture", "identical"),
    ("cross-validation", "few"),
    ("learning-curves", "few"),
    ("stacking", "few"),
    ("adversarial-examples", "few"),
    ("feature-effects", "few"),
    ("local-explanations", "few"),
}
MARKUP = "<i>&"
# A non-finite number, unescaped markup, or markup that was escaped twice.
INVALID_OUTPUT = re.compile(r"\b(nan|inf)\b|<i>|&amp;(lt|amp);")


def create_data_params(spec, points):
    """The parameters that replace the data of `spec` by `points`, with `MARKUP` in their names."""
    labels = (np.arange(len(points)) % 2).tolist()
    class_names = [MARKUP, "b"]
    if isinstance(spec.params, TableParams):
        rows = [
            [*point, MARKUP * (index % 3), class_names[label]]
            for index, (point, label) in enumerate(zip(points.tolist(), labels, strict=True))
        ]
        resets = filter_params(spec.lesson, dict.fromkeys(("query", "row")))
        return {"table": {"columns": ["p", MARKUP, "r", "y"], "rows": rows}, **resets}
    sample = spec.problem.sample
    classes = {"labels": labels, "classes": class_names} if sample.class_count else {}
    return {"points": points[:, : sample.x.shape[1]].tolist(), "axes": [MARKUP, "y"], **classes}


def iterate_cases():
    """Pairs every data set with every lesson, and assigns the presets round-robin."""
    for slug, lesson in LESSONS.items():
        if issubclass(lesson.params_type, PointParams | TableParams):
            for index, dataset in enumerate(DATASETS):
                yield slug, lesson.presets[index % len(lesson.presets)].name, dataset


def render_sample_frames(run):
    """Frames from both ends of `run`, three questions, and the end of a comparison with itself."""
    renderer, comparison = RunRenderer(run, "en"), Comparison("", [run, run], "en")
    indices = sample_step_indices(run.steps)
    _quiz_renderer, questions = render_run_quiz(run, 3)
    return [
        *map(renderer.render_frame, indices[::-1][:12] + indices[:8]),
        *(question.frame for question in questions),
        comparison.render_frame(comparison.frame_count - 1),
    ]


@pytest.mark.parametrize(("slug", "preset", "dataset"), list(iterate_cases()))
def test_degenerate_data_render_unless_listed_as_rejected(slug, preset, dataset):
    spec = resolve_run_spec(LESSONS[slug], {"preset": preset})
    limits = shorten_training(spec.lesson, {"epochs": 30, "iterations": 30})
    changes = limits | create_data_params(spec, DATASETS[dataset])
    if (slug, dataset) in REJECTED_CASES:
        with pytest.raises(RequestError):
            record_run(spec.with_changes(changes), Config())
        return
    for frame in render_sample_frames(record_run(spec.with_changes(changes), Config())):
        assert not INVALID_OUTPUT.search(str(frame)), frame.tag
