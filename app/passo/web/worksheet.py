"""Printable worksheets and their answer keys. Each sheet is streamed as soon as it is rendered."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from markupsafe import Markup

from passo.assessment.variants import MAX_VARIANTS
from passo.i18n import InputError, Localizer, _
from passo.panels.base import templates
from passo.runs import quiz
from passo.runs.errors import RequestError
from passo.runs.links import parse_query_string, read_query
from passo.runs.spec import RunSpec, find_lesson, resolve_run_spec
from passo.runs.time_budget import TimeBudget
from passo.sdk.form import CUSTOM_CHOICE
from passo.sdk.lesson import AnyLesson
from passo.web.context import PAGE_HEADERS, RequestContext, RequestContextDep
from passo.web.embed_options import TRUE_VALUES
from passo.web.form import create_controls, get_value_label

router = APIRouter()
QUESTIONS_PER_SHEET = 4
SHEETS_PLACEHOLDER = b"<!-- sheets -->"
TIMEOUT_MESSAGE = _("These sheets need more than {limit} seconds. Ask for fewer variants.")


@dataclass(frozen=True)
class Worksheet:
    spec: RunSpec
    variant_count: int
    is_answer_key: bool

    def format_heading(self, localizer: Localizer) -> str:
        document_type = (
            localizer.format_text("Answer key") if self.is_answer_key else localizer.format_text("Worksheet")
        )
        return f"{localizer.translate(self.spec.lesson.title)} · {document_type}"


@router.api_route("/worksheet/{slug}", methods=["GET", "POST"])
async def download_worksheet(slug: str, context: RequestContextDep) -> Response:
    """Variant n is deterministic, so an answer key that is requested later matches the printed sheets."""
    lesson = find_lesson(slug)
    query = {**context.request.query_params, **await context.read_form()}
    worksheet = await context.service.run_task(lambda: _read_worksheet(lesson, query))
    budget = TimeBudget(context.config.max_export_seconds, TIMEOUT_MESSAGE)
    localizer = context.localizer
    page = await context.service.run_task(
        lambda: context.render_template("worksheet.html", heading=worksheet.format_heading(localizer))
    )
    head, tail = bytes(page.body).split(SHEETS_PLACEHOLDER)
    # Rendered before the response starts, so that its error can set the status.
    first_sheet = await _render_sheet(worksheet, 1, context, budget)

    async def stream_sheets() -> AsyncIterator[bytes]:
        yield head + first_sheet
        try:
            for number in range(2, worksheet.variant_count + 1):
                yield await _render_sheet(worksheet, number, context, budget)
        except RequestError as error:
            cause = " ".join(error.format_messages(localizer).values())
            message = localizer.format_message(
                "Variant {n} and those after it are missing. {cause}", n=number, cause=cause
            )
            yield Markup('<p class="error sheet-error" role="alert">{}</p>').format(message).encode()
        yield tail

    headers = {**PAGE_HEADERS, "X-Accel-Buffering": "no"}
    return StreamingResponse(stream_sheets(), headers=headers, media_type="text/html")


def _read_worksheet(lesson: AnyLesson, query: Mapping[str, str]) -> Worksheet:
    """The run is in `query` itself, or in its field `link`. Raises `RequestError`."""
    query = {**query, **parse_query_string(query.get("link", ""))}
    count_text = query.get("variants", "").strip() or "1"
    if count_text not in map(str, range(1, MAX_VARIANTS + 1)):
        raise RequestError(
            InputError(_("Ask for 1 to {limit} variants."), field="variants", limit=MAX_VARIANTS)
        )
    spec = resolve_run_spec(lesson, read_query(lesson, query) | {"mode": "predict"})
    if count_text != "1" and lesson.create_variant is None:
        raise RequestError(InputError(_("This lesson has no variants. Ask for one sheet."), field="variants"))
    return Worksheet(spec, int(count_text), is_answer_key=query.get("key") in TRUE_VALUES)


async def _render_sheet(
    worksheet: Worksheet, number: int, context: RequestContext, budget: TimeBudget
) -> bytes:
    """Render variant `number`, from 1. A worksheet of one sheet uses the run itself."""
    service, spec = context.service, worksheet.spec
    with budget.charge_tasks():
        if worksheet.variant_count > 1:
            spec = await service.run_task(lambda: worksheet.spec.create_variant(number))
        renderer = await service.get_renderer(spec, context.language)

        def render_html() -> bytes:
            localizer = renderer.localizer
            html = templates.get_template("worksheet-sheet.html").render(
                localizer=localizer,
                heading=worksheet.format_heading(localizer),
                is_answer_key=worksheet.is_answer_key,
                number=number,
                variant_count=worksheet.variant_count,
                settings=_describe_settings(spec, localizer),
                renderer=renderer,
                questions=quiz.render_questions(renderer, range(renderer.frame_count), QUESTIONS_PER_SHEET),
                format_answer=quiz.format_answer,
            )
            return html.encode()

        return await service.run_task(render_html)


def _describe_settings(spec: RunSpec, localizer: Localizer) -> list[str]:
    """List the primary settings as "title: value", because a printed sheet has no form."""
    descriptions = []
    for control in create_controls(spec, localizer, {}):
        has_short_value = control.text not in ("", CUSTOM_CHOICE) and not control.row_count
        if control.is_primary and control.name != "seed" and has_short_value:
            descriptions.append(
                f"{control.title}: {get_value_label(control.text, control.choices, localizer)}"
            )
    return descriptions
