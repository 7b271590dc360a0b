"""Who changed which memory, and the versions that a memory has had."""

import contextlib
import difflib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.git import backup_ref, local_copies, messages, records
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.history_db import Change
from kcpgit.git.ref_names import BACKUP_REF
from kcpgit.git.repo import Repo, join_lines, split_nul
from kcpgit.memory import dates, items, layout, parse
from kcpgit.memory.redact import redact
from kcpgit.places import STORE

_MOST_DESCRIBED = 50
MOMENT = 3
"""Seconds added to the time of a local copy, so that it sorts after the commit that replaced its file."""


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


class FormerVersion(NamedTuple):
    path: str
    data: bytes
    item: str = ""
    """For a bullet, its hash in this version of its page."""


def entries(cache: HistoryCache, paths: Sequence[str], limit: int, *, diffs: bool = False) -> list[LogEntry]:
    """The commits behind HEAD that changed `paths`, or the store, newest first."""
    repo = cache.repo
    head = repo.head()
    cache.load(head)
    history = cache.for_tips(head)
    if paths:
        changes = sorted(history.changes_across_renames(paths), key=lambda change: (-change.time, -change.seq))
        commits = list(dict.fromkeys(change.commit for change in changes))[:limit]
    else:
        commits = list(itertools.islice((commit for commit in cache.db.commits() if commit in history), limit))
    found = _entries(repo, commits)
    for entry in found:
        changed = [change for change in cache.db.changes_in(entry.commit) if not paths or change.path in paths]
        changed = [change for change in changed if not records.is_record(change.path)] or changed
        entry.changes = [_describe(repo, change, number < _MOST_DESCRIBED) for number, change in enumerate(changed)]
        if not entry.agent and len(changed) == 1:
            entry.agent = _agent(repo, changed[0])
        if diffs:
            entry.diff = "".join(_diff(repo, change) for change in changed)
    return found


def first_authors(repo: Repo, paths: Sequence[str]) -> dict[str, str]:
    """On any branch, since a sync may have committed a teammate's file again in this user's name."""
    options = (f"--exclude={BACKUP_REF}", "--all", "--diff-filter=A", "--no-renames", "--name-only", "-z")
    authors = {}
    author = ""
    for field_text in split_nul(repo.run("log", *options, "--format=/%an", "--", *paths)):  # Newest first.
        if field_text.startswith("/"):
            author = field_text.removeprefix("/")
        else:
            authors[field_text.lstrip("\n")] = author
    return authors


def last_version(cache: HistoryCache, id: str) -> FormerVersion:
    """The newest version of a memory that no read shows, wherever this clone still has it."""
    cache.load_everything()
    found: dict[str, FormerVersion] = {}
    for whole_id, version in itertools.chain(_former_memories(cache, id), _former_bullets(cache, id)):
        if id in (whole_id, version.path):
            return version
        if found and version.item:
            break  # Going through every page is slow, and only worth it for an id that no memory has.
        found.setdefault(whole_id, version)
    if len(found) > 1:
        examples = " and ".join(list(found)[:2])
        raise KcpgitError(f"{id!r} fits more than one memory, such as {examples}; give a whole id.")
    if not found:
        raise NotFoundError(
            f"No memory here has ever had the id {id!r}; "
            "`kcpgit log` lists what was deleted, and `kcpgit log --lost` what is on no branch."
        )
    return found.popitem()[1]


def _former_memories(cache: HistoryCache, id: str) -> Iterator[tuple[str, FormerVersion]]:
    for version in _former_versions(cache, ("memory", "session")):
        path, data, _ = version
        might_match = id.encode() in data or b"\0" in data or layout.derived_id(path).startswith(id)
        if might_match or path == id:
            with contextlib.suppress(KcpgitError):
                whole_id = parse.parse(path, data).id
                if whole_id.startswith(id) or path == id:
                    yield whole_id, version


def _former_bullets(cache: HistoryCache, id: str) -> Iterator[tuple[str, FormerVersion]]:
    for version in _former_versions(cache, ("page",)):
        with contextlib.suppress(KcpgitError):
            for whole_id, item in items.bullet_items(version.path, version.data).items():
                if whole_id.startswith(id):
                    yield whole_id, version._replace(item=item)


def _former_versions(cache: HistoryCache, kinds: Sequence[str]) -> Iterator[FormerVersion]:
    """What was deleted, saved or kept here, newest first; then every other version that a commit holds."""
    repo = cache.repo
    changes = [change for change in cache.db.all_changes() if layout.kind_of(change.path) in kinds]
    committed = dict.fromkeys((change.path, change.new) for change in changes if change.new)
    last_written = {change.path: change.time for change in sorted(changes, key=lambda one: one.time) if change.new}

    def rank(path: str, blob: str, time: int) -> int:
        """An edit that was set aside just before a deletion is newer than what the deletion's commit removed."""
        if (path, blob) in committed or last_written.get(path, 0) > time:
            return time
        return time + MOMENT

    dated: list[tuple[int, str, str | bytes]] = []
    dated += [(change.time, change.path, change.old[0]) for change in changes if change.old and not change.new]
    for copy in local_copies.all_copies(repo.checkout):
        data = copy.file.read_bytes()
        dated.append((rank(copy.path, layout.blob_id(data), copy.time), copy.path, data))
    for path, blob, time in backup_ref.versions(repo):
        dated.append((rank(path, blob, time), path, blob))
    newest_first = [(path, version) for _, path, version in sorted(dated, key=lambda row: -row[0])]
    for path, version in dict.fromkeys([*newest_first, *committed]):
        if layout.kind_of(path) in kinds:
            yield FormerVersion(path, version if isinstance(version, bytes) else repo.read(version))


def _entries(repo: Repo, commits: list[str]) -> list[LogEntry]:
    if not commits:
        return []
    options = ("--no-walk=unsorted", "--stdin", "-z", "--format=%H %at %an%n%B")
    found = []
    for text in split_nul(repo.run("log", *options, stdin=join_lines(commits))):
        facts, _, message = text.encode("utf-8", "replace").decode().partition("\n")
        commit, time, author = facts.split(" ", 2)
        subject = message.partition("\n")[0]
        found.append(LogEntry(commit, dates.from_unix(int(time)), author, messages.agent_in(message), subject))
    return found


def _describe(repo: Repo, change: Change, detailed: bool) -> dict[str, str]:
    action = "changed" if change.old else "added"
    if not change.new:
        action = "deleted"
    facts = {"action": action, "path": change.path, "id": "", "title": change.path.removeprefix(STORE + "/")}
    if not detailed:
        return facts
    data = repo.read(change.new or change.old[0])
    if layout.kind_of(change.path) in ("memory", "session"):
        with contextlib.suppress(KcpgitError):
            memory = parse.parse(change.path, data)
            facts.update(id=memory.id, title=memory.title)
    elif change.new and (record := records.parse(data)) and record.state.is_deleted:
        facts.update(action="deleted", id=record.id, title="(it was on another branch)")
    return facts


def _agent(repo: Repo, change: Change) -> str:
    """For a commit that does not say: the agent that a new file names."""
    with contextlib.suppress(KcpgitError):
        if not change.old and layout.kind_of(change.path) in ("memory", "session"):
            return parse.parse(change.path, repo.read(change.new)).agent
    return ""


def _diff(repo: Repo, change: Change) -> str:
    old = repo.read(change.old[0]) if change.old else b""
    new = repo.read(change.new) if change.new else b""
    return diff_of(change.path, old, new)


def diff_of(path: str, old: bytes, new: bytes) -> str:
    """A unified diff without secrets. It is empty if either version is not text."""
    try:
        old_text, new_text = (redact(files.decode(data).text, keep_harmless=True).text for data in (old, new))
    except KcpgitError:
        return ""
    lines = difflib.unified_diff(old_text.splitlines(), new_text.splitlines(), path, path, lineterm="")
    return "".join(f"{line}\n" for line in lines)
