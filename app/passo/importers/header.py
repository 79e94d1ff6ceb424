"""Guesses whether a line holds column names, by comparing each of its cells with the column under it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from passo.importers.cells import (
    ERROR_PREFIXES,
    Cell,
    format_cell_text,
    is_date,
    is_missing_token,
    is_number,
    parse_cell_number,
)
from passo.importers.lines import Line

SAMPLE_ROWS = 60
YEARS = range(1900, 2101)
# Words that are far more often a column's name than a value.
COMMON_NAMES = frozenset(
    {
        *("id", "name", "class", "label", "target", "date", "country", "student", "sample", "product"),
        *("nome", "classe", "rótulo", "alvo", "data", "país", "aluno", "amostra", "produto"),
    }
)
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£]|(?:R|US)\$|[°º][CF]?|(?:[kcmµμnd]?(?:m|g|l|s|pa|w|v|hz|j|mol)|h|min|ha|t)[²³23]?(?:/\w+)?"
    r"|years?|days?|anos|dias|horas|hours|reais|usd|brl|eur|ppm|mmhg|bpm|kcal|kwh|hpa",
    re.IGNORECASE,
)


def is_header(line: Line, rows: Sequence[Line]) -> bool:
    """Whether `line` probably holds column names. `rows` are the lines under it."""
    rows = [row for row in rows if row.cells != line.cells]
    words, numbers = _find_words(line), _find_numbers(line)
    unique_words = _find_unique_words(line, rows)
    name_count = sum(_is_quantitative(index, rows) for index in unique_words)
    if 2 * name_count > len(numbers) or _has_numeric_names(line, rows):
        return True
    if all(_occurs_in_any_case(word, index, rows) for index, word in words.items()):
        return False
    if any(word.casefold() in COMMON_NAMES for word in unique_words.values()):
        return True
    if is_date(line.first_value) and _is_quantitative(line.cells.index(line.first_value), rows):
        return False
    if any(_is_quantitative(index, rows) for index in numbers):
        return False
    # A category usually occurs again in its column, and a name does not.
    return len(words) - len(unique_words) <= sum(_is_categorical(index, rows) for index in unique_words)


def is_clear_header(line: Line, rows: Sequence[Line]) -> bool:
    """Stricter than `is_header`: enough evidence to treat the lines above `line` as titles."""
    names = [cell for cell in line.cells if cell != ""]
    if len(set(names)) < len(names) or any(format_cell_text(name).endswith(":") for name in names):
        return False
    if _find_numbers(line):
        return _has_numeric_names(line, rows)
    unique_words = _find_unique_words(line, rows)
    if len(unique_words) < len(_find_words(line)):
        return False
    categorical_count = sum(_is_categorical(index, rows) for index in unique_words)
    return bool(_find_names_over_numbers(line, rows)) or categorical_count > max(1, len(names) / 2)


def is_units_line(line: Line, rows: Sequence[Line]) -> bool:
    """Whether `line`, directly under the header, holds units or a second level of names."""
    if _find_numbers(line) or any(map(is_date, line.cells)):
        return False
    names = _find_names_over_numbers(line, rows)
    if any(name.lower().startswith(ERROR_PREFIXES) for name in names):
        return False
    if any(_UNIT.fullmatch(name[:40]) for name in names):
        return True
    return len(set(names)) > 1 and len(names) == line.filled_count


def _find_words(line: Line) -> dict[int, str]:
    return {index: format_cell_text(cell) for index, cell in enumerate(line.cells) if _is_word(cell)}


def _find_numbers(line: Line) -> dict[int, Cell]:
    return {index: cell for index, cell in enumerate(line.cells) if cell != "" and is_number(cell)}


def _find_unique_words(line: Line, rows: Sequence[Line]) -> dict[int, str]:
    """The words of `line`, by column index, that do not occur in their column."""
    words = _find_words(line).items()
    return {index: word for index, word in words if all(row.get_cell(index) != word for row in rows)}


def _occurs_in_any_case(word: str, index: int, rows: Sequence[Line]) -> bool:
    return any(format_cell_text(row.get_cell(index)).casefold() == word.casefold() for row in rows)


def _find_names_over_numbers(line: Line, rows: Sequence[Line]) -> list[str]:
    """The words of `line` whose columns in `rows` hold numbers or dates."""
    return [word for index, word in _find_words(line).items() if _is_quantitative(index, rows)]


def _is_word(cell: Cell) -> bool:
    return cell != "" and not (is_number(cell) or is_date(cell) or is_missing_token(cell))


def _sample_column(index: int, rows: Sequence[Line]) -> list[Cell]:
    """The non-missing cells of the column at `index`, from the first `SAMPLE_ROWS` rows."""
    cells = (row.get_cell(index) for row in rows[:SAMPLE_ROWS])
    return [cell for cell in cells if cell != "" and not is_missing_token(cell)]


def _is_quantitative(index: int, rows: Sequence[Line]) -> bool:
    """Whether most sampled cells of the column at `index` are numbers or dates."""
    cells = _sample_column(index, rows)
    return sum(is_number(cell) or is_date(cell) for cell in cells) > len(cells) / 2


def _is_categorical(index: int, rows: Sequence[Line]) -> bool:
    """Whether most sampled cells of the column at `index` have a value that occurs more than once."""
    counts = Counter(_sample_column(index, rows))
    return sum(count for count in counts.values() if count > 1) > counts.total() / 2


def _has_numeric_names(line: Line, rows: Sequence[Line]) -> bool:
    """Whether the numbers of `line` are years or 0, 1, 2…, over values of another kind."""
    cells = _find_numbers(line)
    names = [parse_cell_number(cell, "point") for cell in cells.values()]
    integers = [int(name) for name in names if name is not None and name == int(name)]
    if not integers or len(integers) < len(names):
        return False
    column_cells = [cell for index in cells for cell in _sample_column(index, rows)]
    values = [
        parse_cell_number(cell, "comma" if "," in format_cell_text(cell) else "point")
        for cell in column_cells
    ]
    steps = {second - first for first, second in pairwise(integers)}
    if all(name in YEARS for name in integers) and 0 not in steps:
        if len(steps) == 1 and steps <= {-1, 1, 5, 10}:
            return sum(value in YEARS for value in values if isinstance(value, int)) < len(values) / 2
        return bool(values) and not any(value is not None and 500 < value < 8000 for value in values)
    has_row_names = len(cells) < len(line.cells)
    is_from_zero = integers[0] == 0 and (len(integers) > 2 or has_row_names)  # as pandas writes them
    if steps == {1} and (is_from_zero or (integers[0] == 1 and len(integers) > 2 and has_row_names)):
        has_decimal_mark = [bool(re.search(r"[.,]", format_cell_text(cell))) for cell in column_cells]
        return len(rows) > 2 and sum(has_decimal_mark) > 0.6 * len(column_cells)
    return False
