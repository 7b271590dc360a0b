"""What the steps of a sync know about the two ends, as the remote was last fetched."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from kcpgit.git import commit, refs
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.log_reader import LoggedCommit, read_log
from kcpgit.git.messages import Message
from kcpgit.git.refs import RefNames
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Trees
from kcpgit.sync.memory_refs import memory_ref_of
from kcpgit.sync.merge_commits import MergedMemory, merge_commits
from kcpgit.sync.remote import Remote
from kcpgit.sync.report import Note, SyncReport
from kcpgit.sync.withdrawn import Withdrawn


@dataclass(frozen=True)
class SyncOptions:
    dry_run: bool = False
    background: bool = False
    """Nobody is watching: open no window, run no hook, and never make the branch diverge."""
    republish: bool = False
    """Also send what was taken off the remote."""
    review: bool = False
    """The setting `sync.review`."""
    spares_branch: bool = False
    """Move the branch neither here nor on the remote."""
    staged: bool = False
    """Make no commit on the branch, and send what is staged."""
    fetch_only: bool = False
    """Nothing will be merged, so a shallow clone need not be deepened."""


@dataclass
class SyncState:
    trees: Trees
    cache: HistoryCache
    remote: Remote
    names: RefNames
    tips: dict[str, str]
    """The remote's refs."""
    config: Mapping[str, str]
    withdrawn: Withdrawn
    options: SyncOptions
    report: SyncReport

    @property
    def repo(self) -> Repo:
        return self.trees.repo

    @property
    def on_default(self) -> bool:
        return self.names.branch == self.names.default

    @property
    def followed(self) -> str:
        """The upstream's ref. A default branch that was never given one still takes in from its namesake."""
        if self.on_default and not self.names.upstream:
            return self.names.default_ref
        return self.names.upstream

    @cached_property
    def memory_ref(self) -> str:
        return memory_ref_of(self.cache, self.names, self.tips)

    @property
    def upstream(self) -> str | None:
        return self.tips.get(self.followed)

    @property
    def default(self) -> str | None:
        return self.tips.get(self.names.default_ref)

    @property
    def memory(self) -> str | None:
        return self.tips.get(self.memory_ref)

    def merge(self, tips: Sequence[str | None], suspects: Collection[str] = ()) -> MergedMemory:
        return merge_commits(self.trees, self.cache, tips, suspects)

    def memory_only(self, tip: str, since: str | None) -> list[LoggedCommit] | None:
        """The commits of `tip` that `since` lacks, provided that each of them changes nothing but memory."""
        fork = since and self.repo.merge_base(tip, since)
        # A merge can drop code without listing a path, so the two ends are compared as well.
        if self.trees.code(tip) != self.trees.code(fork):
            return None
        commits = list(read_log(self.repo, [tip, f"^{since}"] if since else [tip]))
        if all(file.is_memory for logged in commits for file in logged.files):
            return commits
        return None

    def is_rewritten(self, head: str | None) -> bool:
        """Whether `head` holds commits that were since rewritten out of the upstream."""
        return bool(head and self.upstream and self.withdrawn.holds_lost_commits(head, self.followed, self.upstream))

    def commit(self, tree: str, parents: Sequence[str | None], message: Message) -> str:
        return commit.create(self.repo, tree, parents, message, self.config, self.report.committed.remarks)

    def note(self, note: Note, **facts: object) -> None:
        """Any note can name the remote, the branches, and the command that pulls."""
        pull = "git pull --rebase"
        if not self.names.upstream:
            pull += f" {self.names.remote} {refs.branch_of(self.followed)}"
        self.report.note(note, **self.names._asdict(), pull=pull, **facts)
