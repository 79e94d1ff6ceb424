"""Lists the checks, runs them in order, and turns their exceptions into failures."""

import re
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from passo.config import Config
from passo.devtools.contract import declaration, frames, inputs, modes, pages, steps
from passo.devtools.contract.client import open_site_client
from passo.devtools.contract.report import ContractError, Failure, Report, Severity
from passo.devtools.contract.subject import Subject
from passo.runs.errors import RequestError
from passo.runs.recorder import Run, record_run
from passo.runs.spec import RunSpec
from passo.sdk.lesson import AnyLesson


@dataclass(frozen=True)
class Check:
    function: Callable[[Subject], None]  # raises at the first violation
    severity: Severity = "error"  # a warning is about style
    is_prerequisite: bool = False  # if it fails, later stages are not run

    @property
    def name(self) -> str:
        return self.function.__name__.removeprefix("check_").replace("_", "-")


STAGES = (
    (
        Check(declaration.check_slug),
        Check(declaration.check_parameter_names),
        Check(declaration.check_parameter_defaults, is_prerequisite=True),
        Check(declaration.check_form_fields, is_prerequisite=True),
        Check(declaration.check_presets, is_prerequisite=True),
        Check(declaration.check_translation_placeholders),
        Check(declaration.check_preset_count, "warning"),
        Check(declaration.check_notes, "warning"),
        Check(declaration.check_translations, "warning"),
    ),
    (Check(steps.check_runs, is_prerequisite=True),),
    (
        Check(steps.check_result),
        Check(steps.check_step_immutability),
        Check(frames.check_narration),
        Check(frames.check_frames),
        Check(frames.check_roles),
        Check(frames.check_serialization),
        Check(steps.check_determinism),
        Check(steps.check_batching),
        Check(steps.check_step_store),
        Check(steps.check_step_tags),
        Check(steps.check_iteration_end_tags),
        Check(steps.check_listing_variants),
        Check(inputs.check_links),
        Check(inputs.check_unchanged_form),
        Check(inputs.check_form_choices),
        Check(inputs.check_tools),
        Check(modes.check_quiz),
        Check(modes.check_variants),
        Check(modes.check_comparisons),
        Check(pages.check_pages),
        Check(steps.check_pseudocode_coverage, "warning"),
        Check(modes.check_variant_questions, "warning"),
        Check(inputs.check_primary_fields, "warning"),
        Check(frames.check_sentence_style, "warning"),
        Check(frames.check_decimal_marks, "warning"),
        Check(frames.check_picture_changes, "warning"),
        Check(frames.check_reference_cycles, "warning"),
        Check(pages.check_thumbnail, "warning"),
    ),
)


def _record_default_run(spec: RunSpec) -> Run:
    return record_run(spec, Config())


def check_lesson(
    lesson: AnyLesson, *, strict: bool = False, record: Callable[[RunSpec], Run] = _record_default_run
) -> Report:
    """Run every check on a registered `lesson`. `strict` makes warnings errors; `record` may cache runs."""
    report = Report(lesson.slug)
    reported_causes = set()
    is_blocked = False
    with open_site_client() as client:
        subject = Subject(lesson, record, client)
        for stage in STAGES:
            if is_blocked:
                report.blocked_checks += [check.name for check in stage]
                continue
            for check in stage:
                failure = _run_check(check, subject, "error" if strict else check.severity)
                if failure is None:
                    report.passed_checks.append(check.name)
                    continue
                is_blocked |= check.is_prerequisite
                # One bug makes many checks fail alike: only its first failure is reported.
                cause = _identify_cause(failure)
                if cause in reported_causes:
                    report.blocked_checks.append(check.name)
                else:
                    reported_causes.add(cause)
                    report.failures.append(failure)
    return report


def _run_check(check: Check, subject: Subject, severity: Severity) -> Failure | None:
    """Return None if `check` passes. An unexpected exception is an error, whatever `severity` is."""
    subject.location.clear()
    try:
        check.function(subject)
    except Exception as error:
        location = ", ".join(f"{name} {value}" for name, value in subject.location.items())
        if isinstance(error, ContractError):
            return Failure(check.name, severity, location, error.expected, error.actual)
        if isinstance(error, RequestError):
            actual = _describe_rejection(error, subject.lesson)
            return Failure(check.name, "error", location, "parameters that the lesson accepts", actual)
        actual = f"{type(error).__name__}: {error}"
        return Failure(
            check.name, "error", location, "no exception", actual, _format_traceback(error, subject.lesson)
        )
    return None


def _identify_cause(failure: Failure) -> tuple[str, ...]:
    """A key that ignores numbers in the message, such as step indices, and all but the last stack frame."""
    raising_frame = failure.traceback.rpartition('File "')[2]
    return failure.expected, re.sub(r"\d+", "", failure.actual), raising_frame


def _describe_rejection(error: RequestError, lesson: AnyLesson) -> str:
    messages = error.format_messages(lesson.get_localizer("en"))
    return " ".join(f"{name}: {message}" if name else message for name, message in messages.items())


def _format_traceback(error: Exception, lesson: AnyLesson) -> str:
    """The stack frames in the lesson's package, and the frame that raised `error`."""
    *callers, origin = traceback.extract_tb(error.__traceback__)
    lesson_frames = [
        frame for frame in callers if Path(frame.filename).is_relative_to(lesson.package_directory)
    ]
    return "".join(traceback.format_list([*lesson_frames, origin]))
