"""Tools that edit a problem on its picture. The browser reports a gesture, and a tool maps it to parameters."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from passo.i18n import InputError, Localizer, _
from passo.i18n.typed_numbers import format_editable_number, parse_number
from passo.importers.cells import is_number, parse_cell_number
from passo.panels.base import Point, Slot
from passo.sdk.params import ParamUpdates

NUMERAL = re.compile(r"[.,]?\d(?:[\d.,\s]*\d)?")
TargetPath = tuple[Any, ...]  # a list's name, then an index for each level of nesting: ("points", 3)
PathMap = Callable[[TargetPath], TargetPath | None]  # old path -> new path, or None for a removed target


@dataclass(frozen=True)
class Target:
    """Something that a tool acts on. Its identity across edits is its `path`, or else its `label`."""

    position: Point  # in the panel's own units
    label: str  # read by screen readers, and shown above the input box
    value: str = ""  # the initial text of the input box
    path: TargetPath = ()  # required if edits change the label, or if labels repeat
    cell_size: float = 0  # the side of a square cell in the panel's units; all of it responds to the pointer


@dataclass(frozen=True)
class Gesture:
    """One use of a tool. `Tool` lists the fields that each kind sets."""

    targets: Sequence[int] = ()  # indices into `Tool.targets`
    position: Point = (0, 0)  # in the panel's own units
    text: str = ""
    cell: tuple[str, int] = ("", 0)  # a table row's key, and a column
    decimal_mark: str = "."  # of the page's language

    @property
    def target(self) -> int:
        """The index of the first target."""
        return self.targets[0]

    @property
    def number(self) -> float:
        """`text` as a number. Percent and currency signs are read as in an imported table."""
        try:
            return parse_number(self.text, self.decimal_mark)
        except InputError:
            numeral = NUMERAL.search(self.text)
            if not numeral or not is_number(self.text.strip()):
                raise
            digits = format_editable_number(parse_number(numeral[0], self.decimal_mark), ".")
            value = parse_cell_number(self.text.replace(numeral[0], digits, 1).strip(), "point")
            if value is None:
                raise
            return value


@dataclass(frozen=True)
class Tool:
    """An editing mode. `apply` returns the parameter updates for a gesture, or raises `InputError`.

    kind   the user                          fields of the gesture
    pick   clicks a target                   targets (one)
    paint  clicks or drags across targets    targets
    join   clicks two targets in turn        targets (two)
    value  clicks a target and types         targets (one), text
    drag   drags a target                    targets (one), position
    place  clicks anywhere                   position
    cell   clicks a table's cell and types   cell, text (in rows whose key starts with "row ")
    """

    name: str
    label: str
    kind: Literal["pick", "paint", "join", "value", "drag", "place", "cell"]
    apply: Callable[[Gesture], ParamUpdates]
    targets: Sequence[Target] = ()
    slot: Slot = "main"
    show_values: bool = False  # for values that the picture does not already show
    step_index: int | None = None  # the step that the editor seeks to, if other steps do not show the targets
    # Required if the tool shifts paths. It takes the paths of the gesture's targets.
    renumber: Callable[[Sequence[TargetPath]], PathMap] | None = None
    to_data_point: Callable[[Point], Point] | None = None  # overrides the panel's mapping to data coordinates
    table_key: object = None  # for the kind "cell": equal for two runs whose tables have the same cells


def renumber_after_removal(removed_paths: Sequence[TargetPath]) -> PathMap:
    """A `Tool.renumber` for a tool that deletes its targets from their lists."""
    removed_indices: dict[TargetPath, list[int]] = defaultdict(list)
    for path in sorted(set(removed_paths)):
        removed_indices[path[:-1]].append(path[-1])

    def map_path(path: TargetPath) -> TargetPath | None:
        new_path = list(path)
        for depth, index in enumerate(path):
            if siblings := removed_indices.get(path[:depth]):
                rank = bisect_left(siblings, index)
                if siblings[rank : rank + 1] == [index]:
                    return None
                new_path[depth] -= rank
        return tuple(new_path)

    return map_path


def create_point_tools(
    points: Sequence[Sequence[float]],
    localizer: Localizer,
    replace_points: Callable[[list[list[float]], list[int]], ParamUpdates],
    add_callbacks: Mapping[str, Callable[[list[list[float]]], ParamUpdates]],
    slot: Slot = "main",
) -> list[Tool]:
    """Tools that move, add and remove the points of a plot.

    `replace_points` receives the points after a move or a removal, and each one's previous index. `add_callbacks` maps
    the label of each adding tool to a function that receives the points, with the new one last.
    """
    rows = [list(map(float, point)) for point in points]
    targets = [
        Target((x, y), localizer.format_vector((x, y)), path=("points", index))
        for index, (x, y) in enumerate(rows)
    ]

    def move_point(gesture: Gesture) -> ParamUpdates:
        moved = [list(gesture.position) if index == gesture.target else row for index, row in enumerate(rows)]
        return replace_points(moved, list(range(len(rows))))

    def remove_points(gesture: Gesture) -> ParamUpdates:
        kept_indices = sorted(set(range(len(rows))) - set(gesture.targets))
        if not kept_indices:
            raise InputError(_("At least one point must stay."))
        return replace_points([rows[index] for index in kept_indices], kept_indices)

    def add_point(
        create_updates: Callable[[list[list[float]]], ParamUpdates], gesture: Gesture
    ) -> ParamUpdates:
        return create_updates([*rows, list(gesture.position)])

    return [
        Tool("move-point", localizer.format_message("Move a point"), "drag", move_point, targets, slot),
        *(
            Tool(f"add-point-{index}", label, "place", partial(add_point, create_updates), slot=slot)
            for index, (label, create_updates) in enumerate(add_callbacks.items())
        ),
        Tool(
            "remove-point",
            localizer.format_message("Remove points"),
            "paint",
            remove_points,
            targets,
            slot,
            renumber=renumber_after_removal,
        ),
    ]


def create_query_tool(position: Point, localizer: Localizer, coordinate_count: int = 2) -> Tool:
    """A tool that drags the point at `position` and stores its coordinates in the parameter `query`."""
    target = Target(position, localizer.format_message("Query"))
    return Tool(
        "query",
        localizer.format_message("Move the query"),
        "drag",
        lambda gesture: {"query": gesture.position[:coordinate_count]},
        [target],
    )
