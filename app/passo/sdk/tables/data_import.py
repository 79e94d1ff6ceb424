"""A lesson's table from a user's file, and a large one for benchmarks."""

from typing import Any

from passo.algorithms.arrays import create_rng
from passo.i18n import InputError, _
from passo.sdk.column_selection import ColumnRequirement
from passo.sdk.data_import import DataImport, SelectedColumns
from passo.sdk.params import ParamUpdates

MAX_COLUMN_NAME_LENGTH = 200


def create_table_import(allow_missing_values: bool = False, **updates: Any) -> DataImport:
    """Imports attribute columns and a class column as `table`. An import also applies the parameter `updates`."""

    def convert_columns(selection: SelectedColumns) -> ParamUpdates:
        target = selection["target"][0]
        columns = [*(column for column in selection["attributes"] if column.name != target.name), target]
        if len(columns) < 2:
            raise InputError(_("Choose at least one attribute besides the column to predict."))
        names = [column.name[:MAX_COLUMN_NAME_LENGTH] for column in columns]
        rows = list(zip(*(column.values for column in columns), strict=True))
        return updates | {"table": {"columns": names, "rows": rows}}

    requirements = [
        ColumnRequirement("target", _("Column to predict"), "class"),
        ColumnRequirement("attributes", _("Attributes"), "many"),
    ]
    return DataImport(requirements, convert_columns, allow_missing_values)


def create_benchmark_table(fraction: float) -> dict[str, Any]:
    """A `fraction` of 5,000 rows, with five numeric columns, three categorical ones and a class."""
    rows = []
    for values in create_rng(0, "data").normal(size=(round(5000 * fraction), 8)).round(2).tolist():
        categories = ["abc"[int(value > 0) + int(value > 1)] for value in values[5:]]
        label = "B" if values[0] + values[1] + values[5] > 0 else "A"
        rows.append([*values[:5], *categories, label])
    return {"table": {"columns": list("pqrstuvwy"), "rows": rows}}
