"""Parameters of a lesson that learns from points."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from passo.i18n import _
from passo.problems.samples import SampleSource
from passo.sdk.params import MAX_CLASSES, MAX_POINTS, AxisNames, FormField, Name, Number, RowParams, Seed

Coordinates = Annotated[list[Number], Field(min_length=1, max_length=2)]


def create_data_field(sources: Mapping[str, SampleSource], *resets: str) -> FormField:
    """The menu for `shape`. A new choice resets the user's points, and the parameters named in `resets`."""
    return FormField(
        _("Data"),
        is_primary=True,
        choices={name: source.title for name, source in sources.items()},
        resets=("points", "labels", "classes", "axes", "omitted_rows", *resets),
    )


class BasePointParams(RowParams):
    """For a lesson that declares these fields itself, to choose their types and their order in the form."""

    if TYPE_CHECKING:  # pydantic would put inherited fields first
        seed: int
        points: Sequence[Sequence[float]] | None
        axes: tuple[str, str] | None


class PointParams(BasePointParams):
    """A subclass redeclares `shape` as a `Literal` of its data sets, with `create_data_field` and a default."""

    shape: str
    seed: Annotated[Seed, FormField(_("Seed"))] = 1
    points: Annotated[
        Annotated[list[Coordinates], Field(min_length=1, max_length=MAX_POINTS)] | None,
        FormField(_("Points"), notation="rows"),
    ] = None
    axes: AxisNames = None


class ClassificationParams(PointParams):
    """Points with classes. In a lesson that also does regression, an empty `labels` selects it."""

    labels: Annotated[
        Annotated[list[Annotated[int, Field(ge=0, lt=MAX_CLASSES)]], Field(max_length=MAX_POINTS)] | None,
        FormField(_("Classes (0, 1, …)"), notation="vector"),
    ] = None
    classes: Annotated[
        Annotated[list[Name], Field(max_length=MAX_CLASSES)] | None, FormField(_("Class names"))
    ] = None
