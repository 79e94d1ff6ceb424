"""The form of a lesson that explains a black box."""

from collections.abc import Iterable, Mapping
from typing import Any

from passo.i18n import Localizer
from passo.sdk.explanations.problem import BlackBoxProblem, BlackBoxProblemT
from passo.sdk.form import create_default_form
from passo.sdk.tables.problem import TableForm


class BlackBoxForm(TableForm[BlackBoxProblemT]):
    """Shows `explained_class` as a menu of the table's classes."""

    def get_choices(self, name: str, localizer: Localizer) -> Mapping[str, str]:
        if name == "explained_class":
            return {
                str(number): self.problem.translate_label(category, localizer)
                for number, category in enumerate(self.problem.target.categories or (), 1)
            }
        return super().get_choices(name, localizer)

    def get_display_value(self, name: str) -> Any:
        if name == "explained_class":
            return self.problem.params.explained_class or self.problem.class_count
        return super().get_display_value(name)

    def get_column_choices(self, column_indices: Iterable[int], localizer: Localizer) -> Mapping[str, str]:
        """The menu of a `ColumnNumber` parameter: column number -> attribute name."""
        return {
            str(index + 1): self.problem.translate_label(self.problem.attributes[index].name, localizer)
            for index in column_indices
        }


create_default_form.register(BlackBoxProblem, BlackBoxForm)
