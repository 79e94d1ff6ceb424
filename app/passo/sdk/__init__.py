"""The public API for lessons.

A lesson turns `Params` into a `Problem`, runs an algorithm that yields `Step`s, and presents them with a `View`.
`passo.sdk.panels` has what a view draws, and `passo.sdk.formatting` has number formats. `points`, `tables`,
`worlds`, `text`, `networks` and `explanations` have base classes for lessons on those kinds of data.
"""

from markupsafe import Markup

from passo.algorithms.arrays import Floats, Ints, copy_read_only, create_rng
from passo.algorithms.caching import cache_method_weakly
from passo.algorithms.steps import Step
from passo.i18n import LANGUAGES, Highlight, InputError, Localizer, _, get_localizer
from passo.sdk.batching import Batching
from passo.sdk.classes import ClassPresenter
from passo.sdk.column_selection import ColumnRequirement
from passo.sdk.components import Component, Layout, MetricPlot, PanelComponent
from passo.sdk.data_import import (
    DataImport,
    SelectedColumns,
    convert_point_columns,
    create_class_count_error,
    create_point_requirements,
)
from passo.sdk.form import Form
from passo.sdk.lesson import Lesson, Preset, RunResult, TerminationReason, get_termination_reason
from passo.sdk.listing import CodeListing
from passo.sdk.metric import Metric
from passo.sdk.narration import Narration, narrates
from passo.sdk.pagination import TABLE_PAGE_SIZE, get_page_range
from passo.sdk.params import (
    MAX_CLASSES,
    MAX_MAGNITUDE,
    MAX_NAME_LENGTH,
    MAX_POINTS,
    AxisNames,
    FormField,
    Name,
    Number,
    Pair,
    Params,
    ParamUpdates,
    PointList,
    RowNumber,
    RowParams,
    Seed,
)
from passo.sdk.presenter import Presenter, ViewContext
from passo.sdk.problem import Problem
from passo.sdk.questions import (
    CommonMistake,
    Explanation,
    NumericAnswer,
    Option,
    Question,
    Quiz,
    asks,
    collect_questions,
    create_choice_question,
    create_numeric_question,
)
from passo.sdk.registry import Chapter
from passo.sdk.step_store import StepStore
from passo.sdk.steps import (
    StepContext,
    find_last_step,
    find_step_indices,
    find_steps,
    has_step_type,
    is_last_of_tag,
)
from passo.sdk.tools import (
    Gesture,
    PathMap,
    Target,
    TargetPath,
    Tool,
    create_point_tools,
    create_query_tool,
    renumber_after_removal,
)
from passo.sdk.variants import MIN_DECISIONS, choose_random, create_seed_variant, generate_seed, redraw_until
from passo.sdk.view import ComparisonSpec, View

__all__ = [
    "LANGUAGES",
    "MAX_CLASSES",
    "MAX_MAGNITUDE",
    "MAX_NAME_LENGTH",
    "MAX_POINTS",
    "MIN_DECISIONS",
    "TABLE_PAGE_SIZE",
    "AxisNames",
    "Batching",
    "Chapter",
    "ClassPresenter",
    "CodeListing",
    "ColumnRequirement",
    "CommonMistake",
    "ComparisonSpec",
    "Component",
    "DataImport",
    "Explanation",
    "Floats",
    "Form",
    "FormField",
    "Gesture",
    "Highlight",
    "InputError",
    "Ints",
    "Layout",
    "Lesson",
    "Localizer",
    "Markup",
    "Metric",
    "MetricPlot",
    "Name",
    "Narration",
    "Number",
    "NumericAnswer",
    "Option",
    "Pair",
    "PanelComponent",
    "ParamUpdates",
    "Params",
    "PathMap",
    "PointList",
    "Presenter",
    "Preset",
    "Problem",
    "Question",
    "Quiz",
    "RowNumber",
    "RowParams",
    "RunResult",
    "Seed",
    "SelectedColumns",
    "Step",
    "StepContext",
    "StepStore",
    "Target",
    "TargetPath",
    "TerminationReason",
    "Tool",
    "View",
    "ViewContext",
    "_",
    "asks",
    "cache_method_weakly",
    "choose_random",
    "collect_questions",
    "convert_point_columns",
    "copy_read_only",
    "create_choice_question",
    "create_class_count_error",
    "create_numeric_question",
    "create_point_requirements",
    "create_point_tools",
    "create_query_tool",
    "create_rng",
    "create_seed_variant",
    "find_last_step",
    "find_step_indices",
    "find_steps",
    "generate_seed",
    "get_localizer",
    "get_page_range",
    "get_termination_reason",
    "has_step_type",
    "is_last_of_tag",
    "narrates",
    "redraw_until",
    "renumber_after_removal",
]
