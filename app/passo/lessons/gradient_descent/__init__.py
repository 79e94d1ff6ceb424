"""Gradient descent, on a straight line's squared error and on non-convex costs."""

from collections.abc import Sequence

from passo.algorithms.gradient_descent import DescentStep, Updated
from passo.lessons.gradient_descent.problem import DescentForm, DescentParams, DescentProblem
from passo.lessons.gradient_descent.variants import create_variant
from passo.lessons.gradient_descent.view import COST, DescentView
from passo.sdk import Lesson, ParamUpdates, Preset, RunResult, _, get_termination_reason
from passo.sdk.points import create_benchmark_points, create_point_import

NOISY = {"problem": "noisy", "iterations": 90}
PRESETS = (
    Preset("five-points", _("Five points, by hand")),
    Preset("too-small", _("A rate too small crawls"), {"rate": 0.005}),
    Preset("zigzag", _("A large rate zigzags"), {"rate": 0.16}),
    Preset("too-large", _("A rate too large diverges"), {"rate": 0.2}),
    Preset("momentum", _("Momentum speeds along the valley"), {"momentum": 0.75}),
    Preset("scaled", _("Scaling makes the bowl round"), {"scale": True, "rate": 0.3}),
    Preset("stochastic", _("One example at a time is noisy"), NOISY | {"method": "stochastic"}),
    Preset("mini-batch", _("Mini-batches are steadier"), NOISY | {"method": "mini-batch", "batch_size": 6}),
    Preset("ridge", _("L2 shrinks the slope"), {"penalty": "l2", "momentum": 0.75}),
    Preset("lasso", _("L1 sets the slope to zero"), {"penalty": "l1", "iterations": 400}),
    Preset("surface", _("The bowl in 3D"), NOISY | {"surface": True, "initial": [-1, 3]}),
    Preset(
        "local-minimum",
        _("Stuck in a local minimum"),
        {"problem": "valleys", "rate": 0.05, "iterations": 400},
    ),
    Preset(
        "escape",
        _("Momentum rolls over the hill"),
        {"problem": "valleys", "rate": 0.05, "iterations": 400, "momentum": 0.8},
    ),
    Preset("ravine", _("A curved ravine is slow"), {"problem": "banana", "rate": 0.03}),
)
COMPARISON_PRESETS = (
    Preset("rate-pair", _("Two learning rates"), {"rate": 0.02}, {"rate": 0.16}),
    Preset("batch-pair", _("Batch and stochastic"), NOISY, {"method": "stochastic"}),
    Preset("momentum-pair", _("With and without momentum"), {}, {"momentum": 0.75}),
)


def build_result(problem: DescentProblem, steps: Sequence[DescentStep]) -> RunResult:
    last = steps[-1]
    values = {"coefficients": problem.to_original_units(last.beta), "cost": last.J, "iterations": last.t}
    return RunResult(get_termination_reason(last), values)


def is_iteration_end(steps: Sequence[DescentStep], index: int) -> bool:
    """An update ends its iteration, unless the terminating step follows it."""
    return isinstance(steps[index], Updated) and index < len(steps) - 2


def create_benchmark_params(fraction: float) -> ParamUpdates:
    return {"points": [[x, x + y] for x, y in create_benchmark_points(fraction)["points"]]}


LESSON = Lesson(
    slug="gradient-descent",
    title=_("Gradient descent"),
    summary=_("Fit a line by walking downhill on its cost, and see what the learning rate does to the walk."),
    keywords=_("linear regression least squares SGD momentum optimiser"),
    params_type=DescentParams,
    presets=PRESETS,
    build_problem=DescentProblem,
    generate_steps=DescentProblem.generate_steps,
    build_result=build_result,
    view_type=DescentView,
    form_type=DescentForm,
    is_iteration_end=is_iteration_end,
    metric=COST,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    # Imported columns come in any units, and a fixed rate would usually diverge on them.
    data_import=create_point_import(predicts_y=True, initial=None, scale=True),
    create_benchmark_params=create_benchmark_params,
    thumbnail_position=0.02,
)
