"""The requests of an open page: a change to its run, and the progress of its training.

Besides the settings, the posted form may have these fields:

    was        the link of the run on screen
    step       the index of the step to show
    restore    a link that replaces the run, as in an undo
    changes    packed parameters, from the data dialog
    gesture    a `wire.PostedGesture`
    source     the link of the run on which the gesture was made, if it is not `was`
    editing    set if the reply must include the tools
    has_tools  set if the browser holds the tools of `was`
    framing    an embed's query
    trained    set if the complete training replaces its preview
"""

from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial

from fastapi import APIRouter, Response

from passo.runs import wire
from passo.runs.changes import apply_changes, describe_side_effects
from passo.runs.errors import RequestError, ServerBusyError
from passo.runs.gestures import ToolSet, map_targets, parse_gesture
from passo.runs.links import parse_query_string
from passo.runs.packing import unpack_params
from passo.runs.renderer import RunRenderer
from passo.runs.scheduler import defer_tasks
from passo.runs.spec import RunSpec, find_lesson, resolve_run_spec
from passo.web.api import create_json_response
from passo.web.context import RequestContext, RequestContextDep
from passo.web.embed_options import EmbedOptions, parse_step_index
from passo.web.form import read_form
from passo.web.pages import UPDATE_TEMPLATE, LessonPage
from passo.web.player import load_timeline

router = APIRouter()


@router.post("/lessons/{slug}")
async def update_run(slug: str, context: RequestContextDep) -> Response:
    """Reply with the new run and its form. After an error, reply with only the form, so the old run stays."""
    lesson = find_lesson(slug)
    posted = await context.read_form()
    previous_spec = None
    try:
        previous_spec = await context.read_link(lesson, posted.get("was", ""))
        with defer_tasks() if posted.get("trained") else nullcontext():
            page = await RunUpdate(context, previous_spec, posted).create_page()
            return await page.render_response(UPDATE_TEMPLATE, context)
    except RequestError as error:
        page = LessonPage(previous_spec or resolve_run_spec(lesson, {}), error=error, rejected_values=posted)
        return await page.render_response(UPDATE_TEMPLATE, context)


@router.post("/progress/{slug}")
async def advance_training(slug: str, context: RequestContextDep) -> Response:
    """The body is a run's link. A page that shows a preview repeats this request until the fraction is 1."""
    lesson, service = find_lesson(slug), context.service
    link = (await context.request.body()).decode(errors="replace")
    try:
        spec = await context.read_link(lesson, link)
        return create_json_response(wire.TrainingProgress(share=await service.advance_training(spec)))
    except ServerBusyError:
        raise
    except RequestError as error:
        message = next(iter(error.format_messages(context.localizer).values()))
        return create_json_response(wire.TrainingError(error=message))


class RunUpdate:
    """One posted change to the run `previous_spec`. Its methods raise `RequestError`."""

    def __init__(self, context: RequestContext, previous_spec: RunSpec, posted: Mapping[str, str]) -> None:
        self._context, self._previous_spec, self._posted = context, previous_spec, posted
        self._run_task = context.service.run_task
        self._gesture: wire.PostedGesture | None = None  # set when it is applied
        self._tool_sets: dict[str, ToolSet] = {}  # by timeline key

    async def create_page(self) -> LessonPage:
        posted = self._posted
        spec, notices = await self._resolve_posted_spec()
        is_editing, is_embedded = bool(posted.get("editing")), bool(posted.get("framing"))
        is_trained = bool(posted.get("trained"))
        options = EmbedOptions.from_query(parse_query_string(posted.get("framing", "")))
        # A preview is replaced when its training completes, which would interrupt an edit.
        allow_preview = not (is_editing or is_embedded or is_trained)
        requested_step = parse_step_index(posted.get("step"))
        timeline = await load_timeline(self._context, spec, requested_step, allow_preview=allow_preview)
        editor_state = None
        if is_editing and isinstance(timeline, RunRenderer):
            editor_state = await self._create_editor_state(timeline)
        return LessonPage(
            spec,
            timeline,
            requested_step,
            options,
            is_embedded,
            notices=notices,
            editor_state=editor_state,
            should_keep_form=is_trained,
        )

    async def _resolve_posted_spec(self) -> tuple[RunSpec, list[str]]:
        """Return the requested run, and notices about the side effects of the change."""
        previous_spec, posted, localizer = self._previous_spec, self._posted, self._context.localizer
        if "restore" in posted:
            return await self._read_posted_link("restore"), []
        if "changes" in posted:
            return await self._run_task(
                lambda: previous_spec.with_changes(unpack_params(posted["changes"]))
            ), []
        if "gesture" in posted and not previous_spec.second_run:
            spec, requested_names = await self._apply_gesture()
            return spec, await self._run_task(
                lambda: describe_side_effects(previous_spec, spec, requested_names, localizer)
            )
        return await self._run_task(self._apply_form)

    def _apply_form(self) -> tuple[RunSpec, list[str]]:
        previous_spec, posted, localizer = self._previous_spec, self._posted, self._context.localizer
        spec = read_form(previous_spec, posted, localizer)
        if posted.get("preset"):
            return spec, []
        return spec, describe_side_effects(previous_spec, spec, posted.keys(), localizer)

    async def _apply_gesture(self) -> tuple[RunSpec, list[str]]:
        """Return the edited run, and the names of the parameters that the gesture set."""
        tool_set, source_tool_set = await self._load_tool_set(self._previous_spec), None
        if "source" in self._posted:
            source_spec = await self._read_posted_link("source")
            if not source_spec.second_run:
                source_tool_set = await self._load_tool_set(source_spec)
        gesture = self._gesture = await self._run_task(lambda: parse_gesture(self._posted["gesture"]))
        updates = await self._run_task(lambda: tool_set.apply_gesture(gesture, source_tool_set))
        # If a tool sets one parameter and clears another, the clearing is a side effect.
        requested_names = [name for name, value in updates.items() if value is not None] or list(updates)
        try:
            spec = await self._run_task(lambda: apply_changes(self._previous_spec, updates, requested_names))
        except RequestError as error:
            raise tool_set.add_target_label(error, gesture) from None
        return spec, requested_names

    async def _create_editor_state(self, renderer: RunRenderer) -> wire.EditorState:
        """The tools of the new run, and the new indices of the targets that the browser holds."""
        tool_set = await self._get_tool_set(renderer)
        tools = await self._run_task(tool_set.serialize_tools)
        index_maps: dict[str, wire.IndexMap] = {}
        if self._posted.get("has_tools") and not self._previous_spec.second_run:
            previous_tool_set = await self._load_tool_set(self._previous_spec)
            index_maps = await self._run_task(lambda: map_targets(previous_tool_set, tool_set, self._gesture))
        return wire.EditorState(tools=tools, indexMaps=index_maps)

    async def _read_posted_link(self, field_name: str) -> RunSpec:
        link = self._posted[field_name]
        if link == self._posted.get("was"):
            return self._previous_spec
        return await self._context.read_link(self._previous_spec.lesson, link)

    async def _load_tool_set(self, spec: RunSpec) -> ToolSet:
        """The tools of `spec`, which is not a comparison."""
        return await self._get_tool_set(
            await self._context.service.get_renderer(spec, self._context.language)
        )

    async def _get_tool_set(self, renderer: RunRenderer) -> ToolSet:
        """Create each run's tools at most once in this request."""
        if renderer.key not in self._tool_sets:
            self._tool_sets[renderer.key] = await self._run_task(partial(ToolSet, renderer))
        return self._tool_sets[renderer.key]
