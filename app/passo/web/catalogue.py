"""The catalogue page, its thumbnails, and the example lecture."""

from fastapi import APIRouter, Response
from markupsafe import escape

from passo.catalogue import CORE
from passo.panels.table import Cell, Row
from passo.runs.renderer import RunRenderer
from passo.runs.spec import find_lesson, resolve_run_spec
from passo.runs.step_export import convert_to_plain_text
from passo.web.context import RequestContext, RequestContextDep

router = APIRouter()


@router.get("/")
async def serve_catalogue(context: RequestContextDep) -> Response:
    chapters = [chapter for chapter in context.chapters if chapter.lessons]
    lessons = [lesson for chapter in chapters for lesson in chapter.lessons]
    core_lessons = [lesson for lesson in lessons if lesson.slug in CORE]
    if len(core_lessons) == len(lessons):
        core_lessons = []  # their section would repeat the whole catalogue
    return context.render_template("catalogue.html", chapters=chapters, core_lessons=core_lessons)


@router.get("/lecture")
async def serve_example_lecture(context: RequestContextDep) -> Response:
    return context.render_template("lecture.html")


@router.get("/thumbnails/{slug}.svg")
async def serve_thumbnail(slug: str, context: RequestContextDep) -> Response:
    return await context.get_cached_response(lambda: _render_thumbnail(slug, context))


async def _render_thumbnail(slug: str, context: RequestContext) -> Response:
    """Render the first panel that is not a table, or else the main table."""
    lesson, service = find_lesson(slug), context.service
    spec = resolve_run_spec(lesson, {"preset": lesson.thumbnail_preset, "mode": "single"})
    renderer = await service.get_renderer(spec, context.language)
    index = round(lesson.thumbnail_position * (renderer.frame_count - 1))
    slot = next((slot for slot, panel in renderer.panels.items() if panel.kind != "table"), None)
    if slot is None:
        rows = await service.run_task(lambda: _read_table_rows(renderer, index))
        response = context.render_template("table-thumbnail.svg", rows=rows)
    else:
        marks = (await service.run_task(lambda: renderer.render_frame(index))).panels[slot].marks
        response = context.render_template("thumbnail.svg", panel=renderer.panels[slot], marks=marks)
    response.headers.update({"Content-Type": "image/svg+xml", "Cache-Control": "public, max-age=3600"})
    return response


def _read_table_rows(renderer: RunRenderer, index: int) -> list[tuple[Row, list[str]]]:
    """Each row of the main panel at step `index`, with its cells as plain text."""
    rows = []
    for row in renderer.render_scene(index).panel_states["main"].marks:
        if isinstance(row, Row):
            texts = [cell.text if isinstance(cell, Cell) else cell for cell in row.cells]
            rows.append((row, [convert_to_plain_text(escape(text)) for text in texts]))
    return rows
