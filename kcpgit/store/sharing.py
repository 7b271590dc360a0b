"""Exchanging memory with the remote."""

import contextlib
import os
import subprocess
import sys
from typing import TYPE_CHECKING

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.memory.dates import now
from kcpgit.store.committing import Committing

if TYPE_CHECKING:
    from kcpgit.git.commit import Committed
    from kcpgit.sync.report import SyncReport


class Sharing(Committing):
    def sync(self, *, dry_run: bool = False, background: bool = False, republish: bool = False) -> "SyncReport":
        """Commit pending memory, take in the remote's and publish ours. Code is never moved.

        A `background` sync never makes the branch diverge. `republish` also sends what was taken off the remote.
        """
        from kcpgit.sync.run import Sync
        from kcpgit.sync.status import last_sync_path

        if self.is_personal and not self.exists:
            self.init()
        sync = Sync(
            self._trees,
            self.settings,
            lambda: self._writing(needs_store=False),
            lambda: self._before_sync(dry_run),
            dry_run=dry_run,
            background=background,
            republish=republish,
        )
        try:
            report = sync.run()
        except KcpgitError as error:
            if background:  # Nobody is watching, so `status` shows it.
                files.save_json(last_sync_path(self._checkout_), {"error": str(error)})
            raise
        if not dry_run and not report.waiting:
            self._require_store()
            self.noticed(item.path for item in report.received)
            files.save_json(last_sync_path(self._checkout_), {"at": now()})
        return report

    def sync_in_background(self) -> None:
        """Start a detached sync of this store and of the personal one, where `sync.auto` is on. It never fails."""
        with contextlib.suppress(KcpgitError, OSError):
            for store in [self] if self.is_personal else [self, type(self).personal()]:
                if store._syncs_by_itself():
                    where = ["--global"] if store.is_personal else ["--store", str(store.root)]
                    subprocess.Popen(
                        [sys.executable, "-P", "-m", "kcpgit", "sync", "--background", *where],
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                        start_new_session=True,
                    )

    def _syncs_by_itself(self) -> bool:
        if not self.exists:
            return False
        wanted = self.settings["sync.auto"] if "sync.auto" in self.settings.origins else self.is_personal
        with open(os.path.join(self._checkout_.common_dir, "config"), "rb") as config:
            return bool(wanted) and b'[remote "' in config.read()

    def _before_sync(self, dry_run: bool) -> "Committed":
        from kcpgit.git import worktree
        from kcpgit.git.commit import Committed

        if not self.exists:
            return Committed()
        committed = Committed() if dry_run else self.commit(automatic=True)
        if dry_run or not self.settings["commit"]:
            pending = [path for path in worktree.changed(self.repo) if path not in committed.held]
            why = "Would first commit and send" if self.settings["commit"] else "Not sent until you commit it"
            committed.remarks += [f"{why}: {path}" for path in pending[:20]]
        return committed
