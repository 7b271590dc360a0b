"""Export and import."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kcpgit import importers
from kcpgit.errors import KcpgitError
from kcpgit.git import worktree
from kcpgit.git.messages import Message, about
from kcpgit.importers.plan import Plan, plan_for
from kcpgit.importers.source import Source
from kcpgit.memory import export_format
from kcpgit.operations import commit
from kcpgit.operations.workspace import Workspace

ACTIONS = ("added", "updated", "deleted", "unchanged", "kept")


@dataclass
class ImportReport:
    source: str
    """What the source was recognised as."""
    dry_run: bool
    items: list[dict[str, str]]
    """For each memory, page or manifest: its `action`, `id`, `title` and `path`. One that is `kept` differs from the
    source, and stays as it is here."""
    skipped: list[dict[str, str]]
    """The `position` and `reason` of each bad record."""
    notices: list[str] = field(default_factory=list)
    commit: str = ""

    @property
    def counts(self) -> dict[str, int]:
        return {action: sum(item["action"] == action for item in self.items) for action in ACTIONS}

    @property
    def summary(self) -> str:
        counts = self.counts | {"skipped": len(self.skipped)}
        return ", ".join(f"{count} {action}" for action, count in counts.items() if count or action == "added")

    def to_json(self) -> dict[str, Any]:
        return self.counts | vars(self)


def export(workspace: Workspace, project: str | None) -> dict[str, Any]:
    workspace.require_store()
    return export_format.document(export_format.store_files(Path(workspace.checkout.store)), project)


def import_from(
    workspace: Workspace, what: importers.Importable, mode: str, dry_run: bool, check: Callable[[Plan], None] | None
) -> ImportReport:
    if mode not in ("merge", "replace"):
        raise KcpgitError(f"There is no mode {mode!r}; use merge or replace.")
    if not workspace.is_personal:  # The first write makes the personal store.
        workspace.require_store()
    source = importers.read(what)
    with contextlib.nullcontext() if dry_run else commit.writing(workspace):
        plan = _plan(workspace, source, replace=mode == "replace")
        _refuse_if_unsound(source, plan, mode)
        if check:
            check(plan)
        report = ImportReport(source.kind, dry_run, plan.items, source.problems, plan.notices)
        if plan.redacted:
            report.notices.append(f"Took out before saving: {', '.join(sorted(plan.redacted))}.")
        if plan.changes and not dry_run:
            _carry_out(workspace, plan, report)
    return report


def _plan(workspace: Workspace, source: Source, replace: bool) -> Plan:
    for path in list(source.files):
        with source.reading(path):
            data = source.files.pop(path)
            worktree.on_disk(workspace.repo, path)
            source.files[path] = data
    records = workspace.options.progress(source.records, len(source.records), "Reading")
    return plan_for(source, records, export_format.store_files(Path(workspace.checkout.store)), replace=replace)


def _carry_out(workspace: Workspace, plan: Plan, report: ImportReport) -> None:
    verbs = {"added": "add", "updated": "update", "deleted": "delete"}
    details = [about(verbs[item["action"]], item["title"]) for item in plan.items if item["action"] in verbs]
    message = Message(f"import from {report.source} ({report.summary})", details)
    committed = commit.save(workspace, plan.changes, message)
    report.commit = committed.commit
    report.notices += committed.notices


def _refuse_if_unsound(source: Source, plan: Plan, mode: str) -> None:
    """Replace would delete the memory that a bad record stands for, so it takes a source whole or not at all."""
    usable = any(item["action"] != "deleted" for item in plan.items)
    if source.problems and (mode == "replace" or not usable):
        first, more = source.problems[0], len(source.problems) - 1
        others = f" (and {more} more)" if more else ""
        raise KcpgitError(f"Nothing was imported because of {first['position']}{others}: {first['reason']}.")
    if mode == "replace" and not usable and not source.whole:
        raise KcpgitError("Nothing was imported, as replacing with no memories would empty the store; check the file.")
