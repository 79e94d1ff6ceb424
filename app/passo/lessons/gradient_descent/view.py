"""The gradient descent lesson's view."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from passo.algorithms.gradient_descent import DescentStep, gradient_descent
from passo.lessons.gradient_descent.components import CostCurve, FitPlot
from passo.lessons.gradient_descent.cost_map import ContourPlot, SurfacePlot, compute_cost_region
from passo.lessons.gradient_descent.narration import DescentNarrator
from passo.lessons.gradient_descent.presenter import PARAMETER_NAMES, DescentPresenter
from passo.lessons.gradient_descent.problem import DescentProblem
from passo.lessons.gradient_descent.questions import DescentQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Component,
    Layout,
    Metric,
    PanelComponent,
    ParamUpdates,
    Quiz,
    StepContext,
    Tool,
    _,
)
from passo.sdk.panels import PanelState, Slot
from passo.sdk.points import PointView

COST = Metric(_("Cost"), lambda problem, current: current.step.J, allow_log_scale=True)


class DescentView(DescentPresenter, PointView[DescentProblem, DescentStep]):
    @property
    def contour_slot(self) -> Slot | None:
        """The slot of the contour plot, or None if the surface replaces it."""
        if self.problem.landscape:
            return "main"
        return None if self.params.surface else "beside"

    def create_layout(self) -> Layout:
        context = self.context
        region = compute_cost_region(self.problem, self.path)
        main = ContourPlot(context, region) if self.problem.landscape else FitPlot(context)
        beside: Component | None = None
        if self.params.surface:
            beside = SurfacePlot(context, region)
        elif not self.problem.landscape:
            beside = ContourPlot(context, region)
        return Layout(
            main=PanelComponent(main.panel, partial(self._render_with_iteration, main)),
            beside=beside,
            side=CostCurve(context),
            main_width_fraction=0.5,
        )

    def _render_with_iteration(self, component: Component, current: StepContext[DescentStep]) -> PanelState:
        """The state of `component`, with the iteration as its note."""
        state = component.render(current)
        if current.index == len(self.steps) - 1:
            return replace(state, note=self.localizer.format_message("final"))
        if current.index > 0:
            return replace(state, note=self.localizer.format_message("iteration {t}", t=current.step.t))
        return state

    def get_code_listing(self) -> CodeListing:
        variants = [
            "landscape" if self.problem.landscape else self.params.method,
            "momentum" if self.params.momentum else "plain",
        ]
        if self.objective.l1.any():
            variants.append("kink")
        return CodeListing([gradient_descent], variants)

    def create_narrators(self) -> Sequence[object]:
        return [DescentNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        tools = []
        if slot := self.contour_slot:
            label = self.localizer.format_message("Place the start")
            tools.append(
                Tool("start", label, "place", lambda gesture: {"initial": gesture.position}, slot=slot)
            )
        if not self.problem.landscape:
            tools.extend(super().create_tools())
        return tools

    def create_point_updates(self, points: Sequence[Sequence[float]], labels: Sequence[int]) -> ParamUpdates:
        """The built-in axis names are the same in every language, so they need not be stored."""
        return {"points": points}

    def create_quiz(self) -> Quiz:
        return DescentQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, last = self.localizer, self.steps[-1]
        summary = {
            localizer.format_text("iterations"): localizer.format_number(last.t),
            "J": localizer.format_number(last.J, 4),
            **dict(zip(PARAMETER_NAMES, map(localizer.format_number, last.beta), strict=True)),
        }
        return ComparisonSpec(
            COST, lambda current: current.step.beta.tobytes(), summary, self.contour_slot or "main"
        )
