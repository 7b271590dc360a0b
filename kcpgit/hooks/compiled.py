"""The settings, manifests and memories, boiled down to what decides the common case without loading any of them.

Each of the two caches lists the files that it was made from, and is made again (by `compiling`) when one changes.
"""

import marshal
import os

from kcpgit import __version__, places
from kcpgit.shell.lean import flatten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kcpgit.hooks.call import Call

_NOT_PLAIN = frozenset("\n;&|<>()`$\\\"'")


class Shell:
    """From the settings and the manifests."""

    switches: "dict[str, Any]"
    """The settings that `Capture` reads."""
    hinted: dict[str, list[tuple[str, list[str]]]]
    """For a program: the name of each manifest that has a hint to give, and its subcommand's words."""
    phrases: dict[str, tuple[str, str, bool]]
    """For a program with any subcommands: the name, hash and `log` of the manifest that covers it."""
    programs: set[str]
    patterned: list[str]
    """Text of which a line holds one if a manifest's regular expression matches it."""
    short: tuple[int, int]
    """The most lines and bytes of an output that the filter never touches."""

    def is_short(self, output: str) -> bool:
        return output.count("\n") + (not output.endswith("\n")) <= self.short[0] and len(output) <= self.short[1]

    def may_have_hint(self, line: str, shown: set[str]) -> bool:
        words = words_of(line)
        hints = (hint for word in words for hint in self.hinted.get(word, ()))
        return self._may_fit_pattern(line) or any(name not in shown and words.issuperset(rest) for name, rest in hints)

    def manifest_of(self, line: str) -> tuple[str, str, bool] | None:
        """As in `phrases`, with an empty name where there is none. None if it takes a parse to tell."""
        if self._may_fit_pattern(line):
            return None
        if self.programs.isdisjoint(words_of(line)):
            return "", "", True
        starts = (" ".join(line.split()[:length]) for length in (3, 2, 1))
        found = next((self.phrases[start] for start in starts if start in self.phrases), None)
        return found if _NOT_PLAIN.isdisjoint(line) else None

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


def cache_path(place: places.Place | None, name: str) -> str:
    return os.path.join(place.worktree_state if place else places.user_state(), f"hook-{name}.cache")


def identity(place: places.Place | None) -> tuple[object, ...]:
    """What a cache depends on besides its files."""
    return __version__, __file__, places.user_config(), place and (place.root, place.has_store)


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
        with open(cache_path(call.place, name), "rb", buffering=0) as file:
            (made_for, sources, stamped), fields = marshal.loads(file.read())
        if made_for == identity(call.place) and stamps(sources) == stamped:
            return dict(fields)
    except (OSError, ValueError, EOFError, TypeError):
        pass
    from kcpgit.hooks import compiling

    return compiling.shell(call) if name == "shell" else compiling.cues(call)


def discard(place: places.Place | None, name: str) -> None:
    try:
        os.unlink(cache_path(place, name))
    except OSError:
        return
