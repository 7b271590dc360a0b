"""The settings, manifests and memories, boiled down to what decides the common case without loading any of them.

Each of the two caches lists the files that it was made from, and is made again (by `compiling`) when one changes.
"""

import marshal
import os

from kcpgit import __version__, places
from kcpgit.shell.prefilter import flatten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kcpgit.hooks.call import Call
    from kcpgit.hooks.session import Session

    Covering = tuple[str, str, bool]
    """A manifest's name, hash and `log`."""
    Phrase = tuple[str, list[str], str, Covering | None]
    """A program with any subcommands; its words; the key of its hint, if it has one to give; and what covers it."""

_NOT_PLAIN = frozenset("\n;&|<>()`$\\\"'")


class Shell:
    """From the settings and the manifests."""

    switches: "dict[str, Any]"
    """The settings that `Capture` reads."""
    programs: dict[str, bytes]
    """For each program, its `Phrase` list, marshalled: a call pays only for the programs that its line names."""
    patterned: list[str]
    """Text of which a line holds one if a manifest's regular expression matches it."""
    short: tuple[int, int]
    """The most lines and bytes of an output that the filter never touches."""

    def is_short(self, output: str) -> bool:
        return output.count("\n") + (not output.endswith("\n")) <= self.short[0] and len(output) <= self.short[1]

    def may_have_hint(self, line: str, session: "Session") -> bool:
        words = words_of(line)
        hints = (hint for _, needed, hint, _ in self._phrases(words) if hint and words.issuperset(needed))
        return self._may_fit_pattern(line) or any(hint not in session.shown for hint in hints)

    def manifest_of(self, line: str) -> "Covering | None":
        """With an empty name where there is none; None if it takes a parse to tell."""
        words = words_of(line)
        named = [phrase for phrase in self._phrases(words) if words.issuperset(phrase[1])]
        if self._may_fit_pattern(line):
            return None
        if not named:
            return "", "", True
        _, longest, _, covering = max(named, key=lambda phrase: len(phrase[1]) * line.startswith(phrase[0]))
        starts_line = flatten(line).split()[: len(longest)] == longest and _NOT_PLAIN.isdisjoint(line)
        return covering if starts_line and all(set(other) <= set(longest) for _, other, _, _ in named) else None

    def _phrases(self, words: set[str]) -> "list[Phrase]":
        return [phrase for word in words if word in self.programs for phrase in marshal.loads(self.programs[word])]

    def _may_fit_pattern(self, line: str) -> bool:
        return any(text in line for text in self.patterned)


class Cues:
    """From the memories: what could make one matter."""

    rules: "list[dict[str, Any]]"
    """The fields of each memory that denies commands."""
    guarded: list[str] | None
    """See `shell.guard.triggers`."""
    cited: tuple[str, ...]
    """How each entry of `paths` starts, up to any wildcard."""
    triggers: list[str]

    def may_be_cited(self, file: str) -> bool:
        return file.startswith(self.cited)

    def may_be_triggered(self, output: str) -> bool:
        text = " ".join(output.casefold().split()) if self.triggers else ""
        return any(trigger in text for trigger in self.triggers)


def words_of(line: str) -> set[str]:
    """A line's words, also as a manifest would name them: `./mvnw` is `mvn`, and `pip3` is `pip`."""
    words = flatten(line).replace("/", " ").split()
    return {*words, *(word.rstrip("0123456789").removesuffix("w") for word in words)}


def shell(call: "Call") -> Shell:
    found = Shell()
    vars(found).update(_load(call, "shell"))
    return found


def cues(call: "Call") -> Cues:
    found = Cues()
    vars(found).update(_load(call, "cues"))
    return found


def cache_path(checkout: places.Checkout | None, name: str) -> str:
    return os.path.join(checkout.worktree_state if checkout else places.user_state(), f"hook-{name}.cache")


def identity(checkout: places.Checkout | None) -> tuple[object, ...]:
    """What a cache depends on besides its files."""
    return __version__, __file__, places.user_config(), checkout and (checkout.root, checkout.has_store)


def stamps(paths: list[str]) -> list[tuple[int, int, int] | None]:
    return [_stamp(path) for path in paths]


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ctime_ns, found.st_mtime_ns, found.st_size


def _load(call: "Call", name: str) -> "dict[str, Any]":
    try:
        with open(cache_path(call.checkout, name), "rb", buffering=0) as file:
            (made_for, sources, stamped), fields = marshal.loads(file.read())
        if made_for == identity(call.checkout) and stamps(sources) == stamped:
            return dict(fields)
    except (OSError, ValueError, EOFError, TypeError):
        pass
    from kcpgit.hooks import compiling

    return compiling.shell(call) if name == "shell" else compiling.cues(call)


def discard(checkout: places.Checkout | None, name: str) -> None:
    try:
        os.unlink(cache_path(checkout, name))
    except OSError:
        return
