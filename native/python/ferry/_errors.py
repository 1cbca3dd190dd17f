"""ferry's statuses as exceptions."""


class Error(Exception):
    """A failure in ferry or in a function.

    `status` is the C status as a word, `row` the index of the input row that failed, if one did,
    and `trace` the Java stack trace, if there is one.
    """

    def __init__(self, message: str, status: str = "", row: int | None = None, trace: str = ""):
        super().__init__(message)
        self.message = message
        self.status = status
        self.row = row
        self.trace = trace

    def __str__(self) -> str:
        return f"{self.message}\n{self.trace}".rstrip()


class JavaError(Error):
    """The function threw."""


class NotFoundError(Error, LookupError):
    """A jar, class, method or column is missing."""


class MismatchError(Error, TypeError):
    """The function does not take these arguments, or ferry does not carry their type."""


class BadValueError(Error, ValueError):
    """A value does not fit the type that it must become, or a partial state is not this call's."""


_BY_STATUS: dict[str, type[Error]] = {
    "thrown": JavaError,
    "not found": NotFoundError,
    "mismatch": MismatchError,
    "unsupported": MismatchError,
    "bad value": BadValueError,
    "bad state": BadValueError,
}


def from_native(status: str, message: bytes, row: int, trace: bytes) -> Error:
    kind = _BY_STATUS.get(status, Error)
    return kind(
        message.decode(errors="replace"),
        status,
        None if row < 0 else row,
        trace.decode(errors="replace"),
    )
