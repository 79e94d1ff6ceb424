"""Axes, their titles, tick labels and regions, on data of any scale or offset."""

import json
import re
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from passo.catalogue import LESSONS
from passo.i18n import get_localizer
from passo.panels.axes import Axis
from passo.panels.plot import Plot
from passo.panels.plot_marks import Area, Points
from passo.panels.ticks import MAX_DIGITS, TickScale
from passo.runs.renderer import RunRenderer
from passo.runs.spec import find_lesson, resolve_run_spec
from tests.cases import filter_params
from tests.helpers import record_lesson
from tests.transforms import IDENTITY, SHIFTS, SIMILARITIES, TINY, Transform, transform_data

ENGLISH = get_localizer("en", "site")


def create_renderer(slug, values):
    return RunRenderer(record_lesson(slug, **values), "en")


def test_tick_labels_are_short_and_accurate():
    rng = np.random.default_rng(0)
    for _case in range(500):
        extent = 10 ** rng.uniform(-18, 12)
        low = extent * rng.choice([-1, 1]) * 10 ** rng.uniform(-2, 12)
        plot = Plot(title="", x=Axis.from_values("x", [low, low + extent]), y=Axis("y", 0, 1))
        scale = plot.tick_scales[0]
        ticks = plot.x.compute_ticks(scale.step)
        labels = [scale.format_label(tick, ENGLISH) for tick in ticks]
        assert 0.8 < np.ptp(plot.x.to_fraction([low, low + extent])) < 1
        assert 2 <= len(labels) <= 8
        assert max(len(re.findall(r"\d", label)) for label in labels) <= MAX_DIGITS
        numbers = [float(re.sub(r"\s", "", label).replace("−", "-")) for label in labels]
        assert all(a < b for a, b in pairwise(numbers))
        assert np.multiply(numbers, 10.0**scale.exponent) + scale.offset == pytest.approx(
            ticks, rel=0, abs=extent / 1000
        )


@pytest.mark.parametrize(
    ("low", "high", "language", "expected"),
    [
        (1990, 2020, "en", "x"),
        (0, 5e6, "en", "x / 10⁶"),
        (0, 5e-9, "en", "x × 10⁹"),
        (1.7e9, 1.7e9 + 5, "en", "x − 1 700 000 000"),
        (-23.550005, -23.55, "pt-BR", "(x + 23,55) × 10⁶"),
    ],
)
def test_an_axis_title_states_its_exponent_and_offset(low, high, language, expected):
    axis = Axis("x", low, high)
    title = TickScale.fit_axis(axis, axis.choose_tick_step(6)).format_title(get_localizer(language, "site"))
    assert " ".join(title.split()) == expected


def test_an_axis_narrower_than_the_float_resolution_is_widened():
    assert Axis("x", 1e11 - 1e-9, 1e11 + 1e-9).to_fraction(1e11) == pytest.approx(0.5)


def test_plotly_gets_distinct_coordinates_and_shows_the_original_values():
    points = [[1e11 + 0.25, 1e-9], [1e11 + 1.5, 3e-9]]
    x, y = (Axis.from_values("", values) for values in np.transpose(points))
    (trace,) = Plot(title="", x=x, y=y, static_marks=[Points("points", points)]).create_figure(".")["data"]
    assert (trace["x"], trace["y"]) == ([0.25, 1.5], [1, 3])
    assert np.array_equal(trace["customdata"], points)


def measure_region_areas(slug, values):
    """The area of each region at the last step, in square percentages of the plot."""
    renderer = create_renderer(slug, values)
    panels, areas = renderer.panels, {}
    for slot, state in renderer.render_scene(renderer.frame_count - 1).panel_states.items():
        for mark in state.marks:
            if isinstance(mark, Area):
                x, y = np.clip(panels[slot].to_percentages(mark.outline), 0, 100).T
                areas[f"{slot} {mark.key}"] = abs(np.nansum(x[:-1] * y[1:] - x[1:] * y[:-1])) / 2
    return areas


@pytest.mark.parametrize("transform", SIMILARITIES, ids=str)
@pytest.mark.parametrize(
    ("slug", "values"),
    [
        ("k-means", {}),
        ("knn", {"shape": "three"}),
        ("svm", {"shape": "apart", "standardise": True}),
        ("svm", {"preset": "rbf"}),
        ("logistic-regression", {"preset": "softmax", "iterations": 20}),
        ("naive-bayes", {"preset": "bells"}),
        ("boosting", {}),
        ("random-forest", {}),
        ("gaussian-mixture", {}),
    ],
)
def test_regions_do_not_depend_on_units(slug, values, transform):
    def create_values(transform):
        transformed = transform_data(slug, values, transform)
        if slug == "naive-bayes":
            transformed["query"] = list(map(repr, transform.apply_to_point([0, 0])))
        return transformed

    expected = measure_region_areas(slug, create_values(IDENTITY))
    assert sum(expected.values()) > 500
    assert measure_region_areas(slug, create_values(transform)) == pytest.approx(expected, abs=20)


@pytest.mark.parametrize("transform", [*SHIFTS, TINY, Transform((1e6, 1e6))], ids=str)
@pytest.mark.parametrize(
    "slug",
    [slug for slug, lesson in LESSONS.items() if {"points", "table"} & {*lesson.params_type.model_fields}],
)
def test_every_plot_renders_finite_values_and_distinct_ticks(slug, transform):
    datasets = {"decision-tree": "points", "naive-bayes": "bells"}
    values = {"dataset": datasets[slug]} if slug in datasets else {}
    values |= filter_params(LESSONS[slug], {"epochs": 10, "iterations": 10})
    renderer = create_renderer(slug, transform_data(slug, values, transform))
    for index in (0, renderer.frame_count // 2, renderer.frame_count - 1):
        assert not re.search(r"\b(nan|inf)\b", str(renderer.render_frame(index)))
    for plot in renderer.panels.values():
        if isinstance(plot, Plot):
            json.dumps(plot.create_figure("."), allow_nan=False)
            for axis, scale in zip((plot.x, plot.y), plot.tick_scales, strict=True):
                labels = [scale.format_label(tick, ENGLISH) for tick in axis.compute_ticks(scale.step)]
                assert len(set(labels)) == len(labels), scale.format_title(ENGLISH)


def test_the_roc_curve_has_no_ticks_beyond_0_and_1():
    plot = create_renderer("roc", {}).panels["beside"]
    for axis, scale in zip(plot.visible_bounds, plot.tick_scales, strict=True):
        ticks = axis.compute_ticks(scale.step)
        assert (ticks[0], ticks[-1]) == (0, 1)


@pytest.mark.parametrize(
    ("slug", "values", "expected"),
    [
        ("logistic-regression", {"points": [[1, 5], [2, 3]], "labels": [0, 1]}, ["x₁", "x₂", "A", "B"]),
        ("knn", {"shape": "jockeys", "points": [[1, 5], [2, 3]], "labels": [0, 1]}, ["x₁", "x₂", "A", "B"]),
        (
            "roc",
            {"shape": "cats", "points": [[1], [2]], "labels": [0, 1]},
            ["score", "", "negative", "positive"],
        ),
        ("svm", {"shape": "wave", "points": [[1, 5], [2, 3]]}, ["x", "y"]),
    ],
)
def test_custom_points_do_not_keep_built_in_names(slug, values, expected):
    view = create_renderer(slug, values).view
    assert view.axis_names + view.full_class_names == expected


def test_a_variant_of_a_built_in_sample_keeps_its_names():
    spec = resolve_run_spec(find_lesson("logistic-regression"), {})
    points = spec.lesson.create_variant(spec.problem, Random(0))["points"]
    view = create_renderer("logistic-regression", {"points": points}).view
    assert view.axis_names + view.full_class_names == ["hours", "", "failed", "passed"]
