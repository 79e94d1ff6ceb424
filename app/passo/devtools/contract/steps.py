"""Checks of the steps that a lesson's algorithm yields."""

import inspect
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from passo.config import Config
from passo.devtools.contract.report import ContractError
from passo.devtools.contract.subject import Subject, sample_step_indices
from passo.devtools.contract.text import describe_difference, format_names
from passo.runs.recorder import record_run
from passo.runs.renderer import RunRenderer
from passo.runs.spec import resolve_run_spec
from passo.runs.wire import encode_strict_json
from passo.sdk.listing import TAGGED, CodeListing
from passo.sdk.steps import TaggedStep

MAX_SNAPSHOT_DEPTH = 4  # steps can hold cyclic structures, such as nodes with parents and children


def check_runs(subject: Subject) -> None:
    """Every preset is valid, and runs to its end within the server's limits."""
    for spec in subject.iterate_specs():
        first_step = next(iter(subject.lesson.generate_steps(spec.problem)), None)
        if first_step is None:
            raise ContractError("at least one step from generate_steps", "none")
        _require_tag(first_step)
        steps = subject.get_run(spec).steps
        for step in {type(step): step for step in steps}.values():
            _require_tag(step)


def check_result(subject: Subject) -> None:
    """The result can be sent as JSON."""
    for spec in subject.iterate_specs():
        encode_strict_json(subject.get_run(spec).result.values)


def check_step_immutability(subject: Subject) -> None:
    """A sampled step has the same contents at the end of the run as when it was yielded."""
    for spec in subject.iterate_specs():
        indices = set(sample_step_indices(subject.get_run(spec).steps))
        snapshots = {}
        for index, step in enumerate(subject.lesson.generate_steps(spec.problem)):
            if index in indices:
                snapshots[index] = step, _snapshot_fields(step)
        for index in subject.iterate_values("step", snapshots):
            step, original = snapshots[index]
            if names := [name for name, value in _snapshot_fields(step).items() if value != original[name]]:
                raise ContractError(
                    "a step that does not change after it is yielded (yield a copy, as with copy_read_only)",
                    f"a later change to {format_names(names)} of {type(step).__name__}",
                )


def check_determinism(subject: Subject) -> None:
    """A second run has the same result, and the same frames even if they are rendered in reverse order."""
    for spec in subject.iterate_specs():
        first_run = subject.get_run(spec)
        second_run = record_run(resolve_run_spec(subject.lesson, {"preset": spec.preset.name}), Config())
        first, second = (encode_strict_json(run.result.values).decode() for run in (first_run, second_run))
        _require_repeat("result", first, second)
        _require_repeat("step count", str(len(first_run.steps)), str(len(second_run.steps)))
        for language in subject.iterate_languages(["en"]):
            first_renderer = subject.get_renderer(spec, language)
            second_renderer = RunRenderer(second_run, language)
            indices = sample_step_indices(first_run.steps)[::3]
            frames = {
                index: subject.get_frame(first_renderer, index)
                for index in subject.iterate_values("step", indices)
            }
            for index in subject.iterate_values("step", reversed(indices)):
                _require_repeat("frame", repr(frames[index]), repr(second_renderer.render_frame(index)))


def check_batching(subject: Subject) -> None:
    """A preset has the same steps alone and in a batch behind a run with another seed."""
    batching = subject.lesson.batching
    if batching is None:
        return
    for spec in subject.iterate_specs():
        key = batching.get_key(spec.problem)
        if key is None:
            continue
        other = spec.with_changes({"seed": spec.values["seed"] ^ 1} if "seed" in spec.values else {})
        problems = [other.problem if batching.get_key(other.problem) == key else spec.problem, spec.problem]
        actual = [step for index, step in batching.generate_steps(problems) if index == 1]
        _require_equal_steps(subject, subject.get_run(spec).steps, actual, "in a batch")


def check_step_store(subject: Subject) -> None:
    """A lesson's own store gives the steps that `generate_steps` yields."""
    if subject.lesson.create_step_store is None:
        return
    for spec in subject.iterate_specs():
        expected = list(subject.lesson.generate_steps(spec.problem))
        _require_equal_steps(subject, expected, subject.get_run(spec).steps, "in the store")


def check_step_tags(subject: Subject) -> None:
    for renderer in subject.iterate_renderers(["en"]):
        tags = _get_pseudocode_tags(renderer)
        for index, step in enumerate(renderer.run.steps):
            if step.tag not in tags:
                subject.location["step"] = index
                raise ContractError(
                    f"the tag of a '# [tag] text' comment in the code listing ({format_names(tags)})",
                    f"{step.tag!r} on {type(step).__name__}",
                )


def check_iteration_end_tags(subject: Subject) -> None:
    tags = set[str]().union(*map(_get_pseudocode_tags, subject.iterate_renderers(["en"])))
    if unknown_tags := set(subject.lesson.iteration_end_tags) - tags:
        raise ContractError(f"iteration_end_tags among {format_names(tags)}", format_names(unknown_tags))


def check_listing_variants(subject: Subject) -> None:
    """Detects a misspelt `CodeListing` variant: no comment names it, and no preset selects the intended one.

    The first condition alone is not a fault, since a view may pass a parameter value that adds no line.
    """
    selected_variants, named_variants = set[str](), set[str]()
    for renderer in subject.iterate_renderers(["en"]):
        listing = renderer.view.get_code_listing()
        selected_variants.update(listing.variants)
        named_variants.update(_iterate_named_variants(listing))
    unknown_variants = selected_variants - named_variants
    if unknown_variants and named_variants - selected_variants:
        raise ContractError(
            f"variants that a '# [tag if variant]' comment names ({format_names(named_variants)})",
            format_names(unknown_variants),
        )


def check_pseudocode_coverage(subject: Subject) -> None:
    listed_tags, reached_tags = set[str](), set[str]()
    for renderer in subject.iterate_renderers(["en"]):
        listed_tags |= _get_pseudocode_tags(renderer)
        reached_tags |= {step.tag for step in renderer.run.steps}
    if tags := listed_tags - reached_tags:
        raise ContractError("a preset that reaches each pseudocode tag", f"none for {format_names(tags)}")


def _get_pseudocode_tags(renderer: RunRenderer) -> set[str]:
    return {line.tag for line in renderer.view.get_code_listing().extract_pseudocode() if line.tag}


def _iterate_named_variants(listing: CodeListing) -> Iterator[str]:
    for function in listing.functions:
        for match in filter(None, map(TAGGED.fullmatch, inspect.getsource(function).splitlines())):
            if match["variants"]:
                yield from match["variants"].split("|")


def _require_tag(step: object) -> None:
    if not isinstance(getattr(step, "tag", None), str):
        raise ContractError(
            'steps with a tag, as in class Moved(Step, tag="move")', f"a {type(step).__name__} without one"
        )


def _require_equal_steps(
    subject: Subject, expected: Sequence[TaggedStep], actual: Sequence[TaggedStep], source: str
) -> None:
    """`expected` are from `generate_steps`, and `source` says where `actual` are from."""
    if len(actual) != len(expected):
        raise ContractError(f"{len(expected)} steps {source}, as from generate_steps", str(len(actual)))
    for index in subject.iterate_values("step", sample_step_indices(expected)):
        snapshots = [_snapshot_value(steps[index], MAX_SNAPSHOT_DEPTH) for steps in (expected, actual)]
        if snapshots[0] != snapshots[1]:
            raise ContractError(f"the step of generate_steps {source}, bit for bit", "a different one")


def _require_repeat(description: str, first: str, second: str) -> None:
    if first != second:
        raise ContractError(
            f"the same {description} for the same parameters (seed all randomness, and keep no state)",
            describe_difference(first, second),
        )


def _snapshot_fields(record: Any, depth: int = MAX_SNAPSHOT_DEPTH) -> dict[str, object]:
    """Field name -> snapshot, for a dataclass instance or a named tuple."""
    names = [field.name for field in fields(record)] if is_dataclass(record) else record._fields
    return {name: _snapshot_value(getattr(record, name), depth - 1) for name in names}


def _snapshot_value(value: object, depth: int) -> object:
    """A copy of the contents of `value` that supports `==`.

    It covers arrays, collections and frozen dataclasses. Any other object is compared by type only, because
    steps may refer to a model that is built incrementally, such as the nodes of a tree.
    """
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, str | int | float | np.generic):
        return repr(value)  # so that NaN equals NaN
    if depth == 0:
        return None
    if _is_frozen_dataclass(value):
        return _snapshot_fields(value, depth)
    if isinstance(value, Mapping):
        return {key: _snapshot_value(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | deque):
        return [_snapshot_value(item, depth - 1) for item in value]
    return type(value)


def _is_frozen_dataclass(value: object) -> bool:
    options = getattr(type(value), "__dataclass_params__", None)
    return options is not None and options.frozen
