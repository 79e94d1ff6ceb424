"""Creates the ASGI application: its routes, middleware and error handlers."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from pygments.lexers.python import PythonLexer
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware

from passo.config import Config
from passo.i18n import get_localizer
from passo.panels.base import templates
from passo.panels.macros import compile_macros
from passo.runs.errors import RequestError, ServerBusyError, create_not_found_error
from passo.runs.ownership import ForeignRunError, PeerWorker
from passo.runs.service import RunService
from passo.sdk.registry import RegistryError, get_registry
from passo.web import (
    api,
    assets,
    catalogue,
    exports,
    fragment_links,
    pages,
    socket,
    tables,
    updates,
    worksheet,
)
from passo.web.context import RequestContext
from passo.web.forwarding import Forwarder, ForwardingScope
from passo.web.limits import READ_TIMEOUT_STATUS, UploadBudget

JSON_ERROR_PATHS = ("/api/", "/export/")  # any other path gets an error page
# Lessons and embeds need none of these, and `marks/` has its own environment.
LAZY_TEMPLATE_PREFIXES = (
    "catalogue",
    "data/options",
    "data/preview",
    "lecture",
    "marks/",
    "standalone",
    "worksheet",
)


def create_app(
    config: Config | None = None, worker: PeerWorker | None = None, ports: Sequence[int] = ()
) -> FastAPI:
    """Raises `SystemExit` with a message if a lesson fails to load, or `config` lists an unknown one.

    In a process that has peers, `worker` identifies it, and `ports` has each worker's private port.
    """
    config = config or Config()
    _check_lessons(config)
    service = RunService(config, worker)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        preload_resources()
        app.state.forwarder = Forwarder(ports)
        yield
        service.close()
        await app.state.forwarder.close()

    # No /docs: FastAPI's loads its scripts from another host.
    app = FastAPI(title="Passo", lifespan=lifespan, openapi_url=None, max_body_size=config.max_message_bytes)
    app.state.service, app.state.config = service, config
    if worker:
        app.add_middleware(ForwardingScope, private_port=ports[worker.index])
    app.add_middleware(GZipMiddleware, compresslevel=3)
    app.add_middleware(UploadBudget, config=config)
    # A sandboxed embed has an opaque origin. No response is private to a user, so every origin is allowed.
    app.add_middleware(
        CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["*"]
    )
    for module in (
        assets,
        catalogue,
        pages,
        fragment_links,
        updates,
        api,
        tables,
        socket,
        exports,
        worksheet,
    ):
        app.include_router(module.router)
    app.exception_handler(RequestError)(_handle_request_error)
    app.exception_handler(ForeignRunError)(_handle_foreign_run)
    app.exception_handler(404)(_handle_not_found)
    return app


def _check_lessons(config: Config) -> None:
    try:
        lessons = get_registry().lessons
    except RegistryError as error:
        raise SystemExit(str(error)) from None
    if unknown_slugs := set(config.lessons) - lessons.keys():
        raise SystemExit(
            f"PASSO_LESSONS: no lesson is called {min(unknown_slugs)}. Choose from {', '.join(lessons)}."
        )


def preload_resources() -> None:
    """Load the static files, the main templates and the localizer, so that the first request does not."""
    assets.get_version()
    assets.compress_startup_files()
    for name in templates.list_templates(
        filter_func=lambda name: not name.startswith(LAZY_TEMPLATE_PREFIXES)
    ):
        templates.get_template(name)
    compile_macros()
    get_localizer("en")
    PythonLexer()  # the first instance compiles the regular expressions


async def _handle_request_error(request: Request, error: RequestError) -> Response:
    context = RequestContext(request)
    if request.url.path.removeprefix(context.root_path).startswith(JSON_ERROR_PATHS):
        response = api.create_error_response(error, context.localizer)
    else:
        messages = error.format_messages(context.localizer).values()
        response = context.render_template("error.html", error.status, messages=messages)
    if isinstance(error, ServerBusyError):
        response.headers["Retry-After"] = "1"
    elif error.status == READ_TIMEOUT_STATUS:
        response.headers["Connection"] = "close"
    return response


async def _handle_foreign_run(request: Request, error: ForeignRunError) -> Response:
    forwarder: Forwarder = request.app.state.forwarder
    try:
        return await forwarder.forward_request(error.owner_index, request)
    except RequestError as forwarding_error:
        return await _handle_request_error(request, forwarding_error)


async def _handle_not_found(request: Request, error: HTTPException) -> Response:
    return await _handle_request_error(request, create_not_found_error())
