"""The conversion, escaping and caching that render marks."""

import dataclasses
import html
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from contourpy import contour_generator
from markupsafe import Markup

from passo.i18n import get_localizer
from passo.panels.base import PanelState, templates
from passo.panels.block_cache import cache_equal_marks
from passo.panels.grid import CellLabel
from passo.panels.projection import MAX_SCALAR_POINTS, Projection
from passo.panels.regions import ContourGrid, compute_convex_contour
from passo.panels.surface import Surface
from passo.runs.renderer import Frame, PanelFrame, Timeline, render_panel
from passo.sdk.panels import (
    Axis,
    Cell,
    Diagram,
    Label,
    Line,
    Marker,
    MovingPoints,
    Node,
    Plot,
    Points,
    Row,
    Table,
    Text,
)

PLOT = Plot(title="", x=Axis("x", 0, 10), y=Axis("y", -1, 1))
DIAGRAM = Diagram(title="", width=100, height=100)
SPECIAL_VALUES = [0.0, -0.0, -1e-7, 1e-320, 1e300, -1e300, np.inf, -np.inf, np.nan]


@pytest.mark.parametrize("seed", range(8))
def test_one_point_converts_exactly_as_a_row_of_an_array(seed):
    rng = np.random.default_rng(seed)
    x_high, y_high = 10 ** rng.uniform(-1, 4, 2)
    projection = Projection(Axis("x", 0.01, x_high, log=seed % 2), Axis("y", 0.01, y_high, log=seed % 4 > 1))
    points = rng.normal(size=(500, 2)) * (x_high, y_high) * 10 ** rng.uniform(-6, 3, (500, 1))
    points[:200, seed % 2] = rng.choice(SPECIAL_VALUES, 200)
    expected = [tuple(row) for row in projection.convert_array(points).tolist()]
    assert repr([projection.convert_point(point) for point in points]) == repr(expected)


@pytest.mark.parametrize("repeat_count", [1, MAX_SCALAR_POINTS])
def test_a_point_with_one_nan_starts_a_subpath(repeat_count):
    points = [(0, -1), (1.25, 0), (3, np.nan), (10, 1), (np.nan, np.nan)] * repeat_count
    assert PLOT.projection.format_path(points, "z") == "M0 100L12.5 50zM100 0z" * repeat_count


def test_dots_are_rounded_sorted_and_distinct():
    assert PLOT.projection.format_dot_path([(5, 0), (1.024, 1), (5.001, 0)]) == "M10.25 0h0M50 50h0"
    assert PLOT.projection.format_dot_path([(np.nan, 0), (5, -1e9), (-1e9, 0)]) == "M-4950 50h0M50 5050h0"
    assert PLOT.projection.format_dot_path([]) == ""


@pytest.mark.parametrize("text", ["a<b", "a>b", "a&amp;b", 'a"b', "a'b", "<script>alert(1)</script>"])
def test_keys_and_texts_are_escaped(text):
    for panel, mark in [
        (PLOT, Text(text, (1, 0), text)),
        (PLOT, Marker(text, (1, 0), text=text)),
        (DIAGRAM, Label(text, (1, 0), text)),
        (DIAGRAM, CellLabel(text, (1, 0), text)),
        (DIAGRAM, Node(text, (1, 0), text)),
        (DIAGRAM, Node(text, (1, 0), detail=text)),
        (Table(title=""), Row(text, (text,))),
        (Table(title=""), Row(text, (Cell(text, symbol="star"),), is_header=True)),
    ]:
        markup = str(panel.render_mark(mark))
        element = ElementTree.fromstring(markup)
        assert (element.get("data-key"), "".join(element.itertext())) == (text, text)
        assert text not in markup
        assert html.unescape(markup).count(text) == 2


def test_an_axis_title_cannot_close_the_script_of_a_figure():
    title = "</script><b>"
    axis = Axis(title, 0, 1)
    surface = Surface(title="", x=axis, y=axis, z=axis, height=np.multiply)
    render_section = templates.get_template("panels/panel.html").module.section
    page = render_section("main", "main", surface, render_panel(surface, PanelState()), get_localizer("en"))
    figure = json.loads(re.search("data-figure>(.*?)</script>", page)[1])
    assert figure["layout"]["scene"]["xaxis"]["title"]["text"] == title
    assert title not in page


def test_the_block_cache_shares_markup_between_equal_marks_only():
    points = np.array([[1.0, 0.0], [2.0, 1.0]])
    cases = [
        (PLOT, Line("line", points)),
        (dataclasses.replace(PLOT, x=Axis("x", 0, 5)), Line("line", points)),
        (PLOT, Line("line", points[::-1])),
        (PLOT, Line("line", points.view(int))),
        (PLOT, Line("line", (2 * points).tolist())),
        (PLOT, Line("line", points, "best")),
        (PLOT, Text("text", (1, 0), Markup("<b/>"))),
        (PLOT, Text("text", (1, 0), "<b/>")),
    ]

    def render_copies():
        return [plot.render_mark(dataclasses.replace(mark)) for plot, mark in cases]

    expected = render_copies()
    with cache_equal_marks():
        first, second = render_copies(), render_copies()
    assert first == second == expected
    assert len(set(expected)) == len(cases)
    assert first[0] is second[0]
    assert render_copies()[0] is not first[0]


def test_contours_avoid_non_finite_heights_as_contourpy_does():
    coordinates = np.linspace(-1, 1, 12)
    heights = np.hypot(*np.meshgrid(coordinates, coordinates))
    heights[2, 5], heights[8, 8] = np.nan, np.inf
    contour = ContourGrid(coordinates, coordinates, heights).compute_contour(0.6)
    expected = contour_generator(coordinates, coordinates, heights).lines(0.6)
    assert np.isnan(contour[:, 0]).sum() == len(expected) > 1
    np.testing.assert_array_equal(contour[~np.isnan(contour[:, 0])], np.vstack(expected))


def test_convex_contours_of_several_levels_are_circles_of_those_radii():
    radii = np.array([0.5, 3.0])
    contours = compute_convex_contour(np.hypot, np.zeros(2), np.eye(2), radii)
    assert np.hypot(*contours.T) == pytest.approx(np.tile(radii, (contours.shape[1], 1)), rel=1e-4)
    np.testing.assert_array_equal(compute_convex_contour(np.hypot, np.zeros(2), np.eye(2), 3.0), contours[1])


@pytest.mark.parametrize(
    ("frame_count", "mark_length", "expected_length", "expected_indices"),
    [
        (1, 10, 8, []),
        (64, 10**6, 8, []),
        (121, 10, 16, [120]),
        (5000, 10, 32, [4999]),
        (5000, 10**6, 4, [4999]),
    ],
)
def test_only_long_blocks_depend_on_the_last_frame(
    frame_count, mark_length, expected_length, expected_indices
):
    rendered_indices = []

    class UniformTimeline(Timeline):
        def render_frame(self, index):
            rendered_indices.append(index)
            return Frame("", "", "", {"main": PanelFrame(["x" * mark_length], None, "")})

    timeline = UniformTimeline("key", None, get_localizer("en"), {}, [0, frame_count - 1], 0)
    assert (timeline.block_length, rendered_indices) == (expected_length, expected_indices)


@pytest.mark.parametrize(
    ("point_count", "options"), [(600, {}), (2, {"size": 5}), (2, {"classes": np.array([0, 1])})]
)
def test_moving_points_that_cannot_use_a_marker_render_as_points(point_count, options):
    coordinates = np.random.default_rng(0).random((point_count, 2))
    actual, expected = (
        PLOT.render_mark(kind("<key>", coordinates, **options)) for kind in (MovingPoints, Points)
    )
    assert actual == expected
