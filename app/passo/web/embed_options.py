"""The query parameters that configure the player of an embed or an export."""

from collections.abc import Mapping
from dataclasses import dataclass

from passo.runs.spec import MAX_INTEGER_DIGITS

PICTURE_PANELS = ("main", "beside", "side")
PANELS = (*PICTURE_PANELS, "code", "sentence", "formula")
CONTROL_SETS = ("full", "minimal", "none")
SPEEDS = (0.25, 0.5, 1, 2, 4, 10, 60, 600)  # steps per second
TRUE_VALUES = ("1", "true")
LAST_STEP = 10**9  # beyond any run, so it is clamped to the last step


def parse_step_index(text: str | None, default: int = 0) -> int:
    """Parse a non-negative integer or "last". Any other `text` gives `default`."""
    if text == "last":
        return LAST_STEP
    return int(text[:MAX_INTEGER_DIGITS]) if text and text.isdecimal() else default


@dataclass(frozen=True)
class EmbedOptions:
    panels: tuple[str, ...] = PANELS
    controls: str = "full"
    first_step: int = 0
    last_step: int = LAST_STEP  # inclusive
    should_autoplay: bool = False
    should_loop: bool = False
    should_step_by_iteration: bool = False
    speed: float | None = None  # by default the lesson's

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> "EmbedOptions":
        """An invalid value is replaced by its default, so that a slide never shows an error for one."""
        panels = tuple(name for name in PANELS if name in query.get("panels", "").split(",")) or PANELS
        if set(panels).isdisjoint(PICTURE_PANELS):
            panels = ("main", *panels)
        first_step, last_step = sorted(
            (parse_step_index(query.get("from")), parse_step_index(query.get("to"), LAST_STEP))
        )
        return cls(
            panels,
            query["controls"] if query.get("controls") in CONTROL_SETS else "full",
            first_step,
            last_step,
            should_autoplay=query.get("autoplay") in TRUE_VALUES,
            should_loop=query.get("loop") in TRUE_VALUES,
            should_step_by_iteration=query.get("by") == "iteration",
            speed=next((speed for speed in SPEEDS if str(speed) == query.get("speed")), None),
        )

    def get_step_range(self, step_count: int) -> range:
        """The playable step indices in a run of `step_count` steps. There is at least one."""
        return range(min(self.first_step, step_count - 1), min(self.last_step + 1, step_count))
