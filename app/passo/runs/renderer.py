"""Renders a run's steps as frames, and encodes frames as the blocks that the player requests."""

import gzip
import itertools
import math
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import NoneType
from typing import Any

from markupsafe import Markup, escape

from passo.i18n import Language, Localizer
from passo.i18n.data_scale import measure_data_scale
from passo.panels.base import Panel, PanelState, Point, define_value_type
from passo.panels.block_cache import cache_equal_marks
from passo.runs import wire
from passo.runs.recorder import Run
from passo.sdk.presenter import ViewContext
from passo.sdk.scene import Scene, SceneRenderer
from passo.sdk.steps import TaggedStep

MIN_BLOCK_FRAMES, MAX_BLOCK_FRAMES = 4, 32
SHORT_BLOCK_FRAMES = 8
TARGET_BLOCK_COUNT = 8
TARGET_BLOCK_BYTES = 400_000  # of markup, before deduplication and compression
FRAME_OVERHEAD_BYTES = 1000
MAX_FULL_SIZE_FORMULA_LENGTH = 47  # characters in a line
EMPTY_MARKUP = Markup()
HTML_TAG = re.compile("<[^>]*>")


@define_value_type
class PanelFrame:
    """The rendered state of one panel at one step."""

    marks: list[Markup]
    focus: Point | None  # in screen units
    note: Markup


@define_value_type
class Frame:
    """A rendered `Scene`."""

    tag: str  # of the pseudocode line to highlight
    sentence: Markup
    formula: Markup
    panels: dict[str, PanelFrame]  # by slot

    @property
    def byte_count(self) -> int:
        """Estimated, in bytes."""
        return FRAME_OVERHEAD_BYTES + sum(len(mark) for panel in self.panels.values() for mark in panel.marks)


def render_panel(panel: Panel, state: PanelState) -> PanelFrame:
    focus = panel.to_screen_point(state.focus) if state.focus else None
    return PanelFrame(panel.render_marks(state), focus, escape(state.note) if state.note else EMPTY_MARKUP)


def serialize_frame(
    frame: Frame, encode_marks: Callable[[list[Markup]], Sequence[wire.MarkT]]
) -> wire.Frame[wire.MarkT]:
    """`encode_marks` converts the marks of each panel: to their markup, or to their indices in a block."""
    panels: dict[str, wire.PanelFrame[wire.MarkT]] = {
        slot: {"marks": encode_marks(panel.marks), "focus": panel.focus, "note": panel.note}
        for slot, panel in frame.panels.items()
    }
    return {"tag": frame.tag, "sentence": frame.sentence, "formula": frame.formula, "panels": panels}


class Timeline(ABC):
    """The frames of one run or of a comparison, in one language. They are rendered on demand."""

    def __init__(
        self,
        key: str,
        run: Run,
        localizer: Localizer,
        panels: Mapping[Any, Panel],
        iteration_ends: Sequence[int],
        size: int,
    ) -> None:
        """It may render a frame to choose `block_length`, so a subclass calls this last."""
        self.key = key
        self.run = run  # in a comparison, the first run
        self.localizer = localizer
        self.panels = panels  # by slot
        self.iteration_ends = iteration_ends  # frame indices, always with the first and the last
        self.byte_count = size  # the bytes that the cache charges
        self.frame_count = iteration_ends[-1] + 1
        self.block_length = self._choose_block_length()

    def _choose_block_length(self) -> int:
        """Short blocks make a run cheap to open, and long ones make it cheap to prefetch.

        Long blocks are limited by the size of the last frame, which is usually the largest. Short ones are
        not, because that frame can cost more to render than all the others together.
        """
        length = math.ceil(self.frame_count / TARGET_BLOCK_COUNT)
        if length <= SHORT_BLOCK_FRAMES:
            return SHORT_BLOCK_FRAMES
        frames_per_block = TARGET_BLOCK_BYTES // self.render_frame(self.frame_count - 1).byte_count
        return max(MIN_BLOCK_FRAMES, min(length, MAX_BLOCK_FRAMES, frames_per_block))

    @property
    def iteration_lengths(self) -> list[int]:
        return [end - previous_end for previous_end, end in itertools.pairwise(self.iteration_ends)]

    @abstractmethod
    def render_frame(self, index: int) -> Frame: ...

    def render_block(self, start: int, count: int) -> bytes:
        """Return the gzipped `wire.Block` of up to `count` frames from index `start`."""
        frames = map(self.render_frame, range(start, min(start + count, self.frame_count)))
        with cache_equal_marks():
            block = self.serialize_block(start, frames)
        return gzip.compress(wire.encode_strict_json(block), compresslevel=3, mtime=0)

    def serialize_block(self, start: int, frames: Iterable[Frame]) -> wire.Block:
        """The block of the consecutive `frames`, the first of which has the index `start`."""
        mark_indices: dict[str, int] = defaultdict(itertools.count().__next__)

        def index_marks(marks: list[Markup]) -> list[int]:
            return list(map(mark_indices.__getitem__, marks))

        serialized_frames = [serialize_frame(frame, index_marks) for frame in frames]
        return wire.Block(
            run=self.key,
            steps=self.frame_count,
            start=start,
            marks=list(mark_indices),
            frames=serialized_frames,
        )


class RunRenderer(Timeline):
    """The timeline of one run, with a frame for each step."""

    def __init__(
        self,
        run: Run,
        language: Language,
        quiz_key: str | None = None,
        *,
        compared_steps: Sequence[TaggedStep] = (),
    ) -> None:
        """With a `quiz_key`, which becomes the timeline's key, the view hides answers.

        In a comparison, `compared_steps` are the steps of the other run.
        """
        lesson = run.lesson
        data_scale = measure_data_scale(_iterate_column_bounds(run.problem.get_user_rows()))
        localizer = lesson.get_localizer(language).adapt_to_data(data_scale)
        context = ViewContext(
            run.problem,
            run.steps,
            localizer,
            lesson.metric,
            hide_answers=quiz_key is not None,
            is_compact=bool(compared_steps),
            compared_steps=compared_steps,
        )
        self.view = lesson.get_view_type(run.problem)(context)
        scene_renderer = SceneRenderer(self.view)
        self.layout, self.render_scene = scene_renderer.layout, scene_renderer.render_scene
        key = quiz_key or run.key
        super().__init__(key, run, localizer, scene_renderer.panels, run.iteration_ends, run.byte_count)

    def render_frame(self, index: int) -> Frame:
        return self.render_scene_frame(self.run.steps[index].tag, self.render_scene(index))

    def render_scene_frame(self, tag: str, scene: Scene) -> Frame:
        """Render `scene` in this run's panels, with the pseudocode line `tag` highlighted."""
        panels = {slot: render_panel(panel, scene.panel_states[slot]) for slot, panel in self.panels.items()}
        return Frame(tag, escape(scene.sentence), _shrink_long_formula(escape(scene.formula)), panels)


def _shrink_long_formula(formula: Markup) -> Markup:
    """Give `formula` a smaller font if it has a long line, because its box has no space for wrapped lines."""
    if len(formula) <= MAX_FULL_SIZE_FORMULA_LENGTH:
        return formula
    lines = HTML_TAG.sub("", str(formula).replace("<br>", "\n")).split("\n")
    if max(map(len, lines)) > MAX_FULL_SIZE_FORMULA_LENGTH:
        return Markup(f'<span class="tight">{formula}</span>')
    return formula


def _iterate_column_bounds(rows: Sequence[Sequence[Any]]) -> Iterator[tuple[float, float]]:
    """The minimum and maximum of each numeric column of `rows`."""
    for column in zip(*rows, strict=False):
        cell_types = set(map(type, column))
        if cell_types <= {int, float, NoneType} and cell_types != {NoneType}:
            numbers = [cell for cell in column if cell is not None] if NoneType in cell_types else column
            yield min(numbers), max(numbers)
