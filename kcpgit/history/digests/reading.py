"""Picking from a saved digest what an agent should be told. A digest of release 0.1 reads the same way."""

import dataclasses
import re
from collections.abc import Iterable

from kcpgit.history import todos, triggers
from kcpgit.history.wording import one_line
from kcpgit.memory.model import Memory
from kcpgit.places import Checkout

OTHER_CHANGES = "Other changes"
FAILURES = "Failures"
TODOS = "TODOs left"
NOT_SEEN_TO_PASS = "; not seen to pass."
OWN_FILES = "Files: "
"""In a line of OTHER_CHANGES, this comes before the files that the summary does not explain."""

_PASSED_AFTER = "; it passed after "
_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__)/|(?:^|/)test_|[_.](?:test|spec)\.\w+$")
_CHANGELOG = re.compile(r"(?i)(?:^|/)(?:changelog|changes|history|news)(?:\.(?:md|rst|txt))?$")
_TODO_BULLET = re.compile(r"(`+) ?(?P<path>.+?):\d+ ?\1 (?P<text>.+)")


def summary_of(digest: Memory) -> str:
    """Its problem, cause and fix, without its sections."""
    return re.split(r"^## ", digest.content, maxsplit=1, flags=re.MULTILINE)[0].strip()


def as_notes(memories: Iterable[Memory], why: str, about: str) -> dict[str, Memory]:
    """What people wrote, then the digests, each cut to the text that answers `why`: a `file`, an `error` or a prompt.

    The keys tell notes apart. A digest's includes its text, since it has something else to say of another file.
    """
    notes = {}
    for memory in sorted(memories, key=lambda memory: memory.kind == "session"):
        if memory.kind != "session":
            notes[memory.id] = memory
            continue
        text = _excerpt(memory, why, about)
        notes[key_of(memory, text)] = dataclasses.replace(memory, content=text)
    return notes


def key_of(digest: Memory, excerpt: str) -> str:
    """What a conversation remembers of having been told this part of the digest."""
    opening = excerpt.partition("\n")[0]
    return f"{digest.id} {opening}"


def is_told(digest_id: str, told: Iterable[str]) -> bool:
    """Whether any part of the digest is among the keys of what a conversation was `told`."""
    return any(key.startswith(f"{digest_id} ") for key in told)


def bears_on(digest: Memory, path: str) -> bool:
    """Most fixes also touch a file of tests and the changelog, and say nothing about either."""
    if _CHANGELOG.search(path):
        return False
    if not _TEST.search(path):
        return True
    changed_only_tests = all(_TEST.search(cited) or _CHANGELOG.search(cited) for cited in digest.paths)
    remedies = [line.partition(_PASSED_AFTER)[2] for line in _bullets(digest, FAILURES)]
    has_its_own_account = _about_file(digest, path) != summary_of(digest)
    return changed_only_tests or has_its_own_account or f"editing `{path}`." in remedies


def shortened(excerpt: str, limit: int) -> str:
    """Each paragraph is cut in turn, the longest most, so that the fix at the end is never lost."""
    paragraphs = excerpt.split("\n\n")
    shown: dict[str, str] = {}
    for paragraph in sorted(paragraphs, key=len):
        share = limit // max(1, len(paragraphs) - len(shown))
        shown[paragraph] = one_line(paragraph, share - len("… "))
        limit -= len(shown[paragraph]) + 1
    return " ".join(shown[paragraph] for paragraph in paragraphs)


def _excerpt(digest: Memory, why: str, about: str) -> str:
    if why == "file":
        return _about_file(digest, about)
    if why == "error":
        return _about_error(digest, about)
    return about_anything(digest)


def _about_file(digest: Memory, path: str) -> str:
    """What it says of the change to one file."""
    for line in _bullets(digest, OTHER_CHANGES):
        text, _, own_files = line.rpartition(f" {OWN_FILES}")
        if text and f"`{path}`" in own_files:
            return text
    return summary_of(digest)


def _about_error(digest: Memory, output: str) -> str:
    """What it says of the error in this output. If no edit ended that, the session's own fix has no bearing on it."""
    fired = [trigger for trigger in digest.triggers if triggers.occurs_in(trigger, output)]
    lines = [line for line in _bullets(digest, FAILURES) if any(triggers.occurs_in(one, line) for one in fired)]
    overcome = [line for line in _bullets(digest, FAILURES) if _PASSED_AFTER in line]
    if not lines and len(overcome) == 1 and any(not triggers.occurs_in(one, digest.content) for one in fired):
        lines = overcome  # The trigger is the name of the test that had this error.
    if not lines:
        return summary_of(digest)
    remedy = lines[0].rpartition(_PASSED_AFTER)[2]
    edited = re.match(r"editing `([^`]+)`", remedy)
    return f"{_about_file(digest, edited[1])}\n\nIt passed after {remedy}" if edited else lines[0]


def about_anything(digest: Memory) -> str:
    """The digest's summary, and then each of its other changes."""
    return "\n\n".join([summary_of(digest), *(f"Also: {line}" for line in _bullets(digest, OTHER_CHANGES))])


def failure_count(digest: Memory) -> int:
    return len(_bullets(digest, FAILURES))


def unresolved_failures(digest: Memory) -> list[str]:
    """Its lines on the tests and checks that were failing when it ended."""
    return [line for line in _bullets(digest, FAILURES) if line.endswith(NOT_SEEN_TO_PASS)]


def remaining_todos(checkout: Checkout, digest: Memory) -> list[todos.Todo]:
    """Its TODOs that are still in their files, each with the line that it is on now."""
    matches = filter(None, map(_TODO_BULLET.fullmatch, _bullets(digest, TODOS)))
    return todos.still_present(checkout, [(match["path"], match["text"]) for match in matches])


def _bullets(digest: Memory, heading: str) -> list[str]:
    section = digest.content.partition(f"## {heading}")[2].partition("\n## ")[0]
    return [line[2:].strip() for line in section.splitlines() if line.startswith(("- ", "* "))]
