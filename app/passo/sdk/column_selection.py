"""The columns that a lesson requires from a user's table, and the default choice of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from passo.importers import Column, Sheet
from passo.importers.roles import MAX_CLASS_COUNT, YEARS, Role, has_class_name, is_class_column
from passo.sdk.params import MAX_CLASSES

ColumnIndices = Mapping[str, Sequence[int]]  # requirement name -> column indices in the sheet


@dataclass(frozen=True)
class ColumnRequirement:
    """One menu of the import dialog. The kind "many" takes any number of columns, and the others take one."""

    name: str
    title: str  # untranslated
    kind: Literal["number", "optional-number", "class", "optional-class", "many"]

    @property
    def is_optional(self) -> bool:
        return self.kind.startswith("optional")

    @property
    def is_class(self) -> bool:
        return self.kind.endswith("class")


@dataclass(frozen=True)
class ColumnSuggester:
    """Assigns the columns of `sheet` to `requirements`. The two flags are those of `DataImport`."""

    requirements: Sequence[ColumnRequirement]
    sheet: Sheet
    roles: Sequence[Role]  # one for each column
    predicts_y: bool
    allow_missing_values: bool

    @property
    def _required_number_count(self) -> int:
        return sum(requirement.kind == "number" for requirement in self.requirements)

    def list_suggestions(self) -> list[ColumnIndices]:
        """One selection for each candidate class column, best first."""
        return [self._assign_columns(class_index) for class_index in self._list_class_indices()]

    def _list_class_indices(self) -> list[int | None]:
        """Up to two candidates for the class column, or [None] if there is none."""
        requirement = next((requirement for requirement in self.requirements if requirement.is_class), None)
        if requirement is None:
            return [None]
        columns, roles = self.sheet.columns, self.roles
        features = [index for index, role in enumerate(roles) if role == "feature"]
        max_count = MAX_CLASSES if requirement.is_optional else MAX_CLASS_COUNT
        classes = [index for index in features if is_class_column(columns[index], max_count)]
        evident = _list_evident_classes(self.sheet, roles, max_count)
        text = [index for index in reversed(classes) if not columns[index].is_numeric]
        binary = [index for index in text if len(set(columns[index].values) - {None}) == 2]
        if requirement.is_optional:
            numbers = set(_list_number_indices(self.sheet, roles))
            has_spare_number = len(numbers) > self._required_number_count
            usable = [index for index in evident + text if index not in numbers or has_spare_number]
            indices = usable[:1] + binary[:1]
        elif evident:
            indices = evident[:1] + binary[:1]
        else:
            first = [index for index in features[:1] if index in classes]
            indices = (features[-1:] or [len(columns) - 1]) + (first + text + classes[::-1])[:1]
        return [*dict.fromkeys(indices)] or [None]

    def _assign_columns(self, class_index: int | None) -> ColumnIndices:
        available = [
            index for index, role in enumerate(self.roles) if index != class_index and role != "out-of-range"
        ]
        numbers = self._order_number_indices(class_index)
        selection: dict[str, list[int]] = {}
        for requirement in self.requirements:
            if requirement.is_class:
                indices = [] if class_index is None else [class_index]
            elif requirement.kind == "many":
                indices = self._select_features(available)
            else:
                indices = [index for index in numbers if index in available][:1]
                if not indices and not requirement.is_optional:
                    indices = sorted(available, key=lambda index: not self.sheet.columns[index].is_numeric)[
                        :1
                    ]
            selection[requirement.name] = indices
            available = [index for index in available if index not in indices]
        return selection

    def _order_number_indices(self, class_index: int | None) -> list[int]:
        """The numeric columns, in the order in which the numeric requirements take them."""
        numbers = [index for index in _list_number_indices(self.sheet, self.roles) if index != class_index]
        if self.predicts_y and class_index is None and len(numbers) > 1:
            target = _find_regression_target(self.sheet, self.roles, numbers)
            return [next(index for index in numbers if index != target), target]
        # A counter column is used only if a required column would otherwise be missing.
        count = self._required_number_count
        return sorted(numbers[:count]) + [
            index for index in numbers[count:] if self.roles[index] == "feature"
        ]

    def _select_features(self, available: list[int]) -> list[int]:
        """The feature columns among `available`, without the sparse ones if that leaves any."""
        features = [index for index in available if self.roles[index] == "feature"]
        dense = [
            index
            for index in features
            if self.allow_missing_values or not _is_sparse(self.sheet.columns[index])
        ]
        return dense or features or available


def _list_evident_classes(sheet: Sheet, roles: Sequence[Role], max_count: int = MAX_CLASS_COUNT) -> list[int]:
    """The class columns by name, then by position: last, or first in a file with no header, as in UCI's."""
    columns = sheet.columns
    features = [index for index, role in enumerate(roles) if role == "feature"]
    named = [index for index in features if has_class_name(columns[index])]
    first = [index for index in features[:1] if columns[index].name_source == "no-header"]
    return [index for index in named + features[-1:] + first if is_class_column(columns[index], max_count)]


def _find_regression_target(sheet: Sheet, roles: Sequence[Role], numbers: Sequence[int]) -> int:
    """The last of the column indices `numbers`, preferring a quantity to years and to two or three codes."""

    def rank_column(index: int) -> tuple[bool, bool, int]:
        distinct = set(sheet.columns[index].values) - {None}
        is_quantity = len(distinct) > 3 and not all(
            isinstance(value, int) and value in YEARS for value in distinct
        )
        return roles[index] == "feature" and not _is_sparse(sheet.columns[index]), is_quantity, index

    return max(numbers, key=rank_column)


def _list_number_indices(sheet: Sheet, roles: Sequence[Role]) -> list[int]:
    """The columns that can be coordinates, best first. One with a typing error counts, so that it is reported."""
    indices = [
        index
        for index, column in enumerate(sheet.columns)
        if roles[index] in ("feature", "counter") and (column.is_numeric or column.invalid_index is not None)
    ]

    class_indices = _list_evident_classes(sheet, roles)[:1]

    def rank_column(index: int) -> tuple[bool, bool, bool]:
        column = sheet.columns[index]
        is_uninformative = _is_sparse(column) or len(set(column.values)) == 1
        return roles[index] == "counter", is_uninformative, index in class_indices

    return sorted(indices, key=rank_column)


def _is_sparse(column: Column) -> bool:
    """Whether more than half of the values are missing."""
    return column.values.count(None) > len(column.values) / 2
