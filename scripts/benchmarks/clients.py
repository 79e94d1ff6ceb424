"""Minimal HTTP and websocket clients, so that generating the load leaves a core free for the server."""

import asyncio
import json
import time
import urllib.request
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect

from scripts.benchmarks.measurements import Measurement, compute_p95

TIMEOUT_SECONDS = 120
BLOCK_FRAME_COUNT = 32


@dataclass
class RequestStats:
    durations_ms: list[float] = field(default_factory=list)
    error_count: int = 0

    async def time_request(self, request: Awaitable[Any]) -> None:
        """Await `request` and record its duration, also when it fails."""
        start_time = time.perf_counter()
        try:
            await request
        except (OSError, EOFError):
            self.error_count += 1
        self.record_duration(start_time)

    def record_duration(self, start_time: float) -> None:
        """`start_time` is from `time.perf_counter`."""
        self.durations_ms.append(1000 * (time.perf_counter() - start_time))

    def create_p95_measurement(self, metric: str, case: str, max_ms: float | None) -> Measurement:
        return Measurement(f"{metric}, p95", case, compute_p95(self.durations_ms), "ms", max_ms)

    def create_measurements(self, metric: str, case: str, max_p95_ms: float) -> list[Measurement]:
        return [
            self.create_p95_measurement(metric, case, max_p95_ms),
            Measurement(f"{metric}, errors", case, self.error_count, "", 0),
        ]


class HttpConnection:
    """A keep-alive HTTP/1.1 connection. Responses must have a Content-Length."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def send_request(
        self, path: str, body: str = "", content_type: str = "application/x-www-form-urlencoded"
    ) -> bytes:
        """POST `body`, or GET if it is empty. Return the response body without decompressing it."""
        method = "POST" if body else "GET"
        self._writer.write(
            f"{method} {path} HTTP/1.1\r\nHost: bench\r\nAccept-Encoding: gzip\r\n"
            f"Content-Type: {content_type}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        async with asyncio.timeout(TIMEOUT_SECONDS):
            headers = (await self._reader.readuntil(b"\r\n\r\n")).lower()
            content_length = int(headers.split(b"content-length:")[1].split()[0])
            content = await self._reader.readexactly(content_length)
        status = int(headers.split()[1])
        if status != 200:
            raise ConnectionError(f"{method} {path} returned status {status}; expected 200.")
        return content


@asynccontextmanager
async def connect_http(site_url: str) -> AsyncIterator[HttpConnection]:
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(site_url).port, limit=2**20)
    try:
        yield HttpConnection(reader, writer)
    finally:
        writer.close()


def connect_websocket(site_url: str) -> connect:
    return connect(
        f"{site_url.replace('http', 'ws')}/ws", compression=None, max_size=None, proxy=None, open_timeout=60
    )


async def send_block_request(
    websocket: ClientConnection, slug: str, params: dict[str, Any], start: int, **fields: Any
) -> None:
    """Request the block of frames at step `start`. `fields` override the message's fields."""
    message = {"id": 0, "lesson": slug, "start": start, "count": BLOCK_FRAME_COUNT}
    await websocket.send(json.dumps({**message, **fields, "params": params}))


async def receive_block(websocket: ClientConnection) -> Any:
    """Discard the next block, and return the id of its request."""
    async with asyncio.timeout(TIMEOUT_SECONDS):
        reply = await websocket.recv()
    if isinstance(reply, str):  # blocks are binary, and errors are text
        raise ConnectionError(reply)
    return json.loads(reply[: reply.index(b"\n")])


async def fetch_block(
    websocket: ClientConnection, slug: str, params: dict[str, Any], start: int, **fields: Any
) -> None:
    await send_block_request(websocket, slug, params, start, **fields)
    await receive_block(websocket)


def count_runs(site_url: str) -> int:
    """The runs that the server's workers have computed."""
    return int(json.loads(fetch_text(f"{site_url}/healthz"))["runs"])


def fetch_text(url: str) -> str:
    with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
        return str(response.read().decode())
