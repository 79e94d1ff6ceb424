"""Memoisation of a bound method, without a reference cycle."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast
from weakref import WeakMethod

Method = TypeVar("Method", bound=Callable[..., Any])


def cache_method_weakly(method: Method, max_size: int | None = None) -> Method:
    """Wrap the bound `method` in an LRU cache that holds only a weak reference to its object.

    Storing `lru_cache(self.method)` on `self` creates a cycle, which only the garbage collector frees.
    """
    get_method: Callable[[], Any] = WeakMethod(method)
    return cast(
        Method, lru_cache(max_size)(lambda *arguments: get_method()(*arguments))
    )
