"""Renders and gzips a page. The parts that many pages share are rendered and compressed only once."""

import gzip
import struct
import zlib
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup

from passo.panels.base import templates
from passo.web import assets

MAX_CACHED_PARTIALS = 1024
MAX_BYTES_WITH_OPTIONAL_PARTIAL = 39_500  # gzipped; with its headers, the page stays under 40 kB
MIN_PRECOMPRESSED_LENGTH = 4000  # characters; a shorter partial compresses better with its neighbours
PARTIAL_COMPRESSION_LEVEL, PAGE_COMPRESSION_LEVEL = 9, 4
GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"  # RFC 1952: deflate, with no name or timestamp
RAW_DEFLATE_WINDOW_BITS = -zlib.MAX_WBITS


class Partial(NamedTuple):
    html: Markup
    deflated: bytes | None  # byte-aligned deflate blocks that refer to no earlier data


class PageRenderer:
    """Renders one template, with `variables` and the functions `include_cached` and `include_optional`."""

    def __init__(self, template_name: str, variables: Mapping[str, Any]) -> None:
        self._template = templates.get_template(template_name)
        self._variables = variables
        self._deflated_partials: dict[str, bytes] = {}  # by HTML
        self._optional_partials: set[str] = set()

    def render_bytes(self) -> bytes:
        chunks = list(self._generate_chunks())
        if self._optional_partials:
            return gzip.decompress(self._compress_chunks(chunks))  # the gzipped size decides the content
        return "".join(chunks).encode()

    def render_gzipped(self) -> bytes:
        return self._compress_chunks(self._generate_chunks())

    def _compress_chunks(self, page_chunks: Iterable[str]) -> bytes:
        """Return one gzip member, in which each precompressed partial is copied between two full flushes."""
        compressor = zlib.compressobj(PAGE_COMPRESSION_LEVEL, wbits=RAW_DEFLATE_WINDOW_BITS)
        parts, checksum, byte_count = [GZIP_HEADER], 0, 0
        for deflated, chunks in groupby(page_chunks, self._deflated_partials.get):
            texts = list(chunks)
            content = "".join(texts).encode()
            if deflated:
                parts.append(compressor.flush(zlib.Z_FULL_FLUSH))
                page_byte_count = sum(map(len, parts)) + len(deflated)
                if texts[0] in self._optional_partials and page_byte_count > MAX_BYTES_WITH_OPTIONAL_PARTIAL:
                    continue
                parts.append(deflated * len(texts))
            else:
                parts.append(compressor.compress(content))
            checksum, byte_count = zlib.crc32(content, checksum), byte_count + len(content)
        return b"".join([*parts, compressor.flush(), struct.pack("<II", checksum, byte_count)])

    def _generate_chunks(self) -> Iterable[str]:
        return self._template.generate(
            self._variables, include_cached=self._include_cached, include_optional=self._include_optional
        )

    def _include_optional(self, template_name: str, **variables: Hashable) -> Markup:
        """As `_include_cached`, for a precompressed partial at the end of a page that also works without it.

        It is left out if the gzipped page would exceed `MAX_BYTES_WITH_OPTIONAL_PARTIAL`.
        """
        html = self._include_cached(template_name, **variables)
        self._optional_partials.add(html)
        return html

    def _include_cached(self, template_name: str, **variables: Hashable) -> Markup:
        """Render a template that sees only `variables` and `assets`. They must not hold a user's data."""
        partial = _render_partial(template_name, **variables)
        if partial.deflated:
            self._deflated_partials[partial.html] = partial.deflated
        return partial.html


@lru_cache(maxsize=MAX_CACHED_PARTIALS)
def _render_partial(template_name: str, **variables: Hashable) -> Partial:
    html = Markup(templates.get_template(template_name).render(variables, assets=assets))
    if len(html) < MIN_PRECOMPRESSED_LENGTH:
        return Partial(html, None)
    compressor = zlib.compressobj(PARTIAL_COMPRESSION_LEVEL, wbits=RAW_DEFLATE_WINDOW_BITS)
    return Partial(html, compressor.compress(html.encode()) + compressor.flush(zlib.Z_SYNC_FLUSH))
