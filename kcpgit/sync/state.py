"""One round of a sync: what its steps know about the two ends, just after a fetch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kcpgit.git import commit
from kcpgit.git.history import Past
from kcpgit.git.history_cache import Logged, read_log
from kcpgit.git.messages import Message
from kcpgit.git.refs import Names
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Trees, is_memory_file
from kcpgit.sync.remote import Remote
from kcpgit.sync.report import SyncReport
from kcpgit.sync.withdrawn import Withdrawn


@dataclass
class Round:
    trees: Trees
    past: Past
    remote: Remote
    names: Names
    tips: dict[str, str]
    config: Mapping[str, str]
    withdrawn: Withdrawn
    report: SyncReport
    review: bool
    background: bool

    @property
    def repo(self) -> Repo:
        return self.trees.repo

    @property
    def on_default(self) -> bool:
        return self.names.branch == self.names.default

    @property
    def followed(self) -> str:
        """The upstream. A default branch that was never given one still takes in from its namesake."""
        return self.names.upstream or (self.names.default_ref if self.on_default else "")

    @property
    def upstream(self) -> str | None:
        return self.tips.get(self.followed)

    @property
    def default(self) -> str | None:
        return self.tips.get(self.names.default_ref)

    @property
    def memory(self) -> str | None:
        return self.tips.get(self.names.memory_ref)

    @property
    def pull_command(self) -> str:
        where = f" {self.names.remote} {self.followed.removeprefix('refs/heads/')}"
        return "git pull --rebase" + ("" if self.names.upstream else where)

    def memory_only(self, tip: str, beyond: str | None) -> list[Logged] | None:
        """The commits of `tip` that `beyond` lacks, provided that each, judged by its paths, holds only memory."""
        base = beyond and self.repo.merge_base(tip, beyond)
        # A merge can drop code without listing a path, so the two ends are compared as well.
        if self.trees.code(self.trees.of(tip)) != self.trees.code(self.trees.of(base)):
            return None
        commits = list(read_log(self.repo, [tip, *([f"^{beyond}"] if beyond else [])]))
        rows = (row for logged in commits for row in logged.rows)
        clean = all(is_memory_file(path, mode) for path, modes, _ in rows for mode in modes if mode.strip("0"))
        return commits if clean else None

    def is_rewritten(self, head: str | None) -> bool:
        """Whether `head` holds commits that were since rewritten out of the upstream."""
        return bool(head and self.upstream and self.withdrawn.holds_lost_commits(head, self.followed, self.upstream))

    def commit(self, tree: str, parents: Sequence[str | None], message: Message, marks: Mapping[str, int]) -> str:
        config = {} if self.report.dry_run else self.config  # A dry run never asks for a signature.
        return commit.create(self.trees, tree, parents, message.text(marks), config)

    def say(self, notice: str) -> None:
        if notice not in self.report.notices:
            self.report.notices.append(notice)
