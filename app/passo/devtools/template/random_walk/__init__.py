"""A random walk: at each time t, the position x moves up with probability p, and otherwise down."""

from collections.abc import Iterator
from typing import Annotated

from passo import sdk
from passo.sdk import _, panels
from pydantic import Field

MOVE_COUNT = 20


class WalkParams(sdk.Params):
    p: Annotated[
        float, Field(ge=0, le=1), sdk.FormField(_("Probability p"), is_primary=True, slider_step=0.05)
    ] = 0.5
    seed: Annotated[sdk.Seed, sdk.FormField(_("Seed"), is_primary=True)] = 1


class WalkStep(sdk.Step):
    t: int
    x: int


class Started(WalkStep, tag="start"):
    pass


class Moved(WalkStep, tag="move"):
    change: int


def simulate_walk(p: float, seed: int) -> Iterator[WalkStep]:
    rng = sdk.create_rng(seed, "algorithm")
    # [start] x ← 0
    x = 0
    yield Started(0, x)

    # [] repeat for each time t
    for t in range(1, MOVE_COUNT + 1):
        # [move] x ← x + 1 with probability p, else x − 1
        change = 1 if rng.random() < p else -1
        x += change
        yield Moved(t, x, change)


DISTANCE = sdk.Metric(_("Distance from the start"), lambda problem, current: abs(current.step.x))


class WalkView(sdk.View[sdk.Problem[WalkParams], WalkStep]):
    def create_layout(self) -> sdk.Layout:
        x_axis = panels.Axis.for_iterations("t", MOVE_COUNT)
        y_axis = panels.Axis.from_values("x", [step.x for step in self.steps])
        plot = panels.Plot(title=self.localizer.format_text("Position"), x=x_axis, y=y_axis)
        distance_plot = sdk.MetricPlot(self.context, DISTANCE, "t")
        return sdk.Layout(main=sdk.PanelComponent(plot, self.render_path), side=distance_plot)

    def get_code_listing(self) -> sdk.CodeListing:
        return sdk.CodeListing([simulate_walk])

    def render_path(self, current: sdk.StepContext[WalkStep]) -> Iterator[panels.Mark]:
        path = [(step.t, step.x) for step in self.steps[: current.index + 1]]
        yield panels.Line("path", path, role="done", snap=True)
        yield panels.Points("visited", path, role="done")
        yield panels.Marker("walker", path[-1], role="current")

    @sdk.narrates(Started)
    def narrate_start(self, current: sdk.StepContext[Started]) -> sdk.Narration:
        message = _("The walk starts at 0. Each move is up with probability {p}, and otherwise down.")
        return sdk.Narration(self.localizer.format_message(message, p=self.params.p))

    @sdk.narrates(Moved)
    def narrate_move(self, current: sdk.StepContext[Moved]) -> sdk.Narration:
        change, x = current.step.change, current.step.x
        message = _("The random move is {change}, so the position becomes {x}.")
        values = {"previous": x - change, "change": change, "x": sdk.Highlight(x)}
        formula = self.localizer.format_formula("x = {previous} + {change:p} = {x}", **values)
        return sdk.Narration(self.localizer.format_message(message, **values), formula)


LESSON = sdk.Lesson(
    slug="random-walk",
    title=_("Random walk"),
    summary=_("Move up or down at random, and see how far the moves add up."),
    params_type=WalkParams,
    presets=[
        sdk.Preset("fair", _("Fair moves mostly cancel")),
        sdk.Preset("biased", _("A bias makes the walk drift"), {"p": 0.8}),
        sdk.Preset("certain", _("With p = 1, nothing is random"), {"p": 1}),
    ],
    build_problem=sdk.Problem[WalkParams],
    generate_steps=lambda problem: simulate_walk(problem.params.p, problem.params.seed),
    build_result=lambda problem, steps: sdk.RunResult("finished", {"position": steps[-1].x}),
    view_type=WalkView,
    metric=DISTANCE,
)
