"""Converts a run's parameters to and from a link: short values in the query, long ones in the fragment."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlencode

import orjson

from passo.runs.fields import format_link_value, get_field_types
from passo.runs.packing import pack_params
from passo.runs.spec import SECOND_RUN_PREFIX, RunSpec, resolve_run_spec
from passo.sdk.lesson import AnyLesson

MAX_QUERY_VALUE_LENGTH = 600  # characters, after percent-encoding
DATA_IN_FRAGMENT = "fragment"  # the query's value of `data`, because a server never receives the fragment
RESERVED_NAMES = ("preset", "data", "mode", "variant")  # define a run, but are not parameters of a lesson


@dataclass(frozen=True)
class Link:
    query: str
    fragment: str
    params: Mapping[str, Any]  # the same run, in the form that the API and the websocket accept

    @property
    def query_string(self) -> str:
        """`query` and `fragment` joined, as `read_link` accepts them."""
        return f"{self.query}&{self.fragment}".strip("&")


def write_link(spec: RunSpec) -> Link:
    """Return the link of `spec`: its preset, and the parameters that differ from the preset's."""
    short_params = {} if spec.preset is spec.lesson.presets[0] else {"preset": spec.preset.name}
    long_params = {}
    for name, value in (spec.changes | spec.mode_params).items():
        if _is_too_long_for_query(name, value):
            long_params[name] = value
        else:
            short_params[name] = value
    if not long_params:
        return Link(_encode_query(short_params), "", short_params)
    packed_data = pack_params(long_params)
    params = short_params | {"data": packed_data}
    if len(packed_data) <= MAX_QUERY_VALUE_LENGTH:  # the server can then put the first frame in the page
        return Link(_encode_query(params), "", params)
    return Link(_encode_query(short_params | {"data": DATA_IN_FRAGMENT}), f"data={packed_data}", params)


def read_link(lesson: AnyLesson, query_string: str) -> RunSpec:
    """Validate a `Link.query_string`. Raises `RequestError`."""
    return resolve_run_spec(lesson, read_query(lesson, parse_query_string(query_string)))


def read_query(lesson: AnyLesson, query: Mapping[str, str]) -> dict[str, Any]:
    """Parse the parameters in `query`. Unknown names are ignored, since chat and mail programs add some."""
    field_types = get_field_types(lesson.params_type)
    field_types = field_types | {SECOND_RUN_PREFIX + name: value for name, value in field_types.items()}
    params = {name: query[name] for name in RESERVED_NAMES if query.get(name)}
    for name, text in query.items():
        if name in field_types and (text or field_types[name].is_optional):
            params[name] = field_types[name].parse_text(text)
    return params


def parse_query_string(query_string: str) -> dict[str, str]:
    """Blank values are kept, and the last value of a repeated name wins."""
    return dict(parse_qsl(query_string, keep_blank_values=True))


def _is_too_long_for_query(name: str, value: Any) -> bool:
    if isinstance(value, list | dict) and orjson.dumps(value).count(b",") > MAX_QUERY_VALUE_LENGTH:
        return True  # every comma is in the query too; this avoids the cost of percent-encoding
    return len(_encode_query({name: value})) > MAX_QUERY_VALUE_LENGTH


def _encode_query(params: Mapping[str, Any]) -> str:
    return urlencode({name: format_link_value(value) for name, value in params.items()}, safe=",")
