"""Base classes for a lesson on a table: its parameters, data, form, labels and cell editing."""

from passo.sdk.tables.data_import import create_benchmark_table, create_table_import
from passo.sdk.tables.presenter import TablePresenter, TableView
from passo.sdk.tables.problem import (
    BaseTableParams,
    TableForm,
    TableParams,
    TableProblem,
    create_dataset_field,
)

__all__ = [
    "BaseTableParams",
    "TableForm",
    "TableParams",
    "TablePresenter",
    "TableProblem",
    "TableView",
    "create_benchmark_table",
    "create_dataset_field",
    "create_table_import",
]
