"""The pages that open a link: a lesson, a comparison and an embed."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from markdown_it import MarkdownIt
from markupsafe import Markup

from passo.i18n import Language
from passo.problems.table import MAX_COLUMNS, MAX_ROWS
from passo.runs import wire
from passo.runs.errors import RequestError, ServerBusyError
from passo.runs.links import DATA_IN_FRAGMENT, Link, read_query, write_link
from passo.runs.renderer import Timeline
from passo.runs.spec import RunSpec, find_lesson, resolve_run_spec
from passo.sdk.lesson import AnyLesson
from passo.sdk.registry import get_registry
from passo.web import assets
from passo.web.context import RequestContext, RequestContextDep
from passo.web.embed_options import EmbedOptions, parse_step_index
from passo.web.form import create_controls
from passo.web.player import create_player_state, load_timeline

router = APIRouter()
LESSON_TEMPLATE, UPDATE_TEMPLATE = "lesson.html", "update.html"


class UploadLimits(NamedTuple):
    rows: int
    columns: int
    bytes: int


@dataclass(frozen=True)
class LessonPage:
    """The content of a lesson's page, of an embed, or of an update to either."""

    spec: RunSpec
    timeline: Timeline | None = None  # None if the page has only the form
    requested_step: int = 0
    options: EmbedOptions = field(default_factory=EmbedOptions)
    is_embedded: bool = False
    error: RequestError | None = None
    rejected_values: Mapping[str, str] = field(default_factory=dict)  # shown in the form, with `error`
    notices: Sequence[str] = ()
    editor_state: wire.EditorState | None = None
    should_keep_form: bool = False  # in an update: replace only the run
    # Set if the link's data are in its fragment: the query that the browser adds when it posts that link.
    pending_link_query: str = ""
    pending_link_url: str = ""  # with `pending_link_query`: where the page first posts the fragment

    @cached_property
    def link(self) -> Link:
        return write_link(self.spec)

    async def render_response(self, template: str, context: RequestContext) -> Response:
        """Render the frame and `template`, and compress the result, all in one task."""
        return await context.service.run_task(lambda: self.render_template(template, context))

    def render_template(self, template: str, context: RequestContext, *, allow_gzip: bool = True) -> Response:
        """Call it in a task."""
        lesson, player, controls = self.spec.lesson, None, []
        if self.timeline:
            player = create_player_state(self.spec, self.timeline, self.requested_step, self.options)
        if not self.should_keep_form and not self.pending_link_query:
            controls = create_controls(self.spec, context.localizer, self.rejected_values)
        initial_frames = player.serialize_initial_frames() if player and template != UPDATE_TEMPLATE else ""
        # The early player has no quiz, so it would step past a question.
        allow_early_player = template == LESSON_TEMPLATE and bool(initial_frames) and not self.spec.is_quiz
        response = context.render_template(
            template,
            self.error.status if self.error else 200,
            allow_gzip=allow_gzip,
            lesson=lesson,
            chapter=get_registry().find_chapter(lesson.slug),
            notes=_render_notes(lesson.slug, context.language),
            limits=UploadLimits(MAX_ROWS, MAX_COLUMNS, context.config.max_message_bytes),
            spec=self.spec,
            link=self.link,
            controls=controls,
            errors=self.error.format_messages(context.localizer) if self.error else {},
            notices=self.notices,
            player=player,
            options=self.options,
            is_embedded=self.is_embedded,
            editor_state=self.editor_state,
            should_keep_form=self.should_keep_form,
            pending_link_query=self.pending_link_query,
            pending_link_url=self.pending_link_url,
            initial_frames=initial_frames,
            allow_early_player=allow_early_player,
        )
        if self.timeline and self.timeline.run.is_preview:
            response.headers["cache-control"] = "no-store"
        if self.pending_link_url:
            _allow_inline_script(response, assets.EARLY_LINK_SCRIPT)
        if allow_early_player:
            _allow_inline_script(response, assets.EARLY_PLAYER_SCRIPT)
        return response


def _allow_inline_script(response: Response, script_name: str) -> None:
    response.headers["content-security-policy"] = response.headers["content-security-policy"].replace(
        "script-src", f"script-src {assets.get_script_hash(script_name)}"
    )


@router.get("/lessons/{slug}")
async def serve_lesson(slug: str, context: RequestContextDep) -> Response:
    return await _serve_link(context, find_lesson(slug))


@router.get("/compare/{slug}")
async def serve_comparison(slug: str, context: RequestContextDep) -> Response:
    return await _serve_link(context, find_lesson(slug), default_mode="compare")


@router.get("/embed/{slug}")
async def serve_embed(slug: str, context: RequestContextDep) -> Response:
    return await _serve_link(context, find_lesson(slug), is_embedded=True)


async def _serve_link(
    context: RequestContext, lesson: AnyLesson, *, default_mode: str = "", is_embedded: bool = False
) -> Response:
    return await context.get_cached_response(lambda: _render_link(context, lesson, default_mode, is_embedded))


async def _render_link(
    context: RequestContext, lesson: AnyLesson, default_mode: str, is_embedded: bool
) -> Response:
    """Render the run in the request's query. An invalid link shows its errors above a fallback run."""
    template = "embed.html" if is_embedded else LESSON_TEMPLATE
    query = {"mode": default_mode, **context.request.query_params}
    options = EmbedOptions.from_query(query) if is_embedded else EmbedOptions()
    create_page = partial(LessonPage, options=options, is_embedded=is_embedded)
    if query.get("data") == DATA_IN_FRAGMENT:
        link_query = query | {"lang": context.language, "embedded": "yes" if is_embedded else ""}
        page = create_page(
            await context.read_link(lesson, ""),
            pending_link_query=f"mode={default_mode}",
            pending_link_url=f"{context.root_path}/links/{lesson.slug}?{urlencode(link_query)}",
        )
        return await page.render_response(template, context)

    params, allow_preview = read_query(lesson, query), not is_embedded
    try:
        spec = await context.service.run_task(lambda: resolve_run_spec(lesson, params))
        requested_step = parse_step_index(query.get("step"))
        timeline = await load_timeline(context, spec, requested_step, allow_preview=allow_preview)
        return await create_page(spec, timeline, requested_step).render_response(template, context)
    except ServerBusyError:
        raise
    except RequestError as error:
        spec = await _resolve_fallback_spec(context, lesson, params, error, allow_preview)
        rejected_values = {name: text for name, text in query.items() if name not in spec.changes}
        timeline = await load_timeline(context, spec, 0, allow_preview=allow_preview)
        page = create_page(spec, timeline, error=error, rejected_values=rejected_values)
        return await page.render_response(template, context)


async def _resolve_fallback_spec(
    context: RequestContext,
    lesson: AnyLesson,
    params: Mapping[str, Any],
    error: RequestError,
    allow_preview: bool,
) -> RunSpec:
    """Return the first valid run: `params` without the fields of `error`, their preset, or the default."""
    invalid_names = {field_error.field for field_error in error.field_errors}
    for names in (params.keys() - invalid_names, params.keys() & {"preset", "mode"}):
        if names == params.keys():
            continue  # the same parameters would raise the same error
        with contextlib.suppress(RequestError):
            fallback_params = {name: params[name] for name in names}
            spec = await context.service.run_task(partial(resolve_run_spec, lesson, fallback_params))
            timeline = await load_timeline(context, spec, 0, allow_preview=allow_preview)
            await context.service.run_task(partial(create_player_state, spec, timeline, 0, EmbedOptions()))
            return spec
    return resolve_run_spec(lesson, {})


@cache
def _render_notes(slug: str, language: Language) -> Markup:
    return Markup(MarkdownIt().enable("table").render(find_lesson(slug).read_notes(language)))
