"""Guesses what a column is for: an identifier, a date, a class or a feature."""

import re
import unicodedata
from typing import Literal

from passo.importers.cells import format_cell_text, is_date
from passo.importers.columns import Column

# A "counter" is a guess from the values alone, so it can still be a feature if the table has no other.
# "out-of-range" depends on a lesson's limit, so `guess_role` never returns it.
Role = Literal["feature", "counter", "identifier", "date", "empty", "out-of-range"]
YEARS = range(1700, 2101)
MAX_CLASS_CODE = 20
MAX_CLASS_COUNT = 30
_IDENTIFIER_NAME = re.compile(
    r"\b(?:id|uuid|index|indice|idx|matricula|mat|enroll?ment|ra|nusp|dre|cpf|cnpj|rg|cod|codigo|code|inscricao"
    r"|registro|registration|serial|rownames?|unnamed|phone|telefone)\b|^(?:#|no|num|numero|row|row number)$"
)
MAX_NAMED_SEQUENCE_LENGTH = 30  # a longer 1, 2, 3… is a row counter, whatever its name
_COUNTER_NAME = re.compile(
    r"(?:n|i|nr|nro|no|num|numero|number|row|linha|obs|observation|observacao|item|ordem|order|seq|rank"
    r"|case|caso|example|exemplo|instance|instancia|sample|amostra|point|ponto|day|dia|student|alun[oa]|estudante"
    r"|patient|paciente|subject|sujeito|participante?|person|pessoa|customer|cliente?)$"
)
_DATE_NAME = re.compile(r"\b(?:date|data|datetime|timestamp|dt)\b")
_CLASS_NAME = re.compile(
    r"class|classe|label|rotulo|target|alvo|species|especie|outcome|survived|diagnosis|diagnostico|churn"
)


def guess_role(column: Column) -> Role:
    values = [value for value in column.values if value is not None]
    if not values:
        return "empty"
    name = _normalize_name(column.name)
    distinct = set(values)
    if _IDENTIFIER_NAME.search(name) and len(distinct) > max(len(values) / 2, min(len(values) - 1, 3)):
        return "identifier"
    if not column.is_numeric:
        sample = values[:100]
        if sum(map(is_date, sample)) > 0.8 * len(sample):
            return "date"
        is_name = len(distinct) > max(20, len(values) / 2) or len(distinct) == len(values) > 4
        return "identifier" if is_name and column.invalid_index is None else "feature"
    integers = [value for value in values if isinstance(value, int)]
    if len(integers) < len(values):
        return "feature"
    if _DATE_NAME.search(name) and min(integers) > 20_000:  # a serial day, yyyymmdd or Unix time
        return "date"
    if all(re.fullmatch(r"(?:19|20)\d\d[01]\d[0-3]\d", str(value)) for value in integers):
        return "counter"
    if column.name_source == "empty-cell" and len(distinct) == len(values):
        return "counter"  # the index that pandas and R write, in any order
    is_named_sequence = (
        column.name_source == "header"
        and max(integers) <= MAX_NAMED_SEQUENCE_LENGTH
        and not _COUNTER_NAME.match(name)
    )
    return "counter" if _is_counter(integers) and not is_named_sequence else "feature"


def is_class_column(column: Column, max_count: int = MAX_CLASS_COUNT) -> bool:
    """Whether `column` holds from 2 to `max_count` categories or small integers."""
    distinct = set(column.values) - {None}
    if not 2 <= len(distinct) <= max_count:
        return False
    if column.invalid_index is not None:  # class codes with a typing error, which must be reported
        code_count = sum(str(value).isdecimal() for value in distinct)
        return max(2, len(distinct) - 2) <= code_count <= min(10, len(column.values) / 2)
    if not column.is_numeric:
        return True
    are_codes = all(isinstance(value, int) and -1 <= value <= MAX_CLASS_CODE for value in distinct)
    return are_codes and len(distinct) <= max(
        2, min(10, len(column.values) / 2), min(3, len(column.values) - 1)
    )


def has_class_name(column: Column) -> bool:
    return _CLASS_NAME.fullmatch(_normalize_name(column.name)) is not None


def _normalize_name(name: str) -> str:
    """Lower-case words without accents: "PassengerId" becomes "passenger id"."""
    ascii_name = unicodedata.normalize("NFKD", format_cell_text(name)).encode("ascii", "ignore").decode()
    return " ".join(re.findall(r"[a-z0-9#]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", ascii_name).lower()))


def _is_counter(integers: list[int]) -> bool:
    """Whether `integers` number the rows, or look like enrolment numbers. Years do neither."""
    count, lowest, highest = len(integers), min(integers), max(integers)
    if count <= 2 or len(set(integers)) < count or lowest in YEARS:
        return False
    if highest - lowest == count - 1:
        return lowest >= 100 or (lowest in (0, 1) and (count > 10 or integers == sorted(integers)))
    if count > 20 and lowest >= 0 and highest - lowest < 1.5 * count and integers == sorted(integers):
        return True  # row numbers, after some rows were deleted
    is_rounded = all(value % 10 == 0 for value in integers)
    return lowest >= 100_000 and not is_rounded and highest - lowest < 0.1 * lowest
