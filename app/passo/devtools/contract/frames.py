"""Checks of what a lesson's view shows."""

import gc
import gzip
import json
import re
import weakref
from functools import lru_cache
from typing import NoReturn
from xml.etree import ElementTree

import plotly.graph_objects as go

from passo.devtools.contract.report import ContractError
from passo.devtools.contract.subject import LEADING_STEP_COUNT, Subject, sample_step_indices
from passo.devtools.contract.text import (
    format_excerpt,
    format_names,
    require_formatted_text,
    require_unique,
    to_plain_text,
)
from passo.panels.base import ROLES
from passo.panels.plot import Plot
from passo.runs.renderer import Frame, RunRenderer
from passo.sdk.handlers import HandlerTable
from passo.sdk.narration import Narration
from passo.sdk.presenter import ViewContext

MIN_SENTENCE_LENGTH = 20
MAX_SENTENCE_LENGTH = 200
BLOCK_LENGTH = 4  # frames
ROLE_CLASS = re.compile(r'class="(?:[^"]* )?r-([^" ]+)')


def check_narration(subject: Subject) -> None:
    """Every step type has a handler. This uses no renderer, which would not say at which step it failed."""
    lesson = subject.lesson
    for spec in subject.iterate_specs():
        steps = subject.get_run(spec).steps
        for language in subject.iterate_languages():
            context = ViewContext(spec.problem, steps, lesson.get_localizer(language), lesson.metric)
            narrators = HandlerTable(
                "narrates", Narration, lesson.get_view_type(spec.problem)(context).create_narrators()
            )
            for index in subject.iterate_values("step", sample_step_indices(steps)):
                narration = narrators.dispatch(context.get_step_context(index))
                if not to_plain_text(narration.sentence):
                    raise ContractError(f"a sentence for {type(steps[index]).__name__}", "an empty one")


def check_frames(subject: Subject) -> None:
    """Every frame renders, as formatted text and well-formed marks with unique keys."""
    for frame in subject.iterate_frames():
        require_formatted_text(_join_text(frame))
        for slot, panel in frame.panels.items():
            require_unique(f"mark keys in the {slot} panel", map(_parse_mark_key, panel.marks))


def check_roles(subject: Subject) -> None:
    """Marks and highlighted values use only roles that the theme has a colour for."""
    for frame in subject.iterate_frames(["en"]):
        marks = [mark for panel in frame.panels.values() for mark in panel.marks]
        if names := set(ROLE_CLASS.findall("".join([_join_text(frame), *marks]))) - set(ROLES):
            raise ContractError(f"roles among {', '.join(ROLES)}", format_names(names))


def check_serialization(subject: Subject) -> None:
    """The first and the last block are strict JSON, and Plotly accepts every plot."""
    for renderer in subject.iterate_renderers(["pt-BR"]):
        if "main" not in renderer.panels:
            raise ContractError("a component in Layout.main", "None")
        step_count = len(renderer.run.steps)
        for start in subject.iterate_values("step", (0, step_count - 1)):
            payload = gzip.decompress(renderer.render_block(start, BLOCK_LENGTH))
            frame_count = len(json.loads(payload, parse_constant=_reject_constant)["frames"])
            expected_count = min(BLOCK_LENGTH, step_count - start)
            if frame_count != expected_count:
                raise ContractError(f"a block of {expected_count} frames", str(frame_count))
        for slot in subject.iterate_values("panel", renderer.panels):
            if isinstance(panel := renderer.panels[slot], Plot):
                go.Figure(json.loads(json.dumps(panel.create_figure(","), allow_nan=False)))


def check_sentence_style(subject: Subject) -> None:
    for frame in subject.iterate_frames():
        sentence = to_plain_text(frame.sentence)
        if not (MIN_SENTENCE_LENGTH <= len(sentence) <= MAX_SENTENCE_LENGTH and sentence.endswith(".")):
            raise ContractError(
                f"a sentence of {MIN_SENTENCE_LENGTH} to {MAX_SENTENCE_LENGTH} characters, with a full stop",
                f"{len(sentence)} characters: {sentence!r}",
            )


def check_decimal_marks(subject: Subject) -> None:
    for frame in subject.iterate_frames(["pt-BR"]):
        text = to_plain_text(_join_text(frame))
        if match := re.search(r"\d\.\d", text):
            raise ContractError(
                "decimal commas (pass numbers to the Localizer as placeholders)",
                format_excerpt(text, match.start()),
            )


def check_picture_changes(subject: Subject) -> None:
    for renderer in subject.iterate_renderers():
        indices = range(1, min(len(renderer.run.steps), LEADING_STEP_COUNT))
        for index in subject.iterate_values("step", indices):
            if subject.get_frame(renderer, index).panels == subject.get_frame(renderer, index - 1).panels:
                raise ContractError(
                    "a step that changes the picture", f"the same panels as at step {index - 1}"
                )


def check_reference_cycles(subject: Subject) -> None:
    """Reference counting alone frees a view and its panels. The server rarely runs the cycle collector."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        for spec in subject.iterate_specs():
            references = _create_weak_references(RunRenderer(subject.get_run(spec), "en"))
            if names := [name for name, reference in references.items() if reference()]:
                raise ContractError(
                    "no reference cycle (do not store a view's components or bound methods on the view)",
                    f"a cycle that retains {format_names(names)}",
                )
    finally:
        if was_enabled:
            gc.enable()


def _create_weak_references(renderer: RunRenderer) -> dict[str, weakref.ref[object]]:
    """References to the view and the panels, by name, after the plots have cached their static marks."""
    references: dict[str, weakref.ref[object]] = {type(renderer.view).__name__: weakref.ref(renderer.view)}
    for slot, panel in renderer.panels.items():
        if isinstance(panel, Plot):
            panel.render_static_marks()
        references[f"{slot} panel"] = weakref.ref(panel)
    return references


def _join_text(frame: Frame) -> str:
    return " ".join([frame.sentence, frame.formula, *(panel.note for panel in frame.panels.values())])


@lru_cache(5000)
def _parse_mark_key(mark: str) -> str:
    """Also validates the markup of `mark`. It is cached because most marks repeat from step to step."""
    require_formatted_text(mark)
    return ElementTree.fromstring(mark).get("data-key", "")


def _reject_constant(name: str) -> NoReturn:
    raise ContractError("strict JSON", name)
