"""Closes a connection whose client has stopped reading, which would keep its reply in memory for ever."""

import asyncio
from typing import Any, ClassVar

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from passo.config import Config


class WriteTimeoutProtocol(asyncio.Protocol):
    """Aborts the transport if its full write buffer does not shrink in `timeout_seconds`."""

    # uvicorn instantiates a protocol by its import path, so the setting comes from the environment.
    timeout_seconds: ClassVar[float] = Config().io_timeout_seconds
    transport: Any
    _write_timer: asyncio.TimerHandle | None = None

    def pause_writing(self) -> None:
        super().pause_writing()
        self._start_write_timer()

    def resume_writing(self) -> None:
        self._cancel_write_timer()
        super().resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._cancel_write_timer()
        super().connection_lost(exc)

    def _start_write_timer(self) -> None:
        self._write_timer = asyncio.get_running_loop().call_later(
            self.timeout_seconds, self._check_write_progress, self.transport.get_write_buffer_size()
        )

    def _cancel_write_timer(self) -> None:
        if self._write_timer:
            self._write_timer.cancel()

    def _check_write_progress(self, previous_buffer_size: int) -> None:
        if self.transport.get_write_buffer_size() < previous_buffer_size:
            self._start_write_timer()
        else:
            self.transport.abort()


class HttpProtocol(WriteTimeoutProtocol, HttpToolsProtocol):
    pass


class WebSocketProtocol(WriteTimeoutProtocol, WebSocketsSansIOProtocol):
    pass
