"""The flow of the query through the three models and the combiner."""

from collections.abc import Iterator

import numpy as np

from passo.algorithms.stacking import Combined, CombinerStep, Evaluated, ModelTrained, Started, Vote
from passo.lessons.stacking.presenter import MODEL_ROLES, StackingContext, StackingPresenter
from passo.lessons.stacking.problem import METHOD_NAMES, MODEL_NAMES
from passo.sdk import Step, StepContext
from passo.sdk.panels import Diagram, DiagramMark, Edge, Node, PanelState, Role, get_class_role

QUERY_POSITION = (175, 30)
MODEL_POSITIONS = [(58, 140), (175, 140), (292, 140)]
WEIGHT_LABEL_Y = 212
COMBINER_POSITION = (175, 300)
ANSWER_POSITION = (175, 395)


class EnsembleDiagram(StackingPresenter):
    def __init__(self, context: StackingContext) -> None:
        super().__init__(context)
        title = self.localizer.format_message("P({name}) at the query", name=self.class_names[1])
        self.panel = Diagram(title=title, width=350, height=425, follow_focus=False)

    def render(self, current: StepContext[Step]) -> PanelState:
        step = current.step
        query_text = self.localizer.format_vector(self.problem.query, 2)
        marks: list[DiagramMark] = [
            Node("query", QUERY_POSITION, query_text, "current", "box", (200, 36), text_size=17)
        ]
        for index, position in enumerate(MODEL_POSITIONS):
            marks.append(Edge(f"to {index}", QUERY_POSITION, position, arrow=True, trim=(26, 42)))
            marks.append(self._create_model_node(step, index))
            marks.extend(self._create_weight_marks(step, index))
        marks.append(self._create_combiner_node(step))
        marks.append(Edge("out", COMBINER_POSITION, ANSWER_POSITION, arrow=True, trim=(22, 26)))
        marks.append(self._create_answer_node(step))
        return PanelState(marks)

    def _create_model_node(self, step: Step, index: int) -> Node:
        role, detail = MODEL_ROLES[index], "…"
        if isinstance(step, Started) or (isinstance(step, ModelTrained) and step.model_index < index):
            role = "muted"
        else:
            detail = self.localizer.format_number(self.problem.query_probabilities[index], 2, fixed=True)
        name = self.localizer.translate(MODEL_NAMES[index])
        return Node(f"model {index}", MODEL_POSITIONS[index], name, role, "box", (100, 58), detail, 18)

    def _create_weight_marks(self, step: Step, index: int) -> Iterator[DiagramMark]:
        """The edge from the model at `index` to the combiner, and its learnt weight."""
        key, start = f"from {index}", MODEL_POSITIONS[index]
        if not isinstance(step, CombinerStep):
            yield Edge(key, start, COMBINER_POSITION, "muted", 2, trim=(30, 20))
            return
        weights = self.compute_query_weights(step.combiner)
        weight = weights[index]
        width = round(1.5 + 7 * abs(weight) / (np.abs(weights).sum() or 1), 1)
        yield Edge(
            key, start, COMBINER_POSITION, MODEL_ROLES[index], width, dashed=bool(weight < 0), trim=(30, 20)
        )
        if not isinstance(step.combiner, Vote):
            position = (start[0] + (COMBINER_POSITION[0] - start[0]) * 0.3, WEIGHT_LABEL_Y)
            text = f"× {self.localizer.format_number(weight, 2, fixed=True)}"
            yield Node(f"weight {index}", position, text, "plain", "box", (76, 28), text_size=17)

    def _create_combiner_node(self, step: Step) -> Node:
        name = self.localizer.translate(METHOD_NAMES[self.params.method])
        is_active = isinstance(step, CombinerStep) and not isinstance(step, Evaluated)
        role: Role = "current" if is_active else "plain"
        return Node("combiner", COMBINER_POSITION, name, role, "box", (170, 42), text_size=18)

    def _create_answer_node(self, step: Step) -> Node:
        text = "?"
        role: Role = "muted"
        if isinstance(step, Combined | Evaluated):
            p = self.predict_query(step.combiner)
            class_index = int(p > 0.5)
            text = f"{self.localizer.format_number(p, 2)} → {self.class_names[class_index]}"
            role = get_class_role(class_index)
        return Node("answer", ANSWER_POSITION, text, role, "box", (240, 42), text_size=18)
