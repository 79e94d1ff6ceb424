"""The parts of a lesson's settings form that depend on the current values."""

from collections.abc import Collection, Mapping
from functools import singledispatch
from typing import Any, Generic, Literal, Self, get_args, get_origin

from passo.i18n import Localizer
from passo.sdk.params import ParamUpdates
from passo.sdk.problem import ParamsT, Problem, ProblemT

CUSTOM_CHOICE = "own"  # the value of a menu while the user's data override it


class Form(Generic[ProblemT]):
    """The default form shows every `FormField` with its parameter's value. Override the methods to adapt it."""

    def __init__(self, problem: ProblemT) -> None:
        self.problem = problem

    @property
    def params(self: "Form[Problem[ParamsT]]") -> ParamsT:
        return self.problem.params

    def get_hidden_fields(self) -> set[str]:
        """The names of the parameters that have no effect, given the others."""
        return set()

    def get_custom_data_labels(self) -> Mapping[str, str]:
        """Parameter name -> untranslated label, for each menu whose choice the user's data override."""
        return {}

    def get_choices(self, name: str, localizer: Localizer) -> Mapping[str, str]:
        """Value -> translated label, for the menu of parameter `name`. Empty if it has no menu."""
        params_type = type(self.problem.params)
        labels = params_type.get_form_field(name).choices
        annotation = params_type.model_fields[name].annotation
        if get_origin(annotation) is Literal:
            labels = {value: label for value, label in labels.items() if value in get_args(annotation)}
        if custom_label := self.get_custom_data_labels().get(name):
            labels = {CUSTOM_CHOICE: custom_label, **labels}
        return {value: localizer.translate(label) for value, label in labels.items()}

    def get_display_value(self, name: str) -> Any:
        """The value that the form shows for parameter `name`, such as the derived value in place of None."""
        if name in self.get_custom_data_labels():
            return CUSTOM_CHOICE
        return getattr(self.problem.params, name)

    def get_numeric_lines(self, name: str) -> Collection[int]:
        """For a parameter with the notation "lines": the indices of the lines that hold a number."""
        return ()

    def carry_over(self, previous: Self, changed_names: Collection[str]) -> ParamUpdates:
        """The values of the `previous` form that still apply after the user changed `changed_names`.

        It is called on the new form, after `FormField.resets`. It may raise `InputError`.
        """
        return {}

    def describe_carry_over(self, previous: Self, localizer: Localizer) -> list[str]:
        """Notices about values that `carry_over` kept only in part. Passo itself announces a reset."""
        return []


@singledispatch
def create_default_form(problem: Problem[Any]) -> Form[Any]:
    """The form of a lesson with no `form_type`. The SDK's problem classes register theirs."""
    return Form(problem)
