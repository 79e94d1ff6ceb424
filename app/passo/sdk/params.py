"""The parameters of a run. One model for each lesson drives its form, its links, its validation and its API."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler

from passo.i18n import InputError, _

MAX_POINTS = 10_000
MAX_CLASSES = 8  # each has a colour and a symbol
MAX_MAGNITUDE = 1e12  # of a number in the data, so that squares and their sums cannot overflow
MAX_NAME_LENGTH = 60

ParamUpdates = Mapping[str, Any]  # parameter name -> new value
# How a list is typed into the form:
#   lines   one string to a line            grid    lines of space-separated symbols and numbers
#   rows    one row of cells to a line      pairs   a name and a value to a line
#   vector  a few numbers on one line       reals   a vector that may have one number, so "1,5" can be 1.5
#   json    nested brackets
Notation = Literal["lines", "grid", "rows", "pairs", "vector", "reals", "json"]


@dataclass(frozen=True, eq=False)
class FormField:
    """How a parameter appears in the form. It goes in the field's `Annotated`, and its texts are untranslated."""

    title: str
    is_primary: bool = False  # always visible, not under "More settings"; at most four at a time
    choices: Mapping[str, str] = field(default_factory=dict)  # value -> label, for a menu
    slider_step: float | None = None  # adds a slider that spans the field's bounds
    slider_range: tuple[float, float] | None = None  # narrows the slider, but not what can be typed
    notation: Notation | None = None  # a list without one is not in the form
    placeholder: str = ""  # shown while the field is empty
    # Parameters that return to their defaults when the form changes this one. See `Form.carry_over`.
    resets: tuple[str, ...] = ()
    resets_preset: tuple[str, ...] = ()  # the same, but only while their values come from the preset
    # A list parameter whose items this one numbers. It is reset when the form changes that list's length.
    indexed_list: str | None = None

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return handler(schema) | {"title": self.title}


class Params(BaseModel):
    """The request data of a run. Every field has a default and a `FormField`; derived data belong in a `Problem`."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @classmethod
    @cache
    def get_form_field(cls, name: str) -> FormField:
        for item in cls.model_fields[name].metadata:
            if isinstance(item, FormField):
                return item
        raise TypeError(f"{cls.__name__}.{name} requires a FormField in its Annotated type.")


RowNumber = Annotated[int, Field(ge=1, le=10 * MAX_POINTS)]


class RowParams(Params):
    """For a lesson on rows of data. A row keeps its number, from 1, when earlier rows are omitted."""

    omitted_rows: Annotated[
        Annotated[list[RowNumber], Field(max_length=MAX_POINTS)] | None,
        FormField(_("Omitted rows"), indexed_list="points"),
    ] = None

    @cached_property
    def _omitted_offsets(self) -> list[int]:
        """For each omitted row in order, the number of kept rows before it."""
        numbers = sorted(set(self.omitted_rows or ()))
        return [number - rank for rank, number in enumerate(numbers, 1)]

    def get_row_number(self, index: int) -> int:
        """The number that users read for the row at `index`."""
        return int(index) + 1 + bisect_right(self._omitted_offsets, index)

    def find_row_index(self, number: int, row_count: int, field: str) -> int:
        """The inverse of `get_row_number`. Raises `InputError` for `field` if no row has that number."""
        if number in (self.omitted_rows or ()):
            raise InputError(
                _("Row {row} was left out of the data. Choose another."), field=field, row=number
            )
        index = bisect_left(range(row_count), number, key=self.get_row_number)
        if index == row_count:
            message = _("There is no row {row}: the last is row {last}.")
            raise InputError(message, field=field, row=number, last=self.get_row_number(row_count - 1))
        return index

    def omit_rows(self, kept_indices: Collection[int], row_count: int) -> list[int] | None:
        """The value of `omitted_rows` once only the rows at `kept_indices` remain."""
        removed = map(self.get_row_number, set(range(row_count)) - set(kept_indices))
        return sorted({*(self.omitted_rows or ()), *removed}) or None


Number = Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Pair = tuple[Number, Number]
PointList = Annotated[list[Pair], Field(min_length=1, max_length=MAX_POINTS)]
Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]
AxisNames = Annotated[tuple[Name, Name] | None, FormField(_("Axis names"))]
Seed = Annotated[int, Field(ge=0, le=999_999_999)]
