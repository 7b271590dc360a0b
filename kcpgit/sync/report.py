"""What a sync did, as data and in plain words."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Entry
from kcpgit.memory import layout, parse

_LISTED = 10


@dataclass
class Moved:
    action: str
    """`added`, `changed` or `deleted`."""
    path: str
    id: str = ""
    title: str = ""
    """Only the first few of a long list have an id and a title."""


@dataclass
class SyncReport:
    remote: str
    branch: str
    dry_run: bool = False
    waiting: str = ""
    """Why nothing was exchanged."""
    received: list[Moved] = field(default_factory=list)
    sent: list[Moved] = field(default_factory=list)
    sent_to: str = ""
    """The ref on the remote."""
    revived: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def lines(self) -> list[str]:
        """The report for a person or an agent, `notices` aside."""
        if self.waiting:
            return [f"Nothing was exchanged with {self.remote}: {self.waiting}. Sync again afterwards."]
        came, went = ("Would take in", "Would send") if self.dry_run else ("Took in", "Sent")
        where = self.sent_to.removeprefix("refs/heads/")
        lines = [
            *_listing(came, self.received, f"from {self.remote}"),
            *_listing(went, self.sent, f"to {self.remote} ({where})"),
        ]
        again = "Would delete again" if self.dry_run else "Deleted again"
        lines += [f"{again}, after git revived it: {path} (`kcpgit restore` undoes this)" for path in self.revived]
        lines += [f"Conflict, both versions kept: {path}" for path in self.conflicts]
        if self.withheld:
            lines.append("Withheld, since someone took it off the remote (`kcpgit sync --republish` sends it again):")
            lines += [f"  {path}" for path in self.withheld[:_LISTED]]
        return lines or [f"Nothing to take in from {self.remote}, and nothing to send."]


def describe(repo: Repo, diff: Mapping[str, tuple[Entry | None, Entry | None]]) -> list[Moved]:
    moved = [Moved("deleted" if not new else "changed" if old else "added", path) for path, (old, new) in diff.items()]
    for item in moved[:100]:
        entry = diff[item.path][1] or diff[item.path][0]
        with contextlib.suppress(KcpgitError):
            if entry and layout.kind_of(item.path) in ("memory", "session"):
                memory = parse.parse(item.path, repo.read(entry.oid))
                item.id, item.title = memory.id, memory.title
    return moved


def counted(moved: list[Moved]) -> str:
    return f"{len(moved)} change{'' if len(moved) == 1 else 's'}"


def named(item: Moved) -> str:
    return f'{item.id} "{item.title}"' if item.id else item.path.partition("/")[2]


def _listing(verb: str, moved: list[Moved], where: str) -> Iterator[str]:
    if moved:
        yield f"{verb} {counted(moved)} {where}:"
        yield from (f"  {item.action:8}{named(item)}" for item in moved[:_LISTED])
    if len(moved) > _LISTED:
        yield f"  and {len(moved) - _LISTED} more"
