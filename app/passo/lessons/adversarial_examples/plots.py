"""An attack on a point: the whole plane, and a magnified view of the target's ε box."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from passo.algorithms.adversarial_examples import (
    AllExamplesAttacked,
    AttackEvaluated,
    AttackStep,
    GradientComputed,
    NetworkStep,
    QueryStep,
    TrialRejected,
)
from passo.lessons.adversarial_examples.presenter import AttackPresenter
from passo.lessons.adversarial_examples.problem import AdversarialProblem
from passo.sdk import Floats, StepContext, ViewContext, cache_method_weakly, find_steps
from passo.sdk.panels import (
    Arrow,
    Axis,
    LegendEntry,
    Line,
    Marker,
    Mesh,
    PanelState,
    Plot,
    PlotMark,
    Point,
    Points,
    Role,
    create_rectangle,
    create_segments,
    get_class_role,
)

MAX_POINT_SIZE = 11
CONFIDENCE_LEVELS = (0.3, 0.8)
CHUNK_LENGTH = 768  # mesh points in a forward pass, so that its arrays fit in the processor's cache
ARROW_LENGTH = 0.38  # as a fraction of ε


class AttackPlot(AttackPresenter):
    """The marks that both plots have, in the data's units. A subclass sets `panel` and `mesh`."""

    panel: Plot
    mesh: Mesh

    def __init__(self, context: ViewContext[AdversarialProblem, NetworkStep]) -> None:
        super().__init__(context)
        self.standardizer = self.problem.standardizer
        self.target_point = self.x[self.problem.target_index]
        self.box_radii = self.problem.attack.epsilon * self.standardizer.deviation
        self.box_corners = np.array([self.target_point - self.box_radii, self.target_point + self.box_radii])
        self._training_step_count = len(self.steps) - len(find_steps(self.steps, AttackStep))
        self._get_cached_regions = cache_method_weakly(self._create_regions)

    def get_regions(self, index: int) -> Sequence[PlotMark]:
        """The decision regions at step `index`. They are constant after training."""
        return self._get_cached_regions(min(index, self._training_step_count - 1))

    def get_position(self, single_input: Floats) -> Point:
        """The position on the plot of a network input with shape (1, 2)."""
        x, y = self.standardizer.inverse_transform(single_input[0])
        return x, y

    def create_box_and_path(self, index: int) -> Iterator[Line]:
        """The ε box, and the path of x* up to step `index`."""
        yield Line("box", create_rectangle(*self.box_corners.ravel()), "current", 2.5, dashed=True)
        yield Line("path", self._path[: index + 1 - self._training_step_count], "current", 3, snap=True)

    @cached_property
    def _path(self) -> Floats:
        inputs = np.vstack([step.adv for step in find_steps(self.steps, AttackStep)])
        return self.standardizer.inverse_transform(inputs)

    def _create_regions(self, index: int) -> Sequence[PlotMark]:
        inputs = self.standardizer.transform(self.mesh.points)
        network, w = self.problem.network, self.steps[index].w
        chunks = (inputs[start : start + CHUNK_LENGTH] for start in range(0, len(inputs), CHUNK_LENGTH))
        probabilities = np.concatenate([network.predict(w, chunk) for chunk in chunks])
        return self.mesh.create_regions(probabilities, CONFIDENCE_LEVELS)


class ClassifierPlot(AttackPlot):
    axis_margin = 0.1

    def __init__(self, context: ViewContext[AdversarialProblem, NetworkStep]) -> None:
        super().__init__(context)
        is_fragile_sample = self.params.shape == "fragile" and not self.params.points
        self.prefer_equal_scale = not self.standardizer.is_rescaling and not is_fragile_sample
        self.point_size = min(self.point_size, MAX_POINT_SIZE)
        plot = self.create_scatter_plot(
            self.localizer.format_message("Classifier"),
            LegendEntry("plain", self.localizer.format_message("test"), "ring"),
            extra_points=self.box_corners,
            include_points=False,
        )
        training_points = self.create_points("examples", self.problem.training_indices)
        test_points = self.create_points(
            "held", self.problem.test_indices, hollow=True, size=self.point_size - 1
        )
        self.panel = replace(plot, static_marks=[training_points, test_points])
        self.mesh = Mesh(self.panel, 50)

    def render(self, current: StepContext[NetworkStep]) -> PanelState:
        step = current.step
        marks = list(self.get_regions(current.index))
        if isinstance(step, AllExamplesAttacked):
            marks += self._create_test_marks(step)
        elif isinstance(step, AttackStep):
            marks += self.create_box_and_path(current.index)
            marks.append(Marker("adv", self.get_position(step.adv), "current", "star", 17))
        return PanelState(marks)

    def _create_test_marks(self, step: AllExamplesAttacked) -> Iterator[PlotMark]:
        """A segment from each test example to its adversarial example, with a cross if that is misclassified."""
        points = self.standardizer.inverse_transform(step.test_adv)
        is_correct = self.problem.find_correct_predictions(step.w, step.test_adv)
        yield Line("moves", create_segments(self.x[self.problem.test_indices], points), "current", 1.8)
        yield Points("held", points[is_correct], "current", size=8, symbol="star")
        yield Points("fooled", points[~is_correct], "pruned", size=13, symbol="x")


class EpsilonBoxPlot(AttackPlot):
    def __init__(self, context: ViewContext[AdversarialProblem, NetworkStep], classifier_plot: Plot) -> None:
        """The axes take their titles from `classifier_plot`."""
        super().__init__(context)
        self.panel = Plot(
            title=self.localizer.format_message("The ε box"),
            x=Axis.from_values(classifier_plot.x.title, self.box_corners[:, 0], margin=0.2),
            y=Axis.from_values(classifier_plot.y.title, self.box_corners[:, 1], margin=0.2),
            equal_scale=not self.standardizer.is_rescaling,
            max_tick_counts=(3, 5),
        )
        self.mesh = Mesh(self.panel, 30)

    def render(self, current: StepContext[NetworkStep]) -> PanelState:
        step, (x, y) = current.step, self.target_point
        marks = [
            *self.get_regions(current.index),
            Marker("x", (x, y), get_class_role(self.problem.true_class)),
        ]
        if isinstance(step, AttackStep):
            marks += self.create_box_and_path(current.index)
            marks += self._create_attack_marks(step)
        note = self.localizer.format_text("query {n}", n=step.n) if isinstance(step, QueryStep) else ""
        return PanelState(marks, note=note)

    def _create_attack_marks(self, step: AttackStep) -> Iterator[PlotMark]:
        position = self.get_position(step.adv)
        role: Role = "current"
        if isinstance(step, AttackEvaluated):
            role = "pruned" if step.is_misclassified else "best"
        yield Marker("adv", position, role, "star", 26)
        if isinstance(step, GradientComputed) and step.g.any():
            x, y = position + ARROW_LENGTH * self.box_radii * step.g[0] / np.abs(step.g).max()
            yield Arrow("gradient", position, (x, y), "plain")
        if isinstance(step, TrialRejected):
            yield Marker("trial", self.get_position(step.trial), "pruned", "x", 18)
