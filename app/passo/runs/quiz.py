"""Selects a run's questions, renders them, and serialises them for the browser."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from markupsafe import Markup

from passo.assessment.marking import Marking, create_marking
from passo.i18n import Localizer
from passo.i18n.precision import adapt_formula, distinguish_values, refine_given_values
from passo.runs import wire
from passo.runs.renderer import Frame, RunRenderer, serialize_frame
from passo.sdk.questions import Question, Quiz
from passo.sdk.scene import Scene

MAX_QUESTIONS = 10
MAX_CANDIDATES = 8  # decisions that are tried for each question
NEARBY_CANDIDATE_COUNT = 2  # alternatives near the sampled decision, before earlier ones are tried


@dataclass(frozen=True)
class RenderedQuestion:
    visible_step_index: int  # the index of the step that is visible while it is asked
    answer_step_index: int  # the index of the step that answers it
    question: Question
    marking: Marking | None  # None for a multiple-choice question
    frame: Frame  # shown while it is asked

    def create_answer_scene(self, renderer: RunRenderer) -> Scene:
        """The scene of the answering step, overridden by the question's explanation if it has one."""
        scene, explanation = renderer.render_scene(self.answer_step_index), self.question.explanation
        if explanation is None:
            return scene
        panel_states = {**scene.panel_states, **explanation.panel_states}
        return Scene(explanation.sentence, explanation.formula, panel_states)


def sample_indices(count: int, max_count: int) -> list[int]:
    """Up to `max_count` indices of `range(count)`, spaced quadratically as a run changes most at first."""
    if count <= max_count:
        return list(range(count))
    fractions = np.linspace(0, 1, max_count)
    return [rank + round(fraction**2 * (count - max_count)) for rank, fraction in enumerate(fractions)]


def render_questions(
    renderer: RunRenderer, step_range: range, max_count: int = MAX_QUESTIONS
) -> list[RenderedQuestion]:
    """Render up to `max_count` questions about the steps in `step_range`, in step order."""
    quiz = renderer.view.create_quiz()
    decision_indices = [index for index in quiz.decision_indices if index in step_range[1:]]
    selection = sorted(_select_questions(quiz, decision_indices, max_count, renderer.localizer))
    rendered_questions = []
    for answer_index, question, marking in selection:
        visible_index = answer_index - 1
        if question.last_visible_index is not None:
            visible_index = max(question.last_visible_index, step_range[0])
        panel_states = {**renderer.render_scene(visible_index).panel_states, **question.panel_states}
        prompt = question.prompt
        if marking:
            prompt += Markup(' <span class="precision" data-precision>{}</span>').format(marking.instruction)
        frame = renderer.render_scene_frame("", Scene(prompt, question.given_values, panel_states))
        rendered_questions.append(RenderedQuestion(visible_index, answer_index, question, marking, frame))
    return rendered_questions


def serialize_question(renderer: RunRenderer, rendered: RenderedQuestion) -> wire.Question:
    question, main_panel = rendered.question, renderer.panels["main"]
    options = [
        wire.Option(
            label=option.label,
            right=option.is_correct,
            why=option.feedback,
            at=main_panel.to_screen_point(option.position) if option.position else None,
        )
        for option in question.options
    ]
    tolerances = rendered.marking.tolerances if rendered.marking else []
    numeric_answers = [
        wire.NumericAnswer(
            label=answer.label,
            value=float(answer.value),
            tolerance=tolerance,
            isPercentage=answer.is_percentage,
        )
        for answer, tolerance in zip(question.numeric_answers, tolerances, strict=True)
    ]
    common_mistakes = [
        wire.CommonMistake(values=list(map(float, mistake.values)), why=mistake.feedback)
        for mistake in question.common_mistakes
    ]
    explanation = None
    if question.explanation:
        answer_frame = renderer.render_scene_frame("", rendered.create_answer_scene(renderer))
        explanation = _serialize_inline_frame(answer_frame)
    return wire.Question(
        after=rendered.visible_step_index,
        step=rendered.answer_step_index,
        frame=_serialize_inline_frame(rendered.frame),
        explanation=explanation,
        options=options,
        blanks=numeric_answers,
        slips=common_mistakes,
        answer=format_answer(renderer, rendered),
    )


def format_answer(renderer: RunRenderer, rendered: RenderedQuestion) -> str:
    """The correct options, or the numeric answers at the precision that the question states."""
    return _format_correct_answer(rendered.question, rendered.marking, renderer.localizer)


def _select_questions(
    quiz: Quiz, decision_indices: Sequence[int], max_count: int, localizer: Localizer
) -> Iterator[tuple[int, Question, Marking | None]]:
    """Yield the step index, question and marking of each sampled decision.

    A decision whose question is unanswerable or a duplicate is replaced by the next untried candidate.
    """
    sampled_positions = sample_indices(len(decision_indices), max_count)
    tried_positions, seen_contents = set(sampled_positions), set()
    for sampled_position in sampled_positions:
        for position in _iterate_candidates(sampled_position, len(decision_indices), tried_positions):
            question = quiz.create_question(decision_indices[position])
            if not _is_answerable(question):
                continue
            marking = (
                create_marking(question.numeric_answers, localizer) if question.numeric_answers else None
            )
            if marking and not marking.is_distinguishable:
                continue
            question = _adapt_precision(question, marking)
            # Questions with no given values differ by their panels, so they never count as duplicates.
            answer = _format_correct_answer(question, marking, localizer)
            content = (question.prompt, question.given_values or position, answer)
            if content not in seen_contents:
                seen_contents.add(content)
                yield decision_indices[position], question, marking
                break


def _iterate_candidates(sampled_position: int, count: int, tried_positions: set[int]) -> Iterator[int]:
    """Yield `sampled_position`, then untried positions near it, then near a half of it, a quarter, and so on.

    Positions are in `range(count)`, and each is added to `tried_positions`.
    """
    yield sampled_position
    for attempt in range(1, MAX_CANDIDATES):
        if len(tried_positions) == count:
            return
        center, radius = sampled_position >> max(0, attempt - NEARBY_CANDIDATE_COUNT), len(tried_positions)
        candidates = set(range(max(0, center - radius), min(count, center + radius + 1))) - tried_positions
        position = min(candidates, key=lambda candidate: (abs(candidate - center), candidate))
        tried_positions.add(position)
        yield position


def _is_answerable(question: Question) -> bool:
    """Whether its numeric answers are finite, or it has both a correct and an incorrect option."""
    if question.numeric_answers:
        return all(math.isfinite(answer.value) for answer in question.numeric_answers)
    return {bool(option.is_correct) for option in question.options} == {True, False}


def _adapt_precision(question: Question, marking: Marking | None) -> Question:
    """Print enough digits to reach the answer, and drop common mistakes that could be marked correct."""
    prompt, given_values, common_mistakes = question.prompt, question.given_values, question.common_mistakes
    if marking:
        quantum = min(answer.quantum for answer in marking.answers)
        digit_count = max(answer.digit_count for answer in marking.answers)
        prompt = refine_given_values(prompt, quantum, digit_count)
        given_values = refine_given_values(given_values, quantum, digit_count)
        common_mistakes = [
            mistake._replace(feedback=distinguish_values(mistake.feedback))
            for mistake in common_mistakes
            if all(map(math.isfinite, mistake.values)) and not marking.is_near_answer(mistake.values)
        ]
    else:
        given_values = distinguish_values(given_values)
    return replace(
        question,
        prompt=distinguish_values(prompt),
        given_values=adapt_formula(given_values),
        options=[
            option._replace(feedback=distinguish_values(option.feedback)) for option in question.options
        ],
        common_mistakes=common_mistakes,
    )


def _serialize_inline_frame(frame: Frame) -> wire.Frame[str]:
    """For a frame outside a block, whose panels hold their marks' markup."""
    return serialize_frame(frame, list[str])


def _format_correct_answer(question: Question, marking: Marking | None, localizer: Localizer) -> str:
    if not marking:
        return " / ".join(option.label for option in question.options if option.is_correct)
    return f"{localizer.separator} ".join(
        f"{answer.label} {'=' if printed.is_exact else '≈'} {printed.text}"
        for answer, printed in zip(question.numeric_answers, marking.answers, strict=True)
    )
