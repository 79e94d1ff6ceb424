"""The sentence and the formula of a step."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from markupsafe import Markup

from passo.sdk.handlers import create_handler_decorator


class Narration(NamedTuple):
    sentence: Markup  # what happened and why, from `Localizer.format_message`
    formula: Markup = (
        Markup()
    )  # the step's arithmetic in at most three lines, from `Localizer.format_formula`


Method = TypeVar("Method", bound=Callable[..., Narration])


def narrates(*step_types: type) -> Callable[[Method], Method]:
    """Marks a method `(self, current: StepContext) -> Narration` as the handler of `step_types`.

    It also handles their subclasses that have no handler of their own.
    """
    return create_handler_decorator("narrates", step_types)
