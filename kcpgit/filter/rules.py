"""What the manifests say about the output of one command line."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from kcpgit.manifests.catalogue import Catalogue, Match
from kcpgit.manifests.patterns import TimedPatterns
from kcpgit.shell.commands import Command

Search = Callable[[str], object]
"""Whether a line fits some patterns. A user's patterns may raise TimeoutError."""

_ASKS_FOR_TEXT = ("--help", "--version", "--json", "--dry-run")
_ASKS_FOR_PRINTS = {"-s", "-rA", "-rP", "--capture=no", "--nocapture", "--no-capture", "--show-output"}
_SELECTS_AN_END = r"(?i)select(?:-object)? -(?:first|last|f|l)[ :]\d+"
_SILENT = {"cd", "pushd", "popd", "export", "unset", "set", "source", ".", "true", ":", "mkdir", "rm", "cp", "sleep"}


class NoiseBlock(NamedTuple):
    """Noise of several lines."""

    starts: Search
    continues: Search


class LinePatterns(NamedTuple):
    """The patterns of all the manifests that apply, by what they say of a line."""

    is_kept: Search
    is_kept_on_failure: Search
    is_noise: Search
    is_own_noise: Search
    """Noise according to a team's or a user's manifest, which is trusted less than a bundled one."""
    is_heading: Search
    is_framework_frame: Search
    blocks: list[NoiseBlock]


class Rules:
    def __init__(self, commands: list[Command], catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        printing = _printing(commands)
        self.is_piped = bool(commands) and not printing
        """The output went to a file, or was reshaped by another program."""
        self.hides_exit_code = any(command.piped for command in printing)
        """The exit code is that of `head` or `tail`."""
        self.matches = catalogue.matches([command for command in printing if command.program not in _SILENT])
        """The commands whose output the agent gets."""
        self.passes_whole = self.is_piped or any(map(_asks_for_text, self.matches))
        filters = [match.filtering for match in self.matches if match.filtering]
        self.bundled = [manifest for manifest in filters if manifest.is_bundled]
        """The bundled filters of the tools that are known to be printing."""
        self.own = next((manifest for manifest in reversed(filters) if not manifest.is_bundled), None)
        """A team's or a user's filter."""
        self.keeps_only = len(self.matches) == 1 and self.own is not None and self.own.mode == "keep_matching"
        """Only what `own` asks for is shown. With several commands, that would hide the others' output."""
        self.match = _most_telling(self.matches or catalogue.matches(commands))
        """The command that the event is filed under."""

    @property
    def knows_the_tool(self) -> bool:
        return any(manifest.mode == "drop_matching" for manifest in self.bundled)

    @property
    def wants_prints(self) -> bool:
        """Whether a test runner was told to show what the tests print."""
        return self.knows_the_tool and any(_ASKS_FOR_PRINTS.intersection(match.command.argv) for match in self.matches)

    def recognise(self, text: str) -> None:
        """Add the tools that give themselves away in the output, as under `npm test`, `make check` or a script."""
        for manifest in self.catalogue.manifests:
            if not any(sign in text for sign in manifest.recognise) or manifest in self.bundled:
                continue
            if not manifest.is_bundled:
                self.own = self.own or manifest
            elif self.own is None or self.own.mode == "general":
                self.bundled.append(manifest)

    def drop_own(self) -> None:
        """Go on without the manifest whose pattern ran away."""
        if self.own:
            self.catalogue.drop_runaway(self.own)
        self.own = None
        self.keeps_only = False

    def line_patterns(self) -> LinePatterns:
        own = self.own
        is_keeping = own is not None and own.mode == "keep_matching"
        own_patterns = _user_search(own.patterns if own else ())
        blocks = []
        for manifest in self.bundled:
            blocks += [NoiseBlock(_bundled_search([start]), _bundled_search([more])) for start, more in manifest.blocks]
        if own:
            blocks += [NoiseBlock(_user_search([start]), _user_search([more])) for start, more in own.blocks]
        return LinePatterns(
            is_kept=_either(self._search("keep"), own_patterns if is_keeping else _never),
            is_kept_on_failure=self._search("keep_on_failure"),
            is_noise=_bundled_search(self._bundled_patterns("patterns")),
            is_own_noise=_never if is_keeping else own_patterns,
            is_heading=self._search("headings"),
            is_framework_frame=self._search("frames"),
            blocks=blocks,
        )

    def advice(self, *, was_cut: bool) -> list[str]:
        """What to add to a failure's output. Bundled advice is only worth its space where something was cut."""
        texts = []
        for match in self.matches:
            manifest = next((manifest for manifest in match.manifests if manifest.on_failure), None)
            if manifest and (was_cut or not manifest.is_bundled) and manifest.on_failure not in texts:
                texts.append(manifest.on_failure)
        return texts

    def _search(self, key: str) -> Search:
        return _either(_bundled_search(self._bundled_patterns(key)), _user_search(getattr(self.own, key, ())))

    def _bundled_patterns(self, key: str) -> list[str]:
        return [pattern for manifest in self.bundled for pattern in getattr(manifest, key)]


def _printing(commands: list[Command]) -> list[Command]:
    """The commands whose output reaches the agent, directly or through `head` or `tail`.

    There are none if any other program that prints reads from a pipe: what it made of its input was asked for.
    """
    printing: list[Command] = []
    is_passed_on = False
    has_other_pipe = False
    for command in reversed(commands):
        if command.redirected or (command.piped and not is_passed_on):
            has_other_pipe = has_other_pipe or command.piped
            is_passed_on = False
        elif _only_takes_an_end(command):
            is_passed_on = True
        else:
            printing.insert(0, command)
            is_passed_on = command.piped and not command.fed  # All of `{ a; b; } | tail` is passed on.
    if has_other_pipe and any(command.fed for command in printing):
        return []
    return printing


def _only_takes_an_end(command: Command) -> bool:
    """Whether it is `head`, `tail` or PowerShell's `Select-Object -Last N`, reading from another command."""
    if not command.fed or command.stdin is not None or command.stdin_files:
        return False
    return command.program in ("head", "tail") or bool(re.fullmatch(_SELECTS_AN_END, " ".join(command.words)))


def _asks_for_text(match: Match) -> bool:
    """Whether the command prints contents, or has a flag that asks for a listing."""
    manifest = match.filtering
    if manifest is None:
        flags: tuple[str, ...] = _ASKS_FOR_TEXT
    elif manifest.mode == "none":
        return True
    elif manifest.is_bundled:
        flags = _ASKS_FOR_TEXT + manifest.whole_with
    else:
        flags = manifest.whole_with
    return any(word in flags or word.partition("=")[0] in flags for word in match.command.argv[1:])


def _most_telling(matches: list[Match]) -> Match | None:
    """The last command with a filter, else the last with any manifest."""
    known = [match for match in matches if match.manifests]
    candidates = [match for match in known if match.filtering] or known
    return candidates[-1] if candidates else None


def _bundled_search(patterns: Sequence[str]) -> Search:
    """Bundled patterns all start with `^`, so they are tried as one. `re` compiles that when it is first needed."""
    if not patterns:
        return _never
    return partial(re.match, "|".join(dict.fromkeys(patterns)))


def _user_search(patterns: Sequence[str]) -> Search:
    if not patterns:
        return _never
    return TimedPatterns(patterns).search


def _either(first: Search, second: Search) -> Search:
    if second is _never:
        return first
    return lambda text: first(text) or second(text)


def _never(text: str) -> bool:
    return False
