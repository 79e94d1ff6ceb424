"""A released link keeps its result. CHANGELOG.md lists every result that a correction changed."""

import json

import numpy as np
import pytest

from passo.config import Config
from passo.runs.recorder import record_run
from scripts.pin_results import PINNED_RESULTS_PATH, list_links, resolve_link, summarize_run
from tests.helpers import get_cached_run

PINNED_RESULTS = json.loads(PINNED_RESULTS_PATH.read_text())
RELATIVE_TOLERANCE = 1e-6
SVM_TOLERANCE = 0.01  # its solver stops near the optimum, by a path that depends on the processor


def find_changed_keys(run, pinned_summary):
    summary = summarize_run(run)
    tolerance = SVM_TOLERANCE if run.lesson.slug == "svm" else RELATIVE_TOLERANCE
    changed_keys = []
    for key, expected in pinned_summary.items():
        actual = summary[key]
        expected_floats = pytest.approx(expected["floats"], rel=tolerance, abs=tolerance / 10)
        if actual["digest"] != expected["digest"] or actual["floats"] != expected_floats:
            changed_keys.append(key)
    return changed_keys


def test_every_link_is_pinned():
    assert set(list_links()) == PINNED_RESULTS.keys(), "Run python -m scripts.pin_results"


@pytest.mark.parametrize("link", PINNED_RESULTS)
def test_a_released_link_keeps_its_result(link):
    assert find_changed_keys(get_cached_run(resolve_link(link)), PINNED_RESULTS[link]) == []


@pytest.mark.parametrize("slug", sorted({link.partition("?")[0] for link in PINNED_RESULTS}))
def test_an_extra_random_draw_is_detected(slug, monkeypatch):
    """Advancing every generator by one draw changes a pinned result, if the lesson uses a generator."""
    create_generator = np.random.default_rng
    seeds = []

    def create_advanced_generator(seed):
        seeds.append(seed)
        generator = create_generator(seed)
        generator.random()
        return generator

    monkeypatch.setattr(np.random, "default_rng", create_advanced_generator)
    links = [link for link in PINNED_RESULTS if link.startswith(f"{slug}?")]
    is_detected = any(
        find_changed_keys(record_run(resolve_link(link), Config()), PINNED_RESULTS[link]) for link in links
    )
    assert is_detected == bool(seeds)
