"""Parameter types and tools that the lessons on neural networks share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import Field

from passo.i18n import _
from passo.sdk.params import FormField, ParamUpdates
from passo.sdk.tools import Gesture, Tool

# With more examples, arithmetic outweighs the call overhead that stacked runs share.
MAX_STACKED_EXAMPLES = 500
LearningRate = Annotated[float, Field(gt=0, le=100)]
Iterations = Annotated[int, Field(ge=1, le=20_000), FormField(_("Training iterations"))]


def reset_omitted_row(tools: Sequence[Tool], field: str, row_number: int | None) -> list[Tool]:
    """Wraps `tools` so that an edit which removes row `row_number` also resets the parameter `field` to None."""

    def apply_tool(tool: Tool, gesture: Gesture) -> ParamUpdates:
        updates = tool.apply(gesture)
        if row_number in (updates.get("omitted_rows") or ()):
            return {**updates, field: None}
        return updates

    return [replace(tool, apply=partial(apply_tool, tool)) for tool in tools]
