"""Limits on request rates and uploads. None is per IP address, because a whole class may share one."""

import asyncio
import time
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from passo.config import Config
from passo.i18n import InputError, _
from passo.runs.errors import RequestError, ServerBusyError

SMALL_BODY_BYTES = 64 * 1024  # a body up to this size is not charged to the budget
MIN_PROGRESS_BYTES = 16 * 1024  # of a body, in each `io_timeout_seconds`
READ_TIMEOUT_STATUS = 408


class TokenBucket:
    """Allows `rate` requests per second on average, and bursts of twice as many."""

    def __init__(self, rate: float) -> None:
        self._rate, self._capacity = rate, 2 * rate
        self._token_count, self._refill_time = self._capacity, time.monotonic()

    def try_acquire(self) -> bool:
        """Take a token if there is one, and return whether there was."""
        now = time.monotonic()
        self._token_count = min(self._capacity, self._token_count + (now - self._refill_time) * self._rate)
        self._refill_time = now
        if self._token_count < 1:
            return False
        self._token_count -= 1
        return True


@dataclass(eq=False)
class Upload:
    """The state of one request body."""

    deadline: float  # in the event loop's time
    byte_count: int = 0
    byte_count_at_renewal: int = 0  # when `deadline` was last extended
    is_complete: bool = False
    is_evicted: bool = False
    timeout: asyncio.Timeout | None = None  # while it waits for the client


class UploadBudget:
    """Bounds the memory that request bodies take, and the time that they take to arrive.

    A body is charged for the bytes received, not the length declared, until its response ends. Over the
    budget, the largest incomplete body is rejected, so slow uploads cannot block a smaller one.
    """

    def __init__(self, app: ASGIApp, config: Config) -> None:
        self._app, self._config = app, config
        self._large_uploads: set[Upload] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        upload = Upload(self._compute_deadline())

        async def receive_within_limits() -> Message:
            return await (receive() if upload.is_complete else self._receive_chunk(upload, receive))

        try:
            return await self._app(scope, receive_within_limits, send)
        finally:
            self._large_uploads.discard(upload)

    def _compute_deadline(self) -> float:
        return asyncio.get_running_loop().time() + self._config.io_timeout_seconds

    async def _receive_chunk(self, upload: Upload, receive: Receive) -> Message:
        try:
            async with asyncio.timeout_at(upload.deadline) as upload.timeout:
                message = await receive()
        except TimeoutError:
            if upload.is_evicted:
                raise ServerBusyError from None
            error = InputError(_("The upload stalled. Check the connection and try again."))
            raise RequestError(error, status=READ_TIMEOUT_STATUS) from None
        finally:
            upload.timeout = None
        upload.byte_count += len(message.get("body", b""))
        if upload.byte_count - upload.byte_count_at_renewal >= MIN_PROGRESS_BYTES:
            upload.byte_count_at_renewal, upload.deadline = upload.byte_count, self._compute_deadline()
        if upload.byte_count > SMALL_BODY_BYTES and not upload.is_evicted:
            self._large_uploads.add(upload)
            self._evict_over_budget()
        if upload.is_evicted:
            raise ServerBusyError
        upload.is_complete = not message.get("more_body")
        return message

    def _evict_over_budget(self) -> None:
        """Evict the largest uploads, incomplete ones first, until the rest fit. The last is never evicted."""
        uploads = self._large_uploads
        while (
            len(uploads) > 1 and sum(upload.byte_count for upload in uploads) > self._config.max_upload_bytes
        ):
            largest = max(uploads, key=lambda upload: (not upload.is_complete, upload.byte_count))
            uploads.remove(largest)
            largest.is_evicted = True
            if largest.timeout and not largest.timeout.expired():
                largest.timeout.reschedule(0)
