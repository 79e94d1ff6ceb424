"""What the player's templates need to show a run at one step."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from markupsafe import Markup

from passo.runs import quiz, wire
from passo.runs.links import RESERVED_NAMES, Link
from passo.runs.renderer import Frame, RunRenderer, Timeline
from passo.runs.spec import RunSpec
from passo.web.context import RequestContext
from passo.web.embed_options import EmbedOptions
from passo.web.form import describe_differences

MAX_INITIAL_FRAME_BYTES = 100_000
# A larger frame is too far from its own panels, in the page, for gzip to send their marks once.
MAX_REPEATED_FRAME_BYTES = 19_000


@dataclass(frozen=True)
class PlayerState:
    """Templates receive it as `player`."""

    timeline: Timeline
    step_range: range  # the playable step indices
    requested_step: int  # may be outside `step_range`
    step_index: int  # the step in the page
    frame: Frame  # at `step_index`
    questions: list[wire.Question]
    is_quiz_restarted: bool  # whether `step_index` was moved back to the first question
    run_labels: list[str]  # in a comparison: for each run, the settings in which it differs

    def find_adjacent_steps(self, by_iteration: bool) -> tuple[int, int]:
        """The previous and the next step, or iteration end, clamped to `step_range`."""
        previous_step, next_step = self.step_index - 1, self.step_index + 1
        if by_iteration:
            ends = self.timeline.iteration_ends
            previous_step = ends[max(bisect_left(ends, self.step_index) - 1, 0)]
            next_step = ends[min(bisect_right(ends, self.step_index), len(ends) - 1)]
        return max(previous_step, self.step_range[0]), min(next_step, self.step_range[-1])

    def serialize_initial_frames(self) -> Markup:
        """The JSON of a `wire.Block` with `frame` and the next one, or nothing if `frame` is large.

        With them in the page, the first step needs no request. A `frame` of medium size is left out.
        """
        if self.frame.byte_count > MAX_INITIAL_FRAME_BYTES:
            return Markup()
        timeline, start, frames = self.timeline, self.step_index, [self.frame]
        if start + 1 in self.step_range:
            frames.append(timeline.render_frame(start + 1))
            if self.frame.byte_count > MAX_REPEATED_FRAME_BYTES:
                start, frames = start + 1, frames[1:]
        block = timeline.serialize_block(start, frames)
        # Only these two sequences can end a <script> element, or change how its end is found.
        return Markup(wire.encode_strict_json(block).decode().replace("</", r"<\/").replace("<!", r"<\u0021"))

    def create_manifest(self, link: Link) -> wire.Manifest:
        timeline, lesson = self.timeline, self.timeline.run.lesson
        return wire.Manifest(
            lesson=lesson.slug,
            lang=timeline.localizer.language,
            key=timeline.key,
            params=link.params,
            query=link.query,
            steps=timeline.frame_count,
            first=self.step_range[0],
            step=self.step_index,
            last=self.step_range[-1],
            blockLength=timeline.block_length,
            iterationLengths=timeline.iteration_lengths,
            names=[*RESERVED_NAMES, *lesson.params_type.model_fields],
            opening=wire.PreviewInfo(wantedStep=self.requested_step) if timeline.run.is_preview else None,
            restartsQuiz=self.is_quiz_restarted,
        )


async def load_player_state(
    context: RequestContext, spec: RunSpec, requested_step: int, options: EmbedOptions
) -> PlayerState:
    """Record the whole run of `spec`, and render it at `requested_step`."""
    timeline = await context.service.get_timeline(spec, context.language)
    return await context.service.run_task(
        lambda: create_player_state(spec, timeline, requested_step, options)
    )


async def load_timeline(
    context: RequestContext, spec: RunSpec, requested_step: int, *, allow_preview: bool
) -> Timeline:
    """With `allow_preview`, an incomplete training gives only its first steps."""
    if allow_preview:
        return await context.service.get_timeline_or_preview(spec, context.language, requested_step)
    return await context.service.get_timeline(spec, context.language)


def create_player_state(
    spec: RunSpec, timeline: Timeline, requested_step: int, options: EmbedOptions
) -> PlayerState:
    """Render `timeline`, which is that of `spec`, at `requested_step`. Call it in a task."""
    step_range = options.get_step_range(timeline.frame_count)
    step_index = max(step_range[0], min(requested_step, step_range[-1]))

    questions: list[wire.Question] = []
    if spec.is_quiz and isinstance(timeline, RunRenderer):
        questions = _serialize_questions(timeline, step_range)
    # A step past the last question would show the solution, with no question left to ask.
    is_quiz_restarted = bool(questions) and step_index > questions[-1]["after"]
    if is_quiz_restarted:
        step_index = questions[0]["after"]

    frame = timeline.render_frame(step_index)
    run_labels = describe_differences(spec, timeline.localizer)
    return PlayerState(
        timeline, step_range, requested_step, step_index, frame, questions, is_quiz_restarted, run_labels
    )


def _serialize_questions(renderer: RunRenderer, step_range: range) -> list[wire.Question]:
    return [
        quiz.serialize_question(renderer, question)
        for question in quiz.render_questions(renderer, step_range)
    ]
