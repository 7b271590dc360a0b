"""The pieces that are plain text: marked sections, whole files of ours, and ignore rules."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path

from kcpgit import places
from kcpgit.config_edits.piece import Piece, with_line_end

_BEGIN = "<!-- kcpgit:begin -->"
_END = "<!-- kcpgit:end -->"
_SECTION = re.compile(rf"(?:\r?\n)?{_BEGIN}(?P<body>(?:(?!{_BEGIN}).)*?){_END}(?:\r?\n)?", re.DOTALL)
_SIGNATURE = re.compile(r"^# Written by `kcpgit [a-z ]+` \((?P<checksum>[0-9a-f]{8})\).*\n", re.MULTILINE)


class MarkedSection(Piece):
    """A marked section in someone else's markdown."""

    def __init__(self, label: str, path: Path, body: str) -> None:
        super().__init__(label, path)
        self.body = body

    def added(self, text: str) -> str:
        if found := self._find(text):
            start, end = found.span("body")
            return f"{text[:start]}\n{self.body}{text[end:]}"
        if not text:
            return marked(self.body)
        return f"{with_line_end(text)}\n{marked(self.body)}"

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        found = self._find(text)
        if not found:
            return text
        before, after = text[: found.start()], text[found.end() :]
        return with_line_end(before) + after if after else before

    def _find(self, text: str) -> re.Match[str] | None:
        found = _SECTION.search(text)
        if not found and _BEGIN in text:
            raise ValueError(f"its {_BEGIN} line has no {_END}")
        return found


class OwnFile(Piece):
    """A whole file of ours. Once someone edits it, it is theirs: it is neither replaced nor removed."""

    def __init__(self, label: str, path: Path, content: str, command: str = "install") -> None:
        super().__init__(label, path)
        self.content = signed(content, command)

    def added(self, text: str) -> str:
        return self.content if not text.strip() or is_untouched(text) else text

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        return "" if is_untouched(text) else text

    def is_in(self, text: str) -> bool:
        return bool(text.strip())


class IgnoreRule(Piece):
    """Hides one file from git, in this clone alone. `name` is its path from the root of a worktree."""

    def __init__(self, checkout: places.Checkout, name: str) -> None:
        super().__init__("ignore rule", Path(checkout.common_dir, "info", "exclude"))
        self.pattern = "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", name)

    def added(self, text: str) -> str:
        if self.is_in(text):
            return text
        return f"{with_line_end(text)}# kcpgit install made this for this clone alone.\n{self.pattern}\n"

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        return re.sub(rf"^# kcpgit.*\n{re.escape(self.pattern)}(?:\r?\n|\Z)", "", text, flags=re.MULTILINE)


def signed(content: str, command: str = "install") -> str:
    """`content` with a comment, inside its frontmatter if it has any, by which `is_untouched` knows it."""
    opening = "---\n" if content.startswith("---\n") else ""
    signature = f"# Written by `kcpgit {command}` ({_checksum(content)}). Once edited, it is yours.\n"
    return opening + signature + content.removeprefix(opening)


def is_untouched(text: str) -> bool:
    found = _SIGNATURE.search(text)
    return found is not None and found["checksum"] == _checksum(unsigned(text))


def unsigned(text: str) -> str:
    return _SIGNATURE.sub("", text)


def _checksum(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:8]


def marked(body: str) -> str:
    return f"{_BEGIN}\n{body}{_END}\n"


def unmarked(text: str) -> str:
    """`text` without anything that kcpgit marked as its own."""
    return _SECTION.sub("", text)
