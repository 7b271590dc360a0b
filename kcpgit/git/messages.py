"""Commit messages: subjects that a reviewer can read, and the trailers that merging relies on."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum
from types import MappingProxyType
from typing import NamedTuple

from kcpgit.git.item_state import ItemState, latest
from kcpgit.git.records import VERSION_LENGTH
from kcpgit.git.repo import PREFIX_TRAILER, SUBJECT_PREFIX
from kcpgit.memory.parse import shorten
from kcpgit.memory.redact import redact

LISTED = 20

_SIGNATURE = "Saved-by: kcpgit"
# A squash quotes the messages that it joins, so these two are looked for anywhere, and may be indented.
_MARK = re.compile(r"^ *Kcpgit-(Restores|Deletes): ([0-9a-f]{12})/(\d{1,6})\s*$", re.MULTILINE)
_MERGED = re.compile(r"^ *Kcpgit-Merged: ([0-9a-f]{12})\s*$", re.MULTILINE)
_AGENT = re.compile(r"^Kcpgit-Agent: (.+)$", re.MULTILINE)
_CITES = re.compile(r"^Kcpgit-Cites: (.+)$", re.MULTILINE)
_BRANCH = re.compile(r"^Kcpgit-Branch: (.+)$", re.MULTILINE)
_REVERT_SUBJECT = re.compile(r'(?:Revert|Reapply) "')
_REVERTED = re.compile(r"^\s*This reverts commit ([0-9a-f]{7,})", re.MULTILINE)
_REVERT = re.compile(rf"{_REVERTED.pattern}|^Reverts \S*#\d", re.MULTILINE)
# How a forge, and how `git merge --squash`, begins each message that it quotes.
_QUOTED = re.compile(r"^(?:\* |commit [0-9a-f]{7})", re.MULTILINE)
_SQUASH_SUBJECT = re.compile(r"\A.*\([#!]\d+\)$|\AMerged (?:PR \d|in )|^Squashed commit of", re.MULTILINE)
_SQUASH = re.compile(rf"{_SQUASH_SUBJECT.pattern}|^See merge request|^ *{_SIGNATURE}", re.MULTILINE)
_BY_SYNC = re.compile(r"take in|merge|share|catch up")
_PREFIX = re.compile(rf"^{PREFIX_TRAILER}(.*)$", re.MULTILINE)
_OWN_TRAILER = re.compile(rf"^(?:{_SIGNATURE}|Kcpgit-\w+: .+)$", re.MULTILINE)


class CommitKind(Enum):
    """Who made a commit, as far as its message and its parents tell."""

    WRITE = "write"
    """kcpgit, for a write or for edits made by hand."""
    SYNC = "sync"
    """kcpgit, copying what other commits did."""
    MERGE = "merge"
    ROOT = "root"
    """A first commit, which only says what there was to begin with."""
    REVERT = "revert"
    SQUASH = "squash"
    SQUASH_WITH_REVERT = "squash with revert"
    """A revert among other work, so that not all that it brings back was meant."""
    PLAIN = "plain"

    @property
    def is_squash(self) -> bool:
        return self in (CommitKind.SQUASH, CommitKind.SQUASH_WITH_REVERT)

    @property
    def holds_a_revert(self) -> bool:
        return self in (CommitKind.REVERT, CommitKind.SQUASH_WITH_REVERT)

    @property
    def is_copy(self) -> bool:
        """Whether it only passes on what other commits did."""
        return self in (CommitKind.SYNC, CommitKind.MERGE)

    @property
    def is_by_hand(self) -> bool:
        """Whether its changes have to speak for themselves, as nothing would have marked a deliberate one."""
        return self.is_squash or self in (CommitKind.REVERT, CommitKind.PLAIN)


class Message(NamedTuple):
    summary: str
    details: Sequence[str] = ()
    agent: str = ""
    cites: Sequence[str] = ()
    """The versions of the cited files as the writer saw them, which may not be committed yet."""
    marks: Mapping[str, ItemState] = MappingProxyType({})
    """The state in which the commit leaves an item, by `mark_key`."""
    merged: Sequence[str] = ()
    """Blobs whose text the commit takes in. The next merge can start from them."""
    branch_commits: Sequence[str] = ()
    """On a memory ref: commits by which the branch that it belongs to is recognised."""

    def text(self, prefix: str = SUBJECT_PREFIX, trailers: Sequence[str] = ()) -> str:
        details = [f"- {_inert(line, 100)}" for line in self.details[:LISTED]]
        if len(self.details) > LISTED:
            details.append(f"- and {len(self.details) - LISTED} more")
        subject = _one_line(f"{prefix} {_inert(self.summary, 100)}")
        paragraphs = [subject, "\n".join(details), "\n".join([*self._trailers(), *map(_one_line, trailers)])]
        return "\n\n".join(filter(None, paragraphs)) + "\n"

    def with_prefix_named(self, text: str) -> str:
        """`text` with a trailer that says what stands before the summary, unless that is the usual prefix."""
        prefix = text.partition("\n")[0].rpartition(_inert(self.summary, 100))[0]
        if prefix == SUBJECT_PREFIX:
            return text
        trailer = f"{PREFIX_TRAILER} {prefix}".rstrip()
        return text.replace(f"\n{_SIGNATURE}", f"\n{_SIGNATURE}\n{trailer}", 1)

    def _trailers(self) -> list[str]:
        trailers = [_SIGNATURE]
        if self.agent:
            trailers.append(f"Kcpgit-Agent: {_inert(self.agent, 64)}")
        if self.cites:
            trailers.append(f"Kcpgit-Cites: {' '.join(version[:VERSION_LENGTH] for version in self.cites)}")
        trailers += [f"Kcpgit-Branch: {commit}" for commit in dict.fromkeys(self.branch_commits)]
        trailers += [f"Kcpgit-Merged: {blob[:VERSION_LENGTH]}" for blob in self.merged]
        for key, state in sorted(self.marks.items()):
            verb = "Restores" if state.alive else "Deletes"
            trailers.append(f"Kcpgit-{verb}: {key}/{state.generation}")
        return trailers


def about(verb: str, title: str) -> str:
    return f'{verb} "{shorten(title, 52)}"'


def kind_of(message: str, parents: int) -> CommitKind:
    if parents > 1:
        return CommitKind.MERGE
    if parents == 0:
        return CommitKind.ROOT
    if summary := _our_summary(message):
        return CommitKind.SYNC if _BY_SYNC.match(summary) else CommitKind.WRITE
    if _REVERT_SUBJECT.match(message):
        return CommitKind.REVERT
    reverts = len(_REVERT.findall(message))
    if not _SQUASH.search(message):
        return CommitKind.REVERT if reverts else CommitKind.PLAIN
    if not reverts:
        return CommitKind.SQUASH
    has_other_work = len(_QUOTED.findall(message)) > reverts
    return CommitKind.SQUASH_WITH_REVERT if has_other_work else CommitKind.REVERT


def reverted_in(message: str) -> tuple[str, ...]:
    """The hashes, perhaps abbreviated, of the commits that the message says it reverts."""
    return tuple(_REVERTED.findall(message))


def is_signed_by_us(message: str) -> bool:
    return f"\n{_SIGNATURE}" in message


def own_trailers_in(message: str) -> list[str]:
    return _OWN_TRAILER.findall(message)


def _our_summary(message: str) -> str:
    """The message without its prefix, if kcpgit made the commit. A squash quotes ours under a subject of its own."""
    named = _PREFIX.search(message)
    prefix = named[1].strip() if named else SUBJECT_PREFIX
    is_ours = is_signed_by_us(message) and message.startswith(prefix)
    if not is_ours or (not prefix and _SQUASH_SUBJECT.match(message)):
        return ""
    return message.removeprefix(prefix).lstrip()


def agent_in(message: str) -> str:
    found = _AGENT.search(message)
    return found[1] if found else ""


def cites_in(message: str) -> list[str]:
    return [version for line in _CITES.findall(message) for version in line.split()]


def merged_in(message: str) -> list[str]:
    return _MERGED.findall(message)


def branch_commits_in(message: str) -> list[str]:
    return _BRANCH.findall(message)


def marks_in(message: str) -> dict[str, ItemState]:
    marks: dict[str, ItemState] = {}
    for verb, key, generation in _MARK.findall(message):
        state = ItemState(int(generation), alive=verb == "Restores")
        marks[key] = latest([state, marks.get(key, state)])
    return marks


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


def _inert(text: str, length: int) -> str:
    """One line that neither skips CI, nor closes an issue, nor calls on anyone."""
    text = shorten(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", redact(text).text), length)
    text = re.sub(r"(?i)\[((?:skip|no)[ -]\w+|\w+[ -]skip)\]|\*\*\*(NO_CI)\*\*\*", r"(\1\2)", text)
    text = re.sub(r"(?i)\b((?:clos|fix|resolv|implement)\w*):? (?=\S*#\d|GH-\d|https?:)", r"\1 issue ", text)
    return re.sub(r"(?<![\w`])@([\w-]+)(?![\w/-])", r"`@\1`", text)
