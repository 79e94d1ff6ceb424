"""One convolutional layer, cell by cell, and the shapes of LeNet-5."""

from collections.abc import Iterator, Sequence
from random import Random

from passo.algorithms.convolution import CellStep, Finished, LeNetStep, apply_layer, lenet
from passo.lessons.convolution.lenet_view import LeNetView
from passo.lessons.convolution.problem import (
    MAX_IMAGE_SIZE,
    ConvolutionForm,
    ConvolutionParams,
    ConvolutionProblem,
)
from passo.lessons.convolution.view import LayerView
from passo.sdk import (
    Lesson,
    ParamUpdates,
    Preset,
    RunResult,
    Step,
    _,
    create_rng,
    create_seed_variant,
    find_last_step,
    find_steps,
    is_last_of_tag,
)


def generate_steps(problem: ConvolutionProblem) -> Iterator[Step]:
    params = problem.params
    if params.lenet:
        return lenet(problem.lenet_image, create_rng(params.seed, "algorithm"))
    return apply_layer(
        problem.image,
        problem.kernel,
        params.stride,
        params.padding,
        params.relu,
        params.pooling,
        params.block,
    )


def build_result(problem: ConvolutionProblem, steps: Sequence[Step]) -> RunResult:
    if problem.params.lenet:
        layers = find_steps(steps, LeNetStep)
        shapes = [layer.volume.shape for layer in layers]
        return RunResult("finished", {"shapes": shapes, "weights": [layer.weight_count for layer in layers]})
    maps = find_last_step(steps, Finished)
    return RunResult(
        "finished", {"convolved": maps.convolved, "activated": maps.activated, "output": maps.pooled}
    )


def get_view_type(problem: ConvolutionProblem) -> type[LeNetView | LayerView]:
    return LeNetView if problem.params.lenet else LayerView


def is_iteration_end(steps: Sequence[Step], index: int) -> bool:
    """An iteration is one row of a feature map. Every step that does not compute a cell ends one too."""
    step, next_step = steps[index], steps[index + 1]
    if isinstance(step, CellStep) and isinstance(next_step, CellStep):
        return step.row != next_step.row or is_last_of_tag(steps, index)
    return True


def create_variant(problem: ConvolutionProblem, rng: Random) -> ParamUpdates:
    """A random image, from another seed."""
    return {**create_seed_variant(problem, rng), "picture": "random", "image": None}


def create_benchmark_params(fraction: float) -> ParamUpdates:
    side = round(MAX_IMAGE_SIZE * fraction**0.5)
    return {"image": create_rng(0, "data").integers(10, size=(side, side)).tolist()}


PRESETS = (
    Preset("edges", _("Find the vertical edges")),
    Preset("horizontal", _("Another kernel, another feature"), {"filter": "horizontal"}),
    Preset(
        "padding",
        _("Padding keeps the size"),
        {"filter": "blur", "padding": 1, "relu": False, "pooling": "average"},
    ),
    Preset(
        "stride",
        _("A stride of 2 halves it"),
        {"picture": "square", "stride": 2, "padding": 1, "relu": False, "pooling": "none"},
    ),
    Preset(
        "missed",
        _("Too long a stride misses the line"),
        {"picture": "line", "stride": 4, "pooling": "none"},
    ),
    Preset("lenet", _("LeNet-5, layer by layer"), {"lenet": True}),
)
COMPARISON_PRESETS = (
    Preset("kernel-pair", _("Vertical and horizontal edges"), {}, {"filter": "horizontal"}),
    Preset("pooling-pair", _("Max and average pooling"), {}, {"pooling": "average"}),
)

LESSON = Lesson(
    slug="convolution",
    title=_("Convolution"),
    summary=_("Slide a kernel over an image that you draw, pool the result, and follow LeNet-5's shapes."),
    keywords=_("CNN convolutional network filter stride padding pooling feature map LeNet vision images"),
    params_type=ConvolutionParams,
    presets=PRESETS,
    build_problem=ConvolutionProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=get_view_type,
    form_type=ConvolutionForm,
    iteration_label=_("row"),
    is_iteration_end=is_iteration_end,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    create_benchmark_params=create_benchmark_params,
    steps_per_second=2,
    thumbnail_position=0.33,
)
