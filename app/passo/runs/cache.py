"""A least-recently-used cache that is bounded in bytes, and computes each value once."""

import asyncio
import gc
from collections.abc import Awaitable, Callable, Hashable
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar, cast

from cachetools import LRUCache

from passo.runs.errors import RequestError
from passo.runs.time_budget import RequestTimeoutError

T = TypeVar("T")
ENTRY_OVERHEAD_BYTES = 500
ERROR_BYTES = 2000
MIN_SMALL_ENTRY_COUNT = 32  # an entry is small if this many of its size fit in the small size class


class CacheKey(Generic[T]):
    """Identifies a value of type `T`. Each subclass is a dataclass, and is its own namespace."""

    def to_tuple(self) -> tuple[object, ...]:
        """The hashable form. A frozen dataclass would be slower to create, hash and compare."""
        return type(self), *vars(self).values()


class SingleFlight(Generic[T]):
    """Makes concurrent callers with the same key share one computation. It keeps no result."""

    def __init__(self) -> None:
        self._futures: dict[Hashable, asyncio.Future[T | RequestError]] = {}

    def __contains__(self, key: Hashable) -> bool:
        """Whether a computation of `key` is in progress."""
        return key in self._futures

    async def compute_once(self, key: Hashable, compute: Callable[[], Awaitable[T]]) -> T:
        is_initiator = key not in self._futures
        if is_initiator:
            self._futures[key] = asyncio.ensure_future(self._compute(key, compute))
        # Shielded, so that a cancelled caller does not cancel the computation for the others.
        result = await asyncio.shield(self._futures[key])
        if isinstance(result, RequestTimeoutError) and not is_initiator:
            return await self.compute_once(key, compute)  # the exhausted budget was the initiator's
        if isinstance(result, RequestError):
            raise result.without_traceback()
        return result

    async def _compute(self, key: Hashable, compute: Callable[[], Awaitable[T]]) -> T | RequestError:
        try:
            return await compute()
        except RequestError as error:
            return error.without_traceback()
        finally:
            del self._futures[key]


class _Entry(NamedTuple):
    value: object  # or the `RequestError` that its computation raised
    byte_count: int


class Cache:
    """Small and large entries are evicted separately, so that a few large runs cannot evict everything else.

    The small size class has a third of `max_bytes`. All methods are called in the event loop.
    """

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._small_entries: LRUCache[Hashable, _Entry] = LRUCache(max_bytes // 3, attrgetter("byte_count"))
        self._large_entries: LRUCache[Hashable, _Entry] = LRUCache(
            max_bytes * 2 // 3, attrgetter("byte_count")
        )
        self._computations: SingleFlight[object] = SingleFlight()
        self._bytes_since_collection = 0

    def __contains__(self, key: CacheKey[T]) -> bool:
        """Whether `key` has a value or a cached error."""
        return self._find_entry(key) is not None

    @property
    def large_class_bytes(self) -> int:
        """The capacity of the large size class."""
        return int(self._large_entries.maxsize)

    def is_computing(self, key: CacheKey[T]) -> bool:
        return key.to_tuple() in self._computations

    def get(self, key: CacheKey[T]) -> T | None:
        """Return the value of `key`, or None if it has no entry or a cached error."""
        entry = self._find_entry(key)
        if entry is None or isinstance(entry.value, RequestError):
            return None
        return cast(T, entry.value)

    def put(self, key: CacheKey[T], value: T, byte_count: int) -> None:
        """Store `value`. One that exceeds its size class is charged the class's whole capacity."""
        self._store_entry(key, value, byte_count)

    def delete(self, key: CacheKey[T]) -> None:
        key_tuple = key.to_tuple()
        self._small_entries.pop(key_tuple, None)
        self._large_entries.pop(key_tuple, None)

    async def get_or_compute(
        self, key: CacheKey[T], compute: Callable[[], Awaitable[T]], measure_bytes: Callable[[T], int]
    ) -> T:
        """Return the cached value, or else await `compute` once for all concurrent callers and cache it.

        A `RequestError` is cached too, unless it is transient, so a run over a limit is tried only once.
        """
        entry = self._find_entry(key)
        if entry is None:
            value = await self._computations.compute_once(
                key.to_tuple(), lambda: self._compute_entry(key, compute, measure_bytes)
            )
            return cast(T, value)
        if isinstance(entry.value, RequestError):
            raise entry.value.without_traceback()
        return cast(T, entry.value)

    async def _compute_entry(
        self, key: CacheKey[T], compute: Callable[[], Awaitable[T]], measure_bytes: Callable[[T], int]
    ) -> T:
        try:
            value = await compute()
        except RequestError as error:
            if not error.is_transient:
                self._store_entry(key, error.without_traceback(), ERROR_BYTES)
            raise
        self._store_entry(key, value, measure_bytes(value) + ENTRY_OVERHEAD_BYTES)
        return value

    def _find_entry(self, key: CacheKey[T]) -> _Entry | None:
        """Also marks the entry as recently used."""
        key_tuple = key.to_tuple()
        return self._small_entries.get(key_tuple) or self._large_entries.get(key_tuple)

    def _store_entry(self, key: CacheKey[T], value: object, byte_count: int) -> None:
        self.delete(key)  # an earlier value may be in the other size class
        is_small = byte_count < self._small_entries.maxsize / MIN_SMALL_ENTRY_COUNT
        entries = self._small_entries if is_small else self._large_entries
        entries[key.to_tuple()] = _Entry(value, min(byte_count, int(entries.maxsize)))
        # An evicted value that is in a reference cycle stays in memory until a full collection. Python
        # schedules those by object count, which ignores the size of arrays.
        self._bytes_since_collection += byte_count
        if self._bytes_since_collection > self._max_bytes:
            self._bytes_since_collection = 0
            gc.collect()
