"""The JSON API."""

from collections.abc import Iterable
from typing import Any

import orjson
from fastapi import APIRouter, Response

from passo.i18n import InputError, Language, Localizer, _
from passo.runs import wire
from passo.runs.errors import RequestError
from passo.runs.packing import parse_json
from passo.runs.spec import find_lesson, resolve_run_spec
from passo.sdk.lesson import AnyLesson, Preset
from passo.web.context import RequestContextDep

router = APIRouter()


def create_json_response(content: Any, status: int = 200) -> Response:
    return Response(wire.encode_strict_json(content), status, media_type="application/json")


def create_error_response(error: RequestError, localizer: Localizer) -> Response:
    messages = error.format_messages(localizer)
    detail = [wire.FieldError(field=field, message=message) for field, message in messages.items()]
    return create_json_response(wire.ErrorReply(detail=detail), error.status)


def parse_json_object(text: str | bytes) -> dict[str, Any]:
    """Raises `RequestError` if `text` is not a JSON object."""
    try:
        content = parse_json(text)
    except orjson.JSONDecodeError as error:
        raise RequestError(InputError(_("This is not valid JSON: {reason}"), reason=str(error))) from None
    if not isinstance(content, dict):
        raise RequestError(InputError(_("This should be a JSON object.")))
    return content


@router.get("/healthz")
async def get_health(context: RequestContextDep) -> Response:
    return create_json_response({"status": "ok", "runs": context.service.recorded_run_count})


@router.get("/api/lessons")
async def list_lessons(context: RequestContextDep) -> Response:
    def create_response() -> Response:
        lessons = [lesson for chapter in context.chapters for lesson in chapter.lessons]
        return create_json_response([_summarize_lesson(lesson, context.language) for lesson in lessons])

    return await context.get_cached_response(lambda: context.service.run_task(create_response))


@router.post("/api/lessons/{slug}/run")
async def run_lesson(slug: str, context: RequestContextDep) -> Response:
    """The body is a JSON object of parameters, or is empty for the default run."""
    lesson, service = find_lesson(slug), context.service
    body = await context.request.body() or b"{}"
    spec = await service.run_task(lambda: resolve_run_spec(lesson, parse_json_object(body)))
    run = await service.get_run(spec)
    summary = wire.RunSummary(
        steps=len(run.steps), ending=run.result.termination_reason, result=run.result.values
    )
    return await service.run_task(lambda: create_json_response(summary))


def _summarize_lesson(lesson: AnyLesson, language: Language) -> wire.LessonSummary:
    localizer = lesson.get_localizer(language)
    return wire.LessonSummary(
        slug=lesson.slug,
        title=localizer.translate(lesson.title),
        presets=_summarize_presets(lesson.presets, localizer),
        pairs=_summarize_presets(lesson.comparison_presets, localizer),
        schema=lesson.params_type.model_json_schema(),
    )


def _summarize_presets(presets: Iterable[Preset], localizer: Localizer) -> list[wire.PresetSummary]:
    return [
        wire.PresetSummary(name=preset.name, title=localizer.translate(preset.title)) for preset in presets
    ]
