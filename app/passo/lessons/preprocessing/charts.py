"""Marks of charts whose axes change from step to step, so that they are diagrams. Sizes are in pixels."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from passo.algorithms.preprocessing import Fences
from passo.sdk import Floats, Ints, Localizer
from passo.sdk.panels import DiagramMark, Edge, Label, Role, Tile, estimate_text_width, shorten_names

WIDTH, HEIGHT = 340, 400
LEFT, RIGHT, TOP, BASELINE = 14, WIDTH - 14, 40, HEIGHT - 62
FONT_SIZE = 17
BAR_OPACITY = 0.7

BIN_COUNT = 10
BIN_WIDTH = (RIGHT - LEFT) / BIN_COUNT
MAX_BIN_HEIGHT = BASELINE - TOP - 30
MAX_LABELED_COUNT = 99  # a longer label is wider than its bin

MAX_BAR_COUNT = 7
BAR_SPACING = 54

HEAT_MAP_LEFT, HEAT_MAP_TOP = 96, 60
MAX_HEAT_MAP_CELL_SIZE = 80
TWO_DECIMAL_CELL_SIZE = 55  # a larger cell fits two decimals


def create_histogram(
    values: Floats, localizer: Localizer, marker_name: str, marker_value: float, fences: Fences | None = None
) -> Iterator[DiagramMark]:
    """A histogram with a labelled line at `marker_value`. Bins wholly beyond `fences` are highlighted."""
    low, high = float(values.min()), float(values.max())
    value_range = (high - low) or 1
    bin_indices = np.minimum(((values - low) / value_range * BIN_COUNT).astype(int), BIN_COUNT - 1)
    yield from _create_bins(values, bin_indices, fences)
    yield Edge("floor", (LEFT, BASELINE), (RIGHT, BASELINE), "plain")
    label_y = BASELINE + 18
    yield Label("low", (LEFT, label_y), localizer.format_number(low, 2), anchor="start", size=FONT_SIZE)
    yield Label("high", (RIGHT, label_y), localizer.format_number(high, 2), anchor="end", size=FONT_SIZE)

    x = LEFT + (RIGHT - LEFT) * min(max((marker_value - low) / value_range, 0), 1)
    text = f"{marker_name} {localizer.format_number(marker_value, 2)}"
    half_width = estimate_text_width(text, FONT_SIZE) / 2
    label_x = min(max(x, half_width), WIDTH - half_width)
    yield Edge("marked", (x, TOP - 8), (x, BASELINE), "current", 2.5, dashed=True)
    yield Label("mark", (label_x, TOP - 22), text, "current", size=FONT_SIZE, bold=True)


def _create_bins(values: Floats, bin_indices: Ints, fences: Fences | None) -> Iterator[DiagramMark]:
    counts = np.bincount(bin_indices, minlength=BIN_COUNT)
    for index, count in enumerate(counts.tolist()):
        height = MAX_BIN_HEIGHT * count / counts.max()
        role: Role = "done"
        if fences and count:
            bin_values = values[bin_indices == index]
            if bin_values.min() > fences.high or bin_values.max() < fences.low:
                role = "pruned"
        corner = (LEFT + index * BIN_WIDTH + 1, BASELINE - height)
        yield Tile(f"bar {index}", corner, (BIN_WIDTH - 2, height), role, BAR_OPACITY)
        if 0 < count <= MAX_LABELED_COUNT:
            position = (LEFT + (index + 0.5) * BIN_WIDTH, BASELINE - height - 12)
            yield Label(f"count {index}", position, str(count), size=FONT_SIZE)


def create_bar_chart(
    values: Mapping[str, float],
    format_value: Callable[[float], str] = str,
    role: Role = "done",
    max_value: float | None = None,
) -> Iterator[DiagramMark]:
    """A horizontal bar for each name in `values`. `max_value`, by default the highest, spans the chart."""
    max_value = max_value or max(values.values()) or 1
    for index, (name, value) in enumerate(list(values.items())[:MAX_BAR_COUNT]):
        y = 18 + index * BAR_SPACING
        length = (RIGHT - LEFT) * value / max_value
        yield Label(f"name {index}", (LEFT, y), name, anchor="start", size=FONT_SIZE)
        yield Label(
            f"value {index}", (RIGHT, y), format_value(value), anchor="end", size=FONT_SIZE, bold=True
        )
        yield Tile(f"length {index}", (LEFT, y + 13), (length, 20), role, BAR_OPACITY)


def create_heat_map(names: Sequence[str], r: Floats, localizer: Localizer) -> Iterator[DiagramMark]:
    """The correlation matrix `r`, whose rows and columns are `names`."""
    cell_size = min((WIDTH - HEAT_MAP_LEFT) / len(names), MAX_HEAT_MAP_CELL_SIZE)
    decimals = 2 if cell_size > TWO_DECIMAL_CELL_SIZE else 1
    row_names, column_names = shorten_names(names, 8), shorten_names(names, int(cell_size // 12))
    center_xs = [HEAT_MAP_LEFT + (index + 0.5) * cell_size for index in range(len(names))]
    for row in range(len(names)):
        center_y = HEAT_MAP_TOP + (row + 0.5) * cell_size
        yield Label(f"row {row}", (HEAT_MAP_LEFT - 6, center_y), row_names[row], anchor="end", size=FONT_SIZE)
        yield Label(f"column {row}", (center_xs[row], HEAT_MAP_TOP - 16), column_names[row], size=FONT_SIZE)
        for column, value in enumerate(r[row].tolist()):
            yield Tile(
                f"cell {row} {column}",
                (HEAT_MAP_LEFT + 1 + column * cell_size, HEAT_MAP_TOP + 1 + row * cell_size),
                (cell_size - 2, cell_size - 2),
                "positive" if value >= 0 else "negative",
                0.06 + 0.5 * abs(value),
            )
            text = localizer.format_number(round(value, decimals))
            yield Label(f"r {row} {column}", (center_xs[column], center_y), text, size=FONT_SIZE, bold=True)
