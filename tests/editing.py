"""Applies queued gestures as the browser does, to runs that are short enough to record after each edit."""

import json

from passo.runs.gestures import ToolSet, map_targets, parse_gesture
from passo.runs.renderer import RunRenderer
from passo.runs.spec import resolve_run_spec
from tests.cases import filter_params
from tests.helpers import get_cached_run

SHORT_TRAINING = {"epochs": 2, "episodes": 2, "rounds": 2, "iterations": 2}


def resolve_short_run(lesson, **params):
    return resolve_run_spec(lesson, filter_params(lesson, SHORT_TRAINING) | params)


def create_tool_set(spec):
    return ToolSet(RunRenderer(get_cached_run(spec), "en"))


def apply_in_sequence(spec, *gestures):
    """Returns the spec after `gestures`, whose target indices all refer to the tools of `spec`."""
    source_tool_set = tool_set = create_tool_set(spec)
    queue = [dict(gesture) for gesture in gestures]
    while queue:
        gesture = queue.pop(0)
        assert None not in gesture.get("targets", ()), f"An earlier edit removed a target of {gesture}."
        posted_gesture = parse_gesture(json.dumps(gesture))
        spec = spec.with_changes(tool_set.apply_gesture(posted_gesture, source_tool_set))
        previous_tool_set, tool_set = tool_set, create_tool_set(spec)
        index_maps = map_targets(previous_tool_set, tool_set, posted_gesture)
        for pending in queue:
            pending["targets"] = [index_maps[pending["tool"]][index] for index in pending.get("targets", ())]
    return spec
