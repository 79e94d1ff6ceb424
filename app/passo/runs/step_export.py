"""Formats a run's steps as CSV or JSON, for spreadsheets and scripts."""

import csv
import html
import io
import re
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from passo.i18n import Localizer
from passo.runs.renderer import RunRenderer
from passo.runs.wire import ExportHead, encode_strict_json

MAX_ARRAY_SIZE = 500  # a larger array, such as a label for each of 5,000 points, is omitted
FRACTION_MARKUP = re.compile(r'<span class="fraction"><span>(.*?)</span><span>(.*?)</span></span>')
PLAIN_TEXT_REPLACEMENTS = {
    "<sub>(.*?)</sub>": r"_{\1}",
    "<sup>(.*?)</sup>": r"^{\1}",
    "<br>": "; ",
    "<[^>]*>": "",
}
FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would evaluate such a cell
BYTE_ORDER_MARK = "\N{ZERO WIDTH NO-BREAK SPACE}"  # Excel needs it to read UTF-8


def convert_to_plain_text(markup: str) -> str:
    """Remove the tags of `markup`, writing its fractions, subscripts and superscripts inline."""
    text = FRACTION_MARKUP.sub(_format_fraction, str(markup))
    for pattern, replacement in PLAIN_TEXT_REPLACEMENTS.items():
        text = re.sub(pattern, replacement, text)
    return html.unescape(text)


def render_json_head(renderer: RunRenderer) -> bytes:
    """The start of a JSON export, up to the opening bracket of its `steps`."""
    run = renderer.run
    head = ExportHead(
        lesson=run.lesson.slug,
        params=run.params.model_dump(mode="json"),
        ending=run.result.termination_reason,
        result=run.result.values,
    )
    return encode_strict_json(head).removesuffix(b"}") + b',"steps":[\n'


def render_json_line(renderer: RunRenderer, index: int, last_index: int) -> bytes:
    """The step at `index`. The line of `last_index` also closes the document."""
    terminator = b"]}\n" if index == last_index else b",\n"
    return encode_strict_json(_create_step_record(renderer, index)) + terminator


def find_csv_columns(renderer: RunRenderer, step_range: range) -> list[str]:
    """The column names for the steps in `step_range`. Steps of one type can differ in theirs."""
    steps = renderer.run.steps[step_range.start : step_range.stop]
    state_names = dict.fromkeys(name for step in steps for name in _extract_state(step))
    return ["step", "tag", "sentence", "formula", *state_names]


def render_csv_head(renderer: RunRenderer, columns: list[str]) -> bytes:
    return BYTE_ORDER_MARK.encode() + _format_csv_row(columns, renderer.localizer)


def render_csv_line(renderer: RunRenderer, index: int, columns: list[str]) -> bytes:
    record = _create_step_record(renderer, index)
    return _format_csv_row([record.get(column) for column in columns], renderer.localizer)


def _format_fraction(match: re.Match[str]) -> str:
    """A numerator or a denominator that holds an operation gets parentheses."""
    parts = [
        f"({part})" if re.search(r"[+−·×/ ]", convert_to_plain_text(part)) else part
        for part in match.groups()
    ]
    return f"({'/'.join(parts)})"


def _format_csv_row(values: list[Any], localizer: Localizer) -> bytes:
    """Portuguese uses semicolons and decimal commas, as Excel expects in that locale."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=localizer.separator)
    writer.writerow(_format_csv_cell(value, localizer) for value in values)
    return buffer.getvalue().encode()


def _format_csv_cell(value: Any, localizer: Localizer) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(FORMULA_PREFIXES) else value
    if isinstance(value, float):
        return repr(float(value)).replace(".", localizer.decimal_mark) if np.isfinite(value) else ""
    return "" if value is None else encode_strict_json(value).decode()


def _create_step_record(renderer: RunRenderer, index: int) -> dict[str, Any]:
    """The narration and the state of the step at `index`, by column name."""
    step, scene = renderer.run.steps[index], renderer.render_scene(index)
    return {
        "step": index,
        "tag": step.tag,
        "sentence": convert_to_plain_text(scene.sentence),
        "formula": convert_to_plain_text(scene.formula),
        **_extract_state(step),
    }


def _extract_state(record: Any, prefix: str = "") -> dict[str, Any]:
    """The fields of a dataclass or a named tuple, except its tag, dictionaries and large arrays.

    The fields of a nested record are named "outer.inner". Deeper records are omitted.
    """
    state: dict[str, Any] = {}
    for name in getattr(record, "_fields", None) or [field.name for field in fields(record)]:
        value = getattr(record, name)
        is_large_array = isinstance(value, np.ndarray) and value.size > MAX_ARRAY_SIZE
        if is_dataclass(value) or hasattr(value, "_fields"):
            if not prefix:
                state |= _extract_state(value, f"{name}.")
        elif name != "tag" and not isinstance(value, dict) and not is_large_array:
            state[prefix + name] = value
    return state
