"""Converts a parameter to and from the text that holds it in a link or in the form."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import orjson

from passo.runs.packing import parse_json
from passo.sdk.params import Params

GROUPED_THOUSANDS = re.compile(r"\d{1,3}([.,\s]\d{3})+")
MAX_EXACT_INTEGER = 1e15  # a float below this converts to an int without gaining digits


@dataclass(frozen=True)
class FieldType:
    """The type of a parameter, from its JSON Schema."""

    kind: Literal["boolean", "integer", "number", "string", "data"]  # "data" is any other JSON value
    is_optional: bool
    bounds: tuple[float | None, float | None]  # minimum and maximum, inclusive or exclusive
    schema: Mapping[str, Any]  # without the null option

    @classmethod
    def from_schema(cls, schema: dict[str, Any]) -> "FieldType":
        options = [option for option in schema.get("anyOf", [schema]) if option.get("type") != "null"]
        merged_schema = options[0] | schema
        json_type = merged_schema.get("type") if len(options) == 1 else None
        return cls(
            json_type if json_type in ("boolean", "integer", "number", "string") else "data",
            is_optional={"type": "null"} in schema.get("anyOf", []),
            bounds=(
                merged_schema.get("minimum", merged_schema.get("exclusiveMinimum")),
                merged_schema.get("maximum", merged_schema.get("exclusiveMaximum")),
            ),
            schema=merged_schema,
        )

    def parse_text(self, text: str) -> Any:
        """Parse a link's value, with either decimal mark. Invalid text is left for pydantic to reject."""
        if self.is_optional and not text.strip():
            return None
        if self.kind == "string":
            return text
        if self.kind == "data":
            try:
                return parse_json(text)
            except orjson.JSONDecodeError:
                return text
        text = text.strip().replace("−", "-")
        if self.kind == "integer" and GROUPED_THOUSANDS.fullmatch(text):
            return re.sub(r"\D", "", text)
        return text.replace(",", ".") if text.count(",") == 1 and "." not in text else text


def format_link_value(value: Any) -> str:
    """Return a string unchanged, None as "", and any other `value` as JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    return orjson.dumps(_convert_whole_floats(value)).decode()


def get_field_types(params_type: type[Params]) -> dict[str, FieldType]:
    """The type of each parameter, by name."""
    return _read_field_types(params_type)


@cache  # private, because mypy does not accept a lesson's `type[Any]` as a cached function's argument
def _read_field_types(params_type: type[Params]) -> dict[str, FieldType]:
    schemas = params_type.model_json_schema()["properties"]
    return {name: FieldType.from_schema(schema) for name, schema in schemas.items()}


def _convert_whole_floats(value: Any) -> Any:
    """Replace 2.0 by 2, in nested lists too, to shorten a link."""
    if isinstance(value, list):
        return [_convert_whole_floats(item) for item in value]
    if isinstance(value, float) and value.is_integer() and abs(value) < MAX_EXACT_INTEGER:
        return int(value)
    return value
