"""Opens a link whose data are in its fragment, which static/js/early-link-request.js posts."""

from fastapi import APIRouter, Response

from passo.runs.links import read_query
from passo.runs.packing import encode_base64
from passo.runs.spec import find_lesson, resolve_run_spec
from passo.sdk.lesson import AnyLesson
from passo.web.context import RequestContext, RequestContextDep
from passo.web.embed_options import EmbedOptions, parse_step_index
from passo.web.pages import UPDATE_TEMPLATE, LessonPage
from passo.web.player import load_timeline

router = APIRouter()
DATA_PLACEHOLDER = b"<!--data-->"  # no user's text can render as this, because "<" is escaped


@router.post("/links/{slug}")
async def open_link(slug: str, context: RequestContextDep) -> Response:
    """The query is the page's, with `embedded` for an embed, and the body is the fragment's decoded `data`.

    The response is an update, as for a posted form, with `DATA_PLACEHOLDER` for that `data`.
    """
    lesson, body = find_lesson(slug), await context.request.body()
    return await context.get_cached_response(lambda: _render_link(context, lesson, body), body)


async def _render_link(context: RequestContext, lesson: AnyLesson, body: bytes) -> Response:
    query, posted_data = context.request.query_params, encode_base64(body)
    is_embedded, requested_step = bool(query.get("embedded")), parse_step_index(query.get("step"))
    options = EmbedOptions.from_query(query) if is_embedded else EmbedOptions()
    spec = await context.service.run_task(
        lambda: resolve_run_spec(lesson, read_query(lesson, query) | {"data": posted_data})
    )
    timeline = await load_timeline(context, spec, requested_step, allow_preview=not is_embedded)
    page = LessonPage(spec, timeline, requested_step, options, is_embedded)
    return await context.service.run_task(lambda: _render_without_data(page, context, posted_data))


def _render_without_data(page: LessonPage, context: RequestContext, posted_data: str) -> Response:
    """Data that another program packed differ from the link that Passo writes, which is then sent whole."""
    if posted_data != page.link.params.get("data"):
        return page.render_template(UPDATE_TEMPLATE, context)
    response = page.render_template(UPDATE_TEMPLATE, context, allow_gzip=False)
    body = bytes(response.body).replace(posted_data.encode(), DATA_PLACEHOLDER)
    return Response(body, headers={**response.headers, "content-length": str(len(body))})
