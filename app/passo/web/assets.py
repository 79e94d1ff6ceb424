"""Static files, compressed once and served under a hash of their content so that browsers cache them."""

import base64
import gzip
import hashlib
import mimetypes
from dataclasses import dataclass
from functools import cache

from fastapi import APIRouter, HTTPException, Request, Response
from markupsafe import Markup

from passo.paths import STATIC_DIRECTORY
from passo.runs.cache import CacheKey

router = APIRouter()
# Font file -> its CSS unicode-range.
FONTS = {"vendor/inter-latin.woff2": "U+0-36F,U+400-FFFF", "vendor/inter-greek.woff2": "U+370-3FF"}
STARTUP_FILES = ("dist/editor.js", "dist/embed.js", "vendor/htmx.js", "icon.svg")
EARLY_LINK_SCRIPT = "dist/early-link-request.js"
EARLY_PLAYER_SCRIPT = "dist/early-player.js"


@dataclass
class GzippedFileKey(CacheKey[bytes]):
    name: str


@cache
def _load_files() -> dict[str, bytes]:
    """Map the path of each file under `STATIC_DIRECTORY`, relative to it, to its content."""
    paths = sorted(path for path in STATIC_DIRECTORY.rglob("*") if path.is_file())
    return {path.relative_to(STATIC_DIRECTORY).as_posix(): path.read_bytes() for path in paths}


@cache
def get_version() -> str:
    """Return the content hash that appears in every static URL."""
    return hashlib.blake2b(b"".join(_load_files().values()), digest_size=6).hexdigest()


@cache
def compress_startup_files() -> dict[str, bytes]:
    """Gzip `STARTUP_FILES`, so that no request for one waits for a task."""
    return {name: gzip.compress(_load_files()[name], mtime=0) for name in STARTUP_FILES}


@cache
def inline_styles(*names: str) -> Markup:
    """Concatenate compiled stylesheets for a `<style>` element, which saves a render-blocking request."""
    return Markup("".join(_load_files()[f"dist/css/{name}.css"].decode() for name in names))


def inline_script(name: str) -> Markup:
    """Return a bundle for a `<script>` element. esbuild has already escaped any `</script` in it."""
    return Markup(_load_files()[name].decode())


@cache
def get_script_hash(name: str) -> str:
    """The Content Security Policy source that allows `inline_script(name)`."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(_load_files()[name]).digest()).decode()}'"


def create_data_url(name: str) -> str:
    media_type = mimetypes.guess_type(name)[0] or "font/woff2"
    return f"data:{media_type};base64,{base64.b64encode(_load_files()[name]).decode()}"


@router.get("/reveal-plugin.js")
async def serve_reveal_plugin(request: Request) -> Response:
    """Slide decks store this URL, so it has no content hash."""
    return await _create_file_response("js/reveal-plugin.js", request, is_immutable=False)


async def serve_static_file(request: Request) -> Response:
    is_current_version = request.path_params["version"] == get_version()
    return await _create_file_response(request.path_params["name"], request, is_immutable=is_current_version)


# A plain Starlette route skips FastAPI's parameter validation, for the most frequent kind of request.
router.add_route("/static/{version}/{name:path}", serve_static_file, methods=["GET"])


async def _create_file_response(name: str, request: Request, *, is_immutable: bool) -> Response:
    if name not in _load_files():
        raise HTTPException(404)
    content, service = _load_files()[name], request.app.state.service
    headers = {
        "Cache-Control": "public, max-age=31536000, immutable" if is_immutable else "no-cache",
        "Vary": "Accept-Encoding",
    }
    if name.endswith(".woff2"):
        headers["Content-Encoding"] = "identity"  # compressed already
    elif "gzip" in request.headers.get("accept-encoding", ""):
        content = compress_startup_files().get(name) or await service.cache.get_or_compute(
            GzippedFileKey(name),
            lambda: service.run_task(lambda: gzip.compress(_load_files()[name], 6, mtime=0)),
            len,
        )
        headers["Content-Encoding"] = "gzip"
    return Response(content, headers=headers, media_type=mimetypes.guess_type(name)[0])
