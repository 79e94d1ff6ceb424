"""Requests pages from the ASGI application in process, with no socket and no HTTP library."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager

from fastapi import FastAPI
from starlette.types import Message

from passo.config import Config
from passo.devtools.contract.report import ContractError
from passo.web.site import create_app


class SiteClient:
    def __init__(self, app: FastAPI, runner: asyncio.Runner) -> None:
        self._app = app
        self._runner = runner

    def get_page(self, path: str, query: str) -> str:
        """The response's body. Raises `ContractError` unless the status is 200, and a route's exception."""
        start, *body_messages = self._runner.run(self._send_request(path, query))
        if start["status"] != 200:
            raise ContractError(f"status 200 for {path}?{query}", str(start["status"]))
        return b"".join(message.get("body", b"") for message in body_messages).decode()

    async def _send_request(self, path: str, query: str) -> list[Message]:
        requests: asyncio.Queue[Message] = asyncio.Queue()
        requests.put_nowait({"type": "http.request", "body": b""})
        responses: list[Message] = []

        async def collect_response(message: Message) -> None:
            responses.append(message)

        scope = {
            "type": "http",
            "method": "GET",
            "path": path,
            "query_string": query.encode(),
            "headers": [(b"host", b"localhost")],
        }
        await self._app(scope, requests.get, collect_response)
        return responses


@contextmanager
def open_site_client() -> Iterator[SiteClient]:
    """Start an application that serves every installed lesson, and shut it down on exit."""
    app, lifespan = create_app(Config(lessons=[])), AsyncExitStack()
    with asyncio.Runner() as runner:
        runner.run(lifespan.enter_async_context(app.router.lifespan_context(app)))
        try:
            yield SiteClient(app, runner)
        finally:
            runner.run(lifespan.aclose())
