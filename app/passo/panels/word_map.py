"""A scatter of 2D word vectors on a diagram, with labels that do not overlap."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from passo.panels.base import Point, Role
from passo.panels.diagram import DiagramMark, Edge, Label, Node, estimate_text_width
from passo.panels.regions import Array

Box = tuple[float, float, float, float]  # (left, top, right, bottom), in diagram units

# In diagram units.
LABEL_SIZE = 16
LABEL_HALF_HEIGHT = 9
LABEL_DISTANCES = (9, 27, 45, 63)  # from a dot to the candidate positions of its label
MAX_ADJACENT_DISTANCE = 16  # a label further from its dot gets a leader line

LABEL_DIRECTIONS = [(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, 1), (1, 1), (-1, -1)]  # best first
MAX_ZOOM = 20


class Word(NamedTuple):
    """A dot on a `WordMap`."""

    key: str
    text: str  # its label, or "" for none
    vector: Array  # shape (2,)
    role: Role = "plain"
    size: float = 11  # the diameter, in diagram units


class WordMap:
    """Converts between 2D vectors and diagram units, with the same scale on both axes."""

    def __init__(self, vectors: Array, bounds: Box) -> None:
        """Fit `vectors` (n, 2) and the origin into the box `available_size`, with a margin for labels."""
        low, high = np.minimum(vectors.min(axis=0), 0), np.maximum(vectors.max(axis=0), 0)
        left, top, right, bottom = bounds
        inner_size = np.array([right - left - 110, bottom - top - 60])
        self.bounds = bounds
        self.scale = float((inner_size / (high - low + 1e-9)).min())  # diagram units per unit of a vector
        self.center_vector = (low + high) / 2

    def get_position(self, vector: Array) -> Point:
        """The position of `vector`, in diagram units."""
        left, top, right, bottom = self.bounds
        x, y = (vector - self.center_vector).tolist()
        return round((left + right) / 2 + x * self.scale, 1), round((top + bottom) / 2 - y * self.scale, 1)

    def to_vector(self, position: Point) -> list[float]:
        """The inverse of `get_position`, rounded to two decimals."""
        offset = np.array(position) - self.get_position(np.zeros(2))
        return list((offset * (1, -1) / self.scale).round(2).tolist())

    def compute_zoom(self, vectors: Array) -> int:
        """The largest integer factor, from 1 to `MAX_ZOOM`, at which `vectors` fit with their labels."""
        left, top, right, bottom = self.bounds
        x, y = self.get_position(np.zeros(2))
        max_lengths = np.where(vectors > 0, (right - x, y - top), (x - left, bottom - y)) - 25
        return max(1, int((max_lengths / (self.scale * np.abs(vectors) + 1e-9)).min(initial=MAX_ZOOM)))

    def create_axes(self) -> list[DiagramMark]:
        """A horizontal and a vertical line through the origin."""
        left, top, right, bottom = self.bounds
        x, y = self.get_position(np.zeros(2))
        return [
            Edge("across", (left, y), (right, y), width=0.7),
            Edge("up", (x, top), (x, bottom), width=0.7),
        ]

    def create_marks(self, words: Iterable[Word]) -> Iterator[DiagramMark]:
        """A dot for each of `words`, and its label if there is space. Earlier words have priority."""
        positioned_words = [(word, self.get_position(word.vector)) for word in words]
        occupied_boxes = [(x - 5, y - 5, x + 5, y + 5) for word, (x, y) in positioned_words if word.text]
        for word, (x, y) in positioned_words:
            yield Node(word.key, (x, y), role=word.role, size=(word.size, word.size), solid=True)
            if not word.text:
                continue
            half_width = estimate_text_width(word.text, LABEL_SIZE) / 2 + 2
            box = self._find_label_box(x, y, half_width, occupied_boxes)
            if box is None:
                continue
            occupied_boxes.append(box)
            left, top, right, bottom = box
            center = ((left + right) / 2, (top + bottom) / 2)
            yield Label(f"{word.key} name", center, word.text, word.role, size=LABEL_SIZE, bold=True)
            nearest_point = (min(max(x, left), right), min(max(y, top), bottom))
            if math.dist(nearest_point, (x, y)) > MAX_ADJACENT_DISTANCE:
                yield Edge(f"{word.key} leader", (x, y), nearest_point, width=1)

    def _find_label_box(self, x: float, y: float, half_width: float, occupied_boxes: list[Box]) -> Box | None:
        """The first candidate box around (`x`, `y`) that is within bounds and overlaps no occupied box."""
        min_x, min_y, max_x, max_y = self.bounds
        for distance in LABEL_DISTANCES:
            for dx, dy in LABEL_DIRECTIONS:
                center_x = x + dx * (half_width + distance)
                center_y = y + dy * (LABEL_HALF_HEIGHT + distance)
                left, right = center_x - half_width, center_x + half_width
                top, bottom = center_y - LABEL_HALF_HEIGHT, center_y + LABEL_HALF_HEIGHT
                if not (left >= min_x and top >= min_y and right <= max_x and bottom <= max_y):
                    continue
                for other_left, other_top, other_right, other_bottom in occupied_boxes:
                    if (
                        left < other_right
                        and other_left < right
                        and top < other_bottom
                        and other_top < bottom
                    ):
                        break
                else:
                    return left, top, right, bottom
        return None
