"""`export --rules`: keeping a host's rule files in step with the reviewed memory."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git import project_files
from kcpgit.git.remote_memory import RemoteMemory
from kcpgit.memory import export_format, layout, parse, rule_files
from kcpgit.memory.lines import with_lf
from kcpgit.memory.model import MAX_BYTES, Memory
from kcpgit.operations.workspace import Workspace
from kcpgit.problems import Problem


@dataclass
class RulesReport:
    """Paths in the repository, by what was done to them."""

    host: str
    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Where a file that kcpgit did not generate is in the way."""
    unscoped: int = 0
    """How many reviewed memories were left out because they have no `paths` and are not pinned."""


def export(workspace: Workspace, host: str) -> RulesReport:
    if host not in rule_files.FORMATS:
        raise KcpgitError(f"There are no rule files for {host!r}; use {', '.join(rule_files.FORMATS)}.")
    if workspace.is_personal:
        raise KcpgitError("Rule files are made from a project's memory; leave out --global.")
    workspace.require_store()
    folder = rule_files.FORMATS[host].folder
    if not (workspace.root / folder).resolve().is_relative_to(workspace.root):
        raise KcpgitError(f"{folder} is a symlink to a place outside the project; replace it with a folder.")
    commit = _default_branch(workspace)
    if commit is None:
        raise KcpgitError(
            "Rule files hold only reviewed memory, which is on the remote's default branch; run `kcpgit sync` first."
        )
    report, wanted = _compare(workspace, host, commit)
    for path in report.written:
        files.replace(workspace.root / path, wanted[path].encode())
    for path in report.removed:
        (workspace.root / path).unlink()
    return report


def problems(workspace: Workspace) -> Iterator[Problem]:
    """What `export` would change, for each host that has generated rules. Without a fetched remote, nobody can tell."""
    hosts = [host for host in rule_files.FORMATS if _generated(workspace.root, host)]
    commit = _default_branch(workspace) if hosts else None
    if commit is None:
        return
    for host in hosts:
        report, _ = _compare(workspace, host, commit)
        advice = f"run `kcpgit export --rules {host}`"
        for path in report.written:
            state = "is out of date" if (workspace.root / path).exists() else "is missing, so the rules are out of date"
            yield Problem(path, 1, "outdated-rules", f"{state}; {advice}")
        for path in report.removed:
            yield Problem(path, 1, "outdated-rules", f"is out of date, and stands for no reviewed memory; {advice}")


def _compare(workspace: Workspace, host: str, commit: str) -> tuple[RulesReport, dict[str, str]]:
    """What an export would do, and the text that each file should have."""
    memories = _in_force(workspace, commit)
    scoped = [memory for memory in memories if memory.paths or memory.pinned]
    wanted = rule_files.rule_files(host, scoped, project_files.folders_in(workspace.repo, commit))
    present = _generated(workspace.root, host)
    report = RulesReport(host, removed=sorted(present.keys() - wanted.keys()), unscoped=len(memories) - len(scoped))
    for path, text in sorted(wanted.items()):
        file = workspace.root / path
        if path not in present and (file.exists() or file.is_symlink()):
            report.skipped.append(path)
        elif present.get(path) == text:
            report.unchanged.append(path)
        else:
            report.written.append(path)
    return report, wanted


def _default_branch(workspace: Workspace) -> str | None:
    return RemoteMemory(workspace.checkout, workspace.settings).default


def _in_force(workspace: Workspace, commit: str) -> list[Memory]:
    """The commit's memories, less to-dos and what is superseded."""
    repo, trees = workspace.repo, workspace.trees
    memories = []
    for path, entry in trees.files(commit).items():
        if layout.kind_of(path) == "memory" and repo.size(entry.oid) <= MAX_BYTES:
            with contextlib.suppress(KcpgitError):  # `check` names a file that cannot be read.
                memories += parse.read_redacted(path, repo.read(entry.oid))
    superseded = {id for memory in memories for id in memory.supersedes}
    return [memory for memory in memories if memory.id not in superseded and memory.category != "todo"]


def _generated(root: Path, host: str) -> dict[str, str]:
    """The text of each rule file that has both kcpgit's kind of name and its mark."""
    rule_format = rule_files.FORMATS[host]
    found = {}
    for file in (root / rule_format.folder).glob(f"{rule_files.PREFIX}*{rule_format.suffix}"):
        if file.is_file() and not file.is_symlink():
            with contextlib.suppress(KcpgitError):
                parts = parse.parts_of(export_format.read_capped(file))
                if rule_files.is_generated(parts.body):
                    found[f"{rule_format.folder}/{file.name}"] = with_lf("".join(parts))
    return found
