"""What a sync did, as data, and the sentences that tell a user so."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from enum import Enum
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.git import records
from kcpgit.git.messages import Message
from kcpgit.git.outcomes import Committed, Obstacle, announce_undeleted
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Difference, Files, differences
from kcpgit.memory import layout, parse

_LISTED = 10
_MOST_DESCRIBED = 100


class Detour(Enum):
    """Why a branch cannot carry its own memory to the remote."""

    NOT_TRACKING = "{branch} does not track {remote}/{branch}"
    NO_DEFAULT_THERE = "{remote} has no branch {branch}"
    GONE_THERE = (
        "{remote} has no branch {branch} "
        "(if it was merged, run `kcpgit restore ID` on your next branch to bring a memory along)"
    )
    REVIEW = "sync.review is on"
    REWRITTEN = "{branch} holds commits that were rewritten on {remote} (`{pull}` drops them)"
    BEHIND = "{branch} is behind {remote} (`{pull}` catches up)"
    UNPUSHED_CODE = "{branch} has code that is not pushed"
    UNSAFE_COMMIT = "{branch} holds a commit that must not be pushed"
    REFUSED = "{remote} refused {branch} ({refusal})"
    PROTECTED = "{branch} is protected on {remote}"
    PRE_PUSH = "your pre-push hook stopped {branch} ({refusal})"
    IN_HOOK = "this sync may be part of your own `git push`"
    STAGED = "it waits for your own commit on {branch}"
    BACKGROUND = "a background sync does not push {branch}"
    TEAMMATES = "{branch} is someone else's branch"
    PUSH_URL = "{remote} pushes to another repository than it fetches from"


class Note(Enum):
    """Something to tell beside the lists of what moved."""

    WOULD_COMMIT = "Would first commit and send: {path}"
    NOT_COMMITTED = "Not sent until you commit it: {path}"
    NOT_TAKEN_IN = "{path} has changes that cannot be committed, so the remote's version was not taken in."
    CONFLICT_ON_REF = "Both versions of {path} are on {ref}. Your file has only yours until a pull brings the other."
    ONLY_MEMORY = "Only the memory was taken from {remote}. To bring its code too, run: {pull}"
    SECRET_IN_MESSAGE = "{branch} was not pushed: the message of commit {commit:.8} holds a secret; reword that commit."
    UNSAFE_IN_COMMIT = "{branch} was not pushed: in {path} at commit {commit:.8}, {problem}, in that commit too."
    WITHDRAWN_IN_COMMIT = "{branch} was not pushed: commit {commit:.8} holds something that was taken off the remote."
    NOT_SENT = "{path} was not sent: {problem}."
    NOT_UPDATED = "{remote} refused to bring {ref} up to date ({refusal})."
    DIGESTS_REFUSED = "{remote} refused the digests ({refusal}); `kcpgit config sync.sessions off` keeps them here."
    STAND_IN = "{remote} refused {ref} ({refusal}), so the branch {stand_in} holds the memory."
    DETOUR = "The memory goes by {ref} because {detour}."
    BYPASSED = (
        "{remote} took {branch} only because you may bypass its rules ({said}). Sync will not push {branch} again; "
        "to undo that, run: git config --unset {setting}"
    )
    OPEN_PULL_REQUEST = "To land it, {advice}\nOnce it is merged, run: {pull}"
    IN_CLONE = "Run such commands in the link's clone, {folder}"
    ALL_LANDED = (
        "All the memory has landed. To drop the spare commits here, which changes no file: "
        "git reset --soft {commit:.12}"
    )


NOTES_WITH_GIT_COMMANDS = (Note.OPEN_PULL_REQUEST, Note.ALL_LANDED, Note.BYPASSED, Note.ONLY_MEMORY)


@dataclass
class Moved:
    action: str
    """`added`, `changed` or `deleted`."""
    path: str
    id: str = ""
    title: str = ""
    """Only the first few of a long list have an id and a title."""

    def __str__(self) -> str:
        if self.title:
            return f'{self.id} "{self.title}"'
        return self.id or self.path.partition("/")[2]


@dataclass
class SyncReport:
    remote: str
    branch: str
    dry_run: bool = False
    committed: Committed = field(default_factory=Committed)
    """Of the edits that were pending."""
    obstacle: Obstacle | None = None
    """Why nothing was exchanged."""
    received: list[Moved] = field(default_factory=list)
    sent: list[Moved] = field(default_factory=list)
    sent_to: str = ""
    """The ref on the remote."""
    digests_sent: int = 0
    digests_received: int = 0
    revived: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    undeleted: list[str] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)
    notes: list[tuple[Note, dict[str, Any]]] = field(default_factory=list)
    links: dict[str, "SyncReport"] = field(default_factory=dict)
    """For each linked store that was synced. `remote` is empty if there was nothing else to sync."""
    link_errors: dict[str, str] = field(default_factory=dict)

    def note(self, note: Note, **facts: object) -> None:
        if (note, facts) not in self.notes:
            self.notes.append((note, facts))

    @property
    def waiting(self) -> str:
        return str(self.obstacle or "")

    @property
    def notices(self) -> list[str]:
        lines = self.committed.notices + [announce_undeleted(path) for path in self.undeleted]
        for note, facts in self.notes:
            detour = facts["detour"].value.format(**facts) if note is Note.DETOUR else ""
            lines.append(note.value.format(**facts | {"detour": detour}))
        for name, report in self.links.items():
            lines += [f"Link {name}: {notice}" for notice in report.notices]
        return lines + [f"Link {name} was not synced. {error}" for name, error in self.link_errors.items()]

    def to_json(self) -> dict[str, Any]:
        return {
            "remote": self.remote,
            "branch": self.branch,
            "dry_run": self.dry_run,
            "waiting": self.waiting,
            "received": [asdict(item) for item in self.received],
            "sent": [asdict(item) for item in self.sent],
            "sent_to": self.sent_to,
            "digests_sent": self.digests_sent,
            "revived": self.revived,
            "conflicts": self.conflicts,
            "withheld": self.withheld,
            "links": {name: report.to_json() for name, report in self.links.items()},
            "link_errors": self.link_errors,
            "notices": self.notices,
        }

    def lines(self) -> list[str]:
        """The report for a person or an agent, `notices` aside."""
        lines = self._own_lines() if self.remote else []
        for name, report in self.links.items():
            first, *rest = report.lines()
            lines += [f"Link {name}: {first}", *rest]
        return lines

    def _own_lines(self) -> list[str]:
        if self.obstacle:
            return [f"Nothing was exchanged with {self.remote}: {self.obstacle}. Sync again afterwards."]
        took, sent, deleted = "Took in", "Sent", "Deleted"
        if self.dry_run:
            took, sent, deleted = "Would take in", "Would send", "Would delete"
        lines = list(_listing(took, self.received, f"from {self.remote}"))
        if self.digests_received:  # They come with the fetch, in a dry run too.
            lines.append(f"Took in {_digests(self.digests_received)} from {self.remote}")
        lines += _listing(sent, self.sent, f"to {self.remote} ({self.sent_to.removeprefix('refs/heads/')})")
        if self.digests_sent:
            lines.append(f"{sent} {_digests(self.digests_sent)} to {self.remote}")
        for path in self.revived:
            lines.append(f"{deleted} again, after git revived it: {path} (`kcpgit restore` undoes this)")
        for path in self.conflicts:
            lines.append(f"Conflict, both versions kept: {path} (edit it to keep the right one)")
        if self.withheld:
            lines.append("Withheld, since someone took it off the remote (`kcpgit sync --republish` sends it again):")
            lines += [f"  {path}" for path in self.withheld[:_LISTED]]
        return lines or [f"Nothing to take in from {self.remote}, and nothing to send."]


def describe(repo: Repo, before: Files, after: Files) -> list[Moved]:
    """A deletion's record is listed only when it is all there is, as for a memory that no branch here holds."""
    changed = differences(before, after)
    paths = [path for path in changed if not records.is_record(path)] or list(changed)
    moved = [Moved(_action(changed[path]), path) for path in paths]
    for item in moved[:_MOST_DESCRIBED]:
        old, new = changed[item.path]
        entry = new or old
        if entry and layout.kind_of(item.path) in ("memory", "session"):
            with contextlib.suppress(KcpgitError):
                memory = parse.parse(item.path, repo.read(entry.oid))
                item.id, item.title = memory.id, memory.title
        elif new and records.is_record(item.path) and (record := records.parse(repo.read(new.oid))):
            item.id = record.id
            lost_to_an_edit = record.versions and records.paths_named([record], after)
            item.action = "deleted" if record.state.is_deleted and not lost_to_an_edit else "changed"
    return moved


def message_for(verb: str, moved: list[Moved], source: str) -> Message:
    return Message(f"{verb} {_counted(moved)} from {source}", [f"{item.action} {item}" for item in moved])


def _action(difference: Difference) -> str:
    if difference.new is None:
        return "deleted"
    return "changed" if difference.old else "added"


def _counted(moved: list[Moved]) -> str:
    return "1 change" if len(moved) == 1 else f"{len(moved)} changes"


def _digests(count: int) -> str:
    return "1 digest" if count == 1 else f"{count} digests"


def _listing(verb: str, moved: list[Moved], where: str) -> Iterator[str]:
    if moved:
        yield f"{verb} {_counted(moved)} {where}:"
    for item in moved[:_LISTED]:
        yield f"  {item.action:8}{item}"
    if len(moved) > _LISTED:
        yield f"  and {len(moved) - _LISTED} more"
