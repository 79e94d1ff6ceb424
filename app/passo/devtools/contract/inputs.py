"""Checks of the ways to set a lesson's parameters: links, the form and the editing tools."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from math import inf
from typing import Any

from passo.config import Config
from passo.devtools.contract.report import ContractError
from passo.devtools.contract.subject import Subject, sample_step_indices
from passo.devtools.contract.text import require_formatted_text, require_unique
from passo.i18n import Localizer
from passo.runs.errors import RequestError
from passo.runs.gestures import (
    MIN_TARGET_COUNTS,
    TARGET_INDEX_MESSAGE,
    TOO_FEW_TARGETS_MESSAGE,
    UNKNOWN_TOOL_MESSAGE,
    ToolSet,
    parse_gesture,
)
from passo.runs.links import read_link, write_link
from passo.runs.recorder import PREVIEW_FRACTION, Recorder
from passo.runs.renderer import RunRenderer
from passo.runs.spec import RunSpec, resolve_run_spec
from passo.web import form

MAX_PRIMARY_FIELDS = 4
# These rejections mean that a tool or a menu is faulty, and not that the user's input is.
GENERIC_MESSAGES = (
    UNKNOWN_TOOL_MESSAGE,
    TOO_FEW_TARGETS_MESSAGE,
    TARGET_INDEX_MESSAGE,
    "There is no such setting.",
    "“{input}” is not a valid value here.",
    "“{input}” is not one of the choices: {expected}.",
)
GESTURE_TEXTS = ("2,5", "1", "0,5")  # typed in Portuguese
GESTURE_POSITIONS = [(40, 60), (55, 45)]  # in the panel's screen units


class AttemptLog:
    """Records which menus or tools accepted an input, so that a check cannot pass on rejections alone."""

    def __init__(self, localizer: Localizer) -> None:
        self._localizer = localizer
        self._accepted_names: set[str] = set()
        self._rejections: dict[str, list[str]] = defaultdict(list)

    def record_acceptance(self, name: str) -> None:
        self._accepted_names.add(name)

    def record_rejection(self, name: str, error: RequestError) -> None:
        """Raises `ContractError` unless `error` has a specific, fully formatted message."""
        message = " ".join(error.format_messages(self._localizer).values())
        if not message.strip() or any(item.message in GENERIC_MESSAGES for item in error.field_errors):
            raise ContractError(
                "a well-formed input to be accepted, or rejected with a specific reason", repr(message)
            )
        require_formatted_text(message)
        self._rejections[name].append(message)

    def require_acceptances(self, description: str) -> None:
        for name, messages in self._rejections.items():
            if name not in self._accepted_names:
                raise ContractError(
                    f"{description} {name!r} to accept at least one input",
                    f"that every attempt was rejected, first with {messages[0]!r}",
                )


def check_links(subject: Subject) -> None:
    lesson = subject.lesson
    for spec in subject.iterate_specs():
        # Relative to another preset, so that the link has to carry the values.
        for base_preset in (lesson.presets[0], lesson.presets[-1]):
            link = write_link(resolve_run_spec(lesson, {"preset": base_preset.name, **spec.values}))
            _require_same_params("a link", spec, read_link(lesson, link.query_string))
            _require_same_params("a link's API parameters", spec, resolve_run_spec(lesson, link.params))


def check_unchanged_form(subject: Subject) -> None:
    for spec in subject.iterate_specs():
        for language in subject.iterate_languages():
            localizer = subject.lesson.get_localizer(language)
            controls = form.create_controls(spec, localizer, {})
            for control in controls:
                if control.choices and control.text not in control.choices:
                    raise ContractError(
                        f"a value of {control.name!r} among its choices {list(control.choices)}",
                        repr(control.text),
                    )
            posted = {control.name: control.text for control in controls}
            _require_same_params("an unchanged form", spec, form.read_form(spec, posted, localizer))


def check_form_choices(subject: Subject) -> None:
    """Each option of a menu or a checkbox changes the parameters, or is rejected with a specific reason."""
    localizer = subject.lesson.get_localizer("en")
    attempts = AttemptLog(localizer)
    for spec in subject.iterate_specs():
        for control in form.create_controls(spec, localizer, {}):
            choices = ("true", "false") if control.field_type.kind == "boolean" else control.choices
            submissions = [{control.name: choice} for choice in choices if choice != control.text]
            for posted in subject.iterate_values("form", submissions):
                try:
                    new_spec = form.read_form(spec, posted, localizer)
                except RequestError as error:
                    attempts.record_rejection(control.name, error)
                    continue
                if new_spec.key == spec.key:
                    raise ContractError("another choice to change the parameters", "the same parameters")
                attempts.record_acceptance(control.name)
    attempts.require_acceptances("the form field")


def check_primary_fields(subject: Subject) -> None:
    for spec in subject.iterate_specs():
        controls = form.create_controls(spec, subject.lesson.get_localizer("en"), {})
        primary_count = sum(control.is_primary for control in controls)
        if not 1 <= primary_count <= MAX_PRIMARY_FIELDS:
            raise ContractError(f"1 to {MAX_PRIMARY_FIELDS} form fields with is_primary", str(primary_count))


def check_tools(subject: Subject) -> None:
    """Each well-formed gesture gives a run that links and renders, or is rejected with a specific reason."""
    attempts = AttemptLog(subject.lesson.get_localizer("en"))
    tested_cases = set()
    for spec in subject.iterate_specs():
        for language in subject.iterate_languages(["pt-BR"]):
            renderer = subject.get_renderer(spec, language)
            tools = json.loads(json.dumps(ToolSet(renderer).serialize_tools(), allow_nan=False))
            require_unique("tool names", [tool["name"] for tool in tools])
            for tool in subject.iterate_values("tool", tools, lambda tool: repr(tool["name"])):
                # Presets with the same view and target count are equivalent for a tool.
                case = type(renderer.view), tool["name"], len(tool["targets"])
                if case not in tested_cases:
                    tested_cases.add(case)
                    _try_tool(spec, renderer, tool, attempts)
    attempts.require_acceptances("the tool")


def _try_tool(spec: RunSpec, renderer: RunRenderer, tool: Mapping[str, Any], attempts: AttemptLog) -> None:
    """Apply gestures until one is accepted, and check the edited run."""
    tool_set = ToolSet(renderer)
    for gesture in _generate_gestures(renderer, tool):
        try:
            edited_spec = spec.with_changes(tool_set.apply_gesture(parse_gesture(json.dumps(gesture))))
            run = Recorder(edited_spec, Config()).advance(inf, PREVIEW_FRACTION)
        except RequestError as error:
            attempts.record_rejection(tool["name"], error)
            continue
        _require_same_params(
            "a link", edited_spec, read_link(spec.lesson, write_link(edited_spec).query_string)
        )
        if run is None or not RunRenderer(run, "en").render_frame(0).sentence:
            raise ContractError(f"a first step with a sentence after the gesture {gesture}", "none")
        attempts.record_acceptance(tool["name"])
        return


def _generate_gestures(renderer: RunRenderer, tool: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Gestures that the browser could post for `tool`, an item of `ToolSet.serialize_tools`."""
    kind, target_count = tool["kind"], len(tool["targets"])
    required_count = MIN_TARGET_COUNTS[kind]
    if target_count < required_count:
        return
    middle, last = (target_count - 1) // 2, target_count - 1
    target_pairs = [(middle, last), (0, last), (last, 0), (0, middle)]
    selections = dict.fromkeys(pair[:required_count] for pair in target_pairs)
    positions = GESTURE_POSITIONS[:1]
    if kind in ("drag", "place"):
        positions = [*GESTURE_POSITIONS, *(target[:2] for target in tool["targets"][:2])]
    texts = GESTURE_TEXTS if kind in ("value", "cell") else ("",)
    cells = [("", 0)]
    if kind == "cell":
        row_key = _find_editable_row(renderer, tool)
        cells = [(row_key, 1), (row_key, 2)]
    for targets, position, text, cell in product(selections, positions, texts, cells):
        yield {"tool": tool["name"], "targets": targets, "at": position, "text": text, "cell": cell}


def _find_editable_row(renderer: RunRenderer, tool: Mapping[str, Any]) -> str:
    """The key of a row that a tool of the kind "cell" can edit."""
    indices = sample_step_indices(renderer.run.steps) if tool["step"] is None else [tool["step"]]
    for index in indices:
        for mark in renderer.render_scene(index).panel_states[tool["slot"]].marks:
            if mark.key.startswith("row "):
                return mark.key
    raise ContractError(f"a row whose key starts with 'row ' in the {tool['slot']} panel", "none")


def _require_same_params(description: str, expected: RunSpec, actual: RunSpec) -> None:
    if actual.key != expected.key:
        names = [name for name, value in expected.values.items() if repr(actual.values[name]) != repr(value)]
        raise ContractError(
            f"{description} to preserve { {name: expected.values[name] for name in names} }",
            str({name: actual.values[name] for name in names}),
        )
