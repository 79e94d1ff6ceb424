"""A road map, coloured by the status of each state in the search."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from passo.algorithms import search
from passo.lessons.search.history import Snapshot
from passo.lessons.search.presenter import StateMap
from passo.lessons.search.problem import SearchProblem
from passo.lessons.search.road_tools import create_road_tools
from passo.problems import romania
from passo.sdk import Step, StepContext, Tool, ViewContext
from passo.sdk.panels import (
    Diagram,
    DiagramMark,
    Edge,
    Label,
    LegendEntry,
    Node,
    PanelState,
    Point,
    Role,
    estimate_text_width,
    fit_positions,
    interpolate_point,
    lay_out_graph,
    position_labels,
    truncate_text,
)

LINE_HEIGHT = 15
NODE_TEXT_SIZE = 17
ANSWER_RING_RADIUS = 24  # of the clickable ring that a quiz draws around each option
MAX_INNER_NAME_LENGTH = 2  # longer names do not fit inside a node
MAX_UNWRAPPED_NAME_LENGTH = 10
MAX_SMALL_CANVAS_STATES = 6
MAX_UNZOOMED_STATES = 20  # the canvas grows for more states, and the panel follows the focus
PATH_WIDTHS: Mapping[Role, float] = {"best": 7, "done": 4.5}


class RoadMap(StateMap):
    def __init__(self, context: ViewContext[SearchProblem, Step]) -> None:
        super().__init__(context)
        self.edges = list(self.problem.edge_costs)
        self.has_inner_names = all(len(state) <= MAX_INNER_NAME_LENGTH for state in self.problem.graph)
        self.radius = 18 if self.has_inner_names else 8
        self.arrow_trim = (self.radius, self.radius + 4)
        self.size, self.positions = self._lay_out_states()
        cost_labels = self._create_cost_labels()
        self.labels = cost_labels + self._create_captions(cost_labels)
        self.panel = self._create_panel()

    def get_position(self, state: str) -> Point:
        return self.positions[state]

    def create_tools(self) -> Sequence[Tool]:
        return create_road_tools(self.problem, self.positions, self.localizer)

    def render(self, current: StepContext[Step]) -> PanelState:
        state = super().render(current)
        if isinstance(current.step, search.AdmissibilityChecked):
            overlay = self._render_admissibility(current.step.violations)
        elif isinstance(current.step, search.ConsistencyChecked):
            overlay = self._render_consistency(current.step.violations)
        else:
            return state
        marks_by_key = {mark.key: mark for mark in (*state.marks, *overlay)}
        return replace(state, marks=list(marks_by_key.values()))

    def render_snapshot(self, snapshot: Snapshot) -> PanelState:
        positions, roles, step = self.positions, snapshot.roles, snapshot.highlighted_step
        nodes = {node.state: node for node, role in roles.items() if role != "pruned"}
        marks: list[DiagramMark] = list(self.labels)
        for state, node in nodes.items():
            if node.parent:
                role = "done" if roles[node] == "current" else roles[node]
                width = PATH_WIDTHS.get(role, 3)
                marks.append(Edge(f"to {state}", positions[node.parent.state], positions[state], role, width))
        if isinstance(step, search.Generated):
            marks.append(self._create_generation_arrow(step))
        for state in positions:
            marks.append(self._create_state_mark(state, roles[nodes[state]] if state in nodes else "muted"))
        return PanelState(marks, focus=positions[snapshot.node.state])

    def _create_generation_arrow(self, step: search.Generated) -> Edge:
        return Edge(
            f"try {step.node.serial}",
            self.positions[step.parent.state],
            self.positions[step.node.state],
            "current",
            width=4,
            arrow=True,
            dashed=isinstance(step, search.Skipped),
            trim=self.arrow_trim,
        )

    def _create_state_mark(self, state: str, role: Role) -> Node:
        is_goal = state == self.problem.goal
        if is_goal and role == "muted":
            role = "plain"
        side = 2 * self.radius + {"current": 6, "muted": -4}.get(role, 0)
        return Node(
            f"place {state}",
            self.positions[state],
            state if self.has_inner_names else "",
            role,
            "box" if is_goal else "circle",
            (side, side),
            text_size=NODE_TEXT_SIZE,
            solid=role in ("done", "current", "best"),
        )

    def _render_admissibility(self, violations: Sequence[str]) -> Iterator[DiagramMark]:
        """Marks the states in `violations` as failing or, if there are none, every state as passing."""
        side = 2 * self.radius + 8
        for state in violations or self.positions:
            yield Node(
                f"place {state}",
                self.positions[state],
                state if self.has_inner_names else "",
                "pruned" if violations else "best",
                size=(side, side),
                text_size=NODE_TEXT_SIZE,
            )

    def _render_consistency(self, violations: Sequence[tuple[str, str]]) -> Iterator[DiagramMark]:
        """Marks the edges in `violations` as failing or, if there are none, every edge as passing."""
        for a, b in violations or self.edges:
            yield Edge(
                f"check {a}|{b}",
                self.positions[a],
                self.positions[b],
                "pruned" if violations else "best",
                width=4,
                arrow=bool(violations),
                trim=self.arrow_trim,
            )

    def _lay_out_states(self) -> tuple[tuple[float, float], Mapping[str, Point]]:
        """The size of the canvas, and the position of each state on it."""
        graph = self.problem.graph
        height = 435 if self.context.hide_answers else 495  # the quiz bar takes the rest
        scale = max(1, math.sqrt(len(graph) / MAX_UNZOOMED_STATES))
        size = (520 * scale, height * scale)
        if graph.keys() == romania.COORDINATES.keys():
            return size, fit_positions(romania.COORDINATES, size, (26, 28))
        if len(graph) <= MAX_SMALL_CANVAS_STATES:
            size = (420, 340)
        states = sorted(graph, key=lambda state: state != "S")
        return size, fit_positions(lay_out_graph(states, self.edges), size, (60, 55))

    def _create_panel(self) -> Diagram:
        localizer = self.localizer
        legend = [
            LegendEntry("done", localizer.format_message("expanded")),
            LegendEntry("frontier", localizer.format_message("frontier"), "ring"),
            LegendEntry("best", localizer.format_message("route"), "line"),
        ]
        roads = []
        for a, b in self.edges:
            is_closed = (a, b) in self.problem.closed_edges
            roads.append(
                Edge(
                    f"{a}|{b}", self.positions[a], self.positions[b], dashed=is_closed, crossed_out=is_closed
                )
            )
        width, height = self.size
        return Diagram(
            title=localizer.format_message("Map"),
            legend=legend,
            width=width,
            height=height,
            static_marks=roads,
            follow_focus=len(self.positions) > MAX_UNZOOMED_STATES,
        )

    def _create_cost_labels(self) -> list[Label]:
        return [
            Label(
                f"cost {a}|{b}",
                interpolate_point(self.positions[a], self.positions[b]),
                self.localizer.format_number(cost),
                "muted",
            )
            for (a, b), cost in self.problem.edge_costs.items()
            if (a, b) not in self.problem.closed_edges
        ]

    def _create_captions(self, cost_labels: Sequence[Label]) -> list[Label]:
        """One label for each line of each caption, clear of the nodes, the roads and `cost_labels`."""
        captions = {
            state: caption.split("\n") for state in self.positions if (caption := self._format_caption(state))
        }
        if not captions:
            return []
        side = 2 * self.radius + 6
        centers = position_labels(
            tuple(self.positions[state] for state in captions),
            tuple(
                (max(map(estimate_text_width, lines)), LINE_HEIGHT * len(lines))
                for lines in captions.values()
            ),
            lines=tuple((self.positions[a], self.positions[b]) for a, b in self.edges),
            obstacles=(
                *((position, (side, side)) for position in self.positions.values()),
                *(
                    (label.position, (estimate_text_width(label.text) + 4, LINE_HEIGHT))
                    for label in cost_labels
                ),
            ),
            canvas=self.size,
            clearance=max(self.radius + 4, ANSWER_RING_RADIUS if self.context.hide_answers else 0),
        )
        return [
            Label(f"name {state} {row}", (x, y + (row - (len(lines) - 1) / 2) * LINE_HEIGHT), text, bold=True)
            for (state, lines), (x, y) in zip(captions.items(), centers, strict=True)
            for row, text in enumerate(lines)
        ]

    def _format_caption(self, state: str) -> str:
        """The text beside a node: its name, or its h if the name is inside it. It may be empty."""
        if not self.has_inner_names:
            name = truncate_text(state)
            return name.replace(" ", "\n", 1) if len(state) > MAX_UNWRAPPED_NAME_LENGTH else name
        if self.problem.is_informed:
            return f"h = {self.localizer.format_number(self.problem.h[state])}"
        return ""
