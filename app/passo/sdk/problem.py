"""The data and models that a run derives from its parameters."""

from collections.abc import Sequence
from typing import Any, Generic, Self, TypeVar

from passo.sdk.params import Params, ParamUpdates

ParamsT = TypeVar("ParamsT", bound=Params, covariant=True)


class Problem(Generic[ParamsT]):
    """The input of an algorithm. One instance serves a run's steps, result, views and form.

    Every request builds and validates one, so derive data sets and models in `functools.cached_property`
    methods. A lesson that derives nothing uses this class itself.
    """

    def __init__(self, params: ParamsT) -> None:
        self.params = params

    def validate(self) -> None:
        """Raises `InputError` if the algorithm cannot run on this problem. An override calls `super()` first."""

    def get_user_rows(self) -> Sequence[Sequence[Any]]:
        """The rows of data that the user supplied, if any. Numbers print with enough digits to tell them apart."""
        return ()

    def apply_updates(self, updates: ParamUpdates) -> Self:
        """A new, validated problem whose parameters differ from these by `updates`."""
        params_type = type(self.params)
        values = {name: getattr(self.params, name) for name in params_type.model_fields}
        problem = type(self)(params_type(**{**values, **updates}))
        problem.validate()
        return problem


ProblemT = TypeVar("ProblemT", bound=Problem[Any], covariant=True)
