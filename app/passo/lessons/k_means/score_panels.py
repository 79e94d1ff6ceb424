"""The distortion curve, the elbow and silhouette curves, and the confusion matrix."""

from collections.abc import Iterator, Sequence

import numpy as np

from passo.algorithms.arrays import Ints
from passo.algorithms.k_means import scores
from passo.algorithms.k_means.steps import ClassesCompared, Clustering, KChosen, KMeansStep, LloydStep
from passo.lessons.k_means.presenter import format_centroid_name
from passo.lessons.k_means.problem import TrueClasses
from passo.lessons.k_means.run import find_best_stop_index
from passo.sdk import Localizer, StepContext
from passo.sdk.panels import (
    Axis,
    Cell,
    Curve,
    Marker,
    PanelState,
    Plot,
    Points,
    Role,
    Row,
    Table,
    create_header_row,
    get_class_role,
    get_role_symbol,
    shorten_names,
)

MAX_TABLE_NAME_LENGTH = 12
NO_VALUE = "·"  # before the first assignment


class DistortionPlot:
    """J against the iteration. An assignment is half of an iteration, and each restart breaks the curve."""

    def __init__(self, steps: Sequence[KMeansStep], localizer: Localizer) -> None:
        self._steps, self._localizer = steps, localizer
        self._iterations = np.cumsum([isinstance(step, LloydStep) for step in steps]) / 2
        J = [step.J if isinstance(step, LloydStep) else np.nan for step in steps]
        self.panel = Plot(
            title=localizer.format_message("Distortion"),
            x=Axis.for_iterations(localizer.format_message("iteration"), self._iterations[-1]),
            y=Axis.from_values("J", J, include_zero=True),
            history_marks=[Curve("J", np.column_stack([self._iterations, J]), "current")],
        )

    def render(self, current: StepContext[KMeansStep]) -> PanelState:
        step, focus = current.step, (self._iterations[current.index], 0)
        if not isinstance(step, Clustering):
            return PanelState(focus=focus)
        cursor_index = current.index if isinstance(step, LloydStep) else find_best_stop_index(self._steps)
        cursor = Marker("now", (self._iterations[cursor_index], step.J), size=11)
        return PanelState([cursor], focus, self._localizer.format_message("J = {J:2}", J=step.J))


class KSweepPlot:
    """A score against K. `values` has one for each K, from 1."""

    def __init__(self, title: str, symbol: str, values: Sequence[float], role: Role) -> None:
        self._role = role
        self._points = np.column_stack([np.arange(1, len(values) + 1), values])
        self.panel = Plot(
            title=title,
            x=Axis.for_iterations("K", len(values), first=1),
            y=Axis.from_values(symbol, values, include_zero=True),
            history_marks=[Curve("curve", self._points, role)],
            max_tick_counts=(9, 6),
        )

    def render(self, current: StepContext[KMeansStep]) -> PanelState:
        k, tried_points = len(current.step.mu), self._points[: current.index + 1]
        size = 20 if isinstance(current.step, KChosen) else 13
        cursor = Marker("now", (k, self._points[k - 1, 1]), self._role, size=size)
        return PanelState([Points("tried", tried_points, self._role, size=9), cursor], (len(tried_points), 0))


class ConfusionTable:
    """A row for each true class and a column for each of `k` clusters, then the scores that they give."""

    def __init__(self, true_classes: TrueClasses, k: int, localizer: Localizer) -> None:
        self._classes, self._k, self._localizer = true_classes.indices, k, localizer
        self._class_names = shorten_names(true_classes.names, MAX_TABLE_NAME_LENGTH)
        self.panel = Table(title=localizer.format_message("Clusters and classes"), align="l" + "r" * k)

    def render(self, current: StepContext[KMeansStep]) -> PanelState:
        step, m = current.step, None
        if isinstance(step, Clustering):
            m = scores.compute_confusion_matrix(step.labels, self._classes, self._k)
        is_compared = isinstance(step, ClassesCompared)
        centroid_cells = [Cell(format_centroid_name(k), get_class_role(k)) for k in range(self._k)]
        header = create_header_row(self._localizer.format_message("class"), *centroid_cells)
        return PanelState(
            [header, *self._create_class_rows(m, is_compared), *self._create_score_rows(m, is_compared)]
        )

    def _create_class_rows(self, m: Ints | None, is_compared: bool) -> Iterator[Row]:
        for class_index, name in enumerate(self._class_names):
            role = get_class_role(class_index)
            title = Cell(name, role, symbol=get_role_symbol(role)) if is_compared else name
            counts = [_create_count_cell(m, k, class_index) for k in range(self._k)]
            yield Row(f"class {class_index}", (title, *counts))

    def _create_score_rows(self, m: Ints | None, is_compared: bool) -> Iterator[Row]:
        localizer = self._localizer
        for key, label, compute_score in (
            ("a", localizer.format_message("accuracy"), scores.compute_accuracy),
            ("p", localizer.format_message("purity"), scores.compute_purity),
            ("n", "NMI", scores.compute_nmi),
        ):
            text = NO_VALUE if m is None else localizer.format_number(compute_score(m), fixed=True)
            yield Row(key, (label, Cell(text, span=self._k)), "current" if is_compared else "done")


def _create_count_cell(m: Ints | None, k: int, class_index: int) -> Cell:
    """An entry of the confusion matrix `m`, in the colour of cluster `k` if that is its majority class."""
    if m is None:
        return Cell(NO_VALUE, "muted")
    is_majority = m[k, class_index] == m[k].max() > 0
    return Cell(str(m[k, class_index]), get_class_role(k) if is_majority else "muted")
