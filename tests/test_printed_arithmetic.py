"""In every lesson, a printed formula evaluates to its printed result."""

import numpy as np
import pytest

from passo.devtools.contract.subject import sample_step_indices
from passo.runs.renderer import RunRenderer
from tests.cases import every_preset
from tests.edge_case_inputs import list_edge_cases
from tests.helpers import record_lesson
from tests.printed_arithmetic import find_scene_errors
from tests.quizzes import render_run_quiz

pytestmark = pytest.mark.slow

MAX_SCENES = 150


def find_run_errors(run, indices):
    """The false equations in the steps at `indices`, and in four questions."""
    renderer = RunRenderer(run, "en")
    scenes = [renderer.render_scene(index) for index in indices]
    errors = [error for scene in scenes for error in find_scene_errors(scene.sentence, scene.formula)]
    _quiz_renderer, questions = render_run_quiz(run, 4)
    for rendered_question in questions:
        question = rendered_question.question
        errors += find_scene_errors(question.prompt, question.given_values)
    return errors


@every_preset
def test_the_formulas_of_a_preset_are_true(lesson, preset):
    run = record_lesson(lesson.slug, preset=preset)
    evenly_spaced_indices = np.linspace(0, len(run.steps) - 1, MAX_SCENES).astype(int).tolist()
    assert find_run_errors(run, sorted({*sample_step_indices(run.steps), *evenly_spaced_indices}))[:3] == []


@pytest.mark.parametrize(("slug", "params"), list_edge_cases())
def test_the_formulas_on_edge_case_data_are_true(slug, params):
    run = record_lesson(slug, **params)
    assert find_run_errors(run, sample_step_indices(run.steps))[:3] == []
