"""Matching a team's pattern against a command.

A pattern is plain text in which `*` stands for anything, or a regular expression. Plain text never loads the library
for those, which is slow.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from kcpgit.errors import KcpgitError
from kcpgit.guard import sql
from kcpgit.manifests import patterns
from kcpgit.shell import cmdlets
from kcpgit.shell.commands import Command
from kcpgit.shell.prefilter import flatten
from kcpgit.shell.syntax import Dialect
from kcpgit.shell.wrappers import program_name

_REGEX_MARKS = "\\^$+?()[]{}|"
_ONLY_MENTION = ("echo", "printf", "grep", "egrep", "rg", "ag", "sed", "awk", "man", "which", "type", "kcpgit")
_ONLY_MENTION_IN_POWERSHELL = ("write-host", "select-string", "sls", "get-help", "get-command")
_PROSE_OPTIONS = ("-m", "-am", "--message", "--body", "--title", "--notes", "--grep", "-S", "-G")
# The parts of a regular expression that a match need not hold as they are written.
_UNCERTAIN = r"""(?x)
    \\[xuUN0-9].* | \\.                # escapes
  | \[.*\] | \(.*\)                    # sets and groups
  | [^\\\])]? (?: [?*] | \{[^}]*\} )   # whatever may be left out
"""


class CommandTexts:
    """The forms of one command that a pattern is tried on."""

    def __init__(self, command: Command) -> None:
        self.ignores_case = command.dialect != Dialect.POSIX
        wrappers, words = _wrappers_and_words(command)
        arguments = _without_prose(words)[1:] + [f"> {target}" for target in command.writes]
        whole = " ".join([*wrappers, words[0], *arguments])
        unwrapped = " ".join([program_name(words[0]), *arguments])
        self.starts = [whole, unwrapped, " ".join([words[0], *arguments])]
        """A pattern may match each of these from its start."""
        if self.ignores_case:
            self.starts += [
                " ".join([cmdlets.cmdlet_name(words[0]), *arguments]),
                " ".join(_without_prose(command.argv)),
            ]
        if command.piped_to and command.piped_to.argv:
            receiver = [command.piped_to.program, *command.piped_to.argv[1:]]
            typed_receiver = " ".join(command.piped_to.words)
            self.starts += [f"{unwrapped} | {' '.join(receiver)}", f"{unwrapped} | {typed_receiver}"]
        self.without_options = " ".join(word for word in unwrapped.split() if not word.startswith("-"))
        self.inside = ""
        """A pattern may match from the start of any word of this. It holds no prose."""
        if command.program in sql.PROGRAMS:
            self.inside = f"{whole} {command.stdin or ''}"
        elif not _only_mentions(command):
            single_words = [word for word in arguments if " " not in word.lstrip("> ")]
            self.inside = " ".join([*wrappers, words[0], *single_words])
        self.wholes = [" ".join(command.words), " ".join([command.program, *command.argv[1:]])]
        """An exception must match all of one of these."""


class RulePattern:
    """A match raises TimeoutError when it takes longer than its `seconds`."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        without_pipes = self.text.replace(" | ", "")
        self._is_plain = ".*" not in self.text and not any(mark in without_pipes for mark in _REGEX_MARKS)

    def is_found_in(self, command: CommandTexts, seconds: float) -> bool:
        if self._is_plain and f"{command.without_options} ".startswith(f"{self.text} "):
            return True
        for text in command.starts:
            if next(self._match_starts(text, command.ignores_case, seconds), None) == 0:
                return True
        positions = self._match_starts(command.inside, command.ignores_case, seconds)
        return bool(command.inside) and any(_starts_a_word(command.inside, position) for position in positions)

    def covers(self, command: CommandTexts, seconds: float) -> bool:
        """Whether it matches the whole command, so that `rm -r data` does not cover `rm -r data /`."""
        compiled = patterns.compiled(self._expression, ignore_case=command.ignores_case)
        return any(compiled.fullmatch(text, timeout=seconds) for text in command.wholes)

    def needed_words(self) -> list[str]:
        """Words of which every match holds one; "" for an alternative that needs no particular word."""
        if self._is_plain:
            return [_longest_word(self.text)]
        return [_longest_word(re.sub(_UNCERTAIN, " ", branch)) for branch in patterns.branches(self.text)]

    def check(self) -> None:
        """Raises KcpgitError, with a clause that says why, for a pattern that cannot work as it was meant."""
        if not self._is_plain:
            patterns.checked(self.text)

    @cached_property
    def _expression(self) -> str:
        if self._is_plain:
            return ".*".join(map(re.escape, self.text.split("*")))
        try:
            patterns.compiled(self.text)
        except KcpgitError:  # What is no regular expression still forbids its own text.
            return re.escape(self.text)
        return self.text

    def _match_starts(self, text: str, ignore_case: bool, seconds: float) -> Iterator[int]:
        if self._is_plain and "*" not in self.text:
            flags = re.IGNORECASE if ignore_case else 0
            return (match.start() for match in re.finditer(self._expression, text, flags))
        compiled = patterns.compiled(self._expression, ignore_case=ignore_case)
        return (match.start() for match in compiled.finditer(text, timeout=seconds))


def _wrappers_and_words(command: Command) -> tuple[list[str], list[str]]:
    """What stands before the program, and the program with its arguments. A cmdlet is given as it was typed."""
    assignments = [f"{name}={value}" for name, value in command.assigned.items()]
    if command.dialect != Dialect.POSIX:
        return assignments, command.words
    return assignments + command.words[: -len(command.argv)], command.argv


def _only_mentions(command: Command) -> bool:
    return command.program in (*_ONLY_MENTION, *_ONLY_MENTION_IN_POWERSHELL) or command.argv[:2] == ["git", "grep"]


def _without_prose(words: list[str]) -> list[str]:
    """The words without commit messages, titles and search terms."""
    if program_name(words[0]) not in ("git", "gh", "glab"):
        return words
    kept = []
    rest = iter(words)
    for word in rest:
        option, equals, _ = word.partition("=")
        if option not in _PROSE_OPTIONS:
            kept.append(word)
            continue
        kept.append(option)
        if not equals:
            next(rest, "")
    return kept


def _starts_a_word(text: str, position: int) -> bool:
    """`rm` is not found in `terraform`."""
    return position == 0 or not text[position - 1 : position + 1].isalnum()


def _longest_word(text: str) -> str:
    words: list[str] = re.findall(r"\w+", flatten(text))
    return max(words, key=len, default="")
