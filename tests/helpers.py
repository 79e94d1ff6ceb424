"""Shortcuts from parameters to runs, results and rendered text."""

import json
from pathlib import Path

import numpy as np
import orjson
import pytest
from cachetools import LRUCache

from passo.config import Config
from passo.devtools.contract.text import to_plain_text
from passo.runs.errors import RequestError
from passo.runs.recorder import record_run
from passo.runs.renderer import RunRenderer
from passo.runs.spec import find_lesson, resolve_run_spec
from passo.runs.wire import encode_strict_json
from passo.sdk.tools import Gesture

# Worked examples from Russell and Norvig, Mitchell and the course, with independently checked answers.
TEXTBOOK = json.loads((Path(__file__).parent / "data" / "textbook.json").read_text(encoding="utf-8"))

RUN_OVERHEAD_BYTES = 60_000
RUN_CACHE = LRUCache(200 * 2**20, lambda run: run.byte_count + RUN_OVERHEAD_BYTES)


def get_cached_run(spec):
    """Records `spec` once for all tests, because some trainings are slow. Do not modify the run."""
    if spec.key not in RUN_CACHE:
        RUN_CACHE[spec.key] = record_run(spec, Config())
    return RUN_CACHE[spec.key]


def record_lesson(slug, /, **params):
    return get_cached_run(resolve_run_spec(find_lesson(slug), params))


def get_result(slug, /, **params):
    """The API's `result`, with its `ending` added."""
    result = record_lesson(slug, **params).result
    return orjson.loads(encode_strict_json({**result.values, "ending": result.termination_reason}))


def get_validation_errors(slug, /, **params):
    """Field -> English message, for parameters that must be rejected."""
    with pytest.raises(RequestError) as raised:
        record_lesson(slug, **params)
    return raised.value.format_messages(find_lesson(slug).get_localizer("en"))


def render_frames(slug, /, language="en", **params):
    renderer = RunRenderer(record_lesson(slug, **params), language)
    return [renderer.render_frame(index) for index in range(renderer.frame_count)]


def apply_edit(slug, tool_name, /, params=None, **gesture):
    """The parameters that differ from the preset after one gesture, given in the panel's own units."""
    spec = resolve_run_spec(find_lesson(slug), params or {})
    tools = {tool.name: tool for tool in RunRenderer(get_cached_run(spec), "en").view.create_tools()}
    return spec.with_changes(tools[tool_name].apply(Gesture(**gesture))).changes


def get_sentences(slug, /, **params):
    return [to_plain_text(frame.sentence) for frame in render_frames(slug, **params)]


def get_panel_text(frame, slot="main"):
    return to_plain_text(" ".join(frame.panels[slot].marks))


def index_by_cell(rows):
    """A grid world's result, keyed by "(column,row)". Cells with no value are omitted."""
    cells = {f"({x},{len(rows) - y})": value for y, row in enumerate(rows) for x, value in enumerate(row, 1)}
    return {name: value for name, value in cells.items() if value is not None}


def find_step_index(renderer, step):
    return next(index for index, candidate in enumerate(renderer.run.steps) if candidate is step)


def compute_numerical_gradient(function, point, step=1e-6):
    """The gradient of `function` at `point`, by central differences."""
    offsets = step * np.eye(point.size).reshape(-1, *point.shape)
    differences = [function(point + offset) - function(point - offset) for offset in offsets]
    return np.reshape(differences, point.shape) / (2 * step)
