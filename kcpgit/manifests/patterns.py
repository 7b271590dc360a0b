"""Regular expressions that people wrote in manifests, which must never hang a hook."""

import re
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from kcpgit.errors import KcpgitError

Search = Callable[[str], object]

_PROBE_SECONDS = 0.2
_PROBE_LENGTH = 48
_NESTED_REPEAT = r"\((?:[^()]|\([^()]*\))*[+*|}](?:[^()]|\([^()]*\))*\)[+*{]"


class RunawayError(Exception):
    """A pattern used up its time."""


@contextmanager
def time_limit(seconds: float) -> Iterator[bool]:
    """Raise RunawayError after that much CPU time. Yields False where there is no timer: on Windows, in a thread."""

    def stop(*_: object) -> None:
        raise RunawayError

    try:
        before = signal.signal(signal.SIGVTALRM, stop)
    except (AttributeError, ValueError):
        before = None
    if before is None:
        yield False
        return
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        yield True
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@cache
def any_of(patterns: tuple[str, ...]) -> Search:
    """A search for any of the patterns. Those that start with `^` are tried together, and only at the start."""
    joinable = [one for one in patterns if one.startswith("^") and "(?P" not in one and _is_one_branch(one)]
    searches = [re.compile(_without_lead(one)).search for one in patterns if one not in joinable]
    if joinable:
        searches.insert(0, re.compile("|".join(one[1:] for one in joinable)).match)
    if len(searches) < 2:
        return searches[0] if searches else frozenset().__contains__
    return lambda text: any(search(text) for search in searches)


def checked(pattern: str) -> str:
    """The pattern as Python spells it, if it compiles and does not run away on text made to trip it."""
    spelled = re.sub(r"(?<!\\)\(\?<(?=\w)", "(?P<", pattern)
    try:
        compiled = re.compile(spelled)
    except (re.error, RecursionError, OverflowError) as error:
        raise KcpgitError(f"the pattern {pattern!r} is not a regular expression ({error}); correct it") from None
    if _runs_away(compiled):
        raise KcpgitError(f"the pattern {pattern!r} is a runaway, too slow on some lines; take out its nested repeats")
    return spelled


def branches(pattern: str) -> list[str]:
    """The pattern's outermost alternatives."""
    found, depth, at, start, in_set = [], 0, 0, 0, False
    while at < len(pattern):
        char = pattern[at]
        if char == "\\":
            at += 1
        elif in_set or char == "[":
            in_set = char != "]"
        elif char in "()":
            depth += 1 if char == "(" else -1
        elif char == "|" and not depth:
            found.append(pattern[start:at])
            start = at + 1
        at += 1
    return [*found, pattern[start:]]


def _without_lead(pattern: str) -> str:
    """A leading `.*` changes nothing in a search but its time, which it makes quadratic."""
    return pattern if pattern.startswith((".*?", ".*+")) else pattern.removeprefix(".*")


def _is_one_branch(pattern: str) -> bool:
    refers_back = "\\1" in pattern or "\\2" in pattern
    return not refers_back and ("|" not in pattern or len(branches(pattern)) == 1)


def _runs_away(compiled: re.Pattern[str]) -> bool:
    pattern = compiled.pattern
    words = re.findall(r"\w+", re.sub(r"\\.", " ", pattern))[:8]
    fillers = {"a", "1", " ", "a ", "a.", "a/", "A", *words}
    starts = {"", *(word + gap for word in words[:1] for gap in ("", " "))}
    try:
        with time_limit(_PROBE_SECONDS) as limited:
            if not limited:
                return bool(re.search(_NESTED_REPEAT, pattern))
            for text in [start + filler * _PROBE_LENGTH + "\0\n\n" for start in starts for filler in fillers]:
                compiled.search(text)
    except RunawayError:
        return True
    return False
