"""Checks of the optional modes: quizzes, variants and comparisons. A lesson without one passes its check."""

from math import inf

from passo.config import Config
from passo.devtools.contract.report import ContractError
from passo.devtools.contract.subject import Subject
from passo.devtools.contract.text import require_formatted_text
from passo.runs.comparison import Comparison
from passo.runs.quiz import render_questions, serialize_question
from passo.runs.recorder import PREVIEW_FRACTION, Recorder
from passo.runs.renderer import RunRenderer
from passo.runs.spec import resolve_run_spec
from passo.runs.wire import encode_strict_json

VARIANT_NUMBERS = (1, 2, 3)


def check_quiz(subject: Subject) -> None:
    has_quiz, question_count = False, 0
    for spec in subject.iterate_specs():
        if subject.lesson.has_quiz(spec.problem):
            has_quiz = True
            for language in subject.iterate_languages():
                renderer = RunRenderer(subject.get_run(spec), language, f"{spec.key}-quiz")
                question_count += _check_questions(subject, renderer)
    if has_quiz and not question_count:
        raise ContractError(
            "a question with finite numeric answers, or with both correct and incorrect options",
            "none in any preset",
        )


def check_variants(subject: Subject) -> None:
    """The variants of the default preset are valid, reproducible and not all alike."""
    lesson = subject.lesson
    if lesson.create_variant is None:
        return
    for spec in subject.iterate_specs(lesson.presets[:1]):
        keys = set()
        for number in subject.iterate_values("variant", VARIANT_NUMBERS):
            variant = spec.create_variant(number)
            if variant.key != resolve_run_spec(lesson, {"variant": number}).key:
                raise ContractError(
                    "the same variant for the same number (use only the rng argument)", "two different ones"
                )
            if run := Recorder(variant, Config()).advance(inf, PREVIEW_FRACTION):
                RunRenderer(run, "en").render_frame(0)
            keys.add(variant.key)
        if len(keys) == 1:
            raise ContractError("variants that differ", f"the same parameters for variants {VARIANT_NUMBERS}")


def check_variant_questions(subject: Subject) -> None:
    """No worksheet is empty. Lessons that train are skipped, because each variant needs a whole training."""
    lesson = subject.lesson
    if lesson.create_variant is None or lesson.has_preview(lesson.create_problem({})):
        return
    for spec in subject.iterate_specs():
        if not lesson.has_quiz(spec.problem):
            continue
        for number in subject.iterate_values("variant", VARIANT_NUMBERS):
            variant = spec.create_variant(number)
            renderer = RunRenderer(subject.get_run(variant), "en", f"{variant.key}-quiz")
            if not render_questions(renderer, range(renderer.frame_count)):
                raise ContractError("a question in every variant (redraw_until can reject one)", "none")


def check_comparisons(subject: Subject) -> None:
    for spec in subject.iterate_specs(subject.lesson.comparison_presets):
        if spec.second_run is None or spec.second_run.key == spec.key:
            raise ContractError(
                "second_run_overrides that change a parameter", repr(spec.preset.second_run_overrides)
            )
        runs = [subject.get_run(spec), subject.get_run(spec.second_run)]
        for language in subject.iterate_languages():
            comparison = Comparison(spec.timeline_key, runs, language)
            last_index = comparison.frame_count - 1
            for index in subject.iterate_values("step", (0, last_index // 2, last_index)):
                frame = comparison.render_frame(index)
                marks = [mark for panel in frame.panels.values() for mark in panel.marks]
                require_formatted_text(" ".join([frame.sentence, *marks]))


def _check_questions(subject: Subject, renderer: RunRenderer) -> int:
    """Check the questions that Predict mode would ask, and return their count."""
    step_range = range(renderer.frame_count)
    if invalid := [
        index for index in renderer.view.create_quiz().decision_indices if index not in step_range
    ]:
        raise ContractError(f"decision_indices from 0 to {step_range[-1]}", str(invalid[0]))
    questions = render_questions(renderer, step_range)
    for rendered in subject.iterate_values("step", questions, lambda rendered: rendered.answer_step_index):
        if rendered.visible_step_index >= rendered.answer_step_index:
            raise ContractError(
                "a last_visible_index before the answering step", str(rendered.visible_step_index)
            )
        question = rendered.question
        texts: list[str] = [question.prompt, question.given_values]
        texts += [f"{option.label} {option.feedback}" for option in question.options]
        texts += [mistake.feedback for mistake in question.common_mistakes]
        require_formatted_text(" ".join(texts))
        encode_strict_json(serialize_question(renderer, rendered))
    return len(questions)
