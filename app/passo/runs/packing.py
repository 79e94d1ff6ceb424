"""Encodes long parameters as text for a link: JSON, compressed with zlib, in URL-safe Base64."""

import base64
import zlib
from collections.abc import Mapping
from typing import Any

import orjson

from passo.i18n import InputError, _
from passo.runs.errors import RequestError

MAX_UNPACKED_BYTES = 16 * 2**20
MAX_JSON_CONTAINERS = 200_000


def parse_json(text: str | bytes) -> Any:
    """Raises `RequestError` above `MAX_JSON_CONTAINERS` lists and objects, as parsing is not preemptible."""
    content = text.encode(errors="replace") if isinstance(text, str) else text
    if content.count(b"[") + content.count(b"{") > MAX_JSON_CONTAINERS:
        message = _("These data have more than {limit} opening brackets.")
        raise RequestError(InputError(message, limit=MAX_JSON_CONTAINERS))
    return orjson.loads(text)


def encode_base64(content: bytes) -> str:
    """URL-safe, without padding."""
    return base64.urlsafe_b64encode(content).decode().rstrip("=")


def pack_params(values: Mapping[str, Any]) -> str:
    return encode_base64(zlib.compress(orjson.dumps(values), 4))


def unpack_params(text: Any) -> dict[str, Any]:
    """The inverse of `pack_params`. Raises `RequestError` if `text` is invalid, truncated or too large."""
    try:
        decompressor = zlib.decompressobj()
        values = parse_json(
            decompressor.decompress(base64.urlsafe_b64decode(text + "=="), MAX_UNPACKED_BYTES)
        )
    except (TypeError, ValueError, zlib.error):
        values = None
    if not isinstance(values, dict) or not decompressor.eof:
        message = _("The data in this link are cut short, damaged or too large. Copy the whole link again.")
        raise RequestError(InputError(message, field="data"))
    return values
