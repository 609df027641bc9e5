"""Errors that the user can put right. The command line prints them without a traceback."""


class UserError(Exception):
    exit_code = 1


def text_of(error: BaseException) -> str:
    """Some errors, such as a timeout, have only their name."""
    return str(error) or type(error).__name__


def reason_of(error: BaseException) -> str:
    """For a message that names the file already, as an OSError's own text would again."""
    return getattr(error, "strerror", None) or text_of(error)
