"""Limits on processor time, for one task or for all the tasks of one request."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from passo.i18n import InputError, _
from passo.runs.errors import RequestError

RUN_TIMEOUT_MESSAGE = _("This run needs more than {limit} seconds. Try a smaller problem.")
REQUEST_TIMEOUT_MESSAGE = _("This request needs more than {limit} seconds. Try a smaller problem.")


class RequestTimeoutError(RequestError):
    """A request's shared budget is exhausted. The aborted task may succeed in another request."""

    is_transient = True


@dataclass(eq=False)
class TimeBudget:
    limit_seconds: float
    message: str = REQUEST_TIMEOUT_MESSAGE  # has the placeholder {limit}
    spent_seconds: float = 0

    @property
    def remaining_seconds(self) -> float:
        return self.limit_seconds - self.spent_seconds

    def create_error(self) -> InputError:
        return InputError(self.message, limit=self.limit_seconds)

    @contextmanager
    def charge_tasks(self) -> Iterator[None]:
        """Charges each task submitted in the block to this budget. A generator must not yield inside it."""
        token = request_budget.set(self)
        try:
            yield
        finally:
            request_budget.reset(token)


request_budget: ContextVar[TimeBudget | None] = ContextVar("request_budget", default=None)
