"""Exports a run as a standalone HTML page, or its steps as CSV or JSON. The file is streamed in chunks."""

import base64
import time
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from passo.i18n import InputError, _
from passo.runs import step_export
from passo.runs.errors import RequestError, create_not_found_error
from passo.runs.links import read_query, write_link
from passo.runs.renderer import RunRenderer, Timeline
from passo.runs.spec import RunSpec, find_lesson, resolve_run_spec
from passo.runs.time_budget import TimeBudget
from passo.web.context import RequestContext, RequestContextDep
from passo.web.embed_options import EmbedOptions, parse_step_index
from passo.web.player import PlayerState, load_player_state

router = APIRouter()
MEDIA_TYPES: Mapping[str, str] = {"html": "text/html", "csv": "text/csv", "json": "application/json"}
BLOCKS_PLACEHOLDER = b"<!-- blocks -->"
CHUNK_SECONDS = 0.02
ESTIMATE_CHUNK_COUNT = 3
MIN_ESTIMATED_LINES = 50  # a shorter export starts without an estimate of its processor time
TIMEOUT_MESSAGE = _("This export needs more than {limit} seconds. Choose a shorter range.")


@dataclass(frozen=True)
class Export:
    """A file that consists of `head`, a line for each of `indices`, then `tail`.

    It holds no `Timeline`, so a slow reader keeps no run in memory outside the cache.
    """

    spec: RunSpec
    head: bytes
    indices: range
    render_line: Callable[[Any, int], bytes]  # from the spec's `Timeline` and an index
    tail: bytes = b""

    @property
    def line_count(self) -> int:
        return self.head.count(b"\n") + len(self.indices) + self.tail.count(b"\n")

    def render_chunk(self, timeline: Timeline, indices: range) -> list[bytes]:
        """Render the first `indices` for `CHUNK_SECONDS` of processor time, and at least one."""
        lines, deadline = [], time.thread_time() + CHUNK_SECONDS
        for index in indices:
            lines.append(self.render_line(timeline, index))
            if time.thread_time() > deadline:
                break
        return lines

    def estimate_seconds(self, timeline: Timeline) -> float:
        """The processor time for all lines, from the fastest sampled chunk, as the first fills caches."""
        line_seconds = []
        for chunk_index in range(ESTIMATE_CHUNK_COUNT):
            offset = chunk_index * len(self.indices) // ESTIMATE_CHUNK_COUNT
            start_time = time.thread_time()
            lines = self.render_chunk(timeline, self.indices[offset:])
            line_seconds.append((time.thread_time() - start_time) / len(lines))
        return min(line_seconds) * len(self.indices)


async def create_export(
    slug: str, file_format: str, query: Mapping[str, str], context: RequestContext
) -> Export:
    """Record the run in `query` and prepare its export. Raises `RequestError`."""
    lesson, service = find_lesson(slug), context.service
    if file_format not in MEDIA_TYPES:
        raise create_not_found_error()
    spec = await service.run_task(lambda: resolve_run_spec(lesson, read_query(lesson, query)))
    options = EmbedOptions.from_query(query)
    player = await load_player_state(context, spec, parse_step_index(query.get("step")), options)
    timeline, step_range = player.timeline, player.step_range
    if len(step_range) > context.config.max_export_steps:
        message = _("An export can have at most {limit} steps. Choose a shorter range.")
        raise RequestError(InputError(message, field="to", limit=context.config.max_export_steps))
    if file_format == "html":
        return await service.run_task(lambda: _create_html_export(context, spec, player, options))
    if not isinstance(timeline, RunRenderer):
        raise RequestError(InputError(_("A trace is of one run. Open each run alone to export it.")))
    create_step_export = _create_json_export if file_format == "json" else _create_csv_export
    return await service.run_task(lambda: create_step_export(spec, timeline, step_range))


def _create_json_export(spec: RunSpec, renderer: RunRenderer, step_range: range) -> Export:
    render_line = partial(step_export.render_json_line, last_index=step_range[-1])
    return Export(spec, step_export.render_json_head(renderer), step_range, render_line)


def _create_csv_export(spec: RunSpec, renderer: RunRenderer, step_range: range) -> Export:
    columns = step_export.find_csv_columns(renderer, step_range)
    render_line = partial(step_export.render_csv_line, columns=columns)
    return Export(spec, step_export.render_csv_head(renderer, columns), step_range, render_line)


def _create_html_export(
    context: RequestContext, spec: RunSpec, player: PlayerState, options: EmbedOptions
) -> Export:
    """A page with a line for each block that overlaps the playable steps."""
    page = context.render_template(
        "standalone.html",
        localizer=player.timeline.localizer,
        lesson=spec.lesson,
        spec=spec,
        link=write_link(spec),
        player=player,
        options=options,
        is_embedded=True,
        is_standalone=True,
    )
    head, tail = bytes(page.body).split(BLOCKS_PLACEHOLDER)
    step_range, block_length = player.step_range, player.timeline.block_length
    block_starts = range(step_range.start - step_range.start % block_length, step_range.stop, block_length)
    return Export(spec, head, block_starts, _render_block_line, tail)


def _render_block_line(timeline: Timeline, start: int) -> bytes:
    """The block from index `start`, in Base64 in a <script> element."""
    block = base64.b64encode(timeline.render_block(start, timeline.block_length))
    return b'<script type="text/plain" id="block-%d">%s</script>\n' % (start, block)


@router.api_route("/export/{slug}.{file_format}", methods=["GET", "POST"])
async def download_export(slug: str, file_format: str, context: RequestContextDep) -> Response:
    """The query is the run's link. A link that is too long for a URL is posted as a form."""
    service, budget = context.service, TimeBudget(context.config.max_export_seconds, TIMEOUT_MESSAGE)
    with budget.charge_tasks():
        query = dict(context.request.query_params) | await context.read_form()
        export = await create_export(slug, file_format, query, context)
        if len(export.indices) >= MIN_ESTIMATED_LINES:
            timeline = await service.get_timeline(export.spec, context.language)
            if await service.run_task(partial(export.estimate_seconds, timeline)) > budget.remaining_seconds:
                raise RequestError(InputError(TIMEOUT_MESSAGE, field="to", limit=budget.limit_seconds))
    headers = {
        "Content-Disposition": f'attachment; filename="{slug}.{file_format}"',
        "Content-Security-Policy": "sandbox",
        "Passo-Lines": str(export.line_count),
        "X-Accel-Buffering": "no",
    }
    chunks = stream_export(export, context, budget)
    return StreamingResponse(chunks, headers=headers, media_type=MEDIA_TYPES[file_format])


async def stream_export(export: Export, context: RequestContext, budget: TimeBudget) -> AsyncIterator[bytes]:
    """Yield the file's chunks. A `RequestError` aborts the connection, so that no truncated file is saved."""

    async def render_chunk(indices: range) -> list[bytes]:
        with budget.charge_tasks():
            timeline = await context.service.get_timeline(export.spec, context.language)
            return await context.service.run_task(partial(export.render_chunk, timeline, indices), "batch")

    yield export.head
    remaining_indices = export.indices
    while remaining_indices:
        lines = await render_chunk(remaining_indices)
        remaining_indices = remaining_indices[len(lines) :]
        yield b"".join(lines)
    yield export.tail
