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
