"""Memory for coding agents, kept as markdown in git.

Hooks import this package on every tool call, so it loads nothing until asked.
"""

__version__ = "0.2.0"
__all__ = ["KcpgitError", "Memory", "Store"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kcpgit.errors import KcpgitError
    from kcpgit.memory.model import Memory
    from kcpgit.store import Store

_HOMES = {"KcpgitError": "kcpgit.errors", "Memory": "kcpgit.memory.model", "Store": "kcpgit.store"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kcpgit' has no attribute {name!r}")
    return getattr(__import__(_HOMES[name], fromlist=[name]), name)
