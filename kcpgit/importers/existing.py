"""The notes that other tools keep in a project, for `init` to name and for `import .` to take."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kcpgit.importers import adr, claude_code, notes
from kcpgit.memory import export_format

_USUAL_PLACES = {
    ".claude/agent-memory": "Claude Code's agent memory",
    ".claude/agent-memory-local": "Claude Code's agent memory on this machine",
    ".claude/rules": "Claude Code's rules",
    ".cursor/rules": "Cursor's rules",
    ".cursorrules": "Cursor's rules",
    ".github/instructions": "Copilot's instructions",
    "memory-bank": "a memory bank",
    ".serena/memories": "Serena's memories",
}
_DOCUMENTATION = ("", "doc/", "docs/", "docs/*/", "doc/*/", "documentation/", "architecture/")
_OTHERS_CODE = ("node_modules", "vendor", "third_party")


class ExistingNotes(NamedTuple):
    what: str
    path: Path
    files: int


def in_project(root: Path) -> list[ExistingNotes]:
    found = [_counted(what, root / place) for place, what in _USUAL_PLACES.items()]
    found += [_counted("Cursor's rules", package / ".cursor/rules") for package in _packages_with_rules(root)]
    found += [_counted("decision records", folder) for folder in _decision_folders(root)]
    return [entry for entry in found if entry.files]


def of_user(root: Path) -> list[ExistingNotes]:
    """What is about this project, and kept outside it."""
    found = _counted("Claude Code's auto-memory", claude_code.auto_memory_of(root))
    return [found] if found.files else []


def _packages_with_rules(root: Path) -> Iterator[Path]:
    """Up to two folders down, and not in a dependency or another checkout."""
    for rules in sorted([*root.glob("[!.]*/.cursor/rules"), *root.glob("[!.]*/[!.]*/.cursor/rules")]):
        package = rules.parents[1]
        folders = {package, package.parent} - {root}
        if not any(folder.name in _OTHERS_CODE or (folder / ".git").exists() for folder in folders):
            yield package


def _decision_folders(root: Path) -> Iterator[Path]:
    for parent in _DOCUMENTATION:
        for folder in sorted(root.glob(f"{parent}*")):
            if folder.name.lower() in adr.FOLDER_NAMES and folder.parent.name.lower() not in adr.FOLDER_NAMES:
                yield folder


def _counted(what: str, path: Path) -> ExistingNotes:
    if path.resolve() != path:  # A symlink could lead anywhere.
        return ExistingNotes(what, path, 0)
    files = [path] if path.is_file() else export_format.walk(path)
    theirs = [file for file in files if notes.is_note(file) and not file.name.startswith(("kcpgit.", "kcpgit-"))]
    return ExistingNotes(what, path, len(theirs))
