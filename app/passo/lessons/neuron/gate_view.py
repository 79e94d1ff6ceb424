"""The view of a gate or the memory cell, and its question."""

from collections.abc import Sequence

from passo.algorithms.neuron import (
    GateFinished,
    GateStarted,
    GateStep,
    OutputComputed,
    RowStep,
    SumComputed,
    threshold_unit,
)
from passo.lessons.neuron.gate_components import GateDiagram, TruthTable
from passo.lessons.neuron.gate_narration import GateNarrator
from passo.lessons.neuron.problem import NeuronProblem
from passo.sdk import (
    CodeListing,
    CommonMistake,
    ComparisonSpec,
    Layout,
    Metric,
    NumericAnswer,
    Question,
    Quiz,
    StepContext,
    Tool,
    View,
    _,
    asks,
    collect_questions,
    find_last_step,
)

MAX_SUMMARY_OUTPUTS = 8


def get_sum_and_output(current: StepContext[GateStep]) -> tuple[float, int]:
    """The latest values of net and o. Both are 0 at the start."""
    if isinstance(current.step, GateStarted):
        return 0, 0
    step = current.find_latest(RowStep)
    return step.net, step.o


OUTPUT = Metric(_("Output"), lambda problem, current: get_sum_and_output(current)[1])


class GateView(View[NeuronProblem, GateStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=GateDiagram(self.context), beside=TruthTable(self.context), main_width_fraction=0.58
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([threshold_unit], variants=[self.params.model])

    def create_narrators(self) -> Sequence[object]:
        return [GateNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        return GateDiagram(self.context).create_tools()

    def create_comparison_spec(self) -> ComparisonSpec:
        outputs = find_last_step(self.steps, GateFinished).outputs[:MAX_SUMMARY_OUTPUTS]
        return ComparisonSpec(OUTPUT, get_sum_and_output, {"o": " ".join(map(str, outputs))})

    def create_quiz(self) -> Quiz:
        """Only the first occurrence of each input vector is asked about."""
        first_indices: dict[bytes, int] = {}
        for index, step in enumerate(self.steps):
            if isinstance(step, OutputComputed):
                first_indices.setdefault(step.x.tobytes(), index)
        return collect_questions(self, list(first_indices.values()))

    @asks(OutputComputed)
    def ask_output(self, current: StepContext[OutputComputed]) -> Question:
        localizer, problem, step = self.localizer, self.problem, current.step
        if problem.is_memory:
            prompt = localizer.format_message(
                "Tick {n}: the last input is the loop. What is the weighted sum less the threshold, and the output o (1 if Σ ≥ T, else 0)?",
                n=step.n,
            )
        else:
            prompt = localizer.format_message(
                "For these inputs, what is the weighted sum less the threshold, and the output o (1 if Σ ≥ T, else 0)?"
            )
        margin = float(step.net - problem.T)
        feedback = localizer.format_message("It fires when the weighted sum is at least the threshold.")
        return Question(
            prompt,
            numeric_answers=[
                NumericAnswer("Σ − T", int(margin) if margin.is_integer() else margin),
                NumericAnswer("o", step.o),
            ],
            common_mistakes=[CommonMistake([margin, 1 - step.o], feedback)],
            given_values=localizer.format_formula(
                "x = {x}<br>w = {w}<br>T = {T}",
                x=localizer.format_vector(step.x),
                w=localizer.format_vector(problem.w),
                T=problem.T,
            ),
            panel_states={
                "main": GateDiagram(self.context).render_step(current.find_previous(SumComputed), "?")
            },
            last_visible_index=current.index - 2,  # the step in between shows the sum
        )
