"""The exception for invalid user input."""


class InputError(ValueError):
    """Invalid input, with a message that is translated when the user's language is known.

    `message` is marked with `_`, `values` fill its placeholders, and `field` names the invalid parameter:
    `InputError(_("Choose at most {max_count}."), field="k", max_count=9)`.
    """

    def __init__(self, message: str, /, *, field: str | None = None, **values: object) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.values = values
