"""Helping a memory to be found again: filling in its `paths`, and naming paths and triggers that will not work."""

import difflib
import os
import re
from functools import cached_property
from typing import Any

from kcpgit.git import project_files
from kcpgit.history import triggers
from kcpgit.history.triggers import Flaw
from kcpgit.memory import citations
from kcpgit.memory.redact import MASK
from kcpgit.operations import projects
from kcpgit.operations.workspace import Workspace
from kcpgit.places import STORE

_MOST_FILLED_IN = 5
_CHARS_READ = 20_000
_URL = re.compile(r"\w+://\S+")
# Web frameworks have paths such as `app/(shop)/[id]/+page.ts`.
_FILE_NAME = re.compile(
    r"(?<![\w./~-])(?:(?:[\w.-]|/(?:\[[\w.]+\]|\([\w-]+\)|[+$@])?){0,300}[\w\]]\.[A-Za-z]\w{0,9}"
    r"|(?:[\w.-]+/)*[A-Z][a-z]+file)(?![\w/(-]|\.\w)"
)
_ADVICE = {
    Flaw.VOLATILE: "holds a path, a line number, an id or a time that will differ next time",
    Flaw.GENERIC: "is so common that unrelated failures will bring this memory up",
}


def review(workspace: Workspace, fields: dict[str, Any], new_text: str = "") -> list[str]:
    """Give `fields` the files that a new memory's text names, unless it has `paths`. Returns notices for the writer."""
    notices = [notice for trigger in fields.get("triggers") or () if (notice := _about_trigger(trigger))]
    if workspace.project:
        return notices + _bind_to_project(workspace.project, workspace, fields, new_text)
    if workspace.label:
        return notices
    return notices + _review_paths(workspace, fields, new_text)


def _bind_to_project(project: Workspace, linked: Workspace, fields: dict[str, Any], new_text: str) -> list[str]:
    """In a linked store, `project` keeps a memory to one repository. Without it, its `paths` hold in all of them."""
    named = fields.get("project", "")
    if not projects.is_this_project(project, named):
        advice = f'`kcpgit update ID --project ""` frees it, and this one is {projects.name_of(project)}'
        return [f"Agents are told this only in a repository named {named}; {advice}."]
    if named or project.settings["write_to"] == linked.link:
        return _review_paths(project, fields, new_text)
    return []


def _review_paths(workspace: Workspace, fields: dict[str, Any], new_text: str) -> list[str]:
    notices = []
    project = _ProjectPaths(workspace)
    if given := fields.get("paths"):
        notices += [project.about_missing(citation) for citation in given if not project.has(citation)]
    elif named := project.named_in(new_text):
        fields["paths"] = named
    return notices


class _ProjectPaths:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._root = workspace.root.as_posix()

    def named_in(self, text: str) -> list[str]:
        """A name that fits several files is left out. A text that lists many files is about none of them."""
        names = _FILE_NAME.findall(_URL.sub("", text[:_CHARS_READ]))
        paths = []
        for name in dict.fromkeys(names):
            fitting = self._ending_with(name.removeprefix(f"{self._root}/").removeprefix("./"))
            if len(fitting) == 1 and fitting[0] not in paths:
                paths += fitting
        return paths if len(paths) <= _MOST_FILLED_IN else []

    def has(self, citation: str) -> bool:
        path, _ = citations.split_citation(citation)
        if "://" in citation or os.path.lexists(os.path.join(self._root, path)):
            return True
        return citations.is_glob(path) and any(citations.covers(citation, file) for file in self._files)

    def about_missing(self, citation: str) -> str:
        path, _ = citations.split_citation(citation)
        notice = f"No file in this checkout matches the path {path!r}, so opening one will not bring this memory up."
        same_name = self._ending_with(os.path.basename(path))
        same_folder = [file for file in self._files if os.path.dirname(file) == os.path.dirname(path)]
        close = difflib.get_close_matches(path, same_name, 1, 0) or difflib.get_close_matches(path, same_folder, 1, 0.8)
        if close:
            return f"{notice} Did you mean {close[0]}? `kcpgit update ID --path` changes it."
        return f"{notice} Paths start at the repository's root; `kcpgit update ID --path` changes it."

    def _ending_with(self, name: str) -> list[str]:
        fitting = [file for file in self._files if file.endswith(name) and f"/{file}".endswith(f"/{name}")]
        return [name] if name in fitting else fitting

    @cached_property
    def _files(self) -> list[str]:
        """Those that a teammate has or will have: not the ignored ones."""
        return [file for file in project_files.unignored(self._workspace.repo) if not file.startswith(f"{STORE}/")]


def _about_trigger(trigger: str) -> str:
    flaw = triggers.flaw_in(trigger)
    if flaw is None or MASK in trigger:  # That has a notice of its own.
        return ""
    better = triggers.from_error(trigger)
    advice = f"Use {better!r}" if better else "Use the words that only this error prints"
    return f"The trigger {trigger!r} {_ADVICE[flaw]}. {advice}: `kcpgit update ID --trigger` changes it."
