"""Decorators and parameters for the tests that cover the whole catalogue."""

import pytest

from passo.catalogue import LESSONS

every_lesson = pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
every_preset = pytest.mark.parametrize(
    ("lesson", "preset"),
    [
        pytest.param(lesson, preset.name, id=f"{slug}:{preset.name}")
        for slug, lesson in LESSONS.items()
        for preset in lesson.presets
    ],
)


def filter_params(lesson, values):
    """The items of `values` whose keys are parameters of `lesson`."""
    return {name: value for name, value in values.items() if name in lesson.params_type.model_fields}


def shorten_training(lesson, limits):
    """The `limits` that apply to `lesson`. Empty unless it has a slow training."""
    return filter_params(lesson, limits) if lesson.has_preview(lesson.create_problem({})) else {}
