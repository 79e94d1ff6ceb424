"""The parameters, problem and form of the lesson on feature effects."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field

from passo.sdk import Floats, FormField, Localizer, _
from passo.sdk.explanations import (
    BlackBoxForm,
    BlackBoxParams,
    BlackBoxProblem,
    ColumnNumber,
    DatasetName,
    ModelField,
    create_black_box_dataset_field,
)

Method = Literal["permutation", "dependence"]
METHOD_TITLES = {"permutation": _("Permutation"), "dependence": _("Partial dependence")}


class EffectsParams(BlackBoxParams):
    dataset: Annotated[DatasetName, create_black_box_dataset_field("attribute")] = "loans"
    method: Annotated[Method, FormField(_("Method"), is_primary=True, choices=METHOD_TITLES)] = "permutation"
    model: ModelField = "tree"
    attribute: Annotated[ColumnNumber, FormField(_("Attribute"), is_primary=True)] = 1
    repeats: Annotated[int, Field(ge=1, le=20), FormField(_("Repeats"), is_primary=True)] = 3


class EffectsProblem(BlackBoxProblem[EffectsParams]):
    @property
    def attribute_index(self) -> int:
        """The attribute that partial dependence varies: the last one, if `attribute` is out of range."""
        return min(self.params.attribute, len(self.attributes)) - 1

    @property
    def is_attribute_categorical(self) -> bool:
        return bool(self.attributes[self.attribute_index].categories)

    @cached_property
    def class_index(self) -> int:
        """Permutation importance ignores `explained_class`."""
        if self.params.method == "permutation":
            return self.class_count - 1
        return super().class_index

    @cached_property
    def test_x(self) -> Floats:
        return self.x[self.test_indices]


class EffectsForm(BlackBoxForm[EffectsProblem]):
    def get_hidden_fields(self) -> set[str]:
        return {"attribute", "explained_class"} if self.params.method == "permutation" else {"repeats"}

    def get_choices(self, name: str, localizer: Localizer) -> Mapping[str, str]:
        if name == "attribute":
            return self.get_column_choices(range(len(self.problem.attributes)), localizer)
        return super().get_choices(name, localizer)

    def get_display_value(self, name: str) -> Any:
        if name == "attribute":
            return self.problem.attribute_index + 1
        return super().get_display_value(name)
