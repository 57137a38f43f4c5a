"""Failures that the user can act on. Each message is one line that names the cause and holds no secret."""


class PasserbyError(Exception):
    """The command line prints it without a traceback; the API returns it as a problem document."""


class NotFoundError(PasserbyError):
    """No person, tracklet or camera has that id."""


class ConflictError(PasserbyError):
    """The request contradicts what is stored."""


class TooLargeError(PasserbyError):
    """The input is past a stated limit."""


class UnavailableError(PasserbyError):
    """A file could not be had from any of its sources."""


class StorageError(PasserbyError):
    """The data folder cannot be read or written, as when the disk is full."""


class SeveralPeopleError(PasserbyError):
    """An upload shows more than one person, and the caller must choose."""

    def __init__(self, message: str, choices: list[dict[str, object]]) -> None:
        super().__init__(message)
        self.choices = choices


class BusyError(PasserbyError):
    """The same request may succeed later."""
