"""An attack on an image: the sum x + δ = x*, above thumbnails of the first test images."""

from collections.abc import Iterator

import numpy as np

from passo.algorithms.adversarial_examples import (
    AllExamplesAttacked,
    AttackEvaluated,
    AttackStep,
    GradientComputed,
    NetworkStep,
    QueryStep,
    TrialKept,
)
from passo.lessons.adversarial_examples.presenter import AttackPresenter
from passo.lessons.adversarial_examples.problem import IMAGE_SHAPE, AdversarialProblem
from passo.sdk import Floats, StepContext, ViewContext
from passo.sdk.panels import (
    GRAYSCALE_ROLES,
    Diagram,
    DiagramMark,
    Label,
    LegendEntry,
    PanelState,
    Raster,
    Role,
)

IMAGE_SPACING = 318
CLEAN_RASTER, PERTURBATION_RASTER, ADVERSARIAL_RASTER = (
    Raster(key, (12 + IMAGE_SPACING * index, 36), 30) for index, key in enumerate(("x", "delta", "adv"))
)
THUMBNAIL_RASTERS = [Raster(f"test {index}", (14 + 88 * index, 322), 10) for index in range(10)]
CENTER_INDEX = 3.5  # the fractional row or column at the centre of an image


def _get_center_x(raster: Raster) -> float:
    return raster.get_position(0, CENTER_INDEX)[0]


def _create_label_above(raster: Raster, text: str, role: Role) -> Label:
    return Label(f"{raster.key} name", (_get_center_x(raster), 16), text, role, size=24, bold=True)


class ImageDiagram(AttackPresenter):
    def __init__(self, context: ViewContext[AdversarialProblem, NetworkStep]) -> None:
        super().__init__(context)
        operators = [
            Label(operator, (291 + IMAGE_SPACING * index, 156), operator, size=36)
            for index, operator in enumerate("+=")
        ]
        rasters = (CLEAN_RASTER, PERTURBATION_RASTER, ADVERSARIAL_RASTER)
        self.panel = Diagram(
            title=self.localizer.format_message("Image"),
            legend=[LegendEntry("positive", "+", "square"), LegendEntry("negative", "−", "square")],
            width=900,
            height=436,
            follow_focus=False,
            static_marks=[*operators, *(raster.create_grid_lines(*IMAGE_SHAPE) for raster in rasters)],
        )

    def render(self, current: StepContext[NetworkStep]) -> PanelState:
        step = current.step
        marks = list(self._create_image(CLEAN_RASTER, "x", self.problem.target_input, step.w))
        if isinstance(step, AttackStep):
            marks += self._create_image(ADVERSARIAL_RASTER, "x*", step.adv, step.w)
            marks += self._create_perturbation(step)
        if isinstance(step, QueryStep):
            marks += self._create_query_marks(step)
        marks += self._create_thumbnails(step)
        return PanelState(marks)

    def _create_image(self, raster: Raster, symbol: str, pixels: Floats, w: Floats) -> Iterator[DiagramMark]:
        """The image, titled with its predicted class and that class's probability."""
        probabilities = self.problem.predict_probabilities(w, pixels)
        predicted = int(probabilities.argmax())
        confidence = self.localizer.format_percent(probabilities[predicted])
        role: Role = "best" if predicted == self.problem.true_class else "pruned"
        yield raster.create_fill(pixels.reshape(IMAGE_SHAPE), GRAYSCALE_ROLES, shade_count=32)
        yield _create_label_above(raster, f"{symbol}:  “{self.class_names[predicted]}”  {confidence}", role)

    def _create_perturbation(self, step: AttackStep) -> Iterator[DiagramMark]:
        """δ = x* − x, or g if it has just been computed. Both are scaled to [−1, 1]."""
        epsilon = self.problem.attack.epsilon
        if isinstance(step, GradientComputed):
            values, title = step.g / (np.abs(step.g).max() or 1), "g"
        else:
            values = (step.adv - self.problem.target_input) / epsilon
            title = f"δ  (ε = {self.localizer.format_number(epsilon)})"
        yield PERTURBATION_RASTER.create_fill(values.reshape(IMAGE_SHAPE), max_opacity=0.85)
        role: Role = "plain" if isinstance(step, AttackEvaluated) else "current"
        yield _create_label_above(PERTURBATION_RASTER, title, role)

    def _create_query_marks(self, step: QueryStep) -> Iterator[DiagramMark]:
        """The query's number, and an outline around the pixels that its trial changes."""
        text = self.localizer.format_text("query {n}", n=step.n)
        yield Label("queries", (_get_center_x(PERTURBATION_RASTER), 297), text, "muted", size=23)
        changed_pixels = np.argwhere((step.trial != step.previous_adv).reshape(IMAGE_SHAPE))
        if len(changed_pixels) > 0:
            top, left = changed_pixels.min(axis=0).tolist()
            row_count, column_count = (np.ptp(changed_pixels, axis=0) + 1).tolist()
            role: Role = "current" if isinstance(step, TrialKept) else "pruned"
            yield PERTURBATION_RASTER.create_outline("trial", top, left, row_count, column_count, role)

    def _create_thumbnails(self, step: NetworkStep) -> Iterator[DiagramMark]:
        indices = self.problem.test_indices[: len(THUMBNAIL_RASTERS)]
        images = step.test_adv[: len(indices)] if isinstance(step, AllExamplesAttacked) else self.x[indices]
        predictions = self.problem.network.predict(step.w, images).argmax(axis=1)
        for raster, index, image, predicted in zip(
            THUMBNAIL_RASTERS, indices, images, predictions, strict=False
        ):
            name, is_correct = self.class_names[predicted], predicted == self.y[index]
            yield raster.create_fill(image.reshape(IMAGE_SHAPE), GRAYSCALE_ROLES)
            yield Label(
                f"{raster.key} name",
                (_get_center_x(raster), 420),
                name if is_correct else f"{name} ✗",
                "best" if is_correct else "pruned",
                size=23,
                bold=True,
            )
            if index == self.problem.target_index:
                yield raster.create_outline("victim", 0, 0, *IMAGE_SHAPE)
