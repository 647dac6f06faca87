"""The errors that a user can cause and mend. The command line prints them without a traceback."""


class FinreasonError(Exception):
    """Base of every expected failure. The message names the file, the place and the cause."""

    exit_code = 2


class InputError(FinreasonError):
    """A file, argument or parameter cannot be used as it is."""


class ProgramError(InputError):
    """A program is malformed or cannot be executed."""


class CheckFailed(FinreasonError):
    """The input was readable, and failed a data check or the gate."""

    exit_code = 1
