"""Syncing a project together with its linked stores, so that none of them stops or holds up another."""

import dataclasses
import threading
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from kcpgit.errors import KcpgitError, explain
from kcpgit.git.refs import NoRemoteError
from kcpgit.operations import auto_sync, links, sync
from kcpgit.operations.workspace import Workspace
from kcpgit.settings.links import without_credentials
from kcpgit.sync import last_sync
from kcpgit.sync.remote import CredentialsError
from kcpgit.sync.report import NOTES_WITH_GIT_COMMANDS, Note, SyncReport
from kcpgit.sync.transport import SilenceError

_SECONDS_FOR_LINKS = 5
"""Once the project's own sync has ended, a link gets this long before it is left to a background job."""
_SLOW = "It is slow to answer."


def sync_all(workspace: Workspace, *, dry_run: bool, background: bool, republish: bool) -> SyncReport:
    """In the background each link has a job of its own. What someone took off a link is sent again only by name."""
    if workspace.link:
        return _sync_link(workspace, dry_run=dry_run, background=background, republish=republish)
    if background or not workspace.links():
        return sync.sync(workspace, dry_run=dry_run, background=background, republish=republish)

    cancelled = threading.Event()
    project = Workspace(workspace.checkout, dataclasses.replace(workspace.options, cancelled=cancelled))
    silent = {linked.link: _leave_to_background(linked, dry_run=dry_run) for linked in _not_worth_a_wait(project)}
    with ThreadPoolExecutor() as threads:
        answering = [linked for linked in project.links() if linked.link not in silent]
        jobs = {linked: threads.submit(_sync_link, linked, dry_run=dry_run) for linked in answering}
        try:
            report = _sync_project(workspace, dry_run=dry_run, republish=republish)
            if not report.remote:  # There is nothing else for the first link to hold up.
                wait(jobs.values(), return_when=FIRST_COMPLETED)
            _, late = wait(jobs.values(), _SECONDS_FOR_LINKS)
        except KcpgitError:  # The project's failure stops no link either.
            wait(jobs.values(), _SECONDS_FOR_LINKS)
            raise
        finally:
            cancelled.set()
    report.link_errors |= silent
    for linked, job in jobs.items():
        if job in late and job.exception():
            report.link_errors[linked.link] = _leave_to_background(linked, dry_run=dry_run)
        else:
            _add_outcome(report, linked.link, job)
    if not (report.remote or report.links):
        raise KcpgitError(" ".join(report.notices))
    return report


def _not_worth_a_wait(project: Workspace) -> list[Workspace]:
    """The links that were silent last time, unless there is nothing else to sync."""
    silent = [linked for linked in project.links() if last_sync.load(linked.checkout).was_silent]
    if silent == project.links() and not (project.exists and project.repo.remotes()):
        return []
    return silent


def _sync_project(workspace: Workspace, *, dry_run: bool, republish: bool) -> SyncReport:
    """A project that has links needs neither a store nor a remote of its own."""
    if workspace.exists:
        try:
            return sync.sync(workspace, dry_run=dry_run, background=False, republish=republish)
        except NoRemoteError:
            if workspace.repo.remotes():
                raise
    return SyncReport(remote="", branch="", dry_run=dry_run)


def _sync_link(linked: Workspace, *, dry_run: bool, background: bool = False, republish: bool = False) -> SyncReport:
    try:
        if not linked.exists and linked.project:
            links.clone(linked.project, linked.project.settings.link_named(linked.link), background=background)
        report = sync.sync(linked, dry_run=dry_run, background=background, republish=republish)
    except KcpgitError as error:
        failure = KcpgitError(without_credentials(_reason_for(linked, error)))
        if linked.exists:
            last_sync.save_failure(linked.checkout, failure, was_silent=isinstance(error, SilenceError))
        raise failure from None
    if any(note in NOTES_WITH_GIT_COMMANDS for note, _ in report.notes):
        report.note(Note.IN_CLONE, folder=linked.checkout.root)
    return report


def _reason_for(linked: Workspace, error: KcpgitError) -> str:
    if isinstance(error, CredentialsError):  # The usual advice would try the project's remote.
        advice = f"set up some that need no prompt, or give a URL that holds them to `kcpgit link {linked.link} URL`"
        return f"The link's remote wants credentials ({error.reason}); {advice}."
    return str(error)


def _add_outcome(report: SyncReport, name: str, job: Future[SyncReport]) -> None:
    try:
        report.links[name] = job.result()
    except KcpgitError as error:
        report.link_errors[name] = str(error)
    except OSError as error:
        report.link_errors[name] = explain(error)


def _leave_to_background(linked: Workspace, *, dry_run: bool) -> str:
    """Returns what to tell the user."""
    if linked.exists:
        last_sync.save_failure(linked.checkout, KcpgitError(_SLOW), was_silent=True)
    if dry_run:
        return _SLOW
    if not (linked.exists and sync.is_running(linked)):
        auto_sync.start_job(linked)
    return f"{_SLOW} Its sync goes on in the background; `kcpgit --link {linked.link} sync` waits for it."
