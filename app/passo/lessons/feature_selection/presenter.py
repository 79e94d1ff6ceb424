"""What the feature selection lesson's components, narrator and questions share."""

from passo.algorithms.feature_selection import (
    AttributeScored,
    ChangeStep,
    Finished,
    Kept,
    SelectionStep,
    Started,
    Subset,
    SubsetStep,
    Tried,
)
from passo.lessons.feature_selection.problem import SelectionProblem
from passo.sdk import Highlight, Markup, find_steps, get_page_range
from passo.sdk.tables import TablePresenter

MAX_LISTED_NAMES = 5


class SelectionPresenter(TablePresenter[SelectionProblem, SelectionStep]):
    def get_visible_columns(self, column_index: int) -> range:
        """The editable table is in the side panel, which fits one attribute."""
        column_count = len(self.column_names)
        return get_page_range(min(column_index, column_count - 1), column_count, page_size=1)

    def highlight_attribute(self, j: int) -> Highlight:
        return Highlight(f"“{self.column_names[j]}”")

    def format_subset(self, subset: Subset) -> Markup:
        names = [self.column_names[j] for j in subset]
        return self.localizer.format_terms(names or ["∅"], ", ", MAX_LISTED_NAMES)

    def find_incumbent(self, before: int) -> SubsetStep:
        """The step with the subset that the search has accepted before the step index `before`."""
        return next(step for step in reversed(self.steps[:before]) if isinstance(step, Started | Kept))

    def find_trials(self, subset_size: int, before: int) -> list[Tried]:
        """The trials of `subset_size` attributes before the step index `before`: one round of a search."""
        return [trial for trial in find_steps(self.steps[:before], Tried) if len(trial.subset) == subset_size]

    def find_focus_column(self, step: SelectionStep) -> int:
        """The attribute to keep in view: that of `step`, or of the trial of its subset, or else the first."""
        if isinstance(step, AttributeScored | ChangeStep):
            return step.j
        if isinstance(step, Finished):
            for trial in find_steps(self.steps, Tried):
                if trial.subset == step.subset:
                    return trial.j
        return 0
