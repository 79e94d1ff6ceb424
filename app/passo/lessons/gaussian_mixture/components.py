"""The ellipses over the points, the table of responsibilities, and the log-likelihood curve."""

from collections.abc import Iterator

import numpy as np

from passo.algorithms.gaussian_mixture import Collapsed, Expected, Maximized, MixtureStep, ResponsibilityStep
from passo.lessons.gaussian_mixture.presenter import MixturePresenter, find_most_ambiguous_row
from passo.lessons.gaussian_mixture.problem import MixtureProblem
from passo.sdk import MAX_CLASSES, Floats, StepContext, ViewContext, get_page_range
from passo.sdk.formatting import format_subscript
from passo.sdk.panels import (
    Area,
    Axis,
    Cell,
    Line,
    Marker,
    PanelState,
    PlotMark,
    Row,
    Series,
    Table,
    create_ellipse,
    create_header_row,
    create_metric_plot,
    get_class_role,
    mark_termination,
    render_metric_cursor,
)
from passo.sdk.points import MAX_LABELLED_POINTS

MIN_VISIBLE_RESPONSIBILITY = 0.04
PAGE_SIZE = 15  # rows


class MixturePlot(MixturePresenter):
    def __init__(self, context: ViewContext[MixtureProblem, MixtureStep]) -> None:
        super().__init__(context)
        title = self.localizer.format_message("Components")
        self.panel = self.create_scatter_plot(
            title, extra_points=self.problem.initial_means, include_points=False
        )
        if len(self.x) <= MAX_LABELLED_POINTS:
            self.point_size = 25

    def render(self, current: StepContext[MixtureStep]) -> PanelState:
        step = current.step
        marks = list(self._create_ellipses(step))
        if isinstance(step, ResponsibilityStep):
            marks += self._create_assigned_points(step.gamma)
        else:
            marks.append(self.create_points("points"))
        marks += self.create_row_number_labels(self.panel)
        if isinstance(step, Expected):
            marks.append(
                self.create_highlight_rings("worked", [find_most_ambiguous_row(step)], extra_size=14)
            )
        if isinstance(step, Collapsed):
            x, y = step.mu[step.k]
            marks.append(Marker("collapsed", (x, y), "pruned", "circle", 48, hollow=True))
        return PanelState(marks)

    def _create_ellipses(self, step: MixtureStep) -> Iterator[PlotMark]:
        """Each component's mean, and its contours at one and two standard deviations."""
        for k, (mu, Sigma) in enumerate(zip(step.mu, step.Sigma, strict=True)):
            role = get_class_role(k)
            for radius in (1, 2):
                outline = create_ellipse(mu, Sigma, radius)
                yield Area(f"inside {k} {radius}", outline, role, 0.08)
                yield Line(f"ellipse {k} {radius}", outline, role, 3 / radius, dashed=radius == 2)
            yield Marker(f"mean {k}", (mu[0], mu[1]), role, "cross", 20)

    def _create_assigned_points(self, gamma: Floats) -> Iterator[PlotMark]:
        """The points, coloured by their most responsible component. A few points also show the second."""
        if len(self.x) > MAX_LABELLED_POINTS:
            yield self.create_points(
                "points", classes=gamma.argmax(axis=1), weights=1.5 * gamma.max(axis=1) ** 3
            )
            return
        ranking = (-gamma).argsort(axis=1, kind="stable")
        first, second = ranking[:, 0], ranking[:, min(1, ranking.shape[1] - 1)]
        second_gamma = gamma[np.arange(len(self.x)), second]
        is_visible = (second != first) & (second_gamma > MIN_VISIBLE_RESPONSIBILITY)
        yield self.create_points("points", classes=first)
        yield self.create_points(
            "shares", is_visible, classes=second[is_visible], weights=second_gamma[is_visible]
        )


class ResponsibilityTable(MixturePresenter):
    """The weights π, then one page of the responsibilities γ."""

    def __init__(self, context: ViewContext[MixtureProblem, MixtureStep]) -> None:
        super().__init__(context)
        self.panel = Table(
            title=self.localizer.format_message("Responsibilities"),
            align="r" * (MAX_CLASSES + 1),
            extent=(min(len(self.x), PAGE_SIZE) + 2, 7 + 6 * len(self.problem.initial_means)),
        )

    def render(self, current: StepContext[MixtureStep]) -> PanelState:
        step = current.step
        headings = [Cell(f"γ{format_subscript(k + 1)}", get_class_role(k)) for k in range(len(step.pi))]
        weights = [Cell(self._format_fraction(pi), get_class_role(k)) for k, pi in enumerate(step.pi)]
        rows = [
            create_header_row("#", *headings),
            Row("weights", ("π", *weights), "current" if isinstance(step, Maximized) else "plain"),
        ]
        if isinstance(step, ResponsibilityStep):
            rows += self._create_point_rows(step)
        return PanelState(rows)

    def _create_point_rows(self, step: ResponsibilityStep) -> Iterator[Row]:
        highlighted_row = find_most_ambiguous_row(step) if isinstance(step, Expected) else -1
        for row in get_page_range(highlighted_row, len(self.x), PAGE_SIZE):
            cells = [
                Cell(self._format_fraction(gamma), get_class_role(k), shade=round(gamma, 1))
                for k, gamma in enumerate(step.gamma[row].tolist())
            ]
            number = str(self.params.get_row_number(row))
            yield Row(str(row), (number, *cells), "current" if row == highlighted_row else "plain")

    def _format_fraction(self, value: float) -> str:
        return self.localizer.format_number(value, 2, fixed=True)


class LikelihoodPlot(MixturePresenter):
    def __init__(self, context: ViewContext[MixtureProblem, MixtureStep]) -> None:
        super().__init__(context)
        points = [(step.t, step.L) for step in self.steps if not isinstance(step, Expected)]
        self.panel = create_metric_plot(
            self.localizer.format_message("Log-likelihood"),
            self.localizer.format_message("iteration"),
            Series(points),
            y=Axis.from_values("", [L for _t, L in points]),
            has_skipped_iterations=True,
        )

    def render(self, current: StepContext[MixtureStep]) -> PanelState:
        step = current.step
        completed_count = step.t - 1 if isinstance(step, Expected) else step.t
        return mark_termination(render_metric_cursor(self.panel, completed_count, step.L), step.tag)
