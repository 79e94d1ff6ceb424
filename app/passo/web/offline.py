"""Exports a link's run with no server, for `passo export`."""

import asyncio
from collections.abc import Iterator
from urllib.parse import urlsplit

from starlette.requests import Request

from passo.runs.errors import RequestError
from passo.runs.links import parse_query_string
from passo.runs.renderer import Timeline
from passo.web.context import RequestContext
from passo.web.exports import Export, create_export
from passo.web.site import create_app


class InvalidLinkError(Exception):
    """A link cannot be exported. The message is in the link's language."""


def export_link(link: str, file_format: str) -> tuple[str, Iterator[bytes]]:
    """Return the lesson's slug and the chunks of the file. The link's host is never contacted."""
    url = urlsplit(link)
    slug = url.path.rstrip("/").rpartition("/")[2]
    query = parse_query_string(f"{url.query}&{url.fragment}")
    if f"compare/{slug}" in url.path:
        query.setdefault("mode", "compare")
    scope = {
        "type": "http",
        "app": create_app(),
        "headers": [],
        "query_string": url.query.encode(),
        "path_params": {"slug": slug},
    }
    context = RequestContext(Request(scope))

    async def load_export() -> tuple[Export, Timeline]:
        export = await create_export(slug, file_format, query, context)
        return export, await context.service.get_timeline(export.spec, context.language)

    try:
        return slug, _generate_chunks(*asyncio.run(load_export()))
    except RequestError as error:
        raise InvalidLinkError(" ".join(error.format_messages(context.localizer).values())) from None
    finally:
        context.service.close()


def _generate_chunks(export: Export, timeline: Timeline) -> Iterator[bytes]:
    yield export.head
    for index in export.indices:
        yield export.render_line(timeline, index)
    yield export.tail
