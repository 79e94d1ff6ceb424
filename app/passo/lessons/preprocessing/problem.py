"""The preprocessing lesson's parameters, table and form."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Literal

import numpy as np

from passo.algorithms.preprocessing import (
    Encoding,
    Imputation,
    OutlierTreatment,
    PipelineConfig,
    PreprocessingStep,
    Scaling,
    Scored,
    find_unique_rows,
    preprocess_table,
)
from passo.problems import customers
from passo.problems.table import Table
from passo.sdk import Floats, FormField, InputError, _, find_last_step
from passo.sdk.tables import TableForm, TableParams, TableProblem, create_dataset_field

DATASETS = {"messy": _("A messy table"), "age": _("Age and income"), "chance": _("Pure chance")}
ENCODINGS = {
    "one-hot": "One-hot",
    "dummy": "Dummy",
    "label": "Label",
    "target": "Target",
    "frequency": _("Frequency"),
    "binary": _("Binary"),
    "hash": "Hash",
}
OUTLIER_TREATMENTS = {"gap": _("Treat as gaps"), "clip": _("Clip to the fence"), "keep": _("Keep them")}
IMPUTATIONS = {"median": _("The median"), "mean": _("The mean")}
SCALINGS = {"z-score": _("Z-score"), "min-max": _("Min-max"), "none": _("No scaling")}
MIN_UNIQUE_ROWS = 4  # so that there is a test row
MAX_INDICATOR_COLUMNS = 300


class PreprocessingParams(TableParams):
    dataset: Annotated[Literal["messy", "age", "chance"], create_dataset_field(DATASETS)] = "messy"
    scaling: Annotated[Scaling, FormField(_("Scaling"), is_primary=True, choices=SCALINGS)] = "z-score"
    encoding: Annotated[Encoding, FormField(_("Encoding"), is_primary=True, choices=ENCODINGS)] = "one-hot"
    outliers: Annotated[OutlierTreatment, FormField(_("Outliers"), choices=OUTLIER_TREATMENTS)] = "gap"
    fill: Annotated[Imputation, FormField(_("Fill gaps with"), choices=IMPUTATIONS)] = "median"
    duplicates: Annotated[bool, FormField(_("Drop repeated rows"))] = True
    leak: Annotated[bool, FormField(_("Let the test rows leak"))] = False


class PreprocessingProblem(TableProblem[PreprocessingParams]):
    def load_built_in_table(self) -> Table:
        if self.params.dataset == "messy":
            return customers.create_messy_table()
        if self.params.dataset == "age":
            return customers.generate_age_table(self.params.seed)
        return customers.generate_noise_table(self.params.seed)

    def allows_missing_values(self, column_index: int) -> bool:
        return column_index < len(self.table.columns) - 1

    @property
    def has_random_table(self) -> bool:
        return not self.params.table and self.params.dataset != "messy"

    @cached_property
    def x(self) -> Floats:
        """The attributes' codes, with shape (row count, attribute count)."""
        return np.column_stack([attribute.codes for attribute in self.attributes])

    @cached_property
    def leak_free_accuracy(self) -> float:
        """The test accuracy when statistics come from the training rows only, whatever `leak` is."""
        return find_last_step(list(self.run_pipeline(has_leakage=False)), Scored).accuracy

    def run_pipeline(self, has_leakage: bool) -> Iterator[PreprocessingStep]:
        params = self.params
        config = PipelineConfig(
            params.duplicates, params.outliers, params.fill, params.scaling, params.encoding, has_leakage
        )
        categories = [attribute.categories for attribute in self.attributes]
        return preprocess_table(self.x, categories, self.y, config)

    def validate(self) -> None:
        super().validate()
        # The codes are compared, not the cells, because 1 and "1" are the same category.
        if len(find_unique_rows(self.x, self.y)) < MIN_UNIQUE_ROWS:
            raise InputError(_("The table needs at least four different rows."), field="table")
        category_count = sum(len(attribute.categories or ()) for attribute in self.attributes)
        if self.params.encoding in ("one-hot", "dummy") and category_count > MAX_INDICATOR_COLUMNS:
            message = _(
                "This encoding would make {n} columns, and the limit is {limit}. Choose one for many categories, such as target or binary."
            )
            raise InputError(message, field="encoding", n=category_count, limit=MAX_INDICATOR_COLUMNS)


class PreprocessingForm(TableForm[PreprocessingProblem]):
    def get_hidden_fields(self) -> set[str]:
        return set() if self.problem.has_random_table else {"seed"}
