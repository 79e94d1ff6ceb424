"""The JSON that the server sends and receives. These field names are released, and static/js reads them.

Outgoing models are `TypedDict`s, which cost no more than a `dict` to build and to serialise.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypedDict, TypeVar

import orjson
from pydantic import BaseModel, ConfigDict, Field

from passo.panels.base import Point

MarkT = TypeVar("MarkT", str, int)  # a mark's markup, or its index in `Block.marks`
RequestId = int | float | str | None
IndexMap = list[int | None]  # old target index -> new target index, or None for a removed target


def encode_strict_json(content: Any) -> bytes:
    """Encode `content`, which may hold numpy values. NaN and infinities become null."""
    return orjson.dumps(content, default=lambda array: array.tolist(), option=orjson.OPT_SERIALIZE_NUMPY)


class BlockRequest(BaseModel):
    """A request for `count` frames from index `start`. Its `id` and `lang` are read before validation."""

    lesson: str
    params: dict[str, Any] = Field(default_factory=dict)
    timeline_key: str | None = Field(None, alias="run")  # of a cached timeline; replaces long `params`
    start: int = Field(0, ge=0)
    count: int = Field(1, ge=1)
    is_prefetch: bool = Field(False, alias="background")
    is_preview: bool = Field(False, alias="opening")  # only the first steps of a training


class PostedGesture(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    tool_name: str = Field(alias="tool")
    target_indices: list[int] = Field(default_factory=list, max_length=20_000, alias="targets")
    screen_position: tuple[float, float] = Field((0, 0), alias="at")
    text: str = Field("", max_length=200)
    cell: tuple[str, int] = ("", 0)  # a table row's key, and a column index


class PanelFrame(TypedDict, Generic[MarkT]):
    marks: Sequence[MarkT]
    focus: Point | None  # in screen units
    note: str


class Frame(TypedDict, Generic[MarkT]):
    tag: str  # of the pseudocode line to highlight
    sentence: str
    formula: str
    panels: dict[str, PanelFrame[MarkT]]  # by slot


class Block(TypedDict):
    """Consecutive frames. Neighbouring frames share most marks, so each distinct mark is sent once."""

    run: str  # the timeline's key
    steps: int  # the timeline's frame count
    start: int  # the index of the first frame
    marks: list[str]
    frames: list[Frame[int]]


class Option(TypedDict):
    label: str
    right: bool
    why: str  # feedback, if it is chosen and incorrect
    at: Point | None  # where it can be clicked, in the main panel's screen units


class NumericAnswer(TypedDict):
    label: str
    value: float
    tolerance: float
    isPercentage: bool


class CommonMistake(TypedDict):
    values: list[float]
    why: str  # feedback


class Question(TypedDict):
    after: int  # the index of the step that is visible while it is asked
    step: int  # the index of the step that answers it
    frame: Frame[str]
    explanation: Frame[str] | None  # replaces the frame of the answering step
    options: list[Option]
    blanks: list[NumericAnswer]
    slips: list[CommonMistake]
    answer: str


class Tool(TypedDict):
    name: str
    label: str
    kind: str
    slot: str
    targets: list[tuple[float, float, str, str]]  # x and y in screen units, label, value
    showValues: bool
    step: int | None  # the index of the step that the editor seeks to
    cellSize: float


class EditorState(TypedDict):
    tools: list[Tool]
    indexMaps: dict[str, IndexMap]  # by tool name


class PreviewInfo(TypedDict):
    wantedStep: int  # the step to seek to when the training is complete


class Manifest(TypedDict):
    """What the player needs to request a run's frames and to write its link."""

    lesson: str
    lang: str
    key: str  # the timeline's key
    params: Mapping[str, Any]  # for `BlockRequest.params`
    query: str
    steps: int  # the timeline's frame count
    first: int  # the index of the first playable step
    step: int  # the index of the step in the page
    last: int  # the index of the last playable step
    blockLength: int
    iterationLengths: list[int]  # in steps
    names: list[str]  # the query parameters that define the run
    opening: PreviewInfo | None  # set if the timeline is a training's preview
    restartsQuiz: bool


class TrainingProgress(TypedDict):
    share: float  # the completed fraction


class TrainingError(TypedDict):
    error: str


class RunSummary(TypedDict):
    steps: int  # the step count
    ending: str  # a `TerminationReason`
    result: Mapping[str, Any]


class ExportHead(TypedDict):
    """The fields of a JSON export that precede its `steps`."""

    lesson: str
    params: Mapping[str, Any]
    ending: str  # a `TerminationReason`
    result: Mapping[str, Any]


class PresetSummary(TypedDict):
    name: str
    title: str


class LessonSummary(TypedDict):
    slug: str
    title: str
    presets: list[PresetSummary]
    pairs: list[PresetSummary]  # the comparison presets
    schema: Mapping[str, Any]  # the JSON Schema of the parameters


class ImportedTable(TypedDict):
    columns: list[str]
    rows: Sequence[Sequence[Any]]
    notes: list[str]


class FieldError(TypedDict):
    field: str | None
    message: str


class ErrorReply(TypedDict):
    """The body of an error response of the HTTP API."""

    detail: list[FieldError]


class BlockErrorReply(TypedDict):
    """The reply to a `BlockRequest` that failed."""

    id: RequestId
    error: str
    field: str | None
    retry: bool  # whether the same request may succeed later
