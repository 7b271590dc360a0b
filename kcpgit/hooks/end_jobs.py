"""The work at the end of a turn or a session, which `on_end` starts as a process of its own.

    python -m kcpgit.hooks.end_jobs JOB SESSION [AGENT]

So it survives a host that allows its hooks only a second, and a signer that waits for a touch holds up nobody.
"""

import contextlib
import os
import sys
import time

from kcpgit import background, places
from kcpgit.errors import NotFoundError
from kcpgit.history import event_reader, given
from kcpgit.history.digests import building, ended_sessions
from kcpgit.history.digests.changed_files import SessionChanges
from kcpgit.history.event_reader import Logged
from kcpgit.hooks import fail_open
from kcpgit.hooks.session import Session
from kcpgit.places import Checkout
from kcpgit.store import Store

_SECONDS_FOR_A_HOST_TO_EXIT = 10
_COMMITTED = (
    "kcpgit committed the edits under agent-memory/ as {commit:.8}. While that commit is on top, "
    "`git commit --amend` and `git reset HEAD~1` would act on it, and not on your own last commit."
)


class EndJobs:
    """Each public method is one job."""

    def __init__(self, checkout: Checkout, session: str, agent: str = "") -> None:
        self._checkout = checkout
        self._session = session
        self._agent = agent
        self._store = Store(checkout, wait=False)

    def turn(self) -> None:
        if self._store.settings["capture.file_changes"]:
            with fail_open():
                SessionChanges(self._checkout, self._log_of(self._session)).record_shell_edits()
        self._commit_edits()

    def edit_in_worktree(self) -> None:
        self._store.show_to_siblings()

    def session(self) -> None:
        with fail_open():
            self._commit_edits()
        self._close(self._session)
        self._store.sync_in_background()
        if self._store.settings["history.auto_scan"]:
            background.start("kcpgit", "scan", cwd=self._checkout.root)

    def session_once_the_host_exits(self) -> None:
        """For a host that may exit without a word. If it stays a while, `earlier_sessions` takes over."""
        deadline = time.monotonic() + _SECONDS_FOR_A_HOST_TO_EXIT
        while time.monotonic() < deadline:
            if self._session in ended_sessions.owed_a_digest(self._checkout):
                self.session()
                return
            time.sleep(0.2)

    def earlier_sessions(self) -> None:
        """Close those that never said that they had ended."""
        for owed in ended_sessions.owed_a_digest(self._checkout, self._session):
            self._close(owed)
        self._store.sync_in_background()

    def _commit_edits(self) -> None:
        """The notice waits for the main agent's next event: a reply at a turn's end would force another turn."""
        if not self._store.exists:  # What was edited in a linked store is committed by its next sync.
            return
        if commit := self._store.commit(agent=self._agent, automatic=True).commit:
            Session(self._checkout, self._session).postpone([_COMMITTED.format(commit=commit)])

    def _close(self, session: str) -> None:
        log = self._log_of(session)
        with fail_open():
            self._record_relevance(log)
        with fail_open():
            has_a_place = self._store.exists or self._store.writes_to
            if has_a_place and (digest := building.build(self._checkout, log, self._store.settings)):
                self._store.save_digest(session, digest.content, **digest.fields)
            ended_sessions.mark_done(self._checkout, session)

    def _record_relevance(self, log: list[Logged]) -> None:
        if not (ids := given.ids_in(log)):
            return
        memories = []
        with self._store.snapshot():
            for id in ids:
                with contextlib.suppress(NotFoundError):
                    memories.append(self._store.get(id))
        given.record_relevance(self._checkout, log, memories)

    def _log_of(self, session: str) -> list[Logged]:
        return event_reader.of_session(self._checkout, session) if session else []


def main(job: str, session: str, agent: str = "") -> None:
    if checkout := places.enclosing(os.getcwd()):
        getattr(EndJobs(checkout, session, agent), job)()


if __name__ == "__main__":
    with fail_open():
        main(*sys.argv[1:])
