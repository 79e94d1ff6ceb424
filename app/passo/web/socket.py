"""Serves blocks of frames over the websocket, or over HTTP as a fallback. Each request gets one reply."""

import asyncio
import contextlib
import logging
import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import orjson
from fastapi import APIRouter, Request, Response, WebSocket, WebSocketDisconnect
from pydantic import ValidationError
from starlette.datastructures import State

from passo.i18n import InputError, Language, _, get_localizer
from passo.runs.cache import ENTRY_OVERHEAD_BYTES
from passo.runs.errors import RequestError, ServerBusyError
from passo.runs.ownership import ForeignRunError, allow_forwarding
from passo.runs.recorder import PREVIEW_KEY_SUFFIX
from passo.runs.renderer import Timeline
from passo.runs.service import BlockKey, RunService
from passo.runs.spec import find_lesson
from passo.runs.wire import BlockErrorReply, BlockRequest, RequestId
from passo.sdk.lesson import AnyLesson
from passo.web.api import parse_json_object
from passo.web.context import choose_language
from passo.web.limits import TokenBucket

router = APIRouter()
logger = logging.getLogger(__name__)
MAX_REQUESTED_FRAMES = 256
MAX_BACKGROUND_TASKS = 2  # for one socket
# A prefetch is recognised before it is parsed, so that later requests need not wait for it.
PREFETCH_FLAG = re.compile(r'"background": ?true')
MAX_PREFETCH_FLAG_OFFSET = 300  # characters


@router.websocket("/ws")
async def serve_blocks_over_websocket(socket: WebSocket) -> None:
    """Reply to requests in order, except that later requests may overtake a prefetch."""
    await socket.accept()
    state = socket.app.state
    rate_limiter = TokenBucket(state.config.max_socket_rate)
    background_tasks: set[asyncio.Task[None]] = set()

    async def send_reply(text: str | bytes, is_rate_limited: bool) -> None:
        with allow_forwarding():
            reply = await handle_block_request(state, text, is_rate_limited=is_rate_limited)
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # the client has disconnected
            await (socket.send_bytes(reply) if isinstance(reply, bytes) else socket.send_text(reply))

    # At shutdown the pending replies are cancelled, and their clients repeat the requests after reconnecting.
    with contextlib.suppress(WebSocketDisconnect, asyncio.CancelledError):
        while (message := await socket.receive())["type"] == "websocket.receive":
            text = message.get("text") or message.get("bytes") or ""
            is_rate_limited = not rate_limiter.try_acquire()
            is_prefetch = isinstance(text, str) and PREFETCH_FLAG.search(text, 0, MAX_PREFETCH_FLAG_OFFSET)
            if is_prefetch and len(background_tasks) < MAX_BACKGROUND_TASKS:
                task = asyncio.create_task(send_reply(text, is_rate_limited))
                background_tasks.add(task)
                task.add_done_callback(background_tasks.discard)
            else:
                await send_reply(text, is_rate_limited)


@router.post("/frames")
async def serve_block_over_http(request: Request) -> Response:
    reply = await handle_block_request(request.app.state, await request.body())
    if isinstance(reply, bytes):
        return Response(
            reply, media_type="application/octet-stream", headers={"Content-Encoding": "identity"}
        )
    return Response(reply, media_type="application/json")


async def handle_block_request(
    state: State, text: str | bytes, *, is_rate_limited: bool = False
) -> bytes | str:
    """Reply to the `BlockRequest` in `text`.

    Return bytes on success: the request's id as JSON, a newline and the gzipped `Block`. Otherwise return a
    `BlockErrorReply` as JSON text.
    """
    service: RunService = state.service
    request_id: RequestId = None
    localizer = get_localizer("en")
    try:
        content = parse_json_object(text)
        if isinstance(content.get("id"), int | float | str):
            request_id = content["id"]
        localizer = get_localizer(choose_language(str(content.get("lang"))))
        if is_rate_limited:
            raise ServerBusyError(_("This socket has exceeded its request rate limit. Retry after a delay."))
        request = _validate_request(content)
        lesson = find_lesson(request.lesson)
        localizer = lesson.get_localizer(localizer.language)
        key, load_timeline = await _identify_block(service, lesson, request, len(text), localizer.language)
        try:
            block = await service.get_block(
                key, load_timeline, "prefetch" if request.is_prefetch else "interactive"
            )
        except ForeignRunError as error:
            owner_reply: bytes | str = await state.forwarder.forward_block_request(error.owner_index, text)
            if isinstance(owner_reply, str):
                return owner_reply
            _id, _newline, block = owner_reply.partition(b"\n")
            service.cache.put(key, block, len(block) + ENTRY_OVERHEAD_BYTES)
        return orjson.dumps(request_id) + b"\n" + block
    except RequestError as error:
        field, message = next(iter(error.format_messages(localizer).items()))
        reply = BlockErrorReply(
            id=request_id, error=message, field=field, retry=isinstance(error, ServerBusyError)
        )
    except Exception:
        # An exception in one lesson must not close the socket or leave the request without a reply.
        logger.exception("Failed to render a block")
        message = localizer.format_text("Something went wrong on the server while drawing these steps.")
        reply = BlockErrorReply(id=request_id, error=message, field=None, retry=False)
    return orjson.dumps(reply).decode()


def _validate_request(content: dict[str, Any]) -> BlockRequest:
    try:
        return BlockRequest.model_validate(content)
    except ValidationError as error:
        raise RequestError.from_validation_error(error) from None


async def _identify_block(
    service: RunService, lesson: AnyLesson, request: BlockRequest, message_length: int, language: Language
) -> tuple[BlockKey, Callable[[], Awaitable[Timeline]]]:
    """Return the block's cache key, and a function that loads its timeline and checks `request.start`."""
    if request.timeline_key is not None:
        timeline_key = request.timeline_key
        get_timeline = partial(_get_cached_timeline, service, lesson, timeline_key)
    else:
        spec = await service.get_spec(lesson, request.params, message_length)
        if request.is_preview and lesson.has_preview(spec.problem):
            timeline_key, get_timeline = spec.key + PREVIEW_KEY_SUFFIX, partial(service.get_preview, spec)
        else:
            timeline_key, get_timeline = spec.timeline_key, partial(service.get_timeline, spec)

    async def load_timeline() -> Timeline:
        timeline = await get_timeline(language)
        if request.start >= timeline.frame_count:
            raise RequestError(
                InputError(_("This must be less than {lt}."), field="start", lt=timeline.frame_count)
            )
        return timeline

    count = min(request.count, MAX_REQUESTED_FRAMES)
    return BlockKey(lesson.slug, timeline_key, language, request.start, count), load_timeline


async def _get_cached_timeline(
    service: RunService, lesson: AnyLesson, timeline_key: str, language: Language
) -> Timeline:
    timeline = service.find_timeline(timeline_key, language)
    if timeline is None or timeline.run.lesson is not lesson:
        message = _("This run is not in the cache. Send “params” instead of “run”.")
        raise RequestError(InputError(message, field="run"))
    return timeline
