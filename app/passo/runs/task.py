"""A function call in a thread that the scheduler can suspend, resume and abort."""

import contextvars
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Generic, TypeVar

from passo.runs.errors import RequestError
from passo.runs.interrupts import InterruptTarget
from passo.runs.time_budget import RequestTimeoutError, TimeBudget

T = TypeVar("T")
# A task is not stopped while these are on its stack: they hold global locks or half-built shared state.
UNINTERRUPTIBLE_MODULES = (
    "_frozen_importlib",
    "asyncio",
    "importlib",
    "logging",
    "threading",
    "weakref",
    __name__,
)


class TaskAborted(BaseException):
    """Unwinds a task's stack. It is not an `Exception`, so `except Exception` does not catch it."""

    def __init__(self, error: Exception) -> None:
        self.error = error  # raised in the task's caller


class Task(Generic[T]):
    """`run` is called in a worker thread, and the other public methods in the event loop."""

    def __init__(
        self, function: Callable[[], T], budget: TimeBudget, shared_budget: TimeBudget | None
    ) -> None:
        """`budget` is the task's own limit, and `shared_budget` that of its request."""
        self._function, self._budget, self._shared_budget = function, budget, shared_budget
        self._target: InterruptTarget | None = None
        self._resume_event = threading.Event()
        self._is_suspended = False
        self._charged_thread_time = 0.0
        self._charged_elapsed_seconds = 0.0
        self.elapsed_seconds = 0.0  # wall-clock time for which it has been scheduled
        self.abort_error: Exception | None = None

    def run(self) -> T | Exception:
        """Returns the function's result, or the exception to raise in its place."""
        self._charged_thread_time = time.thread_time()
        self._target = InterruptTarget(self._handle_interrupt)
        try:
            result = _call_function(self._function)
            return self.abort_error or result
        except RequestError as error:
            return self.abort_error or error.without_traceback()
        except Exception as error:  # returned, because a future cannot hold a raised `StopIteration`
            return self.abort_error or error
        except TaskAborted as abort:
            return abort.error
        finally:
            self._target.close()
            self._charge_budgets()

    def resume(self) -> None:
        self._resume_event.set()

    def suspend(self) -> None:
        self._resume_event.clear()
        self.interrupt_if_needed()

    def abort(self, error: Exception) -> None:
        self.abort_error = error
        self.resume()
        self.interrupt_if_needed()

    def interrupt_if_needed(self) -> None:
        """Interrupt a task that must stop or suspend. Repeat it, as `UNINTERRUPTIBLE_MODULES` ignore it."""
        # Wall-clock time is an upper bound on processor time, which only the task's thread can read.
        uncharged_seconds = self.elapsed_seconds - self._charged_elapsed_seconds
        must_stop = self.abort_error or self._find_timeout(uncharged_seconds)
        if self._target and not self._is_suspended and (must_stop or not self._resume_event.is_set()):
            self._target.interrupt()

    def _handle_interrupt(self, frame: FrameType) -> None:
        if not _is_interruptible(frame):
            return
        self._charge_budgets()
        self.abort_error = self.abort_error or self._find_timeout()
        if self.abort_error is None:
            self._is_suspended = True
            self._resume_event.wait()
            self._is_suspended = False
        if self.abort_error:
            raise TaskAborted(self.abort_error)

    def _charge_budgets(self) -> None:
        thread_time = time.thread_time()
        for budget in filter(None, (self._budget, self._shared_budget)):
            budget.spent_seconds += thread_time - self._charged_thread_time
        self._charged_thread_time, self._charged_elapsed_seconds = thread_time, self.elapsed_seconds

    def _find_timeout(self, uncharged_seconds: float = 0) -> RequestError | None:
        """The error of the first budget that `uncharged_seconds` more would exhaust, if there is one."""
        if self._budget.remaining_seconds < uncharged_seconds:
            return RequestError(self._budget.create_error())
        if self._shared_budget and self._shared_budget.remaining_seconds < uncharged_seconds:
            return RequestTimeoutError(self._shared_budget.create_error())
        return None


def _is_interruptible(frame: FrameType | None) -> bool:
    """Whether `frame` is inside a task's function, with no uninterruptible module on the stack."""
    while frame and not frame.f_globals.get("__name__", "").startswith(UNINTERRUPTIBLE_MODULES):
        if frame.f_code.co_qualname == "BaseModel.model_rebuild":  # pydantic holds a global lock in it
            return False
        frame = frame.f_back
        if frame and frame.f_code is _call_function.__code__:
            return True
    return False


def _call_function(function: Callable[[], T]) -> T:
    """In a new context, because an abort can skip the exit of a block such as `np.errstate`."""
    return contextvars.Context().run(function)
