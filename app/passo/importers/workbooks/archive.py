"""Streams the XML of a zipped workbook within fixed bounds on time and memory.

The workbook libraries have no such bounds: they expand a distant cell or a repeated row into a dense grid.
"""

import io
import zipfile
from collections.abc import Iterator
from xml.parsers import expat

from passo.i18n import InputError, _
from passo.importers.lines import NOT_A_TABLE

MAX_XLSX_BYTES, MAX_ODS_BYTES = 64 * 2**20, 160 * 2**20  # unzipped; an ods cell takes more XML
MAX_MEMBERS = 5000
MAX_ELEMENTS = 4_000_000  # 10,000 x 100 cells of three elements each, and their shared strings
MAX_DEPTH = 64
MAX_TAG_BYTES = 2**20  # expat scans an unfinished tag again with each chunk
MAX_DISTINCT_NAMES = 5000  # of elements and attributes, which expat keeps
CHUNK_BYTES = 2**14  # small, so that no call holds the GIL for long
WORKBOOK_TOO_LARGE = _(
    "This workbook is too large: the limit is {size} MB unzipped, or {limit} XML elements. Save only the sheet that you need."
)
# A local name, attributes, and the text since the previous tag. Text before a start tag has the name "".
Element = tuple[str, dict[str, str], str]


class Archive:
    def __init__(self, content: bytes) -> None:
        if content.count(b"PK\x01\x02") > MAX_MEMBERS:  # before zipfile builds an object for each
            raise InputError(NOT_A_TABLE)
        self._zip_file = zipfile.ZipFile(io.BytesIO(content))
        self._paths = {_normalize_path(path): path for path in self._zip_file.namelist()}
        self.is_ods = "content.xml" in self
        self._max_bytes = MAX_ODS_BYTES if self.is_ods else MAX_XLSX_BYTES
        members = self._zip_file.infolist()
        if sum(member.file_size for member in members) > self._max_bytes:
            raise self.create_size_error()
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise InputError(NOT_A_TABLE)  # zipfile does not bound the output of other methods
        # A member can be read more than once, so these count across reads.
        self._element_count = 0
        self._byte_count = 0

    def __contains__(self, path: str) -> bool:
        return _normalize_path(path) in self._paths

    def create_size_error(self) -> InputError:
        return InputError(WORKBOOK_TOO_LARGE, size=self._max_bytes // 2**20, limit=MAX_ELEMENTS)

    def iterate_chunks(self, path: str) -> Iterator[bytes]:
        with self._zip_file.open(self._paths[_normalize_path(path)]) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                self._byte_count += len(chunk)
                if self._byte_count > 2 * self._max_bytes:
                    raise self.create_size_error()
                yield chunk

    def iterate_elements(self, path: str) -> Iterator[Element]:
        """Yields each element of the member `path` at its end tag, so children come before their parent."""
        elements: list[Element] = []
        open_attributes: list[dict[str, str]] = []
        text_parts: list[str] = []

        def handle_start(_name: str, attributes: dict[str, str]) -> None:
            open_attributes.append(attributes)
            if text_parts:
                elements.append(("", {}, "".join(text_parts)))
                text_parts.clear()

        def handle_end(name: str) -> None:
            elements.append((name.rpartition(":")[2], open_attributes.pop(), "".join(text_parts)))
            text_parts.clear()

        def reject_doctype(*_arguments: object) -> None:
            raise InputError(NOT_A_TABLE)  # no workbook has one, and without it there are no entities

        names: dict[str, str] = {}
        parser = expat.ParserCreate(intern=names)
        parser.buffer_text = True
        parser.StartElementHandler = handle_start
        parser.EndElementHandler = handle_end
        parser.CharacterDataHandler = text_parts.append
        parser.StartDoctypeDeclHandler = reject_doctype
        offset = 0
        for chunk in self.iterate_chunks(path):
            parser.Parse(chunk)
            offset += len(chunk)
            self._element_count += len(elements)
            if (
                self._element_count > MAX_ELEMENTS
                or len(open_attributes) > MAX_DEPTH
                or len(names) > MAX_DISTINCT_NAMES
                or offset - parser.CurrentByteIndex > MAX_TAG_BYTES
                or len(text_parts) * CHUNK_BYTES > MAX_TAG_BYTES
            ):
                raise self.create_size_error()
            yield from elements
            elements.clear()
        parser.Parse(b"", True)
        yield from elements


def _normalize_path(path: str) -> str:
    """Some programs write backslashes, or another letter case than their own references."""
    return path.replace("\\", "/").lower()
