import json
from pathlib import Path

import numpy as np
import pytest

from passo.algorithms.arrays import create_rng
from passo.catalogue import LESSONS
from passo.runs.errors import RequestError
from passo.runs.links import read_link, read_query, write_link
from passo.runs.packing import MAX_UNPACKED_BYTES, pack_params
from passo.runs.spec import resolve_run_spec
from tests.helpers import record_lesson

K_MEANS = LESSONS["k-means"]


def test_query_holds_only_the_params_that_differ_from_the_preset():
    assert (
        write_link(resolve_run_spec(K_MEANS, {"preset": "blobs", "k": 4, "seed": 7})).query_string
        == "preset=blobs&seed=7"
    )


def test_long_data_round_trip_exactly_through_the_fragment():
    spec = resolve_run_spec(
        K_MEANS, {"k": 2, "points": np.random.default_rng(0).normal(size=(500, 2)).tolist()}
    )
    link = write_link(spec)
    assert link.query == "k=2&data=fragment"
    assert read_link(K_MEANS, link.query_string).values == spec.values


@pytest.mark.parametrize(
    "corrupt",
    [lambda text: text[:-9], lambda text: "é" + text, lambda _: pack_params({"k": " " * MAX_UNPACKED_BYTES})],
)
def test_corrupt_or_oversized_data_are_rejected(corrupt):
    with pytest.raises(RequestError, match="cut short"):
        resolve_run_spec(K_MEANS, {"data": corrupt(pack_params({"points": [[1, 2], [3, 4], [5, 6]]}))})


def test_unknown_names_and_empty_values_in_a_query_are_ignored():
    assert read_query(K_MEANS, {"utm_source": "mail", "k": "", "seed": "1.000"}) == {"seed": "1000"}


def test_random_streams_are_pinned():
    """Links depend on them, and numpy does not promise to keep them."""
    data_rng, algorithm_rng = create_rng(1, "data"), create_rng(1, "algorithm")
    assert [data_rng.normal(), data_rng.uniform(), data_rng.integers(1000)] == pytest.approx(
        [0.345584192, 0.950463696, 34]
    )
    assert [*algorithm_rng.choice(9, 3, replace=False), *algorithm_rng.permutation(4)] == [
        3,
        8,
        2,
        3,
        2,
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("header", "language"), [("pt-PT,en;q=0.8", "pt-BR"), ("fr, en, pt", "en"), ("", "en")]
)
def test_accept_language_selects_the_default_language(client, header, language):
    assert f'<html lang="{language}"' in client.get("/", headers={"Accept-Language": header}).text


def test_link_with_an_invalid_param_runs_with_the_others(client):
    page = client.get("/lessons/k-means?preset=blobs&k=lots&step=x")
    assert page.status_code == 422
    assert "“lots” is not a whole number." in page.text
    assert "Start with K = 4" in page.text


# Each preset's parameters and step count. A link names a preset and holds only what differs from it,
# so an entry may be added here but never changed. A new parameter must default to the old behaviour.
RELEASED = json.loads((Path(__file__).parent / "data" / "released_examples.json").read_text())


@pytest.mark.parametrize("slug", LESSONS)
def test_released_presets_keep_their_params_and_step_counts(slug):
    lesson = LESSONS[slug]
    assert {preset.name for preset in (*lesson.presets, *lesson.comparison_presets)} == RELEASED[slug][
        "examples"
    ].keys()
    for name, released in RELEASED[slug]["examples"].items():
        spec = resolve_run_spec(lesson, {"preset": name})
        for field, expected in (RELEASED[slug]["defaults"] | released["values"]).items():
            # A default may become None if the value that the lesson then derives is the released one.
            is_derived = spec.values[field] is None and expected is not None
            assert (spec.form.get_display_value(field) if is_derived else spec.values[field]) == expected, (
                field
            )
        assert spec.preset.second_run_overrides == released["versus"]
        # An SVM update leaves its two examples tied, so the processor's rounding selects the next pair.
        step_tolerance = 3 if slug == "svm" else 0
        assert abs(len(record_lesson(slug, preset=name).steps) - released["steps"]) <= step_tolerance


def test_data_that_compress_well_stay_in_the_query():
    lesson = LESSONS["value-iteration"]
    spec = resolve_run_spec(lesson, lesson.create_benchmark_params(1))
    link = write_link(spec)
    assert (link.fragment, len(link.query) < 200) == ("", True)
    assert read_link(lesson, link.query).key == spec.key
