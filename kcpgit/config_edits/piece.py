"""What every piece of an installation is: one reversible edit of one file."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path

from kcpgit import files
from kcpgit.errors import KcpgitError

HOOKS = "hooks"
MCP = "MCP server"
SKILL = "skill"
INSTRUCTIONS = "instructions"

Command = str | list[str]
"""A line for a shell, or a program with its arguments."""

_OUR_HOOK_LINE = re.compile(r"kcpgit[/\\]hooks[/\\]launch\.py|^kcpgit hook [\w-]+ --scope team")


class Piece(ABC):
    """A missing file is the empty text. The methods raise ValueError for a text that they cannot safely edit."""

    def __init__(self, label: str, path: Path) -> None:
        self.label = label
        self.path = path

    @abstractmethod
    def added(self, text: str) -> str:
        """`text` with this piece in it, up to date."""

    @abstractmethod
    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        """`text` without this piece, or anything that is empty without it, unless `keep` names that."""

    def is_in(self, text: str) -> bool:
        """Whether the piece is there, perhaps in an older form."""
        return self.removed(text) != text


class Launcher(Piece):
    """A piece that tells a host how to start kcpgit: its hooks, or its MCP server."""

    @abstractmethod
    def commands(self, text: str) -> list[Command]:
        """The commands of ours that `text` holds."""

    def missing_events(self, text: str) -> list[str]:
        """The events for which `text` would not start kcpgit, though it should."""
        return []


def is_our_hook(handler: object) -> bool:
    command = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(command, str) and bool(_OUR_HOOK_LINE.search(command))


def covers(installed_matcher: object, wanted_matcher: object) -> bool:
    """Whether a hook's matcher takes in the first tool that it is wanted for, which is the shell."""
    if installed_matcher in (None, "", "*", wanted_matcher):
        return True
    wanted_tools = re.findall(r"\w+", str(wanted_matcher or ""))
    return bool(wanted_tools) and wanted_tools[0] in re.findall(r"\w+", str(installed_matcher))


def read(path: Path) -> files.Text:
    try:
        return files.decode(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return files.Text("")
    except OSError as error:
        raise KcpgitError(f"{path} cannot be read ({error.strerror}); move it aside, or allow reading it.") from None
    except KcpgitError as error:
        raise KcpgitError(f"{path} cannot be read: {error}.") from None


def with_line_end(text: str) -> str:
    if text and not text.endswith("\n"):
        return text + "\n"
    return text
