"""The hook's caches, which decide the everyday call without loading a setting, a manifest or a memory.

Only built-in modules are imported here. `cache_build` makes a cache again when its files have changed.
"""

import marshal

from kcpgit import cache, places
from kcpgit.shell.prefilter import flatten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kcpgit.hooks.session import Session

    Covering = tuple[str, str, bool]
    """A manifest's name, its hash, and whether its commands are logged."""
    Phrase = tuple[str, list[str], str, Covering | None]
    """A program with any subcommands; its words; the key of its hint, if it has one to give; and what covers it."""

COMMANDS = "hook-commands"
TRIGGERS = "hook-triggers"

_SHELL_SYNTAX = frozenset("\n;&|<>()`$\\\"'")
_NO_MANIFEST = ("", "", True)
_SMALL_STORE = 200
"""Up to this many files, looking at each adds less than a twentieth to a call."""


class CommandCache:
    """What the hook needs around a command or a write: from the settings, the manifests and the rules."""

    switches: "dict[str, Any]"
    """The settings that `Capture` reads."""
    recalls_history: bool
    programs: dict[str, bytes]
    """For each program, its list of `Phrase`, marshalled, so that a call pays only for those that its line names."""
    patterned: list[str]
    """Texts of which a line holds one if a manifest's regular expression matches it."""
    short_output: tuple[int, int]
    """The most lines and bytes of an output that the filter never touches."""
    command_triggers: list[str] | None
    """See `guard.triggers`."""
    path_triggers: list[str]
    """The same for the path of a file that is about to be written."""
    rules: bytes
    """A marshalled list of `MemoryRule`."""
    folders: bytes
    """A marshalled `FolderScan` for each folder of each store, from which the next scan starts."""
    file_stamps: dict[str, int | None]
    """For each of those folders, what `cache.stamp_of_files` gave when it was read."""
    file_count: int
    version: bytes
    """It is new each time that the cache is built."""

    def __init__(self, fields: "dict[str, Any]", was_just_read: bool) -> None:
        vars(self).update(fields)
        self.was_just_read = was_just_read
        """Whether this very call has looked at every file."""

    @property
    def is_complete(self) -> bool:
        return None not in self.file_stamps.values()

    def has_every_rule(self) -> bool:
        """Whether no file was edited in place. Only a look at each file can tell, since its folder does not change."""
        return all(cache.stamp_of_files(folder) == stamp for folder, stamp in self.file_stamps.items())

    def is_short(self, output: str) -> bool:
        most_lines, most_bytes = self.short_output
        return len(output) <= most_bytes and output.removesuffix("\n").count("\n") < most_lines

    def may_have_hint(self, line: str, session: "Session") -> bool:
        hints = [hint for _, _, hint, _ in self._phrases_in(line) if hint]
        return self._may_fit_pattern(line) or any(hint not in session.shown for hint in hints)

    def manifest_of(self, line: str) -> "Covering | None":
        """Its name is empty where there is no manifest. None if it takes a parse to tell."""
        if self._may_fit_pattern(line):
            return None
        phrases = self._phrases_in(line)
        if not phrases:
            return _NO_MANIFEST
        if not _SHELL_SYNTAX.isdisjoint(line):
            return None
        named = {word for _, words, _, _ in phrases for word in words}
        first_words = flatten(line).split()
        for text, words, _, covering in phrases:
            starts_the_line = line.startswith(text) and first_words[: len(words)] == words
            if starts_the_line and named == set(words):
                return covering
        return None

    def _phrases_in(self, line: str) -> "list[Phrase]":
        """The phrases of which the line holds every word."""
        words = _words_of(line)
        found = []
        for program in words & self.programs.keys():
            found += [phrase for phrase in marshal.loads(self.programs[program]) if words.issuperset(phrase[1])]
        return found

    def _may_fit_pattern(self, line: str) -> bool:
        return any(text in line for text in self.patterned)


class MemoryTriggers:
    """What could make a memory matter: a file that it cites, or an error that it names."""

    def __init__(self, path_starts: str, error_texts: str) -> None:
        """Each is one text with an entry on each line, which loads far quicker than a list of thousands."""
        self._path_starts = path_starts
        self._error_texts = error_texts

    def may_be_cited(self, file: str) -> bool:
        """`path_starts` holds how each entry of `paths` starts, up to any wildcard."""
        return bool(self._path_starts) and file.startswith(tuple(self._path_starts[:-1].split("\n")))

    def may_be_triggered(self, output: str) -> bool:
        if not self._error_texts:
            return False
        text = " ".join(output.casefold().split())  # As `normal_trigger`, whose module would load `re`.
        return any(trigger in text for trigger in self._error_texts.splitlines())


def commands(checkout: places.Checkout | None) -> CommandCache:
    """The cache for commands. It can lack a rule that was edited in place, or one in a large store not yet read."""
    return _commands(checkout, reads_everything=False)


def with_every_rule(checkout: places.Checkout | None, *, only_if_cheap: bool) -> CommandCache:
    """The same cache once every file has been looked at, which takes a few microseconds for each."""
    known = _commands(checkout, reads_everything=not only_if_cheap)
    if known.was_just_read:
        return known
    is_cheap = known.is_complete and known.file_count <= _SMALL_STORE
    if (only_if_cheap and not is_cheap) or known.has_every_rule():
        return known
    return _commands(checkout, reads_everything=True, again=True)


def triggers(checkout: places.Checkout | None, known: CommandCache) -> MemoryTriggers:
    """These hold for as long as the commands' cache does, which watches the same folders and refs."""

    def build(sources: cache.Sources) -> tuple[str, str]:
        from kcpgit.hooks import cache_build

        return cache_build.triggers(checkout)

    return MemoryTriggers(*cache.get(checkout, TRIGGERS, build, known.version))


def discard_triggers(checkout: places.Checkout | None) -> None:
    """For when a memory may have been edited in place, or more of the store has been indexed."""
    cache.discard(checkout, TRIGGERS)


def default_branch_has_store(checkout: places.Checkout) -> bool:
    """If so, a branch that is older than the store still gets its memory."""

    def build(sources: cache.Sources) -> bool:
        from kcpgit.git import refs, repo, trust

        sources.watch(trust.ref_files(checkout))
        return refs.default_has_store(repo.Repo(checkout))

    return cache.get(checkout, "default-has-store", build)


def _commands(checkout: places.Checkout | None, *, reads_everything: bool, again: bool = False) -> CommandCache:
    key = (__file__, places.user_config(), places.user_data(), checkout and checkout.root)
    was_just_read = False

    def build(sources: cache.Sources) -> "dict[str, Any]":
        from kcpgit.hooks import cache_build

        nonlocal was_just_read
        was_just_read = reads_everything
        earlier = cache.last(checkout, COMMANDS, key)
        return cache_build.commands(checkout, sources, earlier, reads_everything=reads_everything)

    fields = cache.get(checkout, COMMANDS, build, key, again=again)
    return CommandCache(fields, was_just_read)


def _words_of(line: str) -> set[str]:
    """A line's words, also as a manifest would name them: `./mvnw` is `mvn`, and `pip3` is `pip`."""
    words = flatten(line).replace("/", " ").split()
    return {*words, *(word.rstrip("0123456789").removesuffix("w") for word in words)}
