"""The neuron with the current example's values, and the tool that sets its initial weights."""

from collections.abc import Iterator, Sequence

from passo.algorithms.perceptron import (
    ExampleStep,
    PerceptronStep,
    Weights,
    WeightsUpdated,
    compute_activation,
    compute_output,
)
from passo.lessons.perceptron.presenter import WEIGHT_NAMES, PerceptronPresenter, get_sign_role
from passo.lessons.perceptron.problem import PerceptronProblem
from passo.sdk import Gesture, Localizer, ParamUpdates, StepContext, Target, Tool, ViewContext
from passo.sdk.panels import (
    Diagram,
    DiagramMark,
    Edge,
    Label,
    Node,
    PanelState,
    Point,
    Role,
    estimate_text_width,
    interpolate_point,
)

WIDTH, HEIGHT = 320, 430
INPUT_POSITIONS: Sequence[Point] = ((52, 52), (160, 52), (268, 52))
SUM_POSITION, SIGN_POSITION, OUTPUT_POSITION = (160, 232), (160, 312), (160, 392)
# The midpoints of the edges, moved apart so that their boxes do not overlap.
WEIGHT_POSITIONS = [
    (x + (x - WIDTH / 2) * 0.45, y - 12)
    for x, y in (interpolate_point(position, SUM_POSITION) for position in INPUT_POSITIONS)
]
MIN_TEXT_SIZE, MAX_TEXT_SIZE = 14, 18
MIN_BOX_WIDTH, BOX_PADDING = 46, 14


class NeuronDiagram(PerceptronPresenter):
    def __init__(self, context: ViewContext[PerceptronProblem, PerceptronStep]) -> None:
        super().__init__(context)
        input_labels = [
            Label(name, (x, y - 38), name, size=17, bold=True)
            for name, (x, y) in zip(("x₁", "x₂", "x₀"), INPUT_POSITIONS, strict=True)
        ]
        self.panel = Diagram(
            title=self.localizer.format_message("Neuron"),
            width=WIDTH,
            height=HEIGHT,
            static_marks=[
                *input_labels,
                Edge("to sign", SUM_POSITION, SIGN_POSITION, arrow=True, trim=(22, 23)),
                Edge("to y", SIGN_POSITION, OUTPUT_POSITION, arrow=True, trim=(20, 25)),
                Node("sign", SIGN_POSITION, "sgn", "plain", "box", (64, 38), text_size=18),
            ],
            follow_focus=False,
        )

    def render(self, current: StepContext[PerceptronStep]) -> PanelState:
        step = current.step
        if not isinstance(step, ExampleStep):
            return self.render_without_example(step.w)
        x, _d = self.get_example(step)
        input_texts = [self.localizer.format_number(value, 2) for value in x]
        connections = self._render_connections(step.w, input_texts, isinstance(step, WeightsUpdated))
        return PanelState([*connections, *self._render_output(step)])

    def render_without_example(self, w: Weights) -> PanelState:
        """The weights `w`, with empty inputs and no output."""
        return PanelState(
            [
                *self._render_connections(w, ["", ""], is_highlighted=False),
                _create_box("sum", SUM_POSITION, "Σ", "plain", 200),
                _create_box("output", OUTPUT_POSITION, "y", "plain", 200),
            ]
        )

    def _render_connections(
        self, w: Weights, input_texts: Sequence[str], is_highlighted: bool
    ) -> Iterator[DiagramMark]:
        """The edge, the input and the weight of x₁, x₂ and the bias input."""
        max_magnitude = max(map(abs, w)) or 1
        for i, input_text in enumerate([*input_texts, "1"]):
            name, position, role = WEIGHT_NAMES[i], INPUT_POSITIONS[i], _get_connection_role(w[i])
            edge_width = round(1.5 + 5 * abs(w[i]) / max_magnitude, 1)
            yield Edge(f"wire {name}", position, SUM_POSITION, role, edge_width, dashed=w[i] < 0)
            yield _create_box(f"input {name}", position, input_text, "plain", 100)
            weight_text = self.localizer.format_number(w[i], 2)
            yield _create_box(
                name, WEIGHT_POSITIONS[i], name, "current" if is_highlighted else role, 78, weight_text
            )

    def _render_output(self, step: ExampleStep) -> Iterator[DiagramMark]:
        """The activation v, the output y, the label d, and whether y = d."""
        localizer = self.localizer
        x, d = self.get_example(step)
        v = compute_activation(step.w, x)
        y = compute_output(v)
        sum_role: Role = "plain" if isinstance(step, WeightsUpdated) else "current"
        yield _create_box("sum", SUM_POSITION, f"v = {localizer.format_number(v)}", sum_role, 240)
        output_text = localizer.format_formula("y = {y:+}", y=y)
        yield _create_box("output", OUTPUT_POSITION, output_text, get_sign_role(y), 200)
        label_text = localizer.format_formula("d = {d:+}", d=d)
        yield Label("wanted", (52, OUTPUT_POSITION[1]), label_text, get_sign_role(d), size=18, bold=True)
        verdict = localizer.format_message("correct") if y == d else localizer.format_message("wrong")
        verdict_role: Role = "best" if y == d else "pruned"
        yield Label("verdict", (264, OUTPUT_POSITION[1]), verdict, verdict_role, size=18, bold=True)


def _get_connection_role(weight: float) -> Role:
    if weight == 0:
        return "muted"
    return "positive" if weight > 0 else "negative"


def _create_box(key: str, position: Point, text: str, role: Role, max_width: float, detail: str = "") -> Node:
    """A box whose text shrinks, down to `MIN_TEXT_SIZE`, so that it fits in `max_width`."""
    longest_line = max(text, detail, key=len)
    full_width = estimate_text_width(longest_line or " ", MAX_TEXT_SIZE)
    fitting_size = int(MAX_TEXT_SIZE * (max_width - BOX_PADDING) / full_width)
    text_size = max(MIN_TEXT_SIZE, min(MAX_TEXT_SIZE, fitting_size))
    width = max(MIN_BOX_WIDTH, estimate_text_width(longest_line, text_size) + BOX_PADDING)
    return Node(key, position, text, role, "box", (width, 50 if detail else 42), detail, text_size)


def create_weight_tool(initial_weights: Weights, localizer: Localizer) -> Tool:
    def set_weight(gesture: Gesture) -> ParamUpdates:
        w = list(initial_weights)
        w[gesture.target] = gesture.number
        return {"weights": w[:2], "bias": w[2]}

    targets = [
        Target(position, name, localizer.format_number(weight, 9))
        for position, name, weight in zip(WEIGHT_POSITIONS, WEIGHT_NAMES, initial_weights, strict=True)
    ]
    label = localizer.format_message("Set a first weight")
    return Tool("weights", label, "value", set_weight, targets, "beside")
