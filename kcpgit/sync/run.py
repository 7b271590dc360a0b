"""Sync: commit, fetch, take in, publish, and go round again after a lost race."""

import contextlib
import os
import random
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from kcpgit import files
from kcpgit.git import commit, driver, locks, refs
from kcpgit.git.commit import Committed
from kcpgit.git.history import Past
from kcpgit.git.trees import Trees
from kcpgit.settings import Settings
from kcpgit.sync import pull, push
from kcpgit.sync.remote import LostRaceError, Remote
from kcpgit.sync.report import SyncReport
from kcpgit.sync.state import Round
from kcpgit.sync.withdrawn import Withdrawn

_ROUNDS = 12


@dataclass
class Sync:
    trees: Trees
    settings: Settings
    writing: Callable[[], AbstractContextManager[None]]
    """Takes the write lock. It is never held while the remote is being waited for."""
    commit_edits: Callable[[], Committed]
    dry_run: bool = False
    background: bool = False
    republish: bool = False

    def run(self) -> SyncReport:
        repo = self.trees.repo
        with files.locked(os.path.join(repo.checkout.state, "sync.lock"), timeout=300):
            committed = self.commit_edits()
            config = repo.config()
            driver.set_up(repo, config)
            name = refs.choose_remote(config, repo.branch(), self.settings)
            remote = Remote(repo, name, self.settings["sync.timeout"], config)
            if committed.waiting == commit.NO_IDENTITY:
                raise commit.IdentityError
            report = SyncReport(remote.name, repo.branch(), self.dry_run, notices=committed.notices)
            for attempt in range(_ROUNDS):
                with contextlib.suppress(LostRaceError, locks.RaceError):
                    self._round(remote, config, report)
                    return report
                time.sleep(random.uniform(0, 0.1 * attempt))
                self.commit_edits()
            raise LostRaceError

    def _round(self, remote: Remote, config: dict[str, str], report: SyncReport) -> None:
        repo = self.trees.repo
        withdrawn = Withdrawn(repo, remote.name)
        known, tips = self._fetch(remote, config, withdrawn)
        with Past(repo, manual_commits=not self.settings["commit"]) as past:
            review = self.settings["sync.review"]
            sync = Round(self.trees, past, remote, known, tips, config, withdrawn, report, review, self.background)
            past.learn(repo.head(), sync.upstream, sync.memory, sync.default)
            withdrawn.compare(past, self.trees, _watched(known), tips, sync.default)
            if self.republish:
                withdrawn.items.clear()
            if not self.dry_run:
                withdrawn.save()
            try:
                head = self._take_in(sync)
            except locks.LockedError as error:
                report.waiting = error.reason
            if not report.waiting:
                push.publish(sync, head)
                self._follow(sync)

    def _fetch(self, remote: Remote, config: dict[str, str], withdrawn: Withdrawn) -> tuple[refs.Names, dict[str, str]]:
        repo = self.trees.repo
        before = refs.fetched_tips(repo, remote.name)
        known = refs.work_out(repo, config, self.settings, remote.name, before)
        withdrawn.saw(_watched(known), before)
        withdrawn.save()
        branches = [known.default, known.memory_branch, refs.short(known.upstream)]
        remote.fetch(branches)
        tips = refs.fetched_tips(repo, remote.name)
        if tips and f"refs/heads/{refs.recorded_default(repo, remote.name)}" not in tips:
            remote.learn_default(branches)
            tips = refs.fetched_tips(repo, remote.name)
        known = refs.work_out(repo, config, self.settings, remote.name, tips)
        head = repo.head()
        if head:
            with_code = [tips[ref] for ref in _watched(known) if ref in tips and ref.startswith("refs/heads/")]
            remote.deepen(branches, head, with_code)
        is_only_a_store = head and not self.trees.code(self.trees.of(head))
        if is_only_a_store and not known.upstream and known.branch == known.default:
            known = known._replace(upstream=known.default_ref)
        return known, tips

    def _take_in(self, sync: Round) -> str | None:
        with self.writing():
            sync.report.waiting = commit.obstacle(self.trees)
            if sync.report.waiting:
                return None
            if sync.repo.branch() != sync.names.branch:
                raise locks.RaceError
            try:
                return pull.take_in(sync, postpone=False)
            except pull.EditedError:
                self.commit_edits()
                return pull.take_in(sync, postpone=True)

    def _follow(self, sync: Round) -> None:
        """After the first push of a repository that is only a store, let plain git know its upstream too."""
        key = f"branch.{sync.names.branch}"
        if sync.names.upstream and sync.upstream and f"{key}.merge" not in sync.config and not self.dry_run:
            sync.repo.ask("config", f"{key}.remote", sync.names.remote)
            sync.repo.ask("config", f"{key}.merge", sync.names.upstream)


def _watched(known: refs.Names) -> list[str]:
    refs = [known.default_ref, known.upstream, known.memory_ref, f"refs/heads/{known.memory_branch}"]
    return list(dict.fromkeys(filter(None, refs)))
