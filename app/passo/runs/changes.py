"""Applies a user's changes to a run's parameters, and reports their side effects."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from passo.i18n import InputError, Localizer
from passo.runs.errors import RequestError
from passo.runs.spec import SECOND_RUN_PREFIX, RunSpec
from passo.sdk.params import ParamUpdates


def apply_form_changes(previous: RunSpec, changes: ParamUpdates) -> RunSpec:
    """Apply `changes`, and reset the parameters that depend on them, as their `FormField`s declare."""
    params_type = previous.lesson.params_type
    form_fields = [
        params_type.get_form_field(name) for name in changes if not name.startswith(SECOND_RUN_PREFIX)
    ]
    # A `FormField` that several lessons share may name parameters that this one lacks.
    reset_names = {name for field in form_fields for name in field.resets} & params_type.model_fields.keys()
    preset_names = {name for field in form_fields for name in field.resets_preset}
    preset_names &= previous.preset.values.keys() - previous.changes.keys() - set(previous.overridden_names)
    if preset_names and not previous.second_run:
        # Under the default preset, the same value entered later counts as the user's own.
        previous = replace(previous, preset=previous.lesson.presets[0])
    defaults = {name: _get_default(previous, name) for name in reset_names | preset_names}
    spec = apply_changes(previous, {**defaults, **changes}, changes.keys())
    stale_names = _find_stale_index_params(previous, spec, changes.keys())
    return (
        spec.with_changes({name: _get_default(spec, name) for name in stale_names}) if stale_names else spec
    )


def apply_changes(previous: RunSpec, changes: ParamUpdates, requested_names: Collection[str]) -> RunSpec:
    """Apply `changes`, then `Form.carry_over`. The user set `requested_names`; the others are resets."""
    spec = previous.with_changes(changes)
    try:
        carried_values = spec.form.carry_over(previous.form, requested_names)
    except InputError as error:
        raise RequestError(error) from None
    carried_values = {name: value for name, value in carried_values.items() if name not in requested_names}
    return spec.with_changes(carried_values) if carried_values else spec


def describe_side_effects(
    previous: RunSpec, spec: RunSpec, requested_names: Collection[str], localizer: Localizer
) -> list[str]:
    """Return notices about the parameters outside `requested_names` that lost their value."""
    reset_titles = [
        localizer.translate(spec.params.get_form_field(name).title)
        for name, old_value in previous.values.items()
        if name not in requested_names and old_value is not None and old_value != spec.values[name]
        if getattr(spec.params, name) == _get_default(spec, name)
    ]
    notices = spec.form.describe_carry_over(previous.form, localizer)
    if reset_titles:
        names = localizer.format_list(reset_titles)
        notices.append(localizer.format_text("Reset by this change: {names}. Undo reverts it.", names=names))
    return notices


def _find_stale_index_params(previous: RunSpec, spec: RunSpec, changed_names: Collection[str]) -> list[str]:
    """The user's parameters whose `FormField.indexed_list` is in `changed_names` and has a new length."""
    stale_names = []
    for name in previous.changes:
        list_name = previous.params.get_form_field(name).indexed_list
        if list_name is None or list_name not in changed_names:
            continue
        old_items, new_items = (
            previous.form.get_display_value(list_name),
            spec.form.get_display_value(list_name),
        )
        if len(old_items or ()) != len(new_items or ()):
            stale_names.append(name)
    return stale_names


def _get_default(spec: RunSpec, name: str) -> Any:
    return spec.lesson.params_type.model_fields[name].get_default(call_default_factory=True)
