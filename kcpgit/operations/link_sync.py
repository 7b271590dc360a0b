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
from kcpgit.sync.report import SyncReport

_SECONDS_FOR_LINKS = 5
"""Once the project's own sync has ended, a link gets this long before it is left to a background job."""


def sync_all(workspace: Workspace, *, dry_run: bool, background: bool, republish: bool) -> SyncReport:
    """In the background each link has a job of its own. What someone took off a link is sent again only by name."""
    if workspace.link:
        return _sync_link(workspace, dry_run=dry_run, background=background, republish=republish)
    if background or not workspace.links():
        return sync.sync(workspace, dry_run=dry_run, background=background, republish=republish)

    cancelled = threading.Event()
    project = Workspace(workspace.checkout, dataclasses.replace(workspace.options, cancelled=cancelled))
    with ThreadPoolExecutor() as threads:
        jobs = {linked: threads.submit(_sync_link, linked, dry_run=dry_run) for linked in project.links()}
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
    for linked, job in jobs.items():
        if job in late and job.exception():
            _leave_to_background(report, linked)
        else:
            _add_outcome(report, linked.link, job)
    if not (report.remote or report.links):
        raise KcpgitError(" ".join(report.notices))
    return report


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
        return sync.sync(linked, dry_run=dry_run, background=background, republish=republish)
    except KcpgitError as error:
        failure = KcpgitError(without_credentials(str(error)))
        if linked.exists:
            last_sync.save_failure(linked.checkout, failure)
        raise failure from None


def _add_outcome(report: SyncReport, name: str, job: Future[SyncReport]) -> None:
    try:
        report.links[name] = job.result()
    except KcpgitError as error:
        report.link_errors[name] = str(error)
    except OSError as error:
        report.link_errors[name] = explain(error)


def _leave_to_background(report: SyncReport, linked: Workspace) -> None:
    report.link_errors[linked.link] = "It is slow to answer."
    if not report.dry_run:
        auto_sync.start_job(linked)
        report.link_errors[linked.link] += " Its sync goes on in the background, and `kcpgit status` will show the end."
