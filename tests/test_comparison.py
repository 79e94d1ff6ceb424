import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passo.catalogue import LESSONS
from passo.i18n import LANGUAGES
from passo.panels.plot import Plot
from passo.runs.comparison import Comparison, align_iterations
from passo.runs.links import read_link, write_link
from passo.runs.spec import resolve_run_spec
from passo.web import form
from tests.cases import every_preset
from tests.helpers import get_cached_run, get_panel_text

pytestmark = pytest.mark.slow

iteration_ends = st.sets(st.integers(1, 30)).map(lambda steps: [0, *sorted(steps)])


def create_comparison(spec, language="en"):
    return Comparison(spec.timeline_key, [get_cached_run(side) for side in (spec, spec.second_run)], language)


@given(iteration_ends, iteration_ends)
def test_alignment_shows_every_step_and_synchronizes_iteration_ends(first, second):
    step_indices, frame_ends = align_iterations(first, second)
    for indices, run_ends in zip(step_indices, (first, second), strict=True):
        assert sorted(set(indices)) == list(range(run_ends[-1] + 1))
        assert list(indices) == sorted(indices)
        assert list(indices[frame_ends])[: len(run_ends)] == run_ends


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("slug", "preset"),
    [(slug, preset.name) for slug, lesson in LESSONS.items() for preset in lesson.comparison_presets],
)
def test_every_comparison_preset_diverges_renders_and_round_trips_through_the_form(slug, preset, language):
    lesson = LESSONS[slug]
    spec, localizer = resolve_run_spec(lesson, {"preset": preset}), lesson.get_localizer(language)
    comparison = create_comparison(spec, language)
    assert comparison.divergence_index is not None
    assert len(set(form.describe_differences(spec, localizer))) == 2
    first, second = comparison.panels["main-a"], comparison.panels["main-b"]
    assert not isinstance(first, Plot) or (first.x, first.y) == (second.x, second.y)
    for index in (0, comparison.divergence_index, comparison.frame_count - 1):
        assert not re.search(r"\b(nan|inf)\b", str(comparison.render_frame(index)))
    controls = form.create_controls(spec, localizer, {})
    assert (
        form.read_form(spec, {control.name: control.text for control in controls}, localizer).timeline_key
        == spec.timeline_key
    )


@every_preset
def test_any_run_can_be_compared_and_its_link_holds_both(lesson, preset):
    spec = resolve_run_spec(lesson, {"preset": preset, "mode": "compare"})
    assert spec.second_run.key != spec.key
    link = write_link(spec)
    assert resolve_run_spec(lesson, link.params).timeline_key == spec.timeline_key
    assert read_link(lesson, link.query_string).timeline_key == spec.timeline_key
    assert resolve_run_spec(lesson, link.params | {"mode": "single"}).timeline_key == spec.key


def test_astar_and_greedy_diverge_at_the_third_expansion():
    comparison = create_comparison(resolve_run_spec(LESSONS["search"], {"mode": "compare"}))
    sentence = comparison.render_frame(comparison.divergence_index).sentence
    assert re.findall(r"Take <b[^>]*>([^<]+)", sentence) == ["Rimnicu Vilcea", "Fagaras"]
    assert "cost 418 450 nodes expanded 5 3" in get_panel_text(comparison.render_frame(0), "outcome")


def test_metric_curves_count_unrecorded_iterations():
    comparison = create_comparison(resolve_run_spec(LESSONS["backpropagation"], {"preset": "momentum-pair"}))
    assert [curve[-1, 0] for curve in comparison.curves] == [
        renderer.run.result.values["epochs"] for renderer in comparison.renderers
    ]


def test_invalid_param_of_the_second_run_is_named_with_its_prefix(client):
    reply = client.post("/api/lessons/perceptron/run", json={"vs.rate": -1})
    assert reply.json()["detail"][0]["field"] == "vs.rate"
