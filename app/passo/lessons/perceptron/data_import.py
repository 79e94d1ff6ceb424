"""The perceptron's examples from a user's table, and its large input for benchmarks."""

from typing import Any

from passo.lessons.perceptron.problem import LABELS
from passo.problems.clusters import generate_survey_rows
from passo.sdk import (
    MAX_NAME_LENGTH,
    ColumnRequirement,
    DataImport,
    ParamUpdates,
    SelectedColumns,
    _,
    convert_point_columns,
    create_class_count_error,
    create_point_requirements,
)
from passo.sdk.formatting import format_cell_text


def convert_columns(columns: SelectedColumns) -> ParamUpdates:
    """The lower of the class column's two values gets the label −1, and the higher +1."""
    column = columns["class"][0]
    class_values: list[Any] = list(set(column.values))
    if len(class_values) != len(LABELS):
        message = _("A perceptron tells two classes apart, but the column {column} has {n} different values.")
        raise create_class_count_error(column.name, len(class_values), message=message)
    class_values.sort()
    return convert_point_columns(columns) | {
        "labels": [1 if value == class_values[1] else -1 for value in column.values],
        "classes": [format_cell_text(value)[:MAX_NAME_LENGTH] for value in class_values],
    }


def create_benchmark_params(fraction: float) -> ParamUpdates:
    rows = generate_survey_rows(fraction)
    return {"points": [row[:2] for row in rows], "labels": [row[2] for row in rows]}


DATA_IMPORT = DataImport(
    [*create_point_requirements(), ColumnRequirement("class", _("Class"), "class")], convert_columns
)
