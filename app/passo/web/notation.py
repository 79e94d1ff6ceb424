"""Converts list parameters to and from the form's text: one row per line, with delimited cells."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from passo.i18n import InputError, _
from passo.i18n.typed_numbers import format_editable_number, parse_number
from passo.runs.errors import quote_input
from passo.runs.packing import parse_json
from passo.sdk.params import Notation

GROUPED_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+([eE][-+−]?\d+)?")
ZERO_PADDED_GROUP = re.compile(r"0\d\d([.,]\d*)?")  # the 000 of "1 000"
BRACKETS = re.compile(r"([][()])")


@dataclass(frozen=True)
class RowType:
    """The JSON Schema types of a row's cells, of which the last repeats, and the row's minimum length."""

    cell_types: Sequence[str] = ("number",)
    min_length: int = 1

    @classmethod
    def from_schema(cls, schema: Mapping[str, Any]) -> "RowType":
        cells = schema.get("prefixItems") or [schema["items"]]
        return cls([cell["type"] for cell in cells], schema.get("minItems", 1))

    def get_cell_type(self, index: int) -> str:
        return self.cell_types[min(index, len(self.cell_types) - 1)]


@dataclass(frozen=True)
class ListFormat:
    """Converts one list parameter to and from text. Parsing raises `InputError`."""

    notation: Notation
    schema: Mapping[str, Any]
    decimal_mark: str
    numeric_lines: Collection[int] = ()  # for "lines": the indices of the lines that hold a number

    def format_value(self, value: Any) -> str:
        if value is None:
            return ""
        match self.notation:
            case "lines":
                return "\n".join(
                    line.replace(".", self.decimal_mark) if index in self.numeric_lines else line
                    for index, line in enumerate(value)
                )
            case "grid":
                return re.sub(r"(?<=\d)[.,]|[.,](?=\d)", self.decimal_mark, "\n".join(value))
            case "json":
                return self._format_tree(value)
            case "vector" | "reals":
                return self._format_row(value)
        return "\n".join(map(self._format_row, value.items() if self.notation == "pairs" else value))

    def parse_text(self, text: str, current_value: Any) -> Any:
        """The shape of `current_value`, which the field showed, decides whether 1,5 is one cell or two."""
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        if not lines:
            return None
        match self.notation:
            case "lines":
                return [
                    self._normalize_number(line) if index in self.numeric_lines else line
                    for index, line in enumerate(lines)
                ]
            case "grid":
                return [" ".join(map(self._normalize_grid_cell, line.split())) for line in lines]
            case "json":
                return self._parse_tree(text)
            case "vector" | "reals":
                allows_scalar = self.notation == "reals" or len(current_value or ()) == 1
                return self._parse_row(" ".join(lines), RowType.from_schema(self.schema), allows_scalar)
            case "pairs":
                return self._parse_pairs(lines)
        row_type = RowType.from_schema(self.schema["items"])
        allows_scalar = bool(current_value) and len(current_value[0]) == 1
        return [self._parse_row(line, row_type, allows_scalar) for line in lines]

    def _format_row(self, cells: Any) -> str:
        return "; ".join(
            cell if isinstance(cell, str) else format_editable_number(cell, self.decimal_mark)
            for cell in cells
        )

    def _format_tree(self, node: Any) -> str:
        if not isinstance(node, list):
            return format_editable_number(node, self.decimal_mark)
        separator = "; " if self.decimal_mark == "," else ", "
        return f"[{separator.join(map(self._format_tree, node))}]"

    def _normalize_number(self, text: str) -> str:
        return format_editable_number(parse_number(text, self.decimal_mark), ".")

    def _normalize_grid_cell(self, token: str) -> str:
        """A token that is not numeric is left for the grid's validator, whose message names the cell."""
        return self._normalize_number(token) if re.fullmatch(r"[-+−]?[.,]?\d[\d.,]*", token) else token

    def _parse_pairs(self, lines: Sequence[str]) -> dict[str, float]:
        pairs: dict[str, float] = {}
        for line in lines:
            row = self._parse_row(line, RowType(("string", "number"), 2), allows_scalar=False)
            if len(row) != 2:
                raise InputError(_("“{input}” should be a name and a value."), input=quote_input(line))
            if pairs.setdefault(row[0], row[1]) != row[1]:
                raise InputError(_("“{input}” has two different values."), input=quote_input(row[0]))
        return pairs

    def _parse_tree(self, text: str) -> Any:
        """Rewrites the text between brackets as JSON, for the JSON parser to check the nesting."""
        uses_semicolons = ";" in text
        items: list[str] = []
        for part in BRACKETS.split(text):
            if BRACKETS.fullmatch(part):
                items.append("[" if part in "[(" else "]")
            elif leaves := re.sub(r"^\s*[;,](?!\d)|^,|[;,]\s*$", "", part).strip():
                if part.startswith(",") and part[1].isdigit() and items[-1:] == ["["]:
                    leaves = f"0,{leaves}"
                row = " ".join(leaves.split()) + (";" if uses_semicolons and " " not in leaves else "")
                items.extend(map(repr, self._parse_row(row, RowType(), allows_scalar=False)))
        try:
            return parse_json(",".join(items).replace("[,", "[").replace(",]", "]"))
        except ValueError:
            raise InputError(_("Check the brackets and the commas.")) from None

    def _parse_row(self, line: str, row_type: RowType, allows_scalar: bool) -> list[Any]:
        """If `allows_scalar`, the row may have one cell, so a lone comma can be a decimal mark."""
        if line[0] + line[-1] in ("()", "[]"):
            line = line[1:-1].strip()
        cells = [cell.strip() for cell in self._split_row(line, row_type, allows_scalar)]
        return [self._parse_cell(cell, row_type.get_cell_type(index)) for index, cell in enumerate(cells)]

    def _parse_cell(self, cell: str, cell_type: str) -> str | float:
        if cell_type == "string":
            return cell
        if not cell:
            raise InputError(_("A value is missing."))
        return parse_number(cell, self.decimal_mark, is_integer=cell_type == "integer")

    def _split_row(self, line: str, row_type: RowType, allows_scalar: bool) -> list[str]:
        """Separators by precedence: semicolon or tab, comma and space, space, comma."""
        if re.search(r"[;\t]", line):
            return re.split(r";\s*|\t", line.removesuffix(";"))
        if re.search(r", ", line):
            cells = re.split(r", +", line)
            if self.decimal_mark == "." and "string" not in row_type.cell_types:
                cells = [cell for chunk in cells for cell in self._split_at_commas(chunk, RowType(), False)]
        elif " " in line:
            cells = re.split(r" +", line)
        else:
            cells = self._split_at_commas(line, row_type, allows_scalar)
        for index, cell in enumerate(cells[1:], 1):
            if row_type.get_cell_type(index) != "string" and ZERO_PADDED_GROUP.fullmatch(cell):
                raise self._create_ambiguity_error(line)
        return cells

    def _split_at_commas(self, text: str, row_type: RowType, allows_scalar: bool) -> list[str]:
        """For text whose only possible separator is a comma, which may also be part of a number."""
        cells = text.split(",")
        if list(row_type.cell_types) != ["number"] or len(cells) == row_type.min_length:
            return cells
        if GROUPED_THOUSANDS.fullmatch(text) and self.decimal_mark == ".":
            raise self._create_ambiguity_error(text)
        if self.decimal_mark == "," and allows_scalar and DECIMAL_COMMA.fullmatch(text):
            return [text]
        if self.decimal_mark == "," and "." not in text and re.search(r",\d", text):
            raise self._create_ambiguity_error(text)
        return cells

    def _create_ambiguity_error(self, text: str) -> InputError:
        message = _("Is “{input}” one number or several? Write “;” after each number, as in {example}.")
        return InputError(message, input=quote_input(text), example=f"“1{self.decimal_mark}5; 2;”")
