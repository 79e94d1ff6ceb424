"""Serialises a view's tools for the browser, and applies the gestures that the browser posts."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Sequence

from pydantic import ValidationError

from passo.i18n import InputError, _
from passo.runs import wire
from passo.runs.errors import RequestError, quote_input
from passo.runs.renderer import RunRenderer
from passo.runs.wire import IndexMap, PostedGesture
from passo.sdk.params import ParamUpdates
from passo.sdk.tools import Gesture, Target, Tool

MIN_TARGET_COUNTS = {"pick": 1, "paint": 1, "join": 2, "value": 1, "drag": 1, "place": 0, "cell": 0}
UNKNOWN_TOOL_MESSAGE = _("This run has no tool called “{name}”.")
TOO_FEW_TARGETS_MESSAGE = _("Too few targets for the tool “{name}”: expected {expected}, received {actual}.")
TARGET_INDEX_MESSAGE = _(
    "Target index {index} is out of range: the target count of the tool “{name}” is {count}."
)


def parse_gesture(gesture_json: str) -> PostedGesture:
    """Raises `RequestError` if `gesture_json` is invalid."""
    try:
        return PostedGesture.model_validate_json(gesture_json)
    except ValidationError as error:
        raise RequestError.from_validation_error(error) from None


class ToolSet:
    """The tools of one run. Creating them can be slow, so a request does it once, in a task."""

    def __init__(self, renderer: RunRenderer) -> None:
        self.renderer = renderer
        self._tools = renderer.view.create_tools()
        self.tools_by_name = {tool.name: tool for tool in self._tools}

    def serialize_tools(self) -> list[wire.Tool]:
        return [self._serialize_tool(tool) for tool in self._tools]

    def apply_gesture(self, gesture: PostedGesture, source: "ToolSet | None" = None) -> ParamUpdates:
        """Return the parameter updates that `gesture` makes. Raises `RequestError` if it is invalid.

        `source` has the tools of the run on which the gesture was made, if an edit has replaced that run.
        """
        tool = self._get_tool(gesture.tool_name)
        _validate_target_indices(tool, gesture.target_indices)
        source = source or self
        source_tool = source._get_tool(gesture.tool_name)
        to_data_point = source_tool.to_data_point or source.renderer.panels[source_tool.slot].to_data_point
        decimal_mark = self.renderer.localizer.decimal_mark
        try:
            position = to_data_point(gesture.screen_position)
            return tool.apply(
                Gesture(gesture.target_indices, position, gesture.text, gesture.cell, decimal_mark)
            )
        except ValidationError as error:
            raise RequestError.from_validation_error(error) from None
        except InputError as error:
            raise RequestError(error) from None

    def add_target_label(self, error: RequestError, gesture: PostedGesture) -> RequestError:
        """If `error` rejects a typed value in a list, replace its item number by the target's label."""
        tool, field_error = self._get_tool(gesture.tool_name), error.field_errors[0]
        if tool.kind != "value" or not field_error.values.get("item_number"):
            return error
        label = tool.targets[gesture.target_indices[0]].label
        text = self.renderer.localizer.format_text(field_error.message, **field_error.values)
        return RequestError(InputError("{label}: {text}", label=label, text=text))

    def _get_tool(self, name: str) -> Tool:
        if name not in self.tools_by_name:
            raise RequestError(InputError(UNKNOWN_TOOL_MESSAGE, name=quote_input(name)))
        return self.tools_by_name[name]

    def _serialize_tool(self, tool: Tool) -> wire.Tool:
        panel = self.renderer.panels[tool.slot]
        positions = panel.to_screen_points([target.position for target in tool.targets])
        return wire.Tool(
            name=tool.name,
            label=tool.label,
            kind=tool.kind,
            slot=tool.slot,
            targets=[
                (x, y, target.label, target.value)
                for (x, y), target in zip(positions, tool.targets, strict=True)
            ],
            showValues=tool.show_values,
            step=tool.step_index,
            cellSize=tool.targets[0].cell_size if tool.targets else 0,
        )


def map_targets(old_set: ToolSet, new_set: ToolSet, gesture: PostedGesture | None) -> dict[str, IndexMap]:
    """Tool name -> the new index of each of its targets, for the gestures that the browser has yet to post.

    `gesture` turned the old run into the new one, or is None for any other change. A tool of the kind "cell"
    has one pseudo-target, its table.
    """
    index_maps: dict[str, IndexMap] = {}
    for name in old_set.tools_by_name.keys() & new_set.tools_by_name.keys():
        old_tool, new_tool = old_set.tools_by_name[name], new_set.tools_by_name[name]
        if old_tool.kind == "cell":
            is_same_table = gesture is not None or old_tool.table_key == new_tool.table_key
            index_maps[name] = [0 if is_same_table else None]
        elif gesture is None:
            old_keys = [_get_visible_key(target) for target in old_tool.targets]
            index_maps[name] = _match_keys(
                old_keys, [_get_visible_key(target) for target in new_tool.targets]
            )
        else:
            applied_tool = old_set.tools_by_name[gesture.tool_name]
            index_maps[name] = _map_after_gesture(
                old_tool.targets, new_tool.targets, applied_tool, gesture.target_indices
            )
    return index_maps


def _validate_target_indices(tool: Tool, target_indices: Sequence[int]) -> None:
    min_count, target_count = MIN_TARGET_COUNTS[tool.kind], len(tool.targets)
    if len(target_indices) < min_count:
        error = InputError(
            TOO_FEW_TARGETS_MESSAGE, name=tool.name, expected=min_count, actual=len(target_indices)
        )
        raise RequestError(error)
    for index in target_indices:
        if not 0 <= index < target_count:
            error = InputError(
                TARGET_INDEX_MESSAGE, index=quote_input(index), name=tool.name, count=target_count
            )
            raise RequestError(error)


def _map_after_gesture(
    old_targets: Sequence[Target],
    new_targets: Sequence[Target],
    applied_tool: Tool,
    target_indices: Sequence[int],
) -> IndexMap:
    """Map one tool's targets across a gesture of `applied_tool` on its targets at `target_indices`."""
    if applied_tool.kind == "drag" and len(old_targets) == len(new_targets):
        return list(range(len(old_targets)))
    old_keys: list[Hashable] = [target.path or target.label for target in old_targets]
    if applied_tool.renumber:
        map_path = applied_tool.renumber([applied_tool.targets[index].path for index in target_indices])
        old_keys = [map_path(target.path) if target.path else target.label for target in old_targets]
    return _match_keys(old_keys, [target.path or target.label for target in new_targets])


def _get_visible_key(target: Target) -> Hashable:
    """Identifies `target` across a change that is not a gesture, whose effect on paths is unknown."""
    return (tuple(target.position), target.value) if target.path else target.label


def _match_keys(old_keys: Sequence[Hashable], new_keys: Sequence[Hashable]) -> IndexMap:
    """Equal keys match in order. A key whose count has changed is ambiguous, and matches nothing."""
    new_indices: dict[Hashable, deque[int]] = defaultdict(deque)
    for index, key in enumerate(new_keys):
        new_indices[key].append(index)
    matched_keys = {key for key, count in Counter(old_keys).items() if count == len(new_indices[key])}
    return [new_indices[key].popleft() if key in matched_keys else None for key in old_keys]
