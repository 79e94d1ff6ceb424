"""Parameters that choose a table, a model and the class to explain."""

from typing import Annotated, Literal

from pydantic import Field

from passo.algorithms.black_boxes import ModelKind
from passo.i18n import _
from passo.sdk.params import MAX_CLASSES, FormField
from passo.sdk.tables.problem import TableParams, create_dataset_field

MAX_ATTRIBUTES = 30
DATASET_TITLES = {"loans": _("Loans"), "twins": _("Loans, with twin columns"), "doses": _("Doses")}
MODEL_TITLES = {
    "tree": _("Decision tree"),
    "forest": _("Random forest"),
    "logistic": _("Logistic regression"),
    "knn": "k-NN",
    "network": _("Neural network"),
}

DatasetName = Literal["loans", "twins", "doses"]
ModelField = Annotated[ModelKind, FormField(_("Model"), is_primary=True, choices=MODEL_TITLES)]
ColumnNumber = Annotated[int, Field(ge=1, le=MAX_ATTRIBUTES)]


def create_black_box_dataset_field(*resets: str) -> FormField:
    """The menu for `dataset`. A new choice resets `explained_class`, and the parameters named in `resets`."""
    return create_dataset_field(DATASET_TITLES, "explained_class", *resets)


class BlackBoxParams(TableParams):
    """A subclass redeclares `dataset` as a `DatasetName` and `model` as a `ModelField`, with defaults."""

    model: ModelKind
    # Classes are numbered from 1, in sorted order. 0 selects the lesson's default.
    explained_class: Annotated[int, Field(ge=0, le=MAX_CLASSES), FormField(_("Class to explain"))] = 0
