"""The cell unrolled from left to right, above a bar chart of the backpropagated error."""

from collections.abc import Iterator
from functools import cached_property

from passo.algorithms.recurrent_networks import (
    Answered,
    ErrorPropagated,
    Evaluated,
    InputRead,
    InputReread,
    RecurrentStep,
    Started,
    TimeStep,
)
from passo.lessons.recurrent_networks.presenter import RecurrentPresenter
from passo.lessons.recurrent_networks.problem import RecurrentProblem
from passo.lessons.recurrent_networks.trace import Trace
from passo.sdk import StepContext, ViewContext, cache_method_weakly
from passo.sdk.panels import (
    CellLabel,
    Diagram,
    DiagramMark,
    Edge,
    Label,
    LegendEntry,
    Node,
    PanelState,
    Point,
    Role,
    Tile,
    get_weight_role,
)

# Positions are in the diagram's units.
LEFT_MARGIN = 34
BAR_BASELINE = 410
SIMPLE_ROWS = {"x": 70, "h": 180}  # symbol -> y
LSTM_ROWS = {"x": 46, "f": 92, "i": 128, "C̃": 164, "C": 214, "o": 262, "h": 298}
GATE_INDICES = {"f": 0, "i": 1, "o": 2, "C̃": 3}  # in `Trace.gates`
SIGMOID_GATES = ("f", "i", "o")
READING_STEP_TYPES = (Started, InputRead, InputReread)  # the answer is not known yet


class UnrolledDiagram(RecurrentPresenter):
    """It has a column for each time t, from 1, and a last column for the answer."""

    def __init__(self, context: ViewContext[RecurrentProblem, RecurrentStep]) -> None:
        super().__init__(context)
        self._length = self.params.length
        self._rows = LSTM_ROWS if self.problem.is_lstm else SIMPLE_ROWS
        self._memory_row = "C" if self.problem.is_lstm else "h"
        self._column_width = min(max(850 / (self._length + 1), 65), 130)
        self._box_width = min(self._column_width - 15, 76)
        self._text_size = 15 if self._column_width < 80 else 19
        self._input_nodes = [self._create_input_node(t) for t in range(1, self._length + 1)]
        # Consecutive frames differ in two columns and two bars at most, so the caches hold about one frame.
        self._get_column = cache_method_weakly(self._create_column, self._length + 2)
        self._get_error_bar = cache_method_weakly(self._create_error_bar, self._length + 2)

    def get_position(self, t: int, row: str) -> Point:
        return self._get_column_x(t), self._rows[row]

    @cached_property
    def panel(self) -> Diagram:
        localizer = self.localizer
        legend = [LegendEntry("pruned", localizer.format_message("error that comes back"), "square")]
        if self.problem.is_lstm:
            legend.insert(0, LegendEntry("best", localizer.format_message("gate"), "square"))
        return Diagram(
            title=localizer.format_message("Unrolled through time"),
            legend=legend,
            width=LEFT_MARGIN + (self._length + 1) * self._column_width,
            height=440,
            static_marks=list(self._create_axes()),
        )

    def render(self, current: StepContext[RecurrentStep]) -> PanelState:
        step = current.step
        trace, current_time = self.get_trace(step.iteration), self._get_current_time(step)
        is_reading = isinstance(step, READING_STEP_TYPES)
        marks: list[DiagramMark] = []
        for t in range(1, self._length + 1):
            edge_role = _get_reading_role(t, current_time) if is_reading else "plain"
            # The viewport follows the current column, and may crop the row names at both ends.
            marks += self._get_column(step.iteration, t, edge_role, t == current_time)
        marks += self._create_answer(step, trace)
        if not is_reading:
            marks += self._create_error_bars(step)
        return PanelState(
            marks, self.get_position(current_time or 1, self._memory_row), self._format_note(step)
        )

    def _get_column_x(self, t: int) -> float:
        return LEFT_MARGIN + (t - 0.5) * self._column_width

    def _get_current_time(self, step: RecurrentStep) -> int:
        """The time that `step` is about, or 0 if there is none."""
        if isinstance(step, TimeStep):
            return step.t
        return self._length if isinstance(step, Evaluated) else 0

    def _format_note(self, step: RecurrentStep) -> str:
        if isinstance(step, InputReread | Evaluated):
            return self.localizer.format_message("trained")
        if step.iteration:
            return self.localizer.format_message("iteration {n}", n=step.iteration)
        return self.localizer.format_message("untrained")

    def _create_axes(self) -> Iterator[DiagramMark]:
        for row, y in {**self._rows, "e": BAR_BASELINE - 25}.items():
            yield Label(f"row {row}", (16, y), row, size=19, bold=True)
        # Rows are named again at the right, except near the answer, for a screen that shows only that end.
        for row in self._rows:
            if row not in ("x", "h", "o"):
                yield Label(f"end {row}", self.get_position(self._length + 1, row), row, "muted", size=19)
        for t in range(1, self._length + 1):
            yield Label(f"time {t}", (self._get_column_x(t), 12), f"t = {t}", "muted")
        right = LEFT_MARGIN + self._length * self._column_width
        yield Edge("floor", (LEFT_MARGIN, BAR_BASELINE), (right, BAR_BASELINE), width=1)

    def _create_column(
        self, iteration: int, t: int, edge_role: Role, should_name_rows: bool
    ) -> list[DiagramMark]:
        trace, is_computed = self.get_trace(iteration), edge_role != "muted"
        marks: list[DiagramMark] = [self._input_nodes[t - 1]]
        for row in self._rows:
            if row == self._memory_row:
                value = _get_row_value(trace, t, row)
                marks.append(self._create_memory_node(t, value, edge_role, should_name_rows))
            elif row != "x" and is_computed:
                marks += self._create_value_bar(t, row, _get_row_value(trace, t, row), should_name_rows)
        marks += self._create_incoming_edges(t, edge_role)
        return marks

    def _create_input_node(self, t: int) -> Node:
        x, is_cue = self.problem.get_input(t), t == 1
        sign = "+" if x > 0 else ""
        return Node(
            f"x {t}",
            self.get_position(t, "x"),
            sign + self.localizer.format_number(x, 1),
            "best" if is_cue else "muted",
            "box",
            (self._box_width, 32),
            text_size=self._text_size,
            solid=is_cue,
        )

    def _create_memory_node(self, t: int, value: float, edge_role: Role, should_name_row: bool) -> Node:
        """It takes the column's `edge_role`, except that "plain" becomes the colour of the sign of `value`."""
        row = self._memory_row
        role = get_weight_role(value) if edge_role == "plain" else edge_role
        text = "" if edge_role == "muted" else self.localizer.format_compact(round(value, 2))
        first_line, second_line = (row, text) if should_name_row else (text, "")
        size = (self._box_width, 46)
        return Node(
            f"{row} {t}",
            self.get_position(t, row),
            first_line,
            role,
            "box",
            size,
            second_line,
            self._text_size,
        )

    def _create_value_bar(
        self, t: int, row: str, value: float, should_name_row: bool
    ) -> Iterator[DiagramMark]:
        """`value` as text, over a horizontal bar that is full at a magnitude of 1."""
        (x, y), width = self.get_position(t, row), self._box_width
        role: Role = "best" if row in SIGMOID_GATES else get_weight_role(value)
        yield Tile(f"{row} {t} level", (x - width / 2, y - 15), (width * min(abs(value), 1), 30), role, 0.45)
        text, size = self.localizer.format_compact(round(value, 2)), self._text_size
        if should_name_row:
            text, size = f"{row} {text}", size - 1
        yield CellLabel(f"{row} {t}", (x, y), text, size=size, bold=should_name_row)

    def _create_incoming_edges(self, t: int, role: Role) -> Iterator[Edge]:
        memory, half_width = self.get_position(t, self._memory_row), self._box_width / 2
        if t > 1:
            previous_memory = self.get_position(t - 1, self._memory_row)
            yield Edge(
                f"carry {t}", previous_memory, memory, role, arrow=True, trim=(half_width, half_width + 2)
            )
        if not self.problem.is_lstm:
            yield Edge(f"read {t}", self.get_position(t, "x"), memory, role, arrow=True, trim=(17, 26))

    def _create_answer(self, step: RecurrentStep, trace: Trace) -> Iterator[DiagramMark]:
        is_answered = not isinstance(step, READING_STEP_TYPES)
        start, end = self.get_position(self._length, "h"), self.get_position(self._length + 1, "h")
        yield Edge("to answer", start, end, "plain" if is_answered else "muted", arrow=True, trim=(27, 29))
        role: Role = "current" if isinstance(step, Answered | Evaluated) else "plain"
        text = self.localizer.format_compact(round(trace.y, 2)) if is_answered else ""
        yield Node("answer", end, "ŷ", role, "box", (52, 52), text, 16)

    def _create_error_bars(self, step: RecurrentStep) -> Iterator[DiagramMark]:
        """A bar for each time that the error has reached at `step`."""
        first_time = step.t if isinstance(step, TimeStep) else 1
        for t in range(first_time, self._length + 1):
            role: Role = "current" if isinstance(step, ErrorPropagated) and t == first_time else "pruned"
            yield from self._get_error_bar(step.iteration, t, role)

    def _create_error_bar(self, iteration: int, t: int, role: Role) -> tuple[Tile, Label]:
        trace = self.get_trace(iteration)
        rows = LSTM_ROWS if self.context.is_compact else self._rows  # compared runs get bars of equal height
        max_height = BAR_BASELINE - max(rows.values()) - 48
        x, error = self._get_column_x(t), float(trace.e[t])
        height = max(max_height * abs(error) / (trace.max_error or 1), 0.5)
        text = self.localizer.format_compact(error, 3 if abs(error) < 0.1 else 2)
        return (
            Tile(f"error {t}", (x - 20, BAR_BASELINE - height), (40, height), role),
            # Below the bar, the zoom buttons could cover the label.
            Label(f"share {t}", (x, BAR_BASELINE - height - 10), text, role, size=15, bold=True),
        )


def _get_reading_role(t: int, current_time: int) -> Role:
    """The role of column `t` while the cell reads the input at `current_time`."""
    if t == current_time:
        return "current"
    return "muted" if t > current_time else "plain"


def _get_row_value(trace: Trace, t: int, row: str) -> float:
    values = trace.gates[:, GATE_INDICES[row]] if row in GATE_INDICES else {"C": trace.C, "h": trace.h}[row]
    value: float = values[t]
    return value
