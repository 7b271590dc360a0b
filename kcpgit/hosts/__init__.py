"""The hosts: one module each for its payloads, its replies and its installation (see `Host`).

The per-call hook imports one of them, so they load only built-in modules until `pieces` is called.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from kcpgit.hosts.event import Event, Reply
    from kcpgit.install.config_edits import Piece
    from kcpgit.install.target import Target
    from kcpgit.places import Checkout

    class Host(Protocol):
        NAME: str
        PROGRAM: str
        """The client's executable."""
        FOLDER: str
        """Its folder in a project."""
        EVENTS: dict[str, Any]
        """The events that it is asked to send."""
        NEXT_STEP: str
        """What is left for the user to do after `install`, if anything."""

        def read(self, payload: dict[str, Any]) -> Event | None:
            """What happened; None if it is nothing that kcpgit acts on."""

        def write(self, event: Event, reply: Reply) -> str:
            """The hook's standard output."""

        def user_folder(self) -> str: ...

        def pieces(self, target: Target) -> list[Piece]:
            """What `install` adds, apart from agent definitions."""

        def agent_file(self, name: str, description: str, prompt: str) -> tuple[str, str]:
            """The name and text of a new definition, for `FOLDER`/agents."""


NAMES = ("claude-code", "opencode", "kimi", "codex", "gemini")


def load(name: str) -> "Host":
    host: Host = __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["NAME"])
    return host


def define_agent(checkout: "Checkout", name: str) -> list[str]:
    """Give the hosts in use a definition of this agent. Returns a sentence for each file that changed."""
    from kcpgit.install.installing import define_agent

    return [str(change) for change in define_agent(checkout, name)]
