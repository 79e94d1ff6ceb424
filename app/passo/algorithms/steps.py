"""The base class of the records that an algorithm yields."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar, dataclass_transform


@dataclass_transform(frozen_default=True, eq_default=False)
class StepMetaclass(type):
    """Makes each step class a frozen dataclass with slots.

    The cache holds hundreds of thousands of steps. Slots make them smaller, and quicker to garbage-collect.
    """

    def __new__(
        cls,
        name: str,
        bases: tuple[type, ...],
        namespace: dict[str, Any],
        tag: str | None = None,
    ) -> type:
        if tag is not None:
            namespace["tag"] = tag
        # `dataclass` creates the class a second time, with `__slots__`.
        if "__slots__" in namespace:
            return super().__new__(cls, name, bases, namespace)
        # A class that only sets a tag inherits the generated methods.
        step_type: type[Any] = super().__new__(cls, name, bases, namespace)
        if not step_type.__annotations__:
            return super().__new__(
                cls, name, bases, {**namespace, "__slots__": ()}
            )
        step_type.__doc__ = step_type.__doc__ or name
        return dataclass(frozen=True, eq=False, repr=False, slots=True)(
            step_type
        )


class Step(metaclass=StepMetaclass):
    """An immutable record of one action. Each subclass is a frozen dataclass with slots.

    `class Assigned(Step, tag="assign")` highlights the pseudocode comment `# [assign] …`. A class that only
    shares fields needs no tag. Freezing does not protect arrays: record a mutable one with `copy_read_only`.
    """

    tag: ClassVar[str]

    def __repr__(self) -> str:
        values = (f"{f.name}={getattr(self, f.name)!r}" for f in fields(self))
        return f"{type(self).__name__}({', '.join(values)})"
