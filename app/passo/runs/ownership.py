"""Gives each run one owner among the worker processes of a host, so that it is computed and cached once.

The first run that a request needs decides which worker answers it. Any further run of that request, as in a
comparison, a worksheet or an edit, is computed by the same worker.
"""

import multiprocessing
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass

from passo.config import MAX_WORKERS

BUCKET_COUNT = 2**14
BUCKET_LENGTH = 8  # a full bucket drops its oldest claim, so about 100,000 runs keep their owners
FINGERPRINT_DIGITS = 14  # hexadecimal digits of a run's key; with the owner's index they fill 64 bits
RUN_KEY_START = re.compile(f"[0-9a-f]{{{FINGERPRINT_DIGITS}}}")


class ForeignRunError(Exception):
    """Another worker owns the run. The request must be forwarded to it."""

    def __init__(self, owner_index: int) -> None:
        super().__init__(f"Worker {owner_index} owns this run.")
        self.owner_index = owner_index


@dataclass
class _RequestState:
    can_forward: bool = True


_request_state: ContextVar[_RequestState | None] = ContextVar("request_state", default=None)


@contextmanager
def allow_forwarding() -> Iterator[None]:
    """In this block, the first call of `Worker.require_ownership` may raise `ForeignRunError`."""
    token = _request_state.set(_RequestState())
    try:
        yield
    finally:
        _request_state.reset(token)


class OwnerTable:
    """A hash table from a run's key to a worker's index, in memory that the workers share."""

    def __init__(self, worker_count: int) -> None:
        self._claims = multiprocessing.RawArray("Q", BUCKET_COUNT * BUCKET_LENGTH)
        self._lock = multiprocessing.Lock()
        # By worker. Each worker writes only its own entries.
        self.loads = multiprocessing.RawArray("q", worker_count)  # computations queued or running
        self.run_counts = multiprocessing.RawArray("q", worker_count)  # runs recorded

    def find_owner(self, run_key: str) -> int | None:
        fingerprint, bucket = _locate_key(run_key)
        for claim in self._claims[bucket]:
            if claim // MAX_WORKERS == fingerprint:
                return int(claim % MAX_WORKERS)
        return None

    def claim_run(self, run_key: str, worker_index: int) -> int:
        """Make `worker_index` the owner, unless the run has one. Return the owner."""
        fingerprint, bucket = _locate_key(run_key)
        with self._lock:
            if (owner_index := self.find_owner(run_key)) is not None:
                return owner_index
            self._claims[bucket] = [fingerprint * MAX_WORKERS + worker_index, *self._claims[bucket][:-1]]
        return worker_index


class Worker:
    """A server process that is alone on its host, and so owns every run. It is used in the event loop."""

    def __init__(self) -> None:
        self._run_count = 0

    def require_ownership(self, run_key: str) -> None:
        """Raise `ForeignRunError` if another worker owns the run and the request can still be forwarded."""

    def require_no_other_owner(self, timeline_key: str) -> None:
        """As `require_ownership` for the timeline's first run, but it makes no claim."""

    def add_load(self) -> AbstractContextManager[None]:
        """Count the block as one computation, so that new runs go to other workers meanwhile."""
        return nullcontext()

    def count_run(self) -> None:
        self._run_count += 1

    def count_host_runs(self) -> int:
        return self._run_count


class PeerWorker(Worker):
    """One of several workers. A run with no owner goes to the one with the least load."""

    def __init__(self, index: int, table: OwnerTable) -> None:
        self.index, self._table = index, table
        table.loads[index] = 0  # a worker that it replaces may have stopped with a load

    def require_ownership(self, run_key: str) -> None:
        state = _request_state.get()
        can_forward = state is not None and state.can_forward
        owner_index = self._table.find_owner(run_key)
        if owner_index is None:
            claimant_index = self._find_least_loaded() if can_forward else self.index
            owner_index = self._table.claim_run(run_key, claimant_index)
        if state and can_forward:
            if owner_index != self.index:
                raise ForeignRunError(owner_index)
            state.can_forward = False

    def require_no_other_owner(self, timeline_key: str) -> None:
        if RUN_KEY_START.match(timeline_key) and self._table.find_owner(timeline_key) is not None:
            self.require_ownership(timeline_key)

    @contextmanager
    def add_load(self) -> Iterator[None]:
        self._table.loads[self.index] += 1
        try:
            yield
        finally:
            self._table.loads[self.index] -= 1

    def count_run(self) -> None:
        self._table.run_counts[self.index] += 1

    def count_host_runs(self) -> int:
        return sum(self._table.run_counts)

    def _find_least_loaded(self) -> int:
        """This worker wins a tie, which saves forwarding."""
        loads = self._table.loads[:]
        return self.index if loads[self.index] == min(loads) else loads.index(min(loads))


def _locate_key(run_key: str) -> tuple[int, slice]:
    """The fingerprint of a hexadecimal `run_key`, and the indices of its bucket."""
    fingerprint = int(run_key[:FINGERPRINT_DIGITS], 16)
    start = fingerprint % BUCKET_COUNT * BUCKET_LENGTH
    return fingerprint, slice(start, start + BUCKET_LENGTH)
