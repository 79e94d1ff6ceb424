"""A lesson that is fast on its presets shows its first step at once if the input is large."""

import pytest

from passo.catalogue import LESSONS
from passo.config import Config
from passo.runs.gestures import ToolSet
from passo.runs.recorder import PREVIEW_FRACTION, record_run
from passo.runs.renderer import RunRenderer
from passo.runs.spec import resolve_run_spec

pytestmark = pytest.mark.slow

INPUT_FRACTION = 0.11  # 550 rows
SLUGS = [
    slug
    for slug, lesson in LESSONS.items()
    if lesson.get_training_progress and not lesson.has_preview(lesson.create_problem({}))
]
SETTINGS = [
    *((slug, {}) for slug in SLUGS),
    ("svm", {"kernel": "rbf"}),
    ("semi-supervised", {"method": "self"}),
    ("stacking", {"method": "gate"}),
    ("cross-validation", {"search": "grid"}),
    ("boosting", {"labels": []}),
    ("k-means", {"start": "plus-plus", "restarts": 2, "score": True}),
    ("neuron", {"model": "hebb"}),
    ("k-means", {"elbow": True}),
    ("svm", {"labels": [], "kernel": "rbf"}),
    ("decision-tree", {"pruning": "minimum-error", "holdout": 0.3}),
]


@pytest.mark.parametrize(("slug", "settings"), SETTINGS)
def test_large_input_has_a_preview_of_its_first_step(slug, settings):
    lesson = LESSONS[slug]
    spec = resolve_run_spec(lesson, {**lesson.create_benchmark_params(INPUT_FRACTION), **settings})
    preview = RunRenderer(record_run(spec, Config(), PREVIEW_FRACTION), "en")
    complete = RunRenderer(record_run(spec, Config()), "en")
    assert (preview.run.is_preview, preview.frame_count) == (True, 1)
    assert preview.render_frame(0).sentence == complete.render_frame(0).sentence
    assert preview.panels.keys() == complete.panels.keys()
    assert len(ToolSet(preview).serialize_tools()) == len(ToolSet(complete).serialize_tools())
    fractions = [lesson.get_training_progress(spec.problem, step) for step in complete.run.steps]
    assert fractions == sorted(fractions)
    assert fractions[-1] < 1


@pytest.mark.parametrize("slug", SLUGS)
def test_presets_have_no_preview(slug):
    lesson = LESSONS[slug]
    for preset in lesson.presets:
        assert not lesson.has_preview(lesson.create_problem(preset.values))
