"""The errors that reject a request, with a translatable message for each invalid parameter."""

import reprlib
from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import ValidationError

from passo.i18n import InputError, Localizer, _

MAX_FIELD_ERRORS = 10
MAX_QUOTED_LENGTH = 40  # characters of the user's input in a message
NOT_A_NUMBER_MESSAGE = _("“{input}” is not a number.")
NOT_AN_INTEGER_MESSAGE = _("“{input}” is not a whole number.")
NOT_A_LIST_MESSAGE = _("This should be a list.")
MISSING_VALUE_MESSAGE = _("A value is missing.")
INVALID_VALUE_MESSAGE = _("“{input}” is not a valid value here.")
# By pydantic's error type. The placeholders are the keys of its error context.
VALIDATION_MESSAGES = {
    "float_parsing": NOT_A_NUMBER_MESSAGE,
    "float_type": NOT_A_NUMBER_MESSAGE,
    "finite_number": NOT_A_NUMBER_MESSAGE,
    "int_parsing": NOT_AN_INTEGER_MESSAGE,
    "int_type": NOT_AN_INTEGER_MESSAGE,
    "int_from_float": NOT_AN_INTEGER_MESSAGE,
    "greater_than": _("This must be more than {gt}."),
    "greater_than_equal": _("This must be at least {ge}."),
    "less_than": _("This must be less than {lt}."),
    "less_than_equal": _("This must be at most {le}."),
    "literal_error": _("“{input}” is not one of the choices: {expected}."),
    "too_short": _("There are too few items: the least is {min_length}."),
    "too_long": _("There are too many items: the most is {max_length}."),
    "string_too_short": MISSING_VALUE_MESSAGE,
    "string_too_long": _("This text is too long: the most is {max_length} characters."),
    "list_type": NOT_A_LIST_MESSAGE,
    "tuple_type": NOT_A_LIST_MESSAGE,
    "missing": MISSING_VALUE_MESSAGE,
    "extra_forbidden": _("There is no such setting."),
}


class RequestError(Exception):
    """Rejects a request with an HTTP `status` and at least one `InputError`."""

    is_transient: ClassVar[bool] = False  # a transient error may not recur, so it is never cached

    def __init__(self, *field_errors: InputError, status: int = 422) -> None:
        super().__init__(field_errors[0].message)
        self.field_errors = field_errors
        self.status = status

    @classmethod
    def from_validation_error(cls, error: ValidationError) -> "RequestError":
        """Convert pydantic's `error`, keeping the first error of each field."""
        errors_by_field: dict[str | None, InputError] = {}
        for details in error.errors(include_url=False)[:MAX_FIELD_ERRORS]:
            field_error = _convert_error_details(details)
            errors_by_field.setdefault(field_error.field, field_error)
        return cls(*errors_by_field.values())

    def without_traceback(self) -> "RequestError":
        """Return a copy with no traceback, whose frames would keep a partly recorded run in memory."""
        field_errors = [
            InputError(error.message, field=error.field, **error.values) for error in self.field_errors
        ]
        copy = type(self).__new__(type(self))
        RequestError.__init__(copy, *field_errors, status=self.status)
        return copy

    def format_messages(self, localizer: Localizer) -> dict[str | None, str]:
        """Return the translated messages by field name. The key None is for the request as a whole."""
        return {error.field: _format_field_error(error, localizer) for error in self.field_errors}


class ServerBusyError(RequestError):
    """The request is valid, but a queue is full or a rate limit is exceeded. The client may retry it."""

    STATUS = 503
    is_transient = True

    def __init__(self, message: str = _("The server is busy. Try again in a moment.")) -> None:
        super().__init__(InputError(message), status=self.STATUS)


def create_not_found_error() -> RequestError:
    return RequestError(InputError(_("There is nothing at this address.")), status=404)


def quote_input(value: object) -> str:
    """Return the start of `value` as text, for an error message."""
    text = value if isinstance(value, str) else reprlib.repr(value)
    return text[:MAX_QUOTED_LENGTH]


def _convert_error_details(details: Mapping[str, Any]) -> InputError:
    """Convert one item of `ValidationError.errors()`. Its `item_number` is the position in a list, from 1."""
    location, context = details["loc"], details.get("ctx", {})
    field = str(location[0]) if location else None
    if isinstance(cause := context.get("error"), InputError):
        return InputError(cause.message, field=cause.field or field, **cause.values)
    message = VALIDATION_MESSAGES.get(details["type"], INVALID_VALUE_MESSAGE)
    if details["input"] == "":
        message = MISSING_VALUE_MESSAGE
    if "expected" in context:
        context = {"expected": context["expected"].replace("'", "").replace(" or ", ", ")}
    item_number = next((part + 1 for part in location if isinstance(part, int)), None)
    return InputError(
        message, field=field, input=quote_input(details["input"]), item_number=item_number, **context
    )


def _format_field_error(error: InputError, localizer: Localizer) -> str:
    text = localizer.format_text(error.message, **error.values)
    if item_number := error.values.get("item_number"):
        return localizer.format_text("Item {item}: {problem}", item=item_number, problem=text)
    return text
