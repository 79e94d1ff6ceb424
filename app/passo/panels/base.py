"""The base classes: a `Panel` is constant for a whole run, and its `Mark`s change from step to step."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar, dataclass_transform, get_args

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from passo.paths import TEMPLATE_DIRECTORY

T = TypeVar("T")
Point = tuple[float, float]  # (x, y)
# The position of a panel on the page.
Slot = Literal["main", "beside", "side"]
# A role is what a mark means. The theme chooses its colour.
ClassRole = Literal["class-0", "class-1", "class-2", "class-3", "class-4", "class-5", "class-6", "class-7"]
StateRole = Literal["plain", "muted", "current", "frontier", "done", "best", "pruned", "positive", "negative"]
Role = StateRole | ClassRole
# The shape of a point, by its Plotly name.
Symbol = Literal[
    "circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "pentagon", "x", "star"
]

CLASS_ROLES: tuple[ClassRole, ...] = get_args(ClassRole)
ROLES: tuple[Role, ...] = get_args(StateRole) + CLASS_ROLES
SYMBOLS: tuple[Symbol, ...] = get_args(Symbol)
CLASS_SYMBOLS: dict[Role, Symbol] = dict(zip(CLASS_ROLES, SYMBOLS, strict=False))

# Threads share these macros, so none may use an `autoescape` block: it changes their common state.
templates = Environment(
    loader=FileSystemLoader(TEMPLATE_DIRECTORY),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)
templates.globals["roles"] = ROLES
templates.globals["_"] = lambda message: message  # marks a message for extraction
templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def format_length(length: float) -> str:
    """Format `length` with at most one decimal. It is the Jinja filter `px`."""
    return f"{length:.1f}".removesuffix(".0")


def format_figure(figure: dict[str, Any]) -> Markup:
    """The JSON of a Plotly `figure`, for a script element. It is several times faster than `tojson`."""
    return htmlsafe_json_dumps(
        figure, lambda value: orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    )


templates.filters |= {"px": format_length, "figure_json": format_figure}


def interpolate_point(start: Point, end: Point, fraction: float = 0.5) -> Point:
    """The point at `fraction` of the distance from `start` to `end`."""
    return start[0] + fraction * (end[0] - start[0]), start[1] + fraction * (end[1] - start[1])


def get_class_role(index: int) -> ClassRole:
    """The role of the class with this `index`. The roles repeat after eight classes."""
    return CLASS_ROLES[index % len(CLASS_ROLES)]


def get_role_symbol(role: Role) -> Symbol:
    """A distinct shape for each class role, so that colour is not the only cue; otherwise a circle."""
    return CLASS_SYMBOLS.get(role, "circle")


@dataclass_transform(frozen_default=True)
def define_value_type(cls: type[T]) -> type[T]:
    """Like `dataclass(frozen=True)`, but only the type checker rejects an assignment to a field.

    The run-time check about triples the time to create an instance, and a frame has hundreds of marks.
    """
    return dataclass(unsafe_hash=True)(cls)


@define_value_type
class Mark:
    """One element that a panel draws, such as a point, a node or a table row."""

    key: str  # unique in its panel; the player animates between marks with the same key in consecutive steps
    z_index: ClassVar[int] = 0  # higher values are drawn on top; among equal values, later marks are


@define_value_type
class PanelState:
    """What one panel shows at one step."""

    marks: Sequence[Mark] = ()
    # A diagram keeps this point (diagram units) in view. A plot reveals its history up to its x (data units).
    focus: Point | None = None
    note: str = ""  # a few words beside the panel's title


class LegendEntry(NamedTuple):
    """A swatch with the colour of `role` and the shape `symbol`, followed by the translated `label`."""

    role: Role
    label: str
    symbol: Symbol | Literal["line", "dashed", "ring"] = "circle"


@dataclass(frozen=True, kw_only=True)
class Panel:
    """The base class of `Plot`, `Diagram`, `Table` and `Surface`."""

    title: str  # translated
    legend: Sequence[LegendEntry] = ()
    kind: ClassVar[str]  # the name of its template in templates/panels; also selects its class in the player
    mark_type: ClassVar[type[Mark]]  # the base class of the marks that it can draw

    def render_marks(self, state: PanelState) -> list[Markup]:
        """The markup of each mark of `state`, in drawing order."""
        for mark in state.marks:
            if not isinstance(mark, self.mark_type):
                raise TypeError(
                    f"The marks of a {type(self).__name__} must be instances of {self.mark_type.__name__}; "
                    f"received a {type(mark).__name__}."
                )
        return [self.render_mark(mark) for mark in sorted(state.marks, key=attrgetter("z_index"))]

    def render_mark(self, mark: Any) -> Markup:
        """One SVG or HTML element, whose `data-key` attribute is the key of `mark`."""
        raise NotImplementedError

    def to_screen_points(self, points: Sequence[Point]) -> list[Point]:
        """Convert the marks' units to the browser's: percentages on a plot, and otherwise the same units."""
        return list(points)

    def to_screen_point(self, point: Point) -> Point:
        """`to_screen_points` for one point."""
        return self.to_screen_points([point])[0]

    def to_data_point(self, screen_point: Point) -> Point:
        """The inverse of `to_screen_point`, for a position that the user clicked."""
        return screen_point
