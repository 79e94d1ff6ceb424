"""Free-form SVG diagrams, such as graphs, trees and grids.

All positions and sizes are in diagram units: about a pixel at 1280×720, with y increasing downwards.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Literal

from markupsafe import Markup

from passo.panels.base import Mark, Panel, PanelState, Point, Role, define_value_type
from passo.panels.macros import render_macro

TEXT_SIZE = 14  # the smallest font size that is legible when projected
NARROW_CHARACTERS = " .,:;'!|()iljtfrI"
WIDE_CHARACTERS = "mwMW%∞"
TRIANGLE_TEXT_OFFSETS = {"up": 0.17, "down": -0.17}  # as fractions of the height


@lru_cache(maxsize=8192)
def estimate_text_width(text: str, size: float = TEXT_SIZE) -> float:
    """The approximate width of `text` in semi-bold Inter, in the units of the font size `size`."""
    return size * sum(map(_estimate_character_width, text))


def _estimate_character_width(character: str) -> float:
    """The width as a fraction of the font size."""
    if character in NARROW_CHARACTERS:
        return 0.33
    if character in WIDE_CHARACTERS:
        return 0.92
    return 0.58 if character.islower() else 0.66


def truncate_text(text: str, max_length: int = 18) -> str:
    """Shorten `text` to `max_length` characters, the last of them an ellipsis, if it is longer."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


@define_value_type
class DiagramMark(Mark):
    """The base class of marks on a diagram. Its fields must be hashable, because the markup is cached."""

    macro: ClassVar[str]  # the Jinja macro that renders it: see `render_macro`


@define_value_type
class Tile(DiagramMark):
    """A filled rectangle: a bar, or a cell of a heat map."""

    corner: Point  # top left
    size: tuple[float, float]  # (width, height)
    role: Role = "done"
    opacity: float = 1
    macro = "diagram.tile"


@define_value_type
class Edge(DiagramMark):
    """A straight line from `start` to `end`."""

    start: Point
    end: Point
    role: Role = "muted"
    width: float = 2  # of the stroke
    arrow: bool = False  # whether there is an arrowhead at `end`
    dashed: bool = False
    crossed_out: bool = False  # whether there is a cross at the midpoint
    trim: tuple[float, float] = (0, 0)  # the lengths removed at `start` and at `end`, such as node radii
    macro = "diagram.edge"
    z_index = 1

    @property
    def trimmed_endpoints(self) -> tuple[float, float, float, float]:
        """(x1, y1, x2, y2) after `trim` is applied."""
        (x1, y1), (x2, y2) = self.start, self.end
        dx, dy = x2 - x1, y2 - y1
        length = math.dist(self.start, self.end) or 1
        start_fraction, end_fraction = self.trim[0] / length, 1 - self.trim[1] / length
        return (
            x1 + dx * start_fraction,
            y1 + dy * start_fraction,
            x1 + dx * end_fraction,
            y1 + dy * end_fraction,
        )


@define_value_type
class Node(DiagramMark):
    """A shape with up to two lines of text inside it."""

    position: Point  # of the centre
    text: str = ""
    role: Role = "plain"
    shape: Literal["circle", "box", "up", "down"] = "circle"  # "up" and "down" are triangles
    size: tuple[float, float] = (36, 36)  # (width, height)
    detail: str = ""  # a second line of text
    text_size: float = TEXT_SIZE
    solid: bool = False  # whether it is filled with the full colour of `role`
    macro = "diagram.node"
    z_index = 2

    @property
    def corner_radius(self) -> float:
        """Of a circle or a box."""
        height = self.size[1]
        return height / 2 if self.shape == "circle" else min(6, height / 7)

    @property
    def text_y(self) -> float:
        """The offset of `text` from the centre: towards the base of a triangle, and above `detail`."""
        y = self.size[1] * TRIANGLE_TEXT_OFFSETS[self.shape] if self.shape in TRIANGLE_TEXT_OFFSETS else 0
        return y - self.text_size * 0.62 if self.detail else y


@define_value_type
class Label(DiagramMark):
    """One line of text, with a halo that keeps it legible over other marks."""

    position: Point
    text: str
    role: Role = "plain"
    anchor: Literal["start", "middle", "end"] = "middle"  # the part of the text that is at `position`
    size: float = TEXT_SIZE  # of the font
    bold: bool = False
    macro = "diagram.label"
    z_index = 3


@dataclass(frozen=True, kw_only=True)
class Diagram(Panel):
    """A panel of `DiagramMark`s on a canvas of `width` by `height`, which is scaled to fit the page."""

    width: float
    height: float
    static_marks: Sequence[DiagramMark] = ()  # sent once, and drawn under every step's marks
    follow_focus: bool = True  # whether to zoom in on `PanelState.focus` if the whole is too small to read
    kind = "diagram"
    mark_type = DiagramMark

    def render_mark(self, mark: DiagramMark) -> Markup:
        return _render_mark(mark)

    def render_static_marks(self) -> list[Markup]:
        """The markup of each of `static_marks`, in drawing order."""
        return self.render_marks(PanelState(self.static_marks))


@lru_cache(maxsize=32768)
def _render_mark(mark: DiagramMark) -> Markup:
    return render_macro(mark.macro, mark)
