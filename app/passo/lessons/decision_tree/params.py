"""The decision tree lesson's parameters."""

from typing import Annotated, Literal

from pydantic import Field

from passo.problems.table import MAX_COLUMNS, MAX_ROWS, Table
from passo.problems.tree_tables import TableName
from passo.sdk import FormField, Number, Seed, _
from passo.sdk.tables import BaseTableParams, create_dataset_field

DATASETS = {
    "tennis": _("Play tennis"),
    "days": _("Tennis, with the day"),
    "xor": _("XOR"),
    "points": _("Sixteen points"),
    "noisy": _("Noisy points"),
    "curve": _("A curve"),
}
CRITERIA = {"entropy": _("Entropy"), "gini": _("Gini"), "gain-ratio": _("Gain ratio")}
PRUNING_METHODS = {
    "none": _("None"),
    "reduced-error": _("Reduced error"),
    "cost-complexity": _("Cost-complexity"),
    "minimum-error": _("Minimum error"),
}
TASKS = {"classification": _("A class"), "regression": _("A number")}
MAX_DEPTH = 200
Count = Annotated[int, Field(ge=1, le=MAX_ROWS)]
Text = Annotated[str, Field(max_length=200)]


class TreeParams(BaseTableParams):
    dataset: Annotated[TableName, create_dataset_field(DATASETS, "target", "task", "query")] = "tennis"
    criterion: Annotated[
        Literal["entropy", "gini", "gain-ratio"], FormField(_("Criterion"), is_primary=True, choices=CRITERIA)
    ] = "entropy"
    pruning: Annotated[
        Literal["none", "reduced-error", "cost-complexity", "minimum-error"],
        FormField(_("Pruning"), is_primary=True, choices=PRUNING_METHODS),
    ] = "none"
    alpha: Annotated[
        float,
        Field(ge=0, le=1e12),
        FormField(_("Price α of a leaf"), slider_step=0.005, slider_range=(0, 0.2)),
    ] = 0.02
    max_depth: Annotated[Annotated[int, Field(ge=0, le=MAX_DEPTH)] | None, FormField(_("Most depth"))] = None
    max_leaves: Annotated[Count | None, FormField(_("Most leaves"))] = None
    min_split: Annotated[Count, FormField(_("Fewest examples to split"))] = 2
    min_leaf: Annotated[Count, FormField(_("Fewest examples in a leaf"))] = 1
    min_gain: Annotated[float, Field(ge=0, le=1e12), FormField(_("Least gain"))] = 0
    holdout: Annotated[Annotated[float, Field(ge=0, le=0.9)] | None, FormField(_("Share held out"))] = None
    trace: Annotated[bool, FormField(_("Trace a new example at the end"), resets=("query",))] = False
    seed: Annotated[Seed, FormField(_("Seed"))] = 1
    target: Annotated[Text | None, FormField(_("Column to predict"), resets=("task", "query"))] = None
    task: Annotated[
        Literal["classification", "regression"] | None, FormField(_("Predict"), choices=TASKS)
    ] = None
    table: Annotated[Table | None, FormField(_("Table"))] = None
    query: Annotated[
        Annotated[list[Number | Text], Field(max_length=MAX_COLUMNS)] | None, FormField(_("New example"))
    ] = None
