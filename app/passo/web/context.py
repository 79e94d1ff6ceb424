"""What every route needs: the request's language and theme, the site's URLs, templates and the page cache."""

import gzip
import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse

from passo.config import Config
from passo.i18n import LANGUAGES, Language, get_localizer
from passo.runs.cache import CacheKey
from passo.runs.links import parse_query_string, read_link, read_query
from passo.runs.ownership import ForeignRunError
from passo.runs.service import RunService
from passo.runs.spec import RunSpec
from passo.sdk.lesson import AnyLesson
from passo.sdk.registry import Chapter, get_registry
from passo.web import assets
from passo.web.embed_options import SPEEDS
from passo.web.forwarding import Forwarder
from passo.web.rendering import PageRenderer

LANGUAGES_BY_CODE = {language[:2]: language for language in LANGUAGES}
THEMES = ("light", "dark", "transparent", "transparent-dark")
MAX_INLINE_BODY_BYTES = 16 * 1024
MAX_INLINE_LINK_LENGTH = 1000  # characters that are parsed in the event loop
RESPONSE_OVERHEAD_BYTES = 2000
# No frame-ancestors: any value of it would keep embeds out of decks that are opened from a file.
PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; font-src 'self' data:; frame-src 'self'; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; base-uri 'none'; form-action 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
    "vary": "Accept-Language, Cookie",
}
GZIP_HEADERS = {"content-encoding": "gzip", "vary": f"{PAGE_HEADERS['vary']}, Accept-Encoding"}


@dataclass
class ResponseKey(CacheKey[Response]):
    path: str
    query_string: bytes
    body_digest: bytes
    language: Language
    theme: str | None


def choose_language(*preferred_languages: str) -> Language:
    """Return the first supported language, or English. Tags are compared by their first two letters."""
    for tag in preferred_languages:
        if language := LANGUAGES_BY_CODE.get(tag.strip()[:2].lower()):
            return language
    return "en"


class RequestContext:
    """One HTTP request. Templates receive it as `context`."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.service: RunService = request.app.state.service
        self.config: Config = request.app.state.config
        self.root_path: str = request.scope.get("root_path", "")
        query = request.query_params
        self.language = choose_language(
            query.get("lang", ""),
            self.config.language or "",
            *request.headers.get("accept-language", "").split(","),
        )
        # On a lesson's route, the localizer includes that lesson's catalogue.
        lesson = get_registry().lessons.get(request.path_params.get("slug", ""))
        self.localizer = lesson.get_localizer(self.language) if lesson else get_localizer(self.language)
        theme = query.get("theme") or request.cookies.get("theme")
        self.theme = theme if theme in THEMES else None
        self.accepts_gzip = "gzip" in request.headers.get("accept-encoding", "")

    @property
    def chapters(self) -> list[Chapter]:
        """The chapters, with only the lessons that `Config.lessons` lists. The others still open by URL."""
        registry = get_registry()
        listed_slugs = self.config.lessons or registry.lessons
        return [
            replace(chapter, lessons=[lesson for lesson in chapter.lessons if lesson.slug in listed_slugs])
            for chapter in registry.chapters
        ]

    def build_url(self, path: str, **query: str | None) -> str:
        """The URL of `path`, with the request's `lang` if any. It has no scheme, as a proxy may add TLS."""
        inherited_query = {"lang": self.language} if "lang" in self.request.query_params else {}
        query_string = urlencode({name: value for name, value in (inherited_query | query).items() if value})
        return f"{self.root_path}{path}?{query_string}".rstrip("?")

    def build_current_url(self, **changes: object) -> str:
        """A relative URL with the request's query, updated by `changes`."""
        return f"?{urlencode({**self.request.query_params, **changes})}"

    async def read_form(self) -> dict[str, str]:
        """Return the fields of a URL-encoded body. A large body is parsed in a task, off the event loop."""
        body = await self.request.body()

        def parse_body() -> dict[str, str]:
            return parse_query_string(body.decode(errors="replace"))

        return await self.service.run_task(parse_body) if len(body) > MAX_INLINE_BODY_BYTES else parse_body()

    async def read_link(self, lesson: AnyLesson, link: str) -> RunSpec:
        """Validate a `Link.query_string`, or raise `RequestError`. A short link's spec is cached."""
        if len(link) > MAX_INLINE_LINK_LENGTH:
            return await self.service.run_task(lambda: read_link(lesson, link))
        return await self.service.get_spec(lesson, read_query(lesson, parse_query_string(link)), len(link))

    def translate_chapter_text(self, chapter: Chapter, message: str) -> str:
        """Translate a chapter's title or keywords, from Passo's catalogues or else those of its lessons."""
        localizers = [lesson.get_localizer(self.language) for lesson in chapter.lessons]
        for localizer in (get_localizer(self.language), *localizers):
            if (translation := localizer.translate(message)) != message:
                return translation
        return message

    async def get_cached_response(
        self, create_response: Callable[[], Awaitable[Response]], request_body: bytes = b""
    ) -> Response:
        """Return the response of `create_response`, gzipped and cached by URL, body, language and theme.

        The cache is bypassed for a client that does not accept gzip, and drops a server error or a
        "no-store" response. It also keeps the response of another worker that owns the run.
        """
        if not self.accepts_gzip:
            return await create_response()

        async def create_compressed_response() -> Response:
            try:
                response = await create_response()
            except ForeignRunError as error:
                forwarder: Forwarder = self.request.app.state.forwarder
                response = await forwarder.forward_request(error.owner_index, self.request)
            if "content-encoding" in response.headers:
                return response
            body = await self.service.run_task(lambda: gzip.compress(response.body, 6, mtime=0))
            headers = {**response.headers, **GZIP_HEADERS, "content-length": str(len(body))}
            return Response(body, response.status_code, headers)

        scope, cache = self.request.scope, self.service.cache
        body_digest = hashlib.sha256(request_body).digest()
        key = ResponseKey(scope["path"], scope["query_string"], body_digest, self.language, self.theme)
        response = await cache.get_or_compute(
            key,
            create_compressed_response,
            lambda response: len(response.body) + len(key.query_string) + RESPONSE_OVERHEAD_BYTES,
        )
        if (
            response.headers.get("cache-control") == "no-store"
            or response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR
        ):
            cache.delete(key)
        # A copy, because middleware adds to its headers.
        return Response(response.body, response.status_code, response.headers)

    def render_template(
        self, template: str, status: int = 200, *, allow_gzip: bool = False, **variables: Any
    ) -> HTMLResponse:
        """Render `template` with `variables`, which override those that every page has.

        With `allow_gzip`, the body is compressed if the client accepts that.
        """
        default_variables = {
            "context": self,
            "localizer": self.localizer,
            "static": f"{self.root_path}/static/{assets.get_version()}",
            "assets": assets,
            "speeds": SPEEDS,
            "is_embedded": False,  # an embed, or an exported page
            "is_standalone": False,  # an exported page, which has no server
            "is_update": False,  # a fragment that htmx swaps into a page
            "editor_state": None,
            "initial_frames": "",
        }
        renderer = PageRenderer(template, default_variables | variables)
        if allow_gzip and self.accepts_gzip:
            return HTMLResponse(renderer.render_gzipped(), status, PAGE_HEADERS | GZIP_HEADERS)
        return HTMLResponse(renderer.render_bytes(), status, PAGE_HEADERS)


async def _create_request_context(request: Request) -> RequestContext:
    """A coroutine, because FastAPI would call a plain function in a thread."""
    return RequestContext(request)


RequestContextDep = Annotated[RequestContext, Depends(_create_request_context)]
