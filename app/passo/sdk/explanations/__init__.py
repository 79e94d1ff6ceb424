"""Base classes for a lesson that trains a model on a table and explains it as a black box."""

from passo.sdk.explanations.bar_chart import BarChart
from passo.sdk.explanations.form import BlackBoxForm
from passo.sdk.explanations.params import (
    BlackBoxParams,
    ColumnNumber,
    DatasetName,
    ModelField,
    create_black_box_dataset_field,
)
from passo.sdk.explanations.problem import BlackBoxProblem

__all__ = [
    "BarChart",
    "BlackBoxForm",
    "BlackBoxParams",
    "BlackBoxProblem",
    "ColumnNumber",
    "DatasetName",
    "ModelField",
    "create_black_box_dataset_field",
]
