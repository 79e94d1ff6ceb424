"""The attention matrix, the map of the values, and the table of keys and values."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.attention import (
    ContextChanged,
    Normalized,
    Predicted,
    Projected,
    RowStep,
    Scaled,
    Scored,
    Trained,
    TrainingStep,
)
from passo.lessons.attention.presenter import (
    AttentionContext,
    AttentionPresenter,
    SentenceState,
    truncate_words,
)
from passo.sdk import Step, StepContext, Target
from passo.sdk.panels import (
    Cell,
    CellLabel,
    Diagram,
    DiagramMark,
    Edge,
    Label,
    Outline,
    PanelState,
    Role,
    Row,
    Table,
    Tile,
    Word,
    WordMap,
    create_header_row,
    estimate_text_width,
    get_weight_role,
    truncate_text,
)

# Lengths are in diagram units.
PANEL_HEIGHT = 420
MARGIN = 4
FONT_SIZE = 15
MATRIX_TOP = 40
COLUMN_LABEL_Y = MATRIX_TOP - 16
PREFERRED_MATRIX_WIDTH = 505
MIN_COLUMN_WIDTH = 50
MAX_COLUMN_PADDING = 30
MAX_ROW_HEIGHT = 62
MAP_WIDTH = 360
OUTPUT_DOT_SIZE = 17
MAX_GUESS_ROWS = 6
MAX_GUESS_LENGTH = 14


def compute_column_edges(labels: Sequence[str]) -> list[float]:
    """The x of each column's left edge, then of the last one's right edge. Row labels lie before the first."""
    label_widths = [estimate_text_width(label, FONT_SIZE) + 7 for label in labels]
    column_widths = [max(width, MIN_COLUMN_WIDTH) for width in label_widths]
    spare_width = max(0, PREFERRED_MATRIX_WIDTH - max(label_widths) - sum(column_widths))
    padding = min(spare_width / len(labels), MAX_COLUMN_PADDING)
    widths = [max(label_widths) + MARGIN, *(width + padding for width in column_widths)]
    return list(np.cumsum(widths).tolist())


def create_word_targets(words: Sequence[str]) -> list[Target]:
    """A target on each column label of the matrix."""
    columns = pairwise(compute_column_edges(truncate_words(words)))
    return [
        Target(((left + right) / 2, COLUMN_LABEL_Y), word)
        for word, (left, right) in zip(words, columns, strict=True)
    ]


class AttentionMatrix(AttentionPresenter):
    """A row for each query and a column for each key. The current row shows its scores until the softmax."""

    def __init__(self, context: AttentionContext, states: Sequence[SentenceState]) -> None:
        super().__init__(context, states)
        sentences = (self.problem.words, self.problem.other_words, self.problem.masked_sentence)
        width = max(compute_column_edges(truncate_words(words))[-1] for words in sentences if words)
        title = self.localizer.format_message("Attention")
        self.panel = Diagram(title=title, width=width + MARGIN, height=PANEL_HEIGHT)

    def render(self, current: StepContext[Step]) -> PanelState:
        step, state = current.step, self.states[current.index]
        edges = compute_column_edges(state.labels)
        focus_column = step.j if isinstance(step, Scored) else 0
        marks = list(self._create_marks(step, state, edges))
        return PanelState(marks, (edges[focus_column], 200), self._get_note(step))

    def _get_note(self, step: Step) -> str:
        """The quantity that the current row shows."""
        if isinstance(step, Scored):
            return "q·k"
        if isinstance(step, Scaled):
            return "q·k / √2" if self.params.scaled else "s"
        return "α"

    def _create_marks(self, step: Step, state: SentenceState, edges: list[float]) -> Iterator[DiagramMark]:
        row_height = min((PANEL_HEIGHT - MARGIN - MATRIX_TOP) / len(state.labels), MAX_ROW_HEIGHT)
        for i, label in enumerate(state.labels):
            y, is_current = MATRIX_TOP + row_height * i, i == state.i
            role: Role = "current" if is_current else "plain"
            yield Label(
                f"query {i}", (edges[0] - 7, y + row_height / 2), label, role, "end", FONT_SIZE, is_current
            )
            yield Label(
                f"key {i}", ((edges[i] + edges[i + 1]) / 2, COLUMN_LABEL_Y), label, "done", size=FONT_SIZE
            )
            yield from self._create_cells(step, state, i, edges, y, row_height)
        left, right = edges[0], edges[-1]
        top, bottom = MATRIX_TOP + row_height * state.i, MATRIX_TOP + row_height * (state.i + 1)
        corners = ((left, top), (right, top), (right, bottom), (left, bottom))
        yield Outline("row", corners, "current", 3, dashed=False)

    def _create_cells(
        self, step: Step, state: SentenceState, i: int, edges: list[float], y: float, row_height: float
    ) -> Iterator[DiagramMark]:
        """The cells of row `i`, whose top is at `y`."""
        is_current = i == state.i
        has_scores = is_current and isinstance(step, Scored | Scaled)
        # The quiz asks for one of the focus word's weights.
        should_hide_numbers = self.context.hide_answers and is_current and isinstance(step, Trained)
        values = self._get_row_values(step, state, i)
        for j, (left, right) in enumerate(pairwise(edges)):
            key, corner, size = f"cell {i} {j}", (left + 1, y + 1), (right - left - 2, row_height - 2)
            if j >= len(values):
                yield Tile(key, corner, size, "muted", 0.12)
                continue
            value = values[j]
            if has_scores:
                role = get_weight_role(value)
                shade = abs(value) / (np.abs(state.attention.S[i]).max() + 1e-9)
            else:
                role, shade = "best", value**0.6
            yield Tile(key, corner, size, role, 0.03 + 0.6 * shade)
            if not should_hide_numbers:
                text = self.localizer.format_number(value, 1 if abs(value) >= 10 else 2, fixed=True)
                center = (corner[0] + size[0] / 2, y + row_height / 2)
                yield CellLabel(f"number {i} {j}", center, text, size=FONT_SIZE, bold=is_current)

    def _get_row_values(self, step: Step, state: SentenceState, i: int) -> list[float]:
        """The numbers of row `i` that are computed by `step`, from the first column."""
        if isinstance(step, Projected):
            return []
        if isinstance(step, RowStep):
            word_order = self.problem.word_order
            if word_order.index(i) > word_order.index(step.i):
                return []
        if isinstance(step, Scored | Scaled) and i == step.i:
            return list(step.s.tolist())
        return list(state.attention.A[i].tolist())


class ValueMap(AttentionPresenter):
    """The value vectors, each joined to the output z by a line as wide as its attention weight."""

    def __init__(self, context: AttentionContext, states: Sequence[SentenceState]) -> None:
        super().__init__(context, states)
        vectors = [
            state.attention.V
            for step, state in zip(self.steps, states, strict=True)
            if not isinstance(step, RowStep)
        ]
        self._map = WordMap(np.vstack(vectors), (MARGIN, MARGIN, MAP_WIDTH - MARGIN, PANEL_HEIGHT - MARGIN))
        self.panel = Diagram(
            title=self.localizer.format_message("Values, and their mean z"),
            width=MAP_WIDTH,
            height=PANEL_HEIGHT,
            static_marks=self._map.create_axes(),
            follow_focus=False,
        )

    def render(self, current: StepContext[Step]) -> PanelState:
        step, zoom = current.step, 1
        # Early in training, the values are too short to tell apart on the scale of the final ones.
        if isinstance(step, TrainingStep) and step.iteration < self.params.iterations / 10:
            zoom = self._map.compute_zoom(self.states[current.index].attention.V)
        return PanelState(list(self._create_marks(current, zoom)), note=f"× {zoom}" if zoom > 1 else "")

    def _create_marks(self, current: StepContext[Step], zoom: int) -> Iterator[DiagramMark]:
        state = self.states[current.index]
        V, z = zoom * state.attention.V, zoom * state.z
        ranked_indices = state.ranked_indices
        # A repeated word gets one dot.
        value_dots = {
            state.labels[j]: Word(f"value {state.words[j]}", state.labels[j], V[j], "done")
            for j in ranked_indices
        }
        if isinstance(current.step, Projected | Scored | Scaled | Normalized):
            yield from self._map.create_marks(value_dots.values())
            return
        yield from self._map.create_marks([*self._create_output_dots(current, z), *value_dots.values()])
        output_position = self._map.get_position(z)
        for j in ranked_indices:
            width = round(0.4 + 8 * float(state.attention.A[state.i, j]), 1)
            yield Edge(f"pull {j}", self._map.get_position(V[j]), output_position, "best", width)

    def _create_output_dots(self, current: StepContext[Step], z: Floats) -> list[Word]:
        """The output `z`. In the other sentence, also the same word's output in the main one."""
        state = self.states[current.index]
        label = state.labels[state.i]
        if not isinstance(current.step, ContextChanged):
            return [Word("z", f"{label} (z)", z, "current", OUTPUT_DOT_SIZE)]
        main = self.get_main_state(current)
        return [
            Word("z", f"{label} ²", z, "current", OUTPUT_DOT_SIZE),
            Word("first z", f"{label} ¹", main.z, "best", OUTPUT_DOT_SIZE),
        ]


class VectorTable(AttentionPresenter):
    """Each word's key and value or, at the last step, the most probable guesses."""

    def __init__(self, context: AttentionContext, states: Sequence[SentenceState]) -> None:
        super().__init__(context, states)
        title = self.localizer.format_message("Numbers")
        self.panel = Table(title=title, align="lrrrr", extent=(len(self.problem.words) + 1, 39))

    def render(self, current: StepContext[Step]) -> PanelState:
        step, state = current.step, self.states[current.index]
        if isinstance(step, Predicted):
            rows = self._create_guess_rows(step)
        else:
            rows = self._create_vector_rows(step, state)
        query = self.localizer.format_vector(state.attention.Q[state.i], 2)
        return PanelState(list(rows), note="q = " + query)

    def _create_vector_rows(self, step: Step, state: SentenceState) -> Iterator[Row]:
        yield create_header_row("", "k₁", "k₂", "v₁", "v₂")
        current_index = None
        if isinstance(step, Scored) and step.i == self.problem.focus_index:
            current_index = step.j
        for j, label in enumerate(state.labels):
            numbers = (*state.attention.K[j], *state.attention.V[j])
            k1, k2, v1, v2 = (self.localizer.format_number(number, 2, fixed=True) for number in numbers)
            cells = (label, Cell(k1, "done"), Cell(k2, "done"), v1, v2)
            yield Row(str(j), cells, "current" if j == current_index else "plain")

    def _create_guess_rows(self, step: Predicted) -> Iterator[Row]:
        yield create_header_row(self.localizer.format_message("guess"), Cell("p", span=4))
        for index in np.argsort(-step.p, kind="stable")[:MAX_GUESS_ROWS]:
            word, probability = self.problem.vocabulary[index], float(step.p[index])
            role: Role = "best" if word == self.problem.masked_word else "done"
            bar = Cell(self.localizer.format_percent(probability), role, probability, span=4)
            yield Row(f"guess {index}", (truncate_text(word, MAX_GUESS_LENGTH), bar))
