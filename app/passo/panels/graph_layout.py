"""Positions for a graph's nodes, and for labels beside them with minimal overlap."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from passo.panels.base import Point

Array = NDArray[np.float64]

RESTART_COUNT = 6
MAX_RESTARTED_NODES = 40  # a larger graph is laid out from one random start
LAYOUT_ITERATIONS = 120
MIN_RELATIVE_SPAN = 0.05  # a dimension this small relative to the other is centred, not stretched

DIRECTION_COUNT = 16  # candidate positions around each anchor
SAMPLES_PER_LINE = 24
LABEL_PASSES = 3
# The terms of a candidate position's cost.
OVERFLOW_COST = 200  # per unit of length outside the canvas
CROSSING_COST = 25  # per sample of a line under the label
OVERLAP_COST = 10  # per unit of area shared with an obstacle or another label
DIAGONAL_COST = 5  # at 45°, falling to 0 for a horizontal or vertical direction


def lay_out_graph(names: Sequence[str], links: Sequence[tuple[str, str]]) -> dict[str, Point]:
    """A position for each node in `names`, such that distances approximate shortest paths along `links`.

    The unit is one link. The longest dimension is horizontal, and the first node is towards the left.
    """
    hops = _compute_hop_counts(names, links)
    points = _minimize_stress(hops)
    principal_axes = np.linalg.svd(points)[2]
    points = points @ principal_axes.T
    points *= np.where(points[0] > 0, -1, 1)
    return {name: (x, y) for name, (x, y) in zip(names, points.tolist(), strict=True)}


def _compute_hop_counts(names: Sequence[str], links: Sequence[tuple[str, str]]) -> Array:
    """Shortest path lengths (Floyd–Warshall), shape (n, n). Unconnected nodes get the longest plus 1."""
    indices = {name: index for index, name in enumerate(names)}
    hops = np.where(np.eye(len(names)), 0, np.inf)
    for a, b in links:
        hops[indices[a], indices[b]] = hops[indices[b], indices[a]] = 1
    for via in range(len(names)):
        hops = np.minimum(hops, hops[:, via, None] + hops[via])
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    return hops


def _minimize_stress(hops: Array) -> Array:
    """Points, shape (n, 2), whose distances approximate `hops`, by stress majorisation."""
    node_count = len(hops)
    weights = np.where(hops > 0, 1 / np.maximum(hops, 1) ** 2, 0)
    inverse_laplacian = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    start_count = RESTART_COUNT if node_count <= MAX_RESTARTED_NODES else 1
    attempts: list[tuple[float, Array]] = []
    for initial_points in np.random.default_rng(0).normal(size=(start_count, node_count, 2)):
        points = initial_points
        for _iteration in range(LAYOUT_ITERATIONS):
            distances = np.linalg.norm(points[:, None] - points, axis=2)
            ratios = weights * hops / np.maximum(distances, 1e-9)
            points = inverse_laplacian @ (np.diag(ratios.sum(axis=1)) - ratios) @ points
        stress = round(float((weights * (distances - hops) ** 2).sum()), 3)
        attempts.append((stress, points))
    return min(attempts, key=lambda attempt: attempt[0])[1]


def fit_positions(positions: Mapping[str, Point], size: Point, margin: Point) -> dict[str, Point]:
    """Scale `positions` (any units, y upwards) to fill a diagram of `size` up to its (x, y) `margin`."""
    points = np.array(list(positions.values()), dtype=float) * (1, -1)
    spans = np.ptp(points, axis=0)
    is_flat = spans <= spans.max() * MIN_RELATIVE_SPAN
    fractions = np.where(is_flat, 0.5, (points - points.min(axis=0)) / np.where(is_flat, 1, spans))
    scaled_points = margin + fractions * (np.array(size) - 2 * np.array(margin))
    return {name: (x, y) for name, (x, y) in zip(positions, scaled_points.round(1).tolist(), strict=True)}


@lru_cache(maxsize=64)
def position_labels(
    anchors: tuple[Point, ...],
    sizes: tuple[Point, ...],
    *,
    lines: tuple[tuple[Point, Point], ...],
    obstacles: tuple[tuple[Point, Point], ...],
    canvas: Point,
    clearance: float,
) -> list[Point]:
    """The centre of a label at the distance `clearance` from each of `anchors`, in diagram units.

    `sizes` and `canvas` are the (width, height) of the labels and of the diagram. Labels avoid each other,
    the (start, end) segments in `lines` and the (centre, size) boxes in `obstacles`.
    """
    angles = np.arange(DIRECTION_COUNT) * math.pi / (DIRECTION_COUNT / 2)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    box_directions = np.clip(directions * 1.6, -1, 1)  # on the border of the square from −1 to 1
    label_sizes = np.array(sizes, dtype=float)
    # Shape (labels, directions, 2).
    candidates = (
        np.array(anchors)[:, None] + directions * clearance + box_directions * label_sizes[:, None] / 2
    )

    fractions = np.linspace(0, 1, SAMPLES_PER_LINE)[:, None, None]
    endpoints = np.array(lines, dtype=float).reshape(-1, 2, 2)
    line_samples = (endpoints[:, 0] * (1 - fractions) + endpoints[:, 1] * fractions).reshape(-1, 2)
    boxes = np.array(obstacles, dtype=float).reshape(-1, 2, 2)
    diagonality = np.abs(np.sin(2 * angles))

    fixed_costs = []  # the terms that do not depend on other labels
    for centers, size in zip(candidates, label_sizes, strict=True):
        overflow = np.maximum(size / 2 - centers, 0) + np.maximum(centers + size / 2 - canvas, 0)
        crossing_counts = (np.abs(centers[:, None] - line_samples) < size / 2 + 1).all(axis=2).sum(axis=1)
        fixed_costs.append(
            OVERFLOW_COST * overflow.sum(axis=1)
            + CROSSING_COST * crossing_counts
            + OVERLAP_COST * _compute_overlaps(centers, size, boxes[:, 0], boxes[:, 1])
            + DIAGONAL_COST * diagonality
        )

    # Coordinate descent: move each label in turn to its cheapest candidate, given the others.
    best = np.array([centers[costs.argmin()] for centers, costs in zip(candidates, fixed_costs, strict=True)])
    for _pass in range(LABEL_PASSES):
        for index, centers in enumerate(candidates):
            is_other = np.arange(len(anchors)) != index
            overlaps = _compute_overlaps(
                centers, label_sizes[index] + 4, best[is_other], label_sizes[is_other]
            )
            best[index] = centers[(fixed_costs[index] + OVERLAP_COST * overlaps).argmin()]
    return [(x, y) for x, y in best.round(1).tolist()]


def _compute_overlaps(centers: Array, size: Array, other_centers: Array, other_sizes: Array) -> Array:
    """For a box of `size` at each of `centers`, the total area that it shares with the other boxes."""
    lengths = (size + other_sizes) / 2 - np.abs(centers[:, None] - other_centers)
    lengths = np.clip(lengths, 0, np.minimum(size, other_sizes))
    return np.asarray(lengths.prod(axis=2).sum(axis=1))
