"""Measures the memory that a cached object keeps alive."""

import gc
import sys
from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from passo.i18n import Localizer
from passo.sdk.lesson import Lesson

PROCESS_WIDE_TYPES = (type, ModuleType, Lesson, Localizer)


def measure_retained_bytes(roots: Iterable[object], excluded: Iterable[object] = ()) -> int:
    """The size of all objects that `roots` refer to, except through `excluded` or a process-wide object."""
    visited_ids, pending, byte_count = set(map(id, excluded)), list(roots), 0
    while pending:
        item: Any = pending.pop()
        if id(item) in visited_ids or isinstance(item, PROCESS_WIDE_TYPES):
            continue
        visited_ids.add(id(item))
        byte_count += sys.getsizeof(item)
        if type(item) is np.ndarray:
            pending.append(item.base)
        elif type(item) is FunctionType:
            pending += item.__closure__ or ()  # not its module's globals
        else:
            pending += gc.get_referents(item)
    return byte_count
