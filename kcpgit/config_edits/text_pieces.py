"""What a piece of an installation is, and the pieces that are plain text."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path

from kcpgit import files, places
from kcpgit.errors import KcpgitError

HOOKS, MCP, SKILL, INSTRUCTIONS, PROJECT_LIST = "hooks", "MCP server", "skill", "instructions", "project list"
LAUNCHERS = frozenset({HOOKS, MCP})
"""The labels of the pieces that say how to start kcpgit."""

_OUR_COMMAND = re.compile(r"kcpgit[/\\]hooks[/\\]launch\.py|^kcpgit hook [\w-]+ --scope team")
_BEGIN, _END = "<!-- kcpgit:begin -->", "<!-- kcpgit:end -->"
_SECTION = re.compile(rf"(\r?\n)?{_BEGIN}((?:(?!{_BEGIN}).)*?){_END}(\r?\n)?", re.DOTALL)
_SIGNATURE = re.compile(r"^# Written by `kcpgit [a-z ]+` \(([0-9a-f]{8})\).*\n", re.MULTILINE)


class Piece(ABC):
    """One reversible edit of one file. A missing file is the empty text.

    The methods raise ValueError, with the reason, for a text that they cannot safely edit.
    """

    is_shared = False
    """Whether another installation still needs it."""

    def __init__(self, label: str, path: Path) -> None:
        self.label, self.path = label, path

    @abstractmethod
    def added(self, text: str) -> str:
        """`text` with this piece in it, up to date."""

    @abstractmethod
    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        """`text` without this piece, or anything that is empty without it, unless `keep` names that."""

    def empty_parts(self, text: str) -> list[str]:
        """Names, for `keep`, of the empty parts that `added` would fill."""
        return []

    def is_in(self, text: str) -> bool:
        return self.removed(text) != text


class Section(Piece):
    """A marked section in someone else's markdown."""

    def __init__(self, label: str, path: Path, body: str) -> None:
        super().__init__(label, path)
        self.body = body

    def added(self, text: str) -> str:
        if found := self._find(text):
            return f"{text[: found.start(2)]}\n{self.body}{text[found.end(2) :]}"
        return f"{ended(text)}\n{marked(self.body)}" if text else marked(self.body)

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        if not (found := self._find(text)):
            return text
        before, after = text[: found.start()], text[found.end() :]
        return (ended(before) if after else before) + after

    def _find(self, text: str) -> re.Match[str] | None:
        found = _SECTION.search(text)
        if not found and _BEGIN in text:
            raise ValueError(f"its {_BEGIN} line has no {_END}")
        return found


class Line(Piece):
    """A whole line, or several in a row."""

    def __init__(self, label: str, path: Path, line: str) -> None:
        super().__init__(label, path)
        self.line = line

    def added(self, text: str) -> str:
        return text if self.is_in(text) else f"{ended(text)}{self.line}\n"

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        return re.sub(rf"^{re.escape(self.line)}(?:\r?\n|\Z)", "", text, flags=re.MULTILINE)


class OwnFile(Piece):
    """A whole file of ours. Once someone edits it, it is theirs: it is neither replaced nor removed."""

    def __init__(self, label: str, path: Path, content: str) -> None:
        super().__init__(label, path)
        self.content = signed(content)

    def added(self, text: str) -> str:
        return self.content if not text.strip() or is_untouched(text) else text

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        return "" if is_untouched(text) else text

    def is_in(self, text: str) -> bool:
        return bool(text.strip())


class Program(Piece):
    """A whole file of our code. It has to fit this kcpgit, so it is always replaced."""

    def __init__(self, label: str, path: Path, content: str) -> None:
        super().__init__(label, path)
        self.content = content

    def added(self, text: str) -> str:
        return self.content

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        return ""


def signed(content: str, command: str = "install") -> str:
    """`content` with a comment, inside its frontmatter if it has any, by which `is_untouched` knows it."""
    opening = "---\n" if content.startswith("---\n") else ""
    signature = f"# Written by `kcpgit {command}` ({_checksum(content)}). Once edited, it is yours.\n"
    return opening + signature + content.removeprefix(opening)


def is_untouched(text: str) -> bool:
    found = _SIGNATURE.search(text)
    return bool(found and found[1] == _checksum(unsigned(text)))


def unsigned(text: str) -> str:
    return _SIGNATURE.sub("", text)


def _checksum(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:8]


def marked(body: str) -> str:
    return f"{_BEGIN}\n{body}{_END}\n"


def unmarked(text: str) -> str:
    """`text` without anything that kcpgit marked as its own."""
    return _SECTION.sub("", text)


def ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def skill(skills_folder: Path) -> Piece:
    return OwnFile(SKILL, skills_folder / "kcpgit" / "SKILL.md", template("SKILL.md"))


def instructions(path: Path) -> Piece:
    return Section(INSTRUCTIONS, path, template("instructions.md"))


def ignore_rule(checkout: places.Checkout, path: Path) -> Piece:
    """Keeps a file that names paths on this machine out of `git add`, in this clone alone."""
    rule = f"# kcpgit: this file names paths on this machine.\n/{path.relative_to(checkout.root).as_posix()}"
    return Line("ignore rule", Path(checkout.common_dir, "info", "exclude"), rule)


def template(name: str) -> str:
    return Path(places.bundled("templates"), "hosts", name).read_text(encoding="utf-8")


def read(path: Path) -> files.Text:
    try:
        return files.decode(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return files.Text("")
    except KcpgitError as error:
        raise KcpgitError(f"{path} cannot be read: {error}.") from None


def is_our_command(command: object) -> bool:
    return isinstance(command, str) and bool(_OUR_COMMAND.search(command))
