"""Export and import."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kcpgit import files, importers
from kcpgit.errors import KcpgitError
from kcpgit.git import file_history, worktree
from kcpgit.git.messages import Message, about
from kcpgit.importers import existing, pages
from kcpgit.importers.existing import ExistingNotes
from kcpgit.importers.plan import Plan, plan_for
from kcpgit.importers.source import ImportSource, LeftOut
from kcpgit.memory import dates, export_format, layout
from kcpgit.memory.lines import lines_of
from kcpgit.memory.pages import without_bullets
from kcpgit.operations import commit, digests
from kcpgit.operations.workspace import Workspace

_MOST_NAMED = 10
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
    left_out: list[dict[str, str]] = field(default_factory=list)
    """The `position` and `reason` of each file in the source that is no memory."""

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
    deleted = workspace.fetched.deleted
    alive = {path: data for path, data in _held(workspace).items() if path not in deleted}
    for path in alive:
        if layout.kind_of(path) == "page":
            alive[path] = without_bullets(path, alive[path], deleted)
    return export_format.document(alive, project)


def _held(workspace: Workspace) -> dict[str, bytes]:
    return digests.files(workspace) | export_format.store_files(Path(workspace.checkout.store))


def existing_notes(workspace: Workspace) -> list[ExistingNotes]:
    if workspace.label:
        return []
    return existing.in_project(workspace.root) + existing.of_user(workspace.root)


def import_from(
    workspace: Workspace, what: importers.Importable, mode: str, dry_run: bool, check: Callable[[Plan], None] | None
) -> ImportReport:
    if mode not in ("merge", "replace"):
        raise KcpgitError(f"There is no mode {mode!r}; use merge or replace.")
    if not workspace.is_personal:  # The first write makes the personal store.
        workspace.require_store()
    source = importers.read(what, (workspace.project or workspace).checkout)
    with contextlib.nullcontext() if dry_run else commit.writing(workspace):
        earlier = EarlierImports(workspace)
        plan = _plan(workspace, source, earlier, replace=mode == "replace")
        _refuse_if_unsound(source, plan, mode)
        if check:
            check(plan)
        report = ImportReport(source.kind, dry_run, plan.items, source.problems, _notices(source, plan))
        report.left_out = [{"position": name, "reason": reason} for name, reason in source.left_out.items()]
        if plan.changes and not dry_run:
            _carry_out(workspace, plan, report)
        if not dry_run:
            earlier.remember(source, plan)
    return report


class EarlierImports:
    """What this clone took from each file on this machine, so that it knows a note again after any edit."""

    def __init__(self, workspace: Workspace) -> None:
        self._path = os.path.join(workspace.checkout.state, "imported.json")
        saved = files.load_json(self._path)
        self.ids: dict[str, str] = saved.get("ids", {})
        self.page_lines: dict[str, list[str]] = saved.get("page_lines", {})

    def remember(self, source: ImportSource, plan: Plan) -> None:
        for page in source.pages:
            self.page_lines[str(page.origin.file)] = sorted(page.former_lines)
        if source.pages or plan.ids_of_files:
            files.save_json(self._path, {"ids": self.ids | plan.ids_of_files, "page_lines": self.page_lines})


def _plan(workspace: Workspace, source: ImportSource, earlier: EarlierImports, replace: bool) -> Plan:
    _drop_what_cannot_be_written(workspace, source)
    _date_notes_by_git(workspace, source)
    for page in source.pages:
        lines = lines_of(files.decode(page.data).text)
        if page.origin.is_in_project:
            lines += file_history.lines_ever_in(workspace.repo, os.path.relpath(page.origin.file, workspace.root))
        page.former_lines = pages.line_hashes(lines).union(earlier.page_lines.get(str(page.origin.file), ()))
    records = workspace.options.progress(source.records, len(source.records), "Reading")
    return plan_for(source, records, _held(workspace), earlier.ids, replace=replace)


def _drop_what_cannot_be_written(workspace: Workspace, source: ImportSource) -> None:
    """A symlink in the store would otherwise stop the import half-way."""
    refused = set()
    for path in {*source.files, *(page.path for page in source.pages)}:
        refused.add(path)
        with source.reading(path):
            worktree.on_disk(workspace.repo, path)
            refused.remove(path)
    source.files = {path: data for path, data in source.files.items() if path not in refused}
    source.pages = [page for page in source.pages if page.path not in refused]


def _date_notes_by_git(workspace: Workspace, source: ImportSource) -> None:
    """A committed file's own time is that of the checkout, which says nothing and differs between clones."""
    undated = {}
    for record in source.records:
        if record.origin and record.origin.file.is_relative_to(workspace.root) and not record.fields.get("created"):
            undated[record.origin.file.relative_to(workspace.root).as_posix()] = record
    if undated:
        times = file_history.first_commit_times(workspace.repo, os.path.commonpath(list(undated)) or ".")
        for path in undated.keys() & times.keys():
            undated[path].file_date = dates.from_unix(times[path])


def _notices(source: ImportSource, plan: Plan) -> list[str]:
    notices = []
    if plan.redacted:
        notices.append(f"Took out before saving: {', '.join(sorted(plan.redacted))}.")
    for reason in LeftOut:
        names = [name for name, its_reason in source.left_out.items() if its_reason is reason]
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        if names:
            notices.append(f"Left out ({reason}): {', '.join(names[:_MOST_NAMED])}{more}.")
    return notices + plan.notices


def _carry_out(workspace: Workspace, plan: Plan, report: ImportReport) -> None:
    verbs = {"added": "add", "updated": "update", "deleted": "delete"}
    details = [about(verbs[item["action"]], item["title"]) for item in plan.items if item["action"] in verbs]
    message = Message(f"import from {report.source} ({report.summary})", details)
    contents = dict(plan.changes)
    for path in [path for path in contents if digests.is_on_a_ref(workspace, path)]:
        digests.put(workspace, path, contents.pop(path))
    committed = commit.save(workspace, contents, message)
    report.commit = committed.commit
    report.notices += committed.notices


def _refuse_if_unsound(source: ImportSource, plan: Plan, mode: str) -> None:
    """Replace would delete the memory that a bad record stands for, so it takes a source whole or not at all."""
    usable = any(item["action"] != "deleted" for item in plan.items)
    if source.problems and (mode == "replace" or not usable):
        first = source.problems[0]
        more = len(source.problems) - 1
        others = f" (and {more} more)" if more else ""
        raise KcpgitError(f"Nothing was imported because of {first['position']}{others}: {first['reason']}.")
    if mode == "replace" and not usable and not source.whole:
        raise KcpgitError("Nothing was imported, as replacing with no memories would empty the store; check the file.")
