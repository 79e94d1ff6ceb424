"""Dispatches each step to the method that a decorator has assigned to its type."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Generic, TypeVar

from passo.sdk.steps import StepContext

Method = TypeVar("Method", bound=Callable[..., Any])
ResultT = TypeVar("ResultT")
Handler = Callable[[StepContext[Any]], Any]


def create_handler_decorator(decorator_name: str, step_types: tuple[type, ...]) -> Callable[[Method], Method]:
    """A decorator that records `step_types` on a method, under `decorator_name`."""
    if not step_types or not all(isinstance(step_type, type) for step_type in step_types):
        raise TypeError(
            f"@{decorator_name} requires step classes, as in @{decorator_name}(Started); received {step_types!r}."
        )

    def mark_method(method: Method) -> Method:
        vars(method)[f"_{decorator_name}_types"] = step_types
        return method

    return mark_method


@cache
def find_handler_names(decorator_name: str, owner_type: type) -> dict[type, str]:
    """Step type -> name of the decorated method. A subclass's handler overrides that of its base class."""
    return {
        step_type: name
        for base in reversed(owner_type.__mro__)
        for name, member in vars(base).items()
        for step_type in getattr(member, f"_{decorator_name}_types", ())
    }


class HandlerTable(Generic[ResultT]):
    """The methods of `owners` that have the decorator `decorator_name`. Later owners override earlier ones."""

    def __init__(self, decorator_name: str, result_type: type[ResultT], owners: Iterable[object]) -> None:
        self._decorator_name, self._result_type = decorator_name, result_type
        self._handlers: dict[type, Handler] = {}
        for owner in owners:
            owner_type: type = type(owner)
            for step_type, name in find_handler_names(decorator_name, owner_type).items():
                self._handlers[step_type] = getattr(owner, name)

    @property
    def step_types(self) -> tuple[type, ...]:
        return tuple(self._handlers)

    def dispatch(self, current: StepContext[Any]) -> ResultT:
        """Calls the handler of the current step's class, or of its nearest base class that has one."""
        for step_type in type(current.step).__mro__:
            if handler := self._handlers.get(step_type):
                result = handler(current)
                if not isinstance(result, self._result_type):
                    raise TypeError(
                        f"{handler.__qualname__} must return a {self._result_type.__name__}; it returned {result!r}."
                    )
                return result
        name = type(current.step).__name__
        raise LookupError(
            f"Step {current.index} has no handler. Add a method with @{self._decorator_name}({name})."
        )
