"""Regular expressions that users wrote, which must never hang a hook.

They run on the `regex` library, whose `timeout` raises TimeoutError on every system and in every thread. It is slow to
import, so that waits until such a pattern is compiled.
"""

import re
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from kcpgit.errors import KcpgitError

if TYPE_CHECKING:
    import regex

SECONDS = 0.2
"""The processor time that one search may take."""

_SECONDS_IN_ALL = 1.0
_SECONDS_EARNED_BY_A_SEARCH = 0.0001
_PROBE_LENGTH = 1000


class TimedPatterns:
    """Patterns to try on many lines. They share one allowance of time, which grows with each line."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [compiled(_without_leading_wildcard(pattern)) for pattern in patterns]
        self._seconds_left = _SECONDS_IN_ALL

    def search(self, text: str) -> bool:
        """Whether any pattern is found in `text`. Raises TimeoutError once the allowance is used up."""
        if self._seconds_left <= 0:
            raise TimeoutError
        started = time.process_time()
        found = any(pattern.search(text, timeout=self._seconds_left) for pattern in self._patterns)
        earned = _SECONDS_EARNED_BY_A_SEARCH * len(self._patterns)
        spent = time.process_time() - started
        self._seconds_left = min(_SECONDS_IN_ALL, self._seconds_left + earned - spent)
        return found


def compiled(pattern: str, *, ignore_case: bool = False) -> "regex.Pattern[str]":
    """The compiled pattern. Pass a `timeout` to each of its methods."""
    import regex

    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        raise KcpgitError(f"the pattern {pattern!r} is not a regular expression ({error}); correct it") from None


def checked(pattern: str) -> str:
    """The pattern, if it compiles. One with a repeated group must also not run away on repetitive text."""
    search = compiled(pattern).search
    if not re.search(r"\)[+*{]", pattern):
        return pattern
    words = re.findall(r"\w+", pattern)[:8]
    try:
        for filler in {"a", "1", " ", "a ", *words}:
            search((filler * _PROBE_LENGTH)[:_PROBE_LENGTH] + "\0", timeout=SECONDS)
    except TimeoutError:
        raise KcpgitError(
            f"the pattern {pattern!r} is a runaway, too slow on some lines; take out its nested repeats"
        ) from None
    return pattern


def branches(pattern: str) -> list[str]:
    """The pattern's outermost alternatives."""
    found = [""]
    depth = 0
    for token in re.findall(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|.", pattern):
        if token == "|" and depth == 0:
            found.append("")
            continue
        if token == "(":
            depth += 1
        elif token == ")":
            depth -= 1
        found[-1] += token
    return found


def leading_words(pattern: str) -> list[str]:
    """The literal word that each alternative starts with, after any folder; "" for one that has none."""
    words = []
    for branch in branches(pattern):
        branch = re.sub(r"^\^?(?:\\b)?(?:\((?:\?:)?\\?\./\)\?|(?:\\?\.|[\w-]+)/)*", "", branch)
        if required_group := re.match(r"\((?:\?:)?([^()?][^()]*)\)(?![?*{])", branch):
            words += leading_words(required_group[1])
        elif word := re.match(r"(?:(?:[\w-]|\\\.)(?![?*{]))+", branch):
            words.append(word[0].replace("\\", ""))
        else:
            words.append("")
    return words


def _without_leading_wildcard(pattern: str) -> str:
    """A leading `.*` changes nothing in a search but its time, which it makes quadratic."""
    if pattern.startswith((".*?", ".*+")):
        return pattern
    return pattern.removeprefix(".*")
