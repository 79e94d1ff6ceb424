"""The medical test's population, as a grid in which each square is a person. Sizes are in pixels."""

import math
from collections.abc import Iterator
from itertools import pairwise

from passo.algorithms.naive_bayes import BayesStep, Normalized
from passo.lessons.naive_bayes.presenter import (
    ILL_CLASS,
    POPULATION_SIZE,
    BayesContext,
    BayesPresenter,
    compute_expected_count,
)
from passo.sdk import StepContext
from passo.sdk.panels import Diagram, DiagramMark, Edge, Label, PanelState, Role, Tile, get_class_role

COLUMN_COUNT = 50
CELL_SIZE = 10
TOP = 34  # the labels are above this
WIDTH = COLUMN_COUNT * CELL_SIZE
BOTTOM = TOP + POPULATION_SIZE // COLUMN_COUNT * CELL_SIZE
LABEL_MARGIN = 8


class PopulationDiagram(BayesPresenter):
    def __init__(self, context: BayesContext) -> None:
        super().__init__(context)
        grid_lines = [
            Edge(f"column {column}", (column * CELL_SIZE, TOP), (column * CELL_SIZE, BOTTOM), width=0.4)
            for column in range(COLUMN_COUNT + 1)
        ]
        grid_lines += [
            Edge(f"line {y}", (0, y), (WIDTH, y), width=0.4) for y in range(TOP, BOTTOM + 1, CELL_SIZE)
        ]
        self.panel = Diagram(
            title=self.localizer.format_message("{n} people", n=POPULATION_SIZE),
            width=WIDTH,
            height=BOTTOM + 6,
            static_marks=grid_lines,
            follow_focus=False,
        )

    def render(self, current: StepContext[BayesStep]) -> PanelState:
        ill_count = round(POPULATION_SIZE * self.params.prevalence)
        marks: list[DiagramMark] = []
        for c, people in enumerate([range(ill_count), range(ill_count, POPULATION_SIZE)]):
            marks += self._draw_class(current, c, people)
        return PanelState(marks)

    def _draw_class(self, current: StepContext[BayesStep], c: int, people: range) -> Iterator[DiagramMark]:
        """The `people` of class `c`. Once they are tested, those with positive results are opaque."""
        localizer, name, role = self.localizer, self.class_names[c], get_class_role(c)
        count = compute_expected_count(current.step, c)
        is_tested = current.index > c  # step c + 1 applies the first test to class c
        if is_tested:
            opacity = 0.06 if isinstance(current.step, Normalized) else 0.2
            yield from _create_tiles(f"all {c}", people, role, opacity)
            yield from _create_tiles(f"positive {c}", people[: round(count)], role, 1)
            text = localizer.format_text("{name} and +: {n:1}", name=name, n=count)
        else:
            yield from _create_tiles(f"all {c}", people, role, 0.5)
            text = f"{name}: {localizer.format_number(count, 1)}"
        if c == ILL_CLASS:
            yield Label(f"count {c}", (LABEL_MARGIN, 15), text, role, "start", 20, bold=True)
        else:
            yield Label(f"count {c}", (WIDTH - LABEL_MARGIN, 15), text, role, "end", 20, bold=True)


def _create_tiles(key: str, cells: range, role: Role, opacity: float) -> Iterator[Tile]:
    """Covers `cells`, in row-major order, with up to three tiles: a partial row, full rows and a partial row."""
    full_rows_start = min(math.ceil(cells.start / COLUMN_COUNT) * COLUMN_COUNT, cells.stop)
    full_rows_stop = max(cells.stop // COLUMN_COUNT * COLUMN_COUNT, full_rows_start)
    for part, (start, stop) in enumerate(
        pairwise((cells.start, full_rows_start, full_rows_stop, cells.stop))
    ):
        if stop > start:
            row, column = divmod(start, COLUMN_COUNT)
            width = min(stop - start, COLUMN_COUNT) * CELL_SIZE
            height = max((stop - start) // COLUMN_COUNT, 1) * CELL_SIZE
            corner = (column * CELL_SIZE, TOP + row * CELL_SIZE)
            yield Tile(f"{key} {part}", corner, (width, height), role, opacity)
