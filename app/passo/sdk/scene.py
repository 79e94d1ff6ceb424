"""Combines a view's components and narrators into one scene for each step."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from passo.i18n.precision import adapt_formula, distinguish_values
from passo.panels.base import PanelState, Slot
from passo.sdk.handlers import HandlerTable
from passo.sdk.narration import Narration
from passo.sdk.view import View


@dataclass(frozen=True)
class Scene:
    """All that one step shows. Its text gains digits until every printed equation and comparison holds."""

    sentence: Markup
    formula: Markup
    panel_states: Mapping[Slot, PanelState]

    def __post_init__(self) -> None:
        object.__setattr__(self, "sentence", distinguish_values(self.sentence))
        object.__setattr__(self, "formula", adapt_formula(self.formula))


class SceneRenderer:
    """Holds the layout and the narrators, which refer to the view, so that the view has no reference cycle."""

    def __init__(self, view: View[Any, Any]) -> None:
        self._context = view.context
        self._narrators = HandlerTable("narrates", Narration, view.create_narrators())
        self.layout = view.create_layout()
        self._components = self.layout.components
        self.panels = {slot: component.panel for slot, component in self._components.items()}

    def render_scene(self, index: int) -> Scene:
        current = self._context.get_step_context(index)
        states = {slot: component.render(current) for slot, component in self._components.items()}
        narration = self._narrators.dispatch(current)
        return Scene(narration.sentence, narration.formula, states)
