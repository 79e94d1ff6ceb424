"""The settings form: its controls for a run, and the run that its posted fields request."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from passo.i18n import InputError, Localizer
from passo.i18n.typed_numbers import parse_number
from passo.runs.changes import apply_form_changes
from passo.runs.errors import RequestError
from passo.runs.fields import FieldType, format_link_value, get_field_types
from passo.runs.spec import SECOND_RUN_PREFIX, RunSpec, resolve_run_spec
from passo.sdk.form import CUSTOM_CHOICE
from passo.web.notation import ListFormat

MAX_LIST_LENGTH = 500  # a longer list has no control: it is edited with tools, or replaced from a file
MIN_TEXTAREA_ROWS, MAX_TEXTAREA_ROWS = 3, 8
SINGLE_LINE_NOTATIONS = (None, "vector", "reals")
MAX_DIFFERENCE_LENGTH = 20  # characters of a value in the label of a compared run


@dataclass(frozen=True)
class Control:
    """One field of the form. Its texts are translated."""

    name: str  # the parameter's, with `SECOND_RUN_PREFIX` for the second run
    title: str
    field_type: FieldType
    text: str  # the current value
    choices: Mapping[str, str]  # value -> label; empty if it is not a menu
    is_primary: bool  # whether it is visible outside "More settings"
    slider_step: float | None  # None if it has no slider
    slider_range: tuple[float | None, float | None]
    row_count: int  # of a <textarea>; 0 for any other control
    placeholder: str

    @property
    def is_second_run(self) -> bool:
        return self.name.startswith(SECOND_RUN_PREFIX)

    @property
    def max_text_length(self) -> int:
        """The width in characters that fits every value of the slider, so dragging does not resize it."""
        if not self.slider_step:
            return len(self.text)
        decimals = f"{self.slider_step % 1:.8f}".rstrip("0").removeprefix("0").removesuffix(".")
        bound_texts = [f"{bound:.0f}{decimals}" for bound in self.slider_range if bound is not None]
        return max(map(len, [self.text, *bound_texts]))


def create_controls(spec: RunSpec, localizer: Localizer, rejected_values: Mapping[str, str]) -> list[Control]:
    """Return the form's controls in order. `rejected_values` override their text, for correction."""
    controls = _create_run_controls(spec, localizer, rejected_values, "")
    if not spec.second_run:
        return controls
    # Both runs use the same data, so the second has no controls for it.
    controls += [
        control
        for control in _create_run_controls(spec.second_run, localizer, rejected_values, SECOND_RUN_PREFIX)
        if control.field_type.kind != "data" and CUSTOM_CHOICE not in control.choices
    ]
    overridden_controls, shared_controls = [], []
    for control in controls:
        name = control.name.removeprefix(SECOND_RUN_PREFIX)
        if name in spec.overridden_names:
            title = f"{'B' if control.is_second_run else 'A'}: {control.title}"
            overridden_controls.append(
                replace(control, title=title, is_primary=name == spec.overridden_names[0])
            )
        else:
            shared_controls.append(replace(control, is_primary=False))
    return overridden_controls + shared_controls


def read_form(previous: RunSpec, posted: Mapping[str, str], localizer: Localizer) -> RunSpec:
    """Return the run that the `posted` form requests, or raise `RequestError`.

    Only fields whose text differs from `previous` apply, so a displayed derived value stays derived.
    """
    if posted.get("preset") and (previous.is_changed or posted["preset"] != previous.preset.name):
        params = {"preset": posted["preset"], "mode": previous.mode_params.get("mode")}
        return resolve_run_spec(previous.lesson, params)
    changes = _parse_changes(previous, posted, localizer, "")
    if previous.second_run:
        changes |= _parse_changes(previous.second_run, posted, localizer, SECOND_RUN_PREFIX)
    return apply_form_changes(previous, changes)


def describe_differences(spec: RunSpec, localizer: Localizer) -> list[str]:
    """For each run of a comparison, a label with the settings in which the runs differ."""
    if not spec.second_run:
        return []
    names = [name for name in spec.overridden_names if spec.values[name] != spec.second_run.values[name]]

    def describe_setting(run_spec: RunSpec, name: str) -> str:
        text = _format_field(run_spec, name, localizer) or "—"
        label = get_value_label(
            text, run_spec.form.get_choices(name, localizer), localizer, MAX_DIFFERENCE_LENGTH
        )
        return f"{localizer.translate(run_spec.params.get_form_field(name).title)}: {label}"

    return [
        "; ".join(describe_setting(run_spec, name) for name in names) for run_spec in (spec, spec.second_run)
    ]


def get_value_label(
    text: str, choices: Mapping[str, str], localizer: Localizer, max_length: int | None = None
) -> str:
    """The label of a menu's or a checkbox's value. Any other `text` is returned, cut to `max_length`."""
    labels = {"true": localizer.format_text("yes"), "false": localizer.format_text("no"), **choices}
    return labels.get(text, text[:max_length])


def _create_run_controls(
    spec: RunSpec, localizer: Localizer, rejected_values: Mapping[str, str], prefix: str
) -> list[Control]:
    """The controls of one run, with `prefix` before each name. Those of lists come last."""
    controls, hidden_names = [], spec.form.get_hidden_fields()
    for name, field_type in get_field_types(spec.lesson.params_type).items():
        form_field = spec.params.get_form_field(name)
        if name in hidden_names or (text := _format_field(spec, name, localizer)) is None:
            continue
        text = rejected_values.get(prefix + name, text)
        row_count = 0
        if form_field.notation not in SINGLE_LINE_NOTATIONS:
            row_count = max(MIN_TEXTAREA_ROWS, min(MAX_TEXTAREA_ROWS, text.count("\n") + 1))
        control = Control(
            name=prefix + name,
            title=localizer.translate(form_field.title),
            field_type=field_type,
            text=text,
            choices=spec.form.get_choices(name, localizer),
            is_primary=form_field.is_primary,
            slider_step=form_field.slider_step,
            slider_range=form_field.slider_range or field_type.bounds,
            row_count=row_count,
            placeholder=form_field.placeholder,
        )
        controls.append(control)
    return sorted(controls, key=lambda control: control.field_type.kind == "data")


def _parse_changes(
    previous: RunSpec, posted: Mapping[str, str], localizer: Localizer, prefix: str
) -> dict[str, Any]:
    """Parse the `posted` fields with `prefix` whose text differs from what the form showed for `previous`."""
    changes, errors = {}, []
    for name in previous.lesson.params_type.model_fields:
        if prefix + name not in posted:
            continue
        text = posted[prefix + name].replace("\r\n", "\n")
        try:
            if text != _format_field(previous, name, localizer):
                changes[prefix + name] = _parse_field(previous, name, text, localizer)
        except InputError as error:
            errors.append(InputError(error.message, field=prefix + name, **error.values))
    if errors:
        raise RequestError(*errors)
    return changes


def _parse_field(spec: RunSpec, name: str, text: str, localizer: Localizer) -> Any:
    """Parse the `text` that the user typed for parameter `name`. Raises `InputError`."""
    field_type = get_field_types(spec.lesson.params_type)[name]
    if list_format := _get_list_format(spec, name, localizer):
        return list_format.parse_text(text, spec.form.get_display_value(name))
    if field_type.kind in ("integer", "number") and text.strip():
        return parse_number(text, localizer.decimal_mark, is_integer=field_type.kind == "integer")
    return field_type.parse_text(text)


def _format_field(spec: RunSpec, name: str, localizer: Localizer) -> str | None:
    """The text that the form shows for parameter `name`, or None if it has no control."""
    field_type, value = get_field_types(spec.lesson.params_type)[name], spec.form.get_display_value(name)
    if list_format := _get_list_format(spec, name, localizer):
        return list_format.format_value(value) if len(value or ()) <= MAX_LIST_LENGTH else None
    if field_type.kind == "data":
        return None
    text = format_link_value(value)
    return text.replace(".", localizer.decimal_mark) if field_type.kind == "number" else text


def _get_list_format(spec: RunSpec, name: str, localizer: Localizer) -> ListFormat | None:
    """None if parameter `name` has no `FormField.notation`."""
    notation = spec.params.get_form_field(name).notation
    if notation is None:
        return None
    schema = get_field_types(spec.lesson.params_type)[name].schema
    return ListFormat(notation, schema, localizer.decimal_mark, spec.form.get_numeric_lines(name))
