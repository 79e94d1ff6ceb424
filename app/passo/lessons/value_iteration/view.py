"""The views of value iteration and policy iteration."""

from collections.abc import Sequence

import numpy as np

from passo.algorithms.mdp import compute_expected_utilities
from passo.algorithms.policy_iteration import ImprovementStep, PolicyStep, evaluate_policy, policy_iteration
from passo.algorithms.value_iteration import ChangeStep, UpdateStep, ValueStep, value_iteration
from passo.lessons.value_iteration.components import BackupDiagram, ConvergencePlot, UtilityGrid
from passo.lessons.value_iteration.narration import ValueNarrator
from passo.lessons.value_iteration.policy_components import ImprovementDiagram, PolicyGrid, RoundTable
from passo.lessons.value_iteration.policy_narration import PolicyNarrator
from passo.lessons.value_iteration.presenter import MdpStepT
from passo.lessons.value_iteration.problem import ValueIterationProblem
from passo.lessons.value_iteration.questions import PolicyQuestions, ValueQuestions
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, StepContext, Tool, View, ViewContext
from passo.sdk.worlds import WorldRenderer, create_world_tools

MAIN_WIDTH_FRACTION = 0.615


class MdpView(View[ValueIterationProblem, MdpStepT]):
    def __init__(self, context: ViewContext[ValueIterationProblem, MdpStepT]) -> None:
        super().__init__(context)
        max_magnitude = float(np.abs(self.steps[-1].U).max())
        self.renderer = WorldRenderer(self.problem.world, self.localizer, max_magnitude)

    def create_tools(self) -> Sequence[Tool]:
        return create_world_tools(self.renderer)

    def create_comparison_spec(self) -> ComparisonSpec:
        """Compares the start state's utility. Runs diverge at the first step that writes a different value."""
        localizer, last_step, start_state = self.localizer, self.steps[-1], self.renderer.start_state
        start_name = self.renderer.get_state_name(start_state)
        expected_utilities = compute_expected_utilities(self.problem.mdp, last_step.U)
        summary = {
            localizer.format_text("sweeps"): localizer.format_number(last_step.k),
            f"U{start_name}": localizer.format_number(last_step.U[start_state]),
            f"π{start_name}": self.renderer.format_start_policy(expected_utilities),
        }
        metric = Metric(
            localizer.format_message("Utility of {cell}", cell=start_name),
            lambda problem, current: current.step.U[start_state],
        )
        utilities_after_sweep = {step.k: step.U for step in self.steps}

        def get_state_key(current: StepContext[ValueStep | PolicyStep]) -> object:
            step = current.step
            s = step.s if isinstance(step, (UpdateStep, ChangeStep, ImprovementStep)) else 0
            return step.tag, s, utilities_after_sweep[step.k][s]

        return ComparisonSpec(metric, get_state_key, summary)


class ValueIterationView(MdpView[ValueStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=UtilityGrid(self.context, self.renderer),
            beside=BackupDiagram(self.context, self.renderer),
            side=ConvergencePlot(self.context),
            main_width_fraction=MAIN_WIDTH_FRACTION,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([value_iteration], variants=[self.params.method])

    def create_narrators(self) -> Sequence[object]:
        return [ValueNarrator(self.context, self.renderer)]

    def create_quiz(self) -> Quiz:
        return ValueQuestions(self.context, self.renderer).create_quiz()


class PolicyIterationView(MdpView[PolicyStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=PolicyGrid(self.context, self.renderer),
            beside=ImprovementDiagram(self.context, self.renderer),
            side=RoundTable(self.context, self.renderer),
            main_width_fraction=MAIN_WIDTH_FRACTION,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([policy_iteration, evaluate_policy])

    def create_narrators(self) -> Sequence[object]:
        return [PolicyNarrator(self.context, self.renderer)]

    def create_quiz(self) -> Quiz:
        return PolicyQuestions(self.context, self.renderer).create_quiz()


def select_view_type(problem: ValueIterationProblem) -> type[ValueIterationView | PolicyIterationView]:
    return PolicyIterationView if problem.is_policy_iteration else ValueIterationView
