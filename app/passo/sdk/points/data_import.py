"""Points from a user's table, and large inputs for benchmarks."""

from collections.abc import Sequence
from typing import Any

from passo.i18n import _
from passo.importers.cells import format_cell_text
from passo.problems.clusters import generate_survey_rows
from passo.sdk.column_selection import ColumnRequirement
from passo.sdk.data_import import (
    DataImport,
    SelectedColumns,
    convert_point_columns,
    create_class_count_error,
    create_point_requirements,
)
from passo.sdk.params import MAX_CLASSES, MAX_NAME_LENGTH, ParamUpdates


def create_point_import(predicts_y: bool = False, **updates: Any) -> DataImport:
    """Imports two numeric columns as `points`. An import also applies the parameter `updates`."""
    return DataImport(
        create_point_requirements(),
        lambda columns: convert_point_columns(columns) | updates,
        predicts_y=predicts_y,
    )


def create_classification_import(
    requirements: Sequence[ColumnRequirement] = (), is_class_optional: bool = False, **updates: Any
) -> DataImport:
    """Imports `points` and a class column. `requirements` replace the default columns "x" and "y"."""

    def convert_columns(columns: SelectedColumns) -> ParamUpdates:
        coordinates = [*columns["x"], *columns.get("y", ())]
        labels: list[Any] = list(columns["class"][0].values) if columns["class"] else []
        names = sorted(set(labels))
        if labels and not 2 <= len(names) <= MAX_CLASSES:
            raise create_class_count_error(columns["class"][0].name, len(names))
        return updates | {
            "points": list(zip(*(column.values for column in coordinates), strict=True)),
            "axes": [*(column.name[:MAX_NAME_LENGTH] for column in coordinates), ""][:2],
            "labels": [names.index(label) for label in labels],
            "classes": [format_cell_text(name)[:MAX_NAME_LENGTH] for name in names],
        }

    target = ColumnRequirement("class", _("Class"), "optional-class" if is_class_optional else "class")
    coordinate_requirements = requirements or create_point_requirements()
    return DataImport([*coordinate_requirements, target], convert_columns, predicts_y=is_class_optional)


def create_benchmark_points(fraction: float) -> dict[str, Any]:
    """A `Lesson.create_benchmark_params` with a `fraction` of 5,000 points."""
    return {"points": [row[:2] for row in generate_survey_rows(fraction)]}


def create_benchmark_classification(fraction: float) -> dict[str, Any]:
    """As `create_benchmark_points`, with two classes."""
    labels = [int(row[2] > 0) for row in generate_survey_rows(fraction)]
    return create_benchmark_points(fraction) | {"labels": labels}
