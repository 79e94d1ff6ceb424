"""The cache computes each value once, evicts by size class, and keeps only errors that would recur."""

import asyncio
from dataclasses import dataclass

import pytest

from passo.i18n import InputError
from passo.runs.cache import Cache, CacheKey
from passo.runs.errors import RequestError, ServerBusyError
from passo.runs.time_budget import RequestTimeoutError

MAX_BYTES = 960_000  # the small class has 320,000 bytes, for entries under 10,000; the large class 640,000


@dataclass(frozen=True)
class TextKey(CacheKey[str]):
    number: int


@dataclass(frozen=True)
class OtherKey(CacheKey[str]):
    number: int


class Computation:
    """Returns or raises each of `results` in turn, once `release_event` is set."""

    def __init__(self, *results):
        self.results, self.call_count = results, 0
        self.release_event = asyncio.Event()
        self.release_event.set()

    async def __call__(self):
        result = self.results[self.call_count]
        self.call_count += 1
        await self.release_event.wait()
        if isinstance(result, Exception):
            raise result
        return result


def request_concurrently(cache, computation, caller_count):
    """Return each caller's value or exception."""

    async def gather_results():
        calls = [cache.get_or_compute(TextKey(1), computation, len) for _caller in range(caller_count)]
        return await asyncio.gather(*calls, return_exceptions=True)

    return asyncio.run(gather_results())


def list_cached_numbers(cache, numbers):
    return [number for number in numbers if TextKey(number) in cache]


def test_put_get_and_delete_are_scoped_to_the_key_type():
    cache = Cache(MAX_BYTES)
    cache.put(TextKey(1), "one", 3)
    assert (cache.get(TextKey(1)), cache.get(OtherKey(1))) == ("one", None)
    cache.delete(OtherKey(1))
    assert TextKey(1) in cache
    cache.delete(TextKey(1))
    assert TextKey(1) not in cache


def test_least_recently_used_entry_is_evicted():
    cache = Cache(MAX_BYTES)
    for number in range(3):
        cache.put(TextKey(number), "large", 200_000)
    cache.get(TextKey(0))
    cache.put(TextKey(3), "large", 200_000)
    assert list_cached_numbers(cache, range(4)) == [0, 2, 3]


def test_size_classes_do_not_evict_each_other():
    cache = Cache(MAX_BYTES)
    cache.put(OtherKey(0), "large", 10_000)
    for number in range(100):
        cache.put(TextKey(number), "small", 9_999)
    assert cache.get(OtherKey(0)) == "large"
    cache.put(OtherKey(1), "oversized", 10 * MAX_BYTES)
    assert (cache.get(OtherKey(0)), cache.get(OtherKey(1))) == (None, "oversized")
    assert list_cached_numbers(cache, range(100)) == list(range(68, 100))


def test_put_replaces_a_value_in_the_other_size_class():
    cache = Cache(MAX_BYTES)
    cache.put(TextKey(1), "small", 100)
    cache.put(TextKey(1), "large", 100_000)
    assert cache.get(TextKey(1)) == "large"


def test_garbage_is_collected_after_each_cache_size_of_stored_bytes(monkeypatch):
    cache, collection_numbers = Cache(MAX_BYTES), []
    monkeypatch.setattr("passo.runs.cache.gc.collect", lambda: collection_numbers.append(number))
    for number in range(1, 10):
        cache.put(TextKey(number), "large", 300_000)
    assert collection_numbers == [4, 8]


def test_concurrent_and_later_callers_share_one_computation():
    cache, computation = Cache(MAX_BYTES), Computation("value")
    assert request_concurrently(cache, computation, 20) == ["value"] * 20
    assert request_concurrently(cache, computation, 1) == ["value"]
    assert computation.call_count == 1


def test_cancelling_the_initiator_does_not_cancel_the_computation():
    async def scenario():
        cache, computation = Cache(MAX_BYTES), Computation("value")
        computation.release_event.clear()
        initiator, follower = (
            asyncio.ensure_future(cache.get_or_compute(TextKey(1), computation, len)) for _caller in range(2)
        )
        await asyncio.sleep(0)
        initiator.cancel()
        computation.release_event.set()
        assert (await follower, initiator.cancelled(), computation.call_count) == ("value", True, 1)

    asyncio.run(scenario())


def test_request_error_is_cached_but_is_not_a_value():
    cache, computation = Cache(MAX_BYTES), Computation(RequestError(InputError("Too large."), status=413))
    errors = request_concurrently(cache, computation, 2) + request_concurrently(cache, computation, 1)
    assert [(str(error), error.status) for error in errors] == [("Too large.", 413)] * 3
    assert (TextKey(1) in cache, cache.get(TextKey(1)), computation.call_count) == (True, None, 1)


@pytest.mark.parametrize(
    "error", [ServerBusyError(), RequestTimeoutError(InputError("Timeout.")), KeyError()]
)
def test_transient_or_unexpected_error_is_not_cached(error):
    cache, computation = Cache(MAX_BYTES), Computation(error, "value")
    assert [type(result) for result in request_concurrently(cache, computation, 1)] == [type(error)]
    assert request_concurrently(cache, computation, 1) == ["value"]


def test_followers_retry_once_when_the_initiators_budget_is_exhausted():
    computation = Computation(RequestTimeoutError(InputError("Timeout.")), "value")
    error, *values = request_concurrently(Cache(MAX_BYTES), computation, 3)
    assert (type(error), values, computation.call_count) == (RequestTimeoutError, ["value", "value"], 2)
