"""Expected failures. Each message is one sentence: the cause, then the next step."""


class KcpgitError(Exception):
    """A failure that the user can act on."""


class NotFoundError(KcpgitError):
    """No memory, agent or revision has that name."""


class ChangedError(KcpgitError):
    """The file is no longer the version that the caller read."""
