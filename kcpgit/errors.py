"""Expected failures. Each message is one sentence: the cause, then the next step."""

import errno
import os


class KcpgitError(Exception):
    """A failure that the user can act on."""


class NotFoundError(KcpgitError):
    """No memory, agent or revision has that name."""


class ChangedError(KcpgitError):
    """The file is no longer the version that the caller read."""


class UnreadableError(KcpgitError):
    """A file cannot be read. The reason is a clause, to follow its name. `line` is 0 if no one line is at fault."""

    def __init__(self, reason: str, line: int = 0) -> None:
        super().__init__(f"{reason} (see line {line})" if line else reason)
        self.reason = reason
        self.line = line


def explain(error: OSError) -> str:
    """What the system refused, with a next step."""
    where = f" ({os.fsdecode(error.filename)})" if isinstance(error.filename, str | bytes) else ""
    advice = "check that file or folder"
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        advice = "free some disk space"
    elif error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        advice = "get access to it, or leave the sandbox"
    return f"{error.strerror or error}{where}; {advice}, then try again."
