"""Who changed which memory, and the versions that a memory has had."""

import contextlib
import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kcpgit import files
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.git import backup_ref, messages
from kcpgit.git.history import Past
from kcpgit.git.history_cache import Change
from kcpgit.git.repo import Repo
from kcpgit.memory import dates, layout, parse
from kcpgit.places import STORE

_MOMENT = 3  # Seconds.


@dataclass
class LogEntry:
    commit: str
    date: str
    author: str
    agent: str
    subject: str
    changes: list[dict[str, str]] = field(default_factory=list)
    """Each with `action` (`added`, `changed` or `deleted`), `path`, `id` and `title`."""
    diff: str = ""
    """Only in the versions of one memory."""


def entries(past: Past, paths: Sequence[str], limit: int, *, diffs: bool = False) -> list[LogEntry]:
    """The commits behind HEAD that changed `paths`, or the store, newest first."""
    repo, head = past.repo, past.repo.head()
    past.learn(head)
    history = past.of(head)
    if paths:
        changes = sorted((c for path in paths for c in history.changes(path)), key=lambda c: (-c.time, -c.seq))
        commits = list(dict.fromkeys(change.commit for change in changes))[:limit]
    else:
        commits = past.ledger.newest(limit, history.outside)
    found = []
    for commit in commits:
        changed = [change for change in past.ledger.changes_in(commit) if not paths or change.path in paths]
        entry = _entry(repo, commit)
        entry.changes = [_describe(repo, change, detailed=number < 50) for number, change in enumerate(changed)]
        entry.agent = entry.agent or (_agent(repo, changed[0]) if len(changed) == 1 else "")
        entry.diff = "".join(_diff(repo, change) for change in changed) if diffs else ""
        found.append(entry)
    return found


def last_version(past: Past, id: str) -> tuple[str, str]:
    """The path and blob of the newest version of a memory that is not in the checkout, wherever git still has it."""
    repo, found = past.repo, dict[str, tuple[str, str]]()
    for path, oid in _former_versions(past):
        data = repo.read(oid)
        if id.encode() in data or layout.derived_id(path).startswith(id) or b"\0" in data or path == id:
            with contextlib.suppress(KcpgitError):
                whole = parse.parse(path, data).id
                if whole == id or path == id:
                    return path, oid
                if whole.startswith(id):
                    found.setdefault(whole, (path, oid))
    if len(found) > 1:
        raise KcpgitError(
            f"{id!r} fits more than one memory, such as {' and '.join(list(found)[:2])}; give a whole id."
        )
    if not found:
        raise NotFoundError(f"No memory here has ever had the id {id!r}; `kcpgit log` lists what was deleted.")
    return found.popitem()[1]


def _former_versions(past: Past) -> Iterator[tuple[str, str]]:
    repo = past.repo
    past.learn(repo.head(), *set(repo.refs("refs/heads", "refs/remotes", "refs/kcpgit/remotes").values()))
    dated = [(c.time, 0, c.path, c.old[0]) for c in past.ledger.deletions() if c.old]
    committed = past.ledger.all_versions()
    known = set(committed)
    for number, (path, oid, time) in enumerate(backup_ref.versions(repo), 1):
        # A hand edit that was never committed is kept just before its file is deleted, and is newer than what was.
        dated.append((time + (0 if (path, oid) in known else _MOMENT), -number, path, oid))
    newest_first = [(path, oid) for _, _, path, oid in sorted(dated, key=lambda row: row[:2], reverse=True)]
    for path, oid in dict.fromkeys([*newest_first, *committed]):
        if layout.kind_of(path) in ("memory", "session"):
            yield path, oid


def _entry(repo: Repo, commit: str) -> LogEntry:
    headers, _, message = repo.read(commit).decode("utf-8", "replace").partition("\n\n")
    author = next(line for line in headers.split("\n") if line.startswith("author "))
    name, date = author[7:].partition(" <")[0], dates.from_unix(int(author.split()[-2]))
    return LogEntry(commit, date, name, messages.agent_in(message), message.partition("\n")[0])


def _describe(repo: Repo, change: Change, detailed: bool) -> dict[str, str]:
    action = "deleted" if not change.new else "changed" if change.old else "added"
    facts = {"action": action, "path": change.path, "id": "", "title": change.path.removeprefix(STORE + "/")}
    with contextlib.suppress(KcpgitError):
        if detailed and layout.kind_of(change.path) in ("memory", "session"):
            memory = parse.parse(change.path, repo.read(change.new or change.old[0]))
            facts.update(id=memory.id, title=memory.title)
    return facts


def _agent(repo: Repo, change: Change) -> str:
    """For a commit that does not say: the agent that a new file names."""
    with contextlib.suppress(KcpgitError):
        if not change.old and layout.kind_of(change.path) in ("memory", "session"):
            return parse.parse(change.path, repo.read(change.new)).agent
    return ""


def _diff(repo: Repo, change: Change) -> str:
    try:
        old, new = (
            files.decode(repo.read(oid)).text.splitlines() if oid else [] for oid in ((*change.old, "")[0], change.new)
        )
    except KcpgitError:
        return ""
    return "".join(f"{line}\n" for line in difflib.unified_diff(old, new, change.path, change.path, lineterm=""))
