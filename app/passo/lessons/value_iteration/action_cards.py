"""The diagram beside the world: a card for each action of a backup, or the transition model. Sizes are in pixels."""

from collections.abc import Collection
from functools import cache, lru_cache

from passo.algorithms.mdp import MDP
from passo.lessons.value_iteration.backup import Backup
from passo.sdk import Localizer
from passo.sdk.formatting import count_distinct_decimals
from passo.sdk.panels import (
    CellLabel,
    Diagram,
    DiagramMark,
    Edge,
    Node,
    PanelState,
    Role,
    estimate_text_width,
)
from passo.sdk.worlds import ARROWS, WorldRenderer

WIDTH, HEIGHT = 350, 420
CARD_HEIGHT = HEIGHT / len(ARROWS)
CARD_PADDING = 16
TERM_WIDTH = 113
HEADING_FONT_SIZE, TERM_FONT_SIZE = 19, 15
MAX_SUM_WIDTH = 140
CACHED_TERM_COUNT = 512  # a small world's terms repeat from sweep to sweep


def create_action_diagram(localizer: Localizer) -> Diagram:
    return Diagram(title=localizer.format_message("Actions"), width=WIDTH, height=HEIGHT, follow_focus=False)


def render_action_cards(
    backup: Backup, highlighted_actions: Collection[int], renderer: WorldRenderer
) -> PanelState:
    """Each action's expected utility, and the terms of that sum."""
    localizer, totals = renderer.localizer, backup.expected_utilities.tolist()
    decimals = count_distinct_decimals(totals, 3, max_decimals=6)
    marks: list[DiagramMark] = []
    # The actions have the same probabilities, and mostly the same next states.
    distinct_outcomes = {outcome for a in range(len(totals)) for outcome in backup.list_outcomes(a)}
    terms = {(p, s): _format_term(p, backup.U.item(s), renderer) for p, s in distinct_outcomes}
    for a, total in enumerate(totals):
        is_highlighted = a in highlighted_actions
        card, heading = _create_card(a, renderer.get_action_name(a), is_highlighted)
        sign = localizer.get_equality_sign(total, decimals=decimals)
        sum_text = f"Σ {sign} {renderer.format_value(total, MAX_SUM_WIDTH, HEADING_FONT_SIZE, decimals)}"
        position = (WIDTH - CARD_PADDING, heading.position[1])
        marks += [card, heading]
        marks.append(CellLabel(f"sum {a}", position, sum_text, heading.role, "end", HEADING_FONT_SIZE, True))
        outcomes = backup.list_outcomes(a)
        for index, (p, s_next) in enumerate(outcomes):
            marks += _create_term_labels(
                a, index, len(outcomes), terms[p, s_next], renderer.get_state_name(s_next)
            )
    return PanelState(
        marks, note=localizer.format_message("from {cell}", cell=renderer.get_state_name(backup.s))
    )


@cache
def _create_card(a: int, action_name: str, is_highlighted: bool) -> tuple[Node, CellLabel]:
    """The box of action `a` and its heading."""
    top = a * CARD_HEIGHT
    card_role: Role = "current" if is_highlighted else "muted"
    text_role: Role = "current" if is_highlighted else "plain"
    center, size = (WIDTH / 2, top + CARD_HEIGHT / 2), (WIDTH - 8, CARD_HEIGHT - 9)
    position, name = (CARD_PADDING, top + 26), f"{ARROWS[a]} {action_name}"
    return (
        Node(f"card {a}", center, "", card_role, "box", size),
        CellLabel(f"action {a}", position, name, text_role, "start", HEADING_FONT_SIZE, bold=True),
    )


def _format_term(p: float, utility: float, renderer: WorldRenderer) -> str:
    factor = str(renderer.localizer.format_number(round(p, 3)))
    factor += " × " if len(factor) <= 3 else "×"
    max_width = TERM_WIDTH - 13 - estimate_text_width(factor, TERM_FONT_SIZE)
    return f"{factor}{renderer.format_value(utility, max_width, TERM_FONT_SIZE)}"


@lru_cache(maxsize=CACHED_TERM_COUNT)
def _create_term_labels(a: int, index: int, term_count: int, term: str, state_name: str) -> list[CellLabel]:
    """The term at `index` in the sum of action `a`, above the name of its state, and its plus sign."""
    x = WIDTH / 2 + (index - (term_count - 1) / 2) * TERM_WIDTH
    term_y, name_y = a * CARD_HEIGHT + 57, a * CARD_HEIGHT + 80
    labels = [
        CellLabel(f"term {a} {index}", (x, term_y), term, size=TERM_FONT_SIZE),
        CellLabel(f"cell {a} {index}", (x, name_y), f"U{state_name}", "muted", size=TERM_FONT_SIZE),
    ]
    if index > 0:
        position = (x - TERM_WIDTH / 2, term_y)
        labels.append(CellLabel(f"plus {a} {index}", position, "+", "muted", size=TERM_FONT_SIZE))
    return labels


def render_transition_model(mdp: MDP, localizer: Localizer) -> PanelState:
    """The outcomes of moving up and their probabilities, for steps that show no backup."""
    x, y = WIDTH / 2, HEIGHT * 0.62
    arrow_tips = [(x, y - 150), (x - 140, y), (x + 140, y)]
    label_positions = [(x, y - 200), (x - 105, y + 36), (x + 105, y + 36)]
    marks: list[DiagramMark] = [Node("agent", (x, y), ARROWS[0], "current", "box", (76, 76), text_size=34)]
    for outcome, p in enumerate(mdp.p.tolist()):
        is_slip = outcome > 0
        role: Role = "plain" if is_slip else "current"
        caption = localizer.format_text("slips") if is_slip else localizer.format_text("as intended")
        label_x, label_y = label_positions[outcome]
        marks += [
            Edge(
                f"way {outcome}", (x, y), arrow_tips[outcome], role, 2.5 + 4 * p, True, is_slip, trim=(44, 0)
            ),
            CellLabel(
                f"chance {outcome}", (label_x, label_y), localizer.format_number(p), role, size=26, bold=True
            ),
            CellLabel(f"what {outcome}", (label_x, label_y + 28), caption, "muted", size=17),
        ]
    return PanelState(marks, note=localizer.format_message("where a move leads"))
