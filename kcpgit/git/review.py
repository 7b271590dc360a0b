"""What a branch does to the store."""

import difflib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git import records, review_markdown
from kcpgit.git.repo import Repo, split_nul
from kcpgit.git.trees import Entry, Trees
from kcpgit.memory import layout, parse, settlements
from kcpgit.memory.model import RULE_KEYS, Memory
from kcpgit.memory.redact import redact
from kcpgit.memory.settlements import Settlement
from kcpgit.places import STORE

_MEMORY_LISTS = ("added", "changed", "superseded", "deleted", "stale", "confirmed")


class RuleChange(NamedTuple):
    memory: Memory
    key: str
    """`deny` or `warn`."""
    pattern: str
    is_new: bool

    def __str__(self) -> str:
        what = "New guard in" if self.is_new else "Guard removed from"
        return f'{what} {self.memory.id} "{self.memory.title}": {self.key} {self.pattern}'


@dataclass
class Review:
    base: str
    added: list[Memory] = field(default_factory=list)
    changed: list[Memory] = field(default_factory=list)
    superseded: list[Memory] = field(default_factory=list)
    deleted: list[Memory] = field(default_factory=list)
    stale: list[Memory] = field(default_factory=list)
    """Those that the branch's code makes stale, or of which it edits a cited definition."""
    confirmed: list[Memory] = field(default_factory=list)
    """Those that it keeps as they are, though `tidy` listed them."""
    near_duplicates: list[tuple[Memory, Memory]] = field(default_factory=list)
    rule_changes: list[RuleChange] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    """The diff of each changed file that is not a memory: settings, manifests, attributes."""
    unreadable: list[str] = field(default_factory=list)

    @property
    def guards(self) -> list[str]:
        return [str(change) for change in self.rule_changes]

    def to_json(self) -> dict[str, Any]:
        result: dict[str, Any] = {"base": self.base}
        for name in _MEMORY_LISTS:
            result[name] = [memory.to_json() for memory in getattr(self, name)]
        result["near_duplicates"] = [[new.to_json(), old.to_json()] for new, old in self.near_duplicates]
        return result | {"guards": self.guards, "settings": self.settings, "unreadable": self.unreadable}

    def markdown(self) -> str:
        return review_markdown.render(self)


@dataclass
class StoreDiff:
    """The store's files that differ between two commits. Memories are by id, so a renamed file is no change."""

    before: dict[str, Memory] = field(default_factory=dict)
    after: dict[str, Memory] = field(default_factory=dict)
    new_settlements: list[Settlement] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)

    def added(self) -> list[Memory]:
        return [memory for id, memory in self.after.items() if id not in self.before]

    def deleted(self) -> list[Memory]:
        missing = [memory for id, memory in self.before.items() if id not in self.after]
        return [memory for memory in missing if memory.path not in self.unreadable]

    def changed(self) -> list[Memory]:
        """A bullet's id comes from its text, so a bullet is only ever added or deleted."""
        kept = [memory for id, memory in self.after.items() if id in self.before and memory.kind != "bullet"]
        return [memory for memory in kept if memory.version != self.before[memory.id].version]

    def superseded(self) -> dict[str, str]:
        """Each id that is newly named under `supersedes`, with the memory that names it."""
        successors: dict[str, str] = {}
        for memory in self.after.values():
            earlier = self.before.get(memory.id, _NO_MEMORY).supersedes
            successors |= {id: memory.id for id in memory.supersedes if id not in earlier}
        return successors

    def rule_changes(self) -> list[RuleChange]:
        changes = []
        for id, memory in (self.before | self.after).items():
            for key in RULE_KEYS:
                old = getattr(self.before.get(id, _NO_MEMORY), key)
                new = getattr(self.after.get(id, _NO_MEMORY), key)
                changes += [RuleChange(memory, key, pattern, is_new=True) for pattern in new if pattern not in old]
                changes += [RuleChange(memory, key, pattern, is_new=False) for pattern in old if pattern not in new]
        return changes


_NO_MEMORY = Memory("", "")


def compare(trees: Trees, base: str, head: str) -> StoreDiff:
    diff = StoreDiff()
    for path, (old, new) in trees.diff(base, head).items():
        if layout.kind_of(path):
            diff.before |= _memories(trees.repo, path, old) or {}
            after = _memories(trees.repo, path, new)
            if after is None:
                diff.unreadable.append(path)
            else:
                diff.after |= after
        elif settlements.is_settlement(path):
            if new and (settlement := settlements.parse(trees.repo.read(new.oid))):
                diff.new_settlements.append(settlement)
        elif path != f"{STORE}/README.md" and not records.is_record(path):
            diff.settings[path] = _unified_diff(_lines(trees.repo, old), _lines(trees.repo, new))
    return diff


def fork_point(repo: Repo, head: str, base: str) -> str:
    """Where the branch's own commits start.

    A forge checks out a trial merge of the pull request, and the base that it reports can be older than that merge's.
    """
    fork = repo.merge_base(head, base)
    if fork is None:
        raise KcpgitError("HEAD shares no history with the base here; in a shallow clone, run `git fetch --unshallow`.")
    if not _is_trial_merge(repo, head):
        return fork
    first_parent = repo.commit_named(f"{head}^1")
    return first_parent if repo.is_ancestor(fork, first_parent) else fork


def commits_since(repo: Repo, fork: str) -> set[str]:
    return set(repo.run("rev-list", f"{fork}..HEAD", "--").split())


def code_changed_since(repo: Repo, fork: str) -> list[str]:
    """The files outside the store that were edited, deleted or renamed, in the working tree too."""
    paths = split_nul(repo.run("diff", "--name-only", "--no-renames", "--diff-filter=MDT", "-z", fork, "--"))
    return [path for path in paths if not path.startswith(f"{STORE}/")]


def _is_trial_merge(repo: Repo, head: str) -> bool:
    """A merge that is on no branch. GitHub's checkout keeps it as refs/remotes/pull/N/merge."""
    if repo.branch() or not repo.resolve(f"{head}^2"):
        return False
    holders = repo.run("for-each-ref", "--format=%(refname)", "--contains", head, "refs/heads", "refs/remotes").split()
    return all(ref.startswith("refs/remotes/pull/") for ref in holders)


def _memories(repo: Repo, path: str, entry: Entry | None) -> dict[str, Memory] | None:
    """None for a file that cannot be read."""
    if entry is None:
        return {}
    try:
        return {memory.id: memory for memory in parse.read_redacted(path, repo.read(entry.oid))}
    except KcpgitError:
        return None


def _lines(repo: Repo, entry: Entry | None) -> list[str]:
    if entry is None:
        return []
    try:
        return files.decode(repo.read(entry.oid)).text.splitlines()
    except KcpgitError:
        return ["(not text)"]


def _unified_diff(old: list[str], new: list[str]) -> str:
    hunks = list(difflib.unified_diff(old, new, lineterm=""))[2:]  # Without the two lines of file names.
    return redact("\n".join(hunks)).text
