"""Reads uploaded tables, for the API and for the data dialog. Nothing of an upload is stored."""

from fastapi import APIRouter, Response

from passo.i18n import InputError
from passo.importers import ReadReport, read_sheet
from passo.importers.options import parse_options
from passo.importers.workbooks import is_workbook
from passo.runs import wire
from passo.runs.errors import RequestError, create_not_found_error
from passo.runs.links import read_link
from passo.runs.scheduler import Priority
from passo.runs.spec import MAX_INTEGER_DIGITS, find_lesson
from passo.web.api import create_json_response
from passo.web.context import RequestContextDep
from passo.web.table_preview import build_table_preview

router = APIRouter()
MAX_INTERACTIVE_FILE_BYTES = 100_000


@router.post("/api/tables")
async def read_table(context: RequestContextDep) -> Response:
    """The body is the file, and the query has the import options."""
    content = await context.request.body()

    def create_response() -> Response:
        report = ReadReport()
        try:
            sheet = read_sheet(content, parse_options(context.request.query_params.multi_items()), report)
        except InputError as error:
            raise RequestError(error) from None
        table = wire.ImportedTable(
            columns=[column.name for column in sheet.columns],
            rows=list(zip(*(column.values for column in sheet.columns), strict=True)),
            notes=[note.format_text(context.localizer) for note in report.notes],
        )
        return create_json_response(table)

    return await context.service.run_task(create_response, _choose_priority(content))


@router.post("/lessons/{slug}/table")
async def preview_table(slug: str, context: RequestContextDep) -> Response:
    """Render the data dialog's preview. The browser sends the file again whenever an option changes.

    The body starts with `link_bytes` bytes of the current run's link, which can be too long for a URL.
    """
    lesson, query = find_lesson(slug), context.request.query_params
    if (data_import := lesson.data_import) is None:
        raise create_not_found_error()
    body = await context.request.body()
    link_length_text = query.get("link_bytes", "")[:MAX_INTEGER_DIGITS]
    link_length = int(link_length_text) if link_length_text.isdecimal() else 0
    link, content = body[:link_length].decode(errors="replace"), body[link_length:]

    def create_response() -> Response:
        preview = build_table_preview(data_import, read_link(lesson, link), content, query, context.localizer)
        return context.render_template("data/preview.html", preview=preview, query=query)

    return await context.service.run_task(create_response, _choose_priority(content))


def _choose_priority(content: bytes) -> Priority:
    """A workbook is always batch work, because its compressed size does not predict its parsing time."""
    return "batch" if len(content) > MAX_INTERACTIVE_FILE_BYTES or is_workbook(content) else "interactive"
