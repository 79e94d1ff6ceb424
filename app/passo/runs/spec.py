"""Validates a request's parameters into a `RunSpec`, which identifies a run."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import orjson
from pydantic import ValidationError

from passo.assessment.variants import VariantSequence
from passo.i18n import InputError, _
from passo.runs.errors import RequestError, quote_input
from passo.runs.packing import unpack_params
from passo.runs.wire import encode_strict_json
from passo.sdk.form import Form
from passo.sdk.lesson import AnyLesson, Preset
from passo.sdk.params import Params, ParamUpdates
from passo.sdk.problem import Problem
from passo.sdk.registry import get_registry
from passo.sdk.view import View

MAX_NESTING_DEPTH = 20
MAX_CACHED_PRESETS = 1024
MAX_INTEGER_DIGITS = 10  # that are read from a variant number, a step index or a length in a URL
SECOND_RUN_PREFIX = "vs."  # before the name of a parameter of the second run


@dataclass(frozen=True, eq=False)
class RunSpec:
    """A lesson, a preset, the validated problem, and the mode: one run, a quiz or a comparison."""

    lesson: AnyLesson
    preset: Preset
    problem: Problem[Params]
    second_run: "RunSpec | None" = None  # in a comparison
    overridden_names: tuple[str, ...] = ()  # the parameters that `second_run` does not inherit from this run
    is_quiz: bool = False

    @property
    def params(self) -> Params:
        return self.problem.params

    @cached_property
    def form(self) -> Form[Any]:
        return self.lesson.create_form(self.problem)

    @property
    def has_quiz(self) -> bool:
        return self.lesson.has_quiz(self.problem)

    @property
    def has_tools(self) -> bool:
        """Whether the page offers Edit. It always does if a setting can switch the view class."""
        view_type = self.lesson.get_view_type(self.problem)
        return view_type is not self.lesson.view_type or view_type.create_tools is not View.create_tools

    @cached_property
    def values(self) -> dict[str, Any]:
        """Every parameter, as a JSON value."""
        return self.params.model_dump(mode="json")

    @cached_property
    def key(self) -> str:
        """A hash of the slug and the parameters. It does not depend on the preset, the mode or the server."""
        return hashlib.blake2b(orjson.dumps([self.lesson.slug, self.values]), digest_size=16).hexdigest()

    @property
    def timeline_key(self) -> str:
        """Equal for two specs that have the same frames."""
        if self.second_run:
            return f"{self.key}-{self.second_run.key}"
        return f"{self.key}-quiz" if self.is_quiz else self.key

    @cached_property
    def changes(self) -> dict[str, Any]:
        """The parameters that differ from the preset's."""
        params_type: type[Params] = self.lesson.params_type
        preset_json = _serialize_preset(params_type, encode_strict_json(dict(self.preset.values)))
        # Compared as JSON text, because the order of a mapping can matter.
        return {
            name: value for name, value in self.values.items() if orjson.dumps(value) != preset_json[name]
        }

    @property
    def mode_params(self) -> dict[str, Any]:
        """The link's other parameters: a quiz's mode, or the second run's overrides that the preset lacks."""
        if self.is_quiz:
            return {"mode": "predict"}
        if self.second_run is None:
            return {}
        preset_overrides, values = self.preset.second_run_overrides, self.second_run.values
        return {
            SECOND_RUN_PREFIX + name: values[name]
            for name in self.overridden_names
            if name not in preset_overrides or preset_overrides[name] != values[name]
        }

    @property
    def is_changed(self) -> bool:
        """Whether either run differs from the preset."""
        return bool(self.changes or (self.second_run and self.mode_params))

    def with_changes(self, changes: ParamUpdates) -> "RunSpec":
        """Return a validated spec with `changes` applied, in the same mode. Raises `RequestError`."""
        params = {"preset": self.preset.name, **self.changes, **self.mode_params, **changes}
        return resolve_run_spec(self.lesson, params)

    def create_variant(self, number: int) -> "RunSpec":
        """Return variant `number` of this exercise. For a lesson without variants, it is the same run."""
        return self.with_changes(self._variants.generate_updates(number))

    @cached_property
    def _variants(self) -> VariantSequence:
        return VariantSequence(self.lesson, self.problem)


def find_lesson(slug: str) -> AnyLesson:
    """Raises `RequestError` with status 404 for an unknown `slug`."""
    lessons = get_registry().lessons
    if slug not in lessons:
        error = InputError(_("There is no lesson called “{name}”."), field="lesson", name=quote_input(slug))
        raise RequestError(error, status=404)
    return lessons[slug]


def resolve_run_spec(lesson: AnyLesson, params: Mapping[str, Any]) -> RunSpec:
    """Validate a request's `params`, or raise `RequestError`.

    Explicit parameters override those packed in `data`, which override those of the `preset`. `mode` is
    "single", "predict" or "compare", and `variant` is the number of a variant.
    """
    values = dict(params)
    mode, variant = values.pop("mode", None), str(values.pop("variant", ""))
    preset = _find_preset(lesson, values.pop("preset", None))
    packed_values = unpack_params(values.pop("data")) if "data" in values else {}
    values = {**preset.values, **packed_values, **values}
    _check_nesting_depth(values)
    overrides = {**preset.second_run_overrides, **_pop_second_run_values(values)}
    if mode in ("single", "predict"):
        overrides = {}
        if preset.second_run_overrides:
            preset = lesson.presets[0]

    spec = RunSpec(lesson, preset, _create_problem(lesson, values), is_quiz=mode == "predict")
    _check_mode_is_supported(spec, mode, overrides)
    if mode == "compare" and not overrides:
        if preset is lesson.presets[0] and not spec.changes:
            return resolve_run_spec(lesson, {"preset": lesson.comparison_presets[0].name})
        overrides = _choose_default_overrides(spec)
    if overrides:
        second_run = RunSpec(lesson, preset, _create_problem(lesson, values | overrides, SECOND_RUN_PREFIX))
        spec = replace(spec, second_run=second_run, overridden_names=tuple(overrides))
    if variant.isdecimal():
        return spec.create_variant(int(variant[:MAX_INTEGER_DIGITS]))
    _key = spec.timeline_key  # hashed here, in the caller's task, so that the event loop finds it cached
    return spec


@lru_cache(maxsize=MAX_CACHED_PRESETS)
def _serialize_preset(params_type: type[Params], values_json: bytes) -> dict[str, bytes]:
    """The JSON of every parameter of the preset whose `Preset.values` are `values_json`."""
    values = params_type.model_validate(orjson.loads(values_json)).model_dump(mode="json")
    return {name: orjson.dumps(value) for name, value in values.items()}


def _find_preset(lesson: AnyLesson, name: object) -> Preset:
    """Return the preset or comparison preset called `name`, or the default preset if `name` is empty."""
    if not name:
        return lesson.presets[0]
    for preset in (*lesson.presets, *lesson.comparison_presets):
        if preset.name == name:
            return preset
    message = _("There is no example called “{name}”.")
    raise RequestError(InputError(message, field="preset", name=quote_input(str(name))))


def _pop_second_run_values(values: dict[str, Any]) -> dict[str, Any]:
    """Remove the second run's parameters from `values`, and return them without their prefix."""
    names = [name for name in values if name.startswith(SECOND_RUN_PREFIX)]
    return {name.removeprefix(SECOND_RUN_PREFIX): values.pop(name) for name in names}


def _check_mode_is_supported(spec: RunSpec, mode: object, overrides: ParamUpdates) -> None:
    if spec.is_quiz and not spec.has_quiz:
        raise RequestError(InputError(_("This lesson has no questions to predict."), field="mode"))
    if (overrides or mode == "compare") and not spec.lesson.comparison_presets:
        field = SECOND_RUN_PREFIX + quote_input(next(iter(overrides))) if overrides else "mode"
        raise RequestError(InputError(_("This lesson does not compare runs."), field=field))


def _create_problem(lesson: AnyLesson, values: ParamUpdates, field_prefix: str = "") -> Problem[Params]:
    """Raises `RequestError` for invalid `values`, with `field_prefix` before each field name."""
    try:
        problem: Problem[Params] = lesson.create_problem(values)
    except ValidationError as error:
        request_error = RequestError.from_validation_error(error)
    except InputError as error:
        request_error = RequestError(InputError(error.message, field=error.field, **error.values))
    else:
        return problem
    for field_error in request_error.field_errors:
        if field_error.field:
            field_error.field = field_prefix + field_error.field
    raise request_error


def _choose_default_overrides(spec: RunSpec) -> dict[str, Any]:
    """Return the first side of a comparison preset that differs from `spec` in a visible parameter."""
    lesson, hidden_names = spec.lesson, spec.form.get_hidden_fields()
    for preset in lesson.comparison_presets:
        first_params = lesson.params_type.model_validate(preset.values)
        first_run_values = {name: getattr(first_params, name) for name in preset.second_run_overrides}
        for overrides in (preset.second_run_overrides, first_run_values):
            if any(
                name not in hidden_names and spec.values[name] != value for name, value in overrides.items()
            ):
                return dict(overrides)
    return dict(lesson.comparison_presets[0].second_run_overrides)


def _check_nesting_depth(values: Mapping[str, Any]) -> None:
    """Raise `RequestError` if a value nests lists or objects deeper than `MAX_NESTING_DEPTH`."""
    for name, value in values.items():
        level = [value]
        for _depth in range(MAX_NESTING_DEPTH + 1):
            if not (level := _list_children(level)):
                break
        else:
            message = _("This is nested more than {limit} deep.")
            raise RequestError(InputError(message, field=quote_input(name), limit=MAX_NESTING_DEPTH))


def _list_children(items: list[Any]) -> list[Any]:
    """The elements of the lists and objects in `items`."""
    if {list, dict}.isdisjoint(map(type, items)):
        return []  # as for the cells of a large table, which a Python loop would take milliseconds to visit
    containers = (
        item.values() if type(item) is dict else item for item in items if type(item) in (list, dict)
    )
    return [*chain.from_iterable(containers)]
