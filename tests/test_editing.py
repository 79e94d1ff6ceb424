"""The rules of editing that every lesson's tools and form must follow."""

import json

import pytest

from passo.i18n import LANGUAGES
from passo.panels.plot import Plot
from passo.runs.changes import describe_side_effects
from passo.runs.errors import RequestError
from passo.runs.gestures import map_targets, parse_gesture
from passo.runs.spec import find_lesson, resolve_run_spec
from passo.web.form import create_controls, read_form
from tests.cases import every_lesson
from tests.editing import apply_in_sequence, create_tool_set, resolve_short_run

pytestmark = pytest.mark.slow

# The generic inputs of these tests must be accepted, except for these, by slug.
# These tools' edits would leave a class with no point, or with no labelled point.
REJECTED_EDITS = {"semi-supervised": {"reveal", "remove-point"}}
REJECTED_EDIT_PAIRS = REJECTED_EDITS | {"neuron": {"flip"}}
# Policy iteration has no unique solution in the preset "never-leave".
REJECTED_CHOICES = {"value-iteration": {("never-leave", "method", "policy")}}


def iterate_preset_specs(lesson):
    for preset in lesson.presets:
        yield resolve_run_spec(lesson, {"preset": preset.name})


def iterate_tools(lesson):
    """Yields (spec, tool) once for each tool, with the first preset that offers it."""
    seen_keys = set()
    for preset in lesson.presets:
        spec = resolve_short_run(lesson, preset=preset.name)
        for tool in create_tool_set(spec).tools_by_name.values():
            if (tool.name, tool.label) not in seen_keys:
                seen_keys.add((tool.name, tool.label))
                yield spec, tool


def normalize_values(spec):
    """`spec.values` with sorted `costs`, which search lists in the order of their edits."""
    return spec.values | {"costs": sorted(spec.values.get("costs") or ())}


def create_gesture(tool):
    """A gesture on the first target of `tool`, on its first and last for "join", or on none for "place"."""
    target_indices = {"place": [], "join": [0, len(tool.targets) - 1]}.get(tool.kind, [0])
    gesture = {"tool": tool.name, "targets": target_indices, "at": [40, 60], "text": "2"}
    return parse_gesture(json.dumps(gesture))


def check_target_maps(old_set, new_set, gesture):
    """Each tool's index map is injective, and a plotted point keeps its x coordinate."""
    for name, index_map in map_targets(old_set, new_set, gesture).items():
        new_indices = {old: new for old, new in enumerate(index_map) if new is not None}
        assert len(set(new_indices.values())) == len(new_indices), (gesture.tool_name, name)
        old_tool, new_tool = old_set.tools_by_name[name], new_set.tools_by_name[name]
        if old_tool.kind == "cell":
            continue
        is_plot = isinstance(old_set.renderer.panels[old_tool.slot], Plot)
        for old_index, new_index in new_indices.items():
            before, after = old_tool.targets[old_index], new_tool.targets[new_index]
            if is_plot and before.path[:1] == ("points",):
                assert after.position[0] == pytest.approx(before.position[0]), (gesture.tool_name, name)


def accepts_value(spec, name, value):
    """Whether `value` is valid for parameter `name`, without the form's parser."""
    try:
        spec.with_changes({name: value})
    except RequestError:
        return False
    return True


def submit_field(spec, name, text, localizer):
    """Returns the new value of parameter `name` and the errors by field. A rejection has the value None."""
    try:
        return read_form(spec, {name: text}, localizer).values[name], {}
    except RequestError as error:
        return None, error.format_messages(spec.lesson.get_localizer("en"))


def retype_field(spec, control, localizer):
    """Submits the text of `control` with a trailing space, so that the form parses it as changed."""
    return read_form(spec, {control.name: control.text + " "}, localizer)


def check_resets_are_announced(spec, new_spec, name, localizer):
    """Every parameter that changed with `name` has its title in a notice."""
    notices = " ".join(describe_side_effects(spec, new_spec, [name], localizer)).lower()
    for other_name, value in spec.values.items():
        if other_name != name and value is not None and new_spec.values[other_name] != value:
            assert spec.params.get_form_field(other_name).title.lower() in notices, (spec.preset.name, name)


@every_lesson
def test_two_queued_edits_of_different_targets_commute(lesson):
    """The result would depend on the order if the second edit were dropped or given another target."""
    rejected_tools = set()
    for spec, tool in iterate_tools(lesson):
        is_commutative = tool.kind in ("value", "drag", "paint") or tool.name.startswith("remove")
        if not is_commutative or len(tool.targets) < 3:
            continue
        first = {"tool": tool.name, "targets": [1], "at": [-30, 130], "text": "2"}
        second = {"tool": tool.name, "targets": [len(tool.targets) - 1], "at": [40, 60], "text": "1"}
        try:
            actual, expected = apply_in_sequence(spec, first, second), apply_in_sequence(spec, second, first)
        except RequestError:
            rejected_tools.add(tool.name)
        else:
            assert normalize_values(actual) == normalize_values(expected), tool.name
    assert rejected_tools == REJECTED_EDIT_PAIRS.get(lesson.slug, set())


@every_lesson
def test_an_edit_maps_each_target_to_itself_or_to_none(lesson):
    rejected_tools = set()
    for spec, tool in iterate_tools(lesson):
        if tool.kind in ("cell", "drag") or (tool.kind != "place" and not tool.targets):
            continue
        gesture, old_set = create_gesture(tool), create_tool_set(spec)
        try:
            new_set = create_tool_set(spec.with_changes(old_set.apply_gesture(gesture)))
        except RequestError:
            rejected_tools.add(tool.name)
        else:
            check_target_maps(old_set, new_set, gesture)
    assert rejected_tools == REJECTED_EDITS.get(lesson.slug, set())


@every_lesson
def test_targets_are_identifiable_and_grid_cells_have_a_size(lesson):
    for spec, tool in iterate_tools(lesson):
        keys = [target.path or target.label for target in tool.targets]
        # A sentence may repeat a word, and attention's tools set the word, not its position.
        assert len(set(keys)) == len(keys) or lesson.slug == "attention", tool.name
        xs, ys = ({target.position[axis] for target in tool.targets} for axis in (0, 1))
        is_grid = min(len(xs), len(ys)) > 2 and len(xs) * len(ys) == len(tool.targets)
        if is_grid and not isinstance(create_tool_set(spec).renderer.panels[tool.slot], Plot):
            assert tool.targets[0].cell_size == pytest.approx(sorted(xs)[1] - min(xs), abs=0.2), tool.name


def test_queued_tree_edits_apply_to_their_original_nodes():
    spec = apply_in_sequence(
        resolve_run_spec(find_lesson("minimax"), {"tree": [[1, 2], [3, 4], [5, 6]]}),
        {"tool": "remove", "targets": [0]},
        {"tool": "add", "targets": [0]},
        {"tool": "value", "targets": [5], "text": "9"},
    )
    assert spec.params.tree == [[3, 4], [5, 9], 0]


def test_a_queued_edit_applies_to_its_original_layer():
    spec = resolve_short_run(find_lesson("backpropagation"), hidden=[2, 3, 5])
    grow_second = {"tool": "grow", "targets": [1]}
    after_removal = apply_in_sequence(spec, {"tool": "flatten", "targets": [0]}, grow_second)
    after_insertion = apply_in_sequence(spec, {"tool": "layer", "targets": [0]}, grow_second)
    assert after_removal.params.hidden == [4, 5]
    assert after_insertion.params.hidden == [4, 2, 4, 5]


def test_targets_are_matched_by_position_across_an_undo():
    lesson, points = find_lesson("k-means"), [[0, 0], [1, 1], [2, 2], [3, 3]]
    old_set = create_tool_set(resolve_run_spec(lesson, {"points": points[1:]}))
    new_set = create_tool_set(resolve_run_spec(lesson, {"points": points[:3]}))
    assert map_targets(old_set, new_set, None)["move-point"] == [1, 2, None]


@every_lesson
@pytest.mark.parametrize("language", LANGUAGES)
def test_no_number_field_parses_a_grouped_thousand_as_one(lesson, language):
    """An integer field treats it exactly as "1000", and a real field rejects it as ambiguous."""
    localizer = lesson.get_localizer(language)
    text = "1.000" if localizer.decimal_mark == "," else "1,000"
    for spec in iterate_preset_specs(lesson):
        for control in create_controls(spec, localizer, {}):
            if control.choices or control.field_type.kind not in ("integer", "number"):
                continue
            value, errors = submit_field(spec, control.name, text, localizer)
            if control.field_type.kind == "number":
                assert "mean 1000 or 1?" in errors.get(control.name, ""), control.name
            elif not errors or accepts_value(spec, control.name, 1000):
                assert value == 1000, (control.name, errors)
            else:
                assert errors == submit_field(spec, control.name, "1000", localizer)[1], control.name
                assert None not in errors, control.name


@every_lesson
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_list_field_round_trips(lesson, language):
    localizer = lesson.get_localizer(language)
    for spec in iterate_preset_specs(lesson):
        for control in create_controls(spec, localizer, {}):
            if control.field_type.kind == "data" and control.text:
                new_controls = create_controls(retype_field(spec, control, localizer), localizer, {})
                texts = {new_control.name: new_control.text for new_control in new_controls}
                assert texts[control.name] == control.text, (spec.preset.name, control.name)


@every_lesson
def test_a_setting_announces_every_other_value_that_it_resets(lesson):
    localizer = lesson.get_localizer("en")
    rejected_choices = set()
    for spec in iterate_preset_specs(lesson):
        for control in create_controls(spec, localizer, {}):
            if control.text and not control.choices:
                new_spec = retype_field(spec, control, localizer)
                check_resets_are_announced(spec, new_spec, control.name, localizer)
            for choice in list(control.choices)[:3]:
                try:
                    new_spec = read_form(spec, {control.name: choice}, localizer)
                except RequestError:
                    rejected_choices.add((spec.preset.name, control.name, choice))
                else:
                    check_resets_are_announced(spec, new_spec, control.name, localizer)
    assert rejected_choices == REJECTED_CHOICES.get(lesson.slug, set())


@every_lesson
def test_no_hidden_preset_value_applies_to_typed_data(lesson):
    localizer, defaults = lesson.get_localizer("en"), resolve_run_spec(lesson, {}).values
    for spec in iterate_preset_specs(lesson):
        for control in create_controls(spec, localizer, {}):
            if control.field_type.kind in ("data", "string") and control.text and not control.choices:
                new_spec = retype_field(spec, control, localizer)
                retained_names = {
                    name for name in spec.preset.values if new_spec.values[name] != defaults[name]
                }
                visible_names = {new_control.name for new_control in create_controls(new_spec, localizer, {})}
                unused_names = new_spec.form.get_hidden_fields()
                assert retained_names <= visible_names | unused_names, (spec.preset.name, control.name)
