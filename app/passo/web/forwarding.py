"""Forwards a request to the worker that owns its run, over that worker's loopback port."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import contextmanager

import aiohttp
from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from yarl import URL

from passo.runs.errors import ServerBusyError
from passo.runs.ownership import allow_forwarding

LOOPBACK_HOST = "127.0.0.1"
# All that a route reads. The forwarding worker handles CORS and the connection.
REQUEST_HEADERS = ("accept-encoding", "accept-language", "content-type", "cookie")
CONNECTION_HEADERS = ("connection", "date", "server", "transfer-encoding")


class ForwardingScope:
    """ASGI middleware that lets an HTTP request be forwarded, unless it came from another worker."""

    def __init__(self, app: ASGIApp, private_port: int) -> None:
        self._app, self._private_address = app, (LOOPBACK_HOST, private_port)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["server"] == self._private_address:
            return await self._app(scope, receive, send)
        with allow_forwarding():
            return await self._app(scope, receive, send)


class Forwarder:
    """A client of the other workers. Its methods raise `ServerBusyError` if the owner has stopped."""

    def __init__(self, ports: Sequence[int]) -> None:
        """Call it in the event loop. `ports` has each worker's private port."""
        self._ports = ports
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),  # the owner applies the time limits
            skip_auto_headers=REQUEST_HEADERS,
            auto_decompress=False,
        )

    async def close(self) -> None:
        await self._session.close()

    async def forward_request(self, owner_index: int, request: Request) -> Response:
        """Return the owner's response to `request`. One of unknown length is streamed."""
        scope = request.scope
        path = scope["raw_path"].decode("latin-1").removeprefix(scope["root_path"])
        headers = {name: request.headers[name] for name in REQUEST_HEADERS if name in request.headers}
        url = self._build_url(owner_index, path, scope["query_string"].decode("latin-1"))
        with _report_stopped_owner():
            reply = await self._session.request(
                request.method, url, headers=headers, data=await request.body()
            )
            reply_headers = _select_reply_headers(reply.headers)
            if reply.content_length is None:
                return StreamingResponse(_stream_body(reply), reply.status, reply_headers)
            return Response(await reply.read(), reply.status, reply_headers)

    async def forward_block_request(self, owner_index: int, text: str | bytes) -> bytes | str:
        """Return the owner's reply, as `handle_block_request` does."""
        with _report_stopped_owner():
            body = text.encode() if isinstance(text, str) else text
            reply = await self._session.post(self._build_url(owner_index, "/frames"), data=body)
            content = await reply.read()
        if not reply.ok:
            raise ServerBusyError
        return content.decode() if reply.content_type == "application/json" else content

    def _build_url(self, owner_index: int, path: str, query: str = "") -> URL:
        port = self._ports[owner_index]
        return URL.build(
            scheme="http", host=LOOPBACK_HOST, port=port, path=path, query_string=query, encoded=True
        )


@contextmanager
def _report_stopped_owner() -> Iterator[None]:
    try:
        yield
    except aiohttp.ClientError:
        raise ServerBusyError from None


def _select_reply_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.lower() not in CONNECTION_HEADERS}


async def _stream_body(reply: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    """If the owner aborts its response, the exception aborts this one too."""
    async with reply:
        async for chunk in reply.content.iter_any():
            yield chunk
