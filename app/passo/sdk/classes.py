"""Class names in their colours, for the lessons on classification."""

from collections.abc import Sequence

from passo.i18n import Highlight
from passo.panels.base import get_class_role, get_role_symbol
from passo.panels.names import MAX_SENTENCE_NAME_LENGTH, shorten_names
from passo.panels.table import Cell
from passo.sdk.presenter import Presenter
from passo.sdk.problem import ProblemT
from passo.sdk.steps import StepT


class ClassPresenter(Presenter[ProblemT, StepT]):
    """A subclass sets the two lists of translated names, which are indexed by class."""

    class_names: Sequence[str]  # abbreviated to fit a sentence or a table cell
    full_class_names: Sequence[str]

    def highlight_class(self, class_index: int) -> Highlight:
        """The class's abbreviated name in its colour, for a placeholder."""
        return Highlight(self.class_names[class_index], get_class_role(class_index))

    def highlight_full_class_name(self, class_index: int) -> Highlight:
        """The class's unabbreviated name in its colour, for a concluding sentence."""
        names = shorten_names(self.full_class_names, MAX_SENTENCE_NAME_LENGTH)
        return Highlight(names[class_index], get_class_role(class_index))

    def create_class_cell(self, class_index: int, text: str | None = None) -> Cell:
        """A table cell with the class's colour and symbol. `text` defaults to its name."""
        role = get_class_role(class_index)
        return Cell(
            self.class_names[class_index] if text is None else text, role, symbol=get_role_symbol(role)
        )
