"""What the preprocessing lesson's components, narrator and questions share."""

from passo.algorithms.preprocessing import ColumnStep, Correlated, PreprocessingStep
from passo.lessons.preprocessing.problem import PreprocessingProblem
from passo.sdk import Floats, Highlight, StepContext
from passo.sdk.tables import TablePresenter


class PreprocessingPresenter(TablePresenter[PreprocessingProblem, PreprocessingStep]):
    def highlight_column(self, step: ColumnStep) -> Highlight:
        return Highlight(self.column_names[step.j])

    def is_categorical(self, step: ColumnStep) -> bool:
        return bool(self.problem.attributes[step.j].categories)

    def get_input_values(self, current: StepContext[ColumnStep]) -> Floats:
        """The value of the step's attribute in every row, before the step."""
        return self.steps[current.index - 1].table[current.step.j][:, 0]

    def get_correlated_names(self, step: Correlated) -> list[str]:
        """The name of each row of `step.r`."""
        return [*(self.column_names[j] for j in step.attributes), self.class_names[-1]]
