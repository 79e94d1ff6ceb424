"""The convolution lesson's parameters, problem and form."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from passo.algorithms.arrays import flush_to_zero
from passo.algorithms.convolution import LENET_IMAGE_SIZE, Pooling
from passo.problems.glyphs import GLYPHS
from passo.sdk import Floats, Form, FormField, InputError, Params, Problem, Seed, _, create_rng

MAX_IMAGE_SIZE = 32  # rows, and columns
MAX_KERNEL_SIZE = 5
GENERATED_IMAGE_SHAPE = (8, 8)
PICTURE_LABELS = {
    "seven": _("A seven"),
    "zero": _("A zero"),
    "square": _("A square"),
    "line": _("A thin line"),
    "random": _("Random pixels"),
    "blank": _("Blank, to draw on"),
}
# Name -> (label, weights).
FILTERS: Mapping[str, tuple[str, ArrayLike]] = {
    "vertical": (_("Vertical edges"), [(1, 0, -1)] * 3),
    "horizontal": (_("Horizontal edges"), [(1, 1, 1), (0, 0, 0), (-1, -1, -1)]),
    "diagonal": (_("Diagonal strokes"), [(-1, -1, 2), (-1, 2, -1), (2, -1, -1)]),
    "blur": (_("Blur"), [(0.1, 0.1, 0.1), (0.1, 0.2, 0.1), (0.1, 0.1, 0.1)]),
    "sharpen": (_("Sharpen"), [(0, -1, 0), (-1, 5, -1), (0, -1, 0)]),
}
POOLING_LABELS = {"none": _("No pooling"), "max": _("Max pooling"), "average": _("Average pooling")}
Value = Annotated[float, Field(ge=-1000, le=1000)]
KernelRow = Annotated[list[Value], Field(min_length=1, max_length=MAX_KERNEL_SIZE)]
ImageRow = Annotated[list[Value], Field(min_length=1, max_length=MAX_IMAGE_SIZE)]


class ConvolutionParams(Params):
    picture: Annotated[
        Literal["seven", "zero", "square", "line", "random", "blank"],
        FormField(_("Image"), is_primary=True, choices=PICTURE_LABELS, resets=("image",)),
    ] = "seven"
    filter: Annotated[
        Literal["vertical", "horizontal", "diagonal", "blur", "sharpen"],
        FormField(
            _("Kernel"),
            is_primary=True,
            choices={name: title for name, (title, _weights) in FILTERS.items()},
            resets=("kernel",),
        ),
    ] = "vertical"
    stride: Annotated[int, Field(ge=1, le=8), FormField(_("Stride S"), is_primary=True)] = 1
    padding: Annotated[int, Field(ge=0, le=4), FormField(_("Padding P"), is_primary=True)] = 0
    relu: Annotated[bool, FormField(_("Apply ReLU"))] = True
    pooling: Annotated[Pooling, FormField(_("Pooling"), choices=POOLING_LABELS)] = "max"
    block: Annotated[int, Field(ge=2, le=8), FormField(_("Pooling block"))] = 2
    lenet: Annotated[bool, FormField(_("Send the image through LeNet-5"))] = False
    seed: Annotated[Seed, FormField(_("Seed"))] = 1
    kernel: Annotated[
        Annotated[list[KernelRow], Field(max_length=MAX_KERNEL_SIZE)] | None,
        FormField(_("Kernel's weights"), notation="rows"),
    ] = None
    image: Annotated[
        Annotated[list[ImageRow], Field(max_length=MAX_IMAGE_SIZE)] | None,
        FormField(_("Pixels"), notation="rows"),
    ] = None


class ConvolutionProblem(Problem[ConvolutionParams]):
    @cached_property
    def image(self) -> Floats:
        """The user's pixels, or those of the built-in `picture`."""
        params = self.params
        if params.image:
            return flush_to_zero(np.array(params.image, dtype=float))
        if params.picture == "random":
            return create_rng(params.seed, "data").random(GENERATED_IMAGE_SHAPE).round()
        if params.picture == "blank":
            return np.zeros(GENERATED_IMAGE_SHAPE)
        return np.array(GLYPHS[params.picture], dtype=float)

    @cached_property
    def kernel(self) -> Floats:
        """The user's weights, or those of the built-in `filter`."""
        _title, built_in_weights = FILTERS[self.params.filter]
        return flush_to_zero(np.array(self.params.kernel or built_in_weights, dtype=float))

    @cached_property
    def padded_image(self) -> Floats:
        return np.pad(self.image, self.params.padding)

    @property
    def lenet_image(self) -> Floats:
        """`image`, resized to LeNet's input by nearest neighbour, and normalised to a largest magnitude of 1."""
        indices = (np.arange(LENET_IMAGE_SIZE) * size // LENET_IMAGE_SIZE for size in self.image.shape)
        return self.image[np.ix_(*indices)] / compute_scale(self.image)

    @property
    def has_pooling(self) -> bool:
        return self.params.pooling != "none"

    @property
    def output_shape(self) -> list[int]:
        """The shape of the feature map before pooling. A size is below 1 if the kernel does not fit."""
        return [
            (image_size + 2 * self.params.padding - kernel_size) // self.params.stride + 1
            for image_size, kernel_size in zip(self.image.shape, self.kernel.shape, strict=True)
        ]

    def validate(self) -> None:
        super().validate()
        params = self.params
        for name, rows in (("image", params.image), ("kernel", params.kernel)):
            if len({len(row) for row in rows or ()}) > 1:
                raise InputError(_("Every row needs the same number of values."), field=name)
        if params.lenet:
            return
        row_count, column_count = self.output_shape
        if min(row_count, column_count) < 1:
            raise InputError(_("The kernel is larger than the image. Add some padding."), field="padding")
        if self.has_pooling and min(row_count, column_count) < params.block:
            message = _("The feature map is only {rows} × {columns}, too small for this pooling block.")
            raise InputError(message, field="pooling", rows=row_count, columns=column_count)


def compute_scale(values: Floats) -> float:
    """The largest magnitude in `values`, or 1 if all are 0, so that it can divide them."""
    return float(np.abs(values).max()) or 1


class ConvolutionForm(Form[ConvolutionProblem]):
    def get_hidden_fields(self) -> set[str]:
        params = self.params
        if params.lenet:
            return {"filter", "stride", "padding", "relu", "pooling", "block", "kernel"}
        hidden_fields = set()
        if not self.problem.has_pooling:
            hidden_fields.add("block")
        if params.picture != "random" or params.image:
            hidden_fields.add("seed")
        return hidden_fields

    def get_custom_data_labels(self) -> Mapping[str, str]:
        labels = {}
        if self.params.image:
            labels["picture"] = _("Your image")
        if self.params.kernel:
            labels["filter"] = _("Your kernel")
        return labels

    def get_display_value(self, name: str) -> Any:
        if name == "image":
            return self.problem.image.tolist()
        if name == "kernel":
            return self.problem.kernel.tolist()
        return super().get_display_value(name)
