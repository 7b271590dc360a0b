"""The registry of hosts: the coding agents that kcpgit works inside.

A host is one line in `NAMES` and one folder:

    __init__.py      HOST, the facts about it
    hook.py          `read` turns its payload into an `Event`, and `write` turns a `Reply` into its answer
    installer.py     INSTALLER, what `kcpgit install` adds to its settings
    agents.py        AGENTS, how it defines an agent
    transcripts.py   READER, for the sessions that it has recorded

The everyday hook loads the first two, so they import only built-in modules. The others load when they are asked for.
"""

import os

from kcpgit import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from kcpgit.hosts.agents import Agents
    from kcpgit.hosts.event import Event, Reply
    from kcpgit.hosts.installer import Installer
    from kcpgit.hosts.transcripts import TranscriptReader

    class Hook(Protocol):
        EVENTS: dict[str, str]
        """The events that the host is asked to send."""

        def read(self, payload: dict[str, Any]) -> Event | None:
            """What happened; None if it is nothing that kcpgit acts on."""

        def write(self, event: Event, reply: Reply) -> str:
            """The hook's standard output."""


NAMES = (
    "claude-code",
    "opencode",
    "kimi",
    "codex",
    "gemini",
    "copilot",
    "cursor",
)


PROJECT_LIST = "kcpgit-projects"
"""A file in a host's user folder. It names the git folder of each repository that the entries there serve."""
ALL_PROJECTS = "*"
WITHOUT_HOOKS = " (no hooks)"
"""Ends the line of a repository that has only the MCP server."""


class Host:
    """The facts about one host. Each host's folder fills them in, in a subclass."""

    name: str
    program: str
    """The client's executable."""
    folder: str
    """Its folder in a project."""
    project_sign = ""
    """What shows that a project uses it, if that folder does not."""
    hook_files: tuple[str, ...]
    """The names of the files, in that folder or the user's, that can turn its hooks off."""
    is_usual = False
    """Whether a new agent is defined for it before any host is known to be in use."""
    has_transcripts = True
    default_agent = ""
    """The name that it reports when the user has chosen no agent."""
    native_page = ""
    """Where in a project it keeps a memory of its own for `{agent}`, if it does."""
    shell_variable = ""
    """An environment variable that is set in the commands that its agent runs."""
    session_variable = ""
    """The environment variable that tells those commands their session's id."""
    shown_output: tuple[int, int] | None = None
    """How many characters the model is shown of a command that passed, and of one that failed."""
    reads_output_from_a_file = False
    """Whether its shell's stdout is a file, which could be taken for a redirect."""

    def user_folder(self) -> str:
        """The folder of the user's own settings."""
        raise NotImplementedError

    def seconds_to_end(self) -> float:
        """How long it is sure to let the hook run when a session ends."""
        return 30

    def is_hook_file(self, path: str) -> bool:
        *folders, name = path.split(os.sep)
        is_in_own_folder = self.folder in folders or os.path.basename(self.user_folder()) in folders
        return is_in_own_folder and name in self.hook_files

    def hook(self) -> "Hook":
        hook: Hook = _module(self.name, ".hook")
        return hook

    def installer(self) -> "Installer":
        installer: Installer = _module(self.name, ".installer").INSTALLER
        return installer

    def agents(self) -> "Agents":
        agents: Agents = _module(self.name, ".agents").AGENTS
        return agents

    def note_firing(self, checkout: places.Checkout | None, event_name: str) -> None:
        """Record, as the time of an empty file, that a hook has fired."""
        path = self._firing_file(checkout, event_name)
        try:
            try:
                os.utime(path)
            except FileNotFoundError:
                places.private_file(path)
        except OSError:
            return

    def last_fired(self, checkout: places.Checkout | None, event_name: str) -> float | None:
        path = self._firing_file(checkout, event_name)
        return os.path.getmtime(path) if os.path.exists(path) else None

    def _firing_file(self, checkout: places.Checkout | None, event_name: str) -> str:
        state = checkout.state if checkout else places.user_state()
        return os.path.join(state, "hooks", "fired", f"{self.name}.{event_name}")


def load(name: str) -> Host:
    host: Host = _module(name).HOST
    return host


def load_all() -> list[Host]:
    return [load(name) for name in NAMES]


def readers() -> "dict[str, type[TranscriptReader]]":
    """The transcript reader of each host that has one."""
    return {host.name: _module(host.name, ".transcripts").READER for host in load_all() if host.has_transcripts}


def is_listed(list_path: str, checkout: places.Checkout | None, *, for_hooks: bool) -> bool:
    """Whether hooks or a server in the user's own settings should act in this repository, in any of its worktrees."""
    try:
        with open(list_path, "rb") as file:
            lines = os.fsdecode(file.read()).splitlines()
    except OSError:
        return False
    if not for_hooks:
        lines = [line.removesuffix(WITHOUT_HOOKS) for line in lines]
    return ALL_PROJECTS in lines or (checkout is not None and checkout.common_dir in lines)


def running_this_command() -> Host | None:
    """The host whose agent started this process, if its environment says so."""
    for host in load_all():
        if host.shell_variable and os.environ.get(host.shell_variable):
            return host
    return None


def _module(host_name: str, suffix: str = "") -> "Any":
    # Not importlib.import_module: the everyday hook has not loaded importlib.
    return __import__(f"{__name__}.{host_name.replace('-', '_')}{suffix}", fromlist=["__name__"])
