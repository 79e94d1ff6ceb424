"""The diagram of a McCulloch-Pitts neuron, and its truth table."""

from collections.abc import Iterator
from itertools import pairwise

from passo.algorithms.neuron import GateStarted, GateStep, OutputComputed, RowStep, SumComputed
from passo.lessons.neuron.problem import NeuronProblem
from passo.sdk import (
    Floats,
    Gesture,
    ParamUpdates,
    Presenter,
    StepContext,
    Target,
    Tool,
    ViewContext,
    find_steps,
)
from passo.sdk.formatting import format_subscript
from passo.sdk.panels import (
    Cell,
    Diagram,
    DiagramMark,
    Edge,
    Label,
    Node,
    PanelState,
    Point,
    Role,
    Row,
    Table,
    create_header_row,
    create_weight_label,
    get_weight_role,
    interpolate_point,
)

BODY_POSITION, OUTPUT_POSITION, THRESHOLD_POSITION = (320, 200), (462, 200), (320, 122)
LOOP_PATH: list[Point] = [OUTPUT_POSITION, (462, 350), (320, 350), BODY_POSITION]
LOOP_WEIGHT_POSITION = (391, 350)
NODE_SIZE = (54, 54)


def format_input_name(index: int) -> str:
    return "x" + format_subscript(index + 1)


class GateDiagram(Presenter[NeuronProblem, GateStep]):
    def __init__(self, context: ViewContext[NeuronProblem, GateStep]) -> None:
        super().__init__(context)
        input_count = self.problem.input_count
        spacing = min(170, 370 / input_count)
        self._input_positions = [
            (72.0, BODY_POSITION[1] + (i - (input_count - 1) / 2) * spacing) for i in range(input_count)
        ]
        # The polyline and the label's position, for each weight.
        self._paths: list[list[Point]] = [[position, BODY_POSITION] for position in self._input_positions]
        self._weight_positions = [
            interpolate_point(position, BODY_POSITION, 0.42) for position in self._input_positions
        ]
        if self.problem.is_memory:
            self._paths.append(LOOP_PATH)
            self._weight_positions.append(LOOP_WEIGHT_POSITION)

        input_labels = [
            Label(f"name {i}", (22, y), format_input_name(i), size=20, bold=True)
            for i, (_x, y) in enumerate(self._input_positions)
        ]
        threshold_text = f"T = {self.localizer.format_number(self.problem.T)}"
        self.panel = Diagram(
            title=self.localizer.format_message("Neuron"),
            width=500,
            height=400,
            static_marks=[
                *input_labels,
                Label("output", (OUTPUT_POSITION[0], 152), "o", size=20, bold=True),
                Label("threshold", THRESHOLD_POSITION, threshold_text, size=22, bold=True),
            ],
            follow_focus=False,
        )

    def render(self, current: StepContext[GateStep]) -> PanelState:
        step = current.step
        return self.render_step(
            step, self.localizer.format_number(step.net) if isinstance(step, RowStep) else "Σ"
        )

    def render_step(self, step: GateStep, sum_text: str) -> PanelState:
        """The neuron at `step`, with `sum_text` in its body."""
        x = step.x if isinstance(step, RowStep) else None
        body_role: Role = "current" if isinstance(step, SumComputed) else "plain"
        output = Node("o", OUTPUT_POSITION, "", "muted", size=NODE_SIZE, text_size=24)
        if isinstance(step, OutputComputed):
            output = Node(
                "o", OUTPUT_POSITION, str(step.o), "current", size=NODE_SIZE, text_size=24, solid=step.o == 1
            )
        return PanelState(
            [
                *self._render_connections(x),
                *self._render_inputs(x),
                Node("body", BODY_POSITION, sum_text, body_role, size=(112, 112), text_size=30),
                Edge("axon", BODY_POSITION, OUTPUT_POSITION, "plain", 3, arrow=True, trim=(58, 34)),
                output,
            ]
        )

    def create_tools(self) -> list[Tool]:
        """The tools that change a weight and the threshold."""
        localizer, w = self.localizer, self.problem.w

        def set_weight(gesture: Gesture) -> ParamUpdates:
            weights = w.tolist()
            weights[gesture.target] = gesture.number
            return {"weights": weights}

        weight_targets = [
            Target(position, "w" + format_subscript(i + 1), localizer.format_number(float(w[i])))
            for i, position in enumerate(self._weight_positions)
        ]
        return [
            Tool("weight", localizer.format_message("Change a weight"), "value", set_weight, weight_targets),
            Tool(
                "threshold",
                localizer.format_message("Change the threshold"),
                "value",
                lambda gesture: {"threshold": gesture.number},
                [Target(THRESHOLD_POSITION, "T", localizer.format_number(self.problem.T))],
            ),
        ]

    def _render_connections(self, x: Floats | None) -> Iterator[DiagramMark]:
        """The edges and their weights. Those whose input in `x` is 0 are muted."""
        for i, weight in enumerate(self.problem.w):
            is_active = x is None or bool(x[i])
            role: Role = get_weight_role(weight) if is_active else "muted"
            width = 4 if is_active else 2
            for segment, (start, end) in enumerate(pairwise(self._paths[i])):
                is_last = end == BODY_POSITION
                trim = (30 if segment == 0 else 0, 62 if is_last else 0)
                yield Edge(
                    f"edge {i} {segment}",
                    start,
                    end,
                    role,
                    width,
                    arrow=is_last,
                    dashed=weight < 0,
                    trim=trim,
                )
            text = self.localizer.format_number(weight)
            yield create_weight_label(f"weight {i}", self._weight_positions[i], weight, text, is_active, 20)

    def _render_inputs(self, x: Floats | None) -> Iterator[Node]:
        for i, position in enumerate(self._input_positions):
            text = "" if x is None else self.localizer.format_number(x[i])
            is_active = x is not None and bool(x[i])
            yield Node(f"input {i}", position, text, "done", size=NODE_SIZE, text_size=24, solid=is_active)


class TruthTable(Presenter[NeuronProblem, GateStep]):
    """Each row's inputs and target, with its sum and its output once they are computed."""

    def __init__(self, context: ViewContext[NeuronProblem, GateStep]) -> None:
        super().__init__(context)
        localizer, problem = self.localizer, self.problem
        self._output_steps = find_steps(self.steps, OutputComputed)
        self.panel = Table(
            title=localizer.format_message("Over time")
            if problem.is_memory
            else localizer.format_message("Truth table"),
            align="c" * (problem.input_count + 3),
            extent=(max(len(self._output_steps) + 1, 8), 5 * problem.input_count + 16),
        )
        column_titles = [*map(format_input_name, range(problem.input_count)), "Σ", "o"]
        if problem.target_outputs:
            column_titles.append(localizer.format_message("target"))
        self._header = create_header_row(*column_titles)

    def render(self, current: StepContext[GateStep]) -> PanelState:
        localizer, step, targets = self.localizer, current.step, self.problem.target_outputs
        sum_count = 0 if isinstance(step, GateStarted) else current.find_latest(RowStep).n
        output_count = sum_count - 1 if isinstance(step, SumComputed) else sum_count
        rows = [self._header]
        for inputs, output_step in zip(self.problem.input_rows, self._output_steps, strict=True):
            n = output_step.n
            cells: list[str | Cell] = [*map(localizer.format_number, inputs)]
            cells.append(localizer.format_number(output_step.net) if n <= sum_count else "")
            cells.append(self._create_output_cell(output_step) if n <= output_count else "")
            if targets:
                cells.append(str(targets[n - 1]))
            is_current = isinstance(step, RowStep) and step.n == n
            rows.append(Row(f"row {n} 0", tuple(cells), "current" if is_current else "plain"))
        return PanelState(rows)

    def _create_output_cell(self, step: OutputComputed) -> Cell:
        targets = self.problem.target_outputs
        if targets and targets[step.n - 1] != step.o:
            return Cell(f"{step.o} ✗", "pruned")
        return Cell(str(step.o), "best")
