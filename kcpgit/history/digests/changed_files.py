"""Which of the project's files a session changed, and left changed.

The file tools report their edits. For the shell, git says which files differ, and each file's time says whether a
command of this session was running when it changed. So the user's own edits, and other sessions', are left out.
"""

import os
import posixpath
import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from kcpgit.git import project_files
from kcpgit.git.repo import Repo
from kcpgit.history import categories, command_lines, event_log, event_reader
from kcpgit.history.command_lines import Purpose
from kcpgit.history.event_reader import Logged, of_category, time_of
from kcpgit.places import STORE, Checkout

_LOCK_FILE = re.compile(r"[.-]lock(?:\.json|\.yaml|b)?$|(?:^|/)go\.sum$")
_SCRATCH_NAME = re.compile(r"(?:^|_)(?:test|repro\w*|debug|verify|check|tmp|temp|scratch|try)(?:[_.-]|\d)")
_SECONDS_BEFORE_A_FIRST_COMMAND = 2
"""For a session whose first event is a command, so that nothing says when that began."""


class EditedFile(NamedTuple):
    path: str
    edits: list[Logged]
    is_deleted: bool

    @property
    def lines_added(self) -> int:
        return sum(edit.get("added", 0) for edit in self.edits)

    @property
    def lines_removed(self) -> int:
        return sum(edit.get("removed", 0) for edit in self.edits)


class _ShellCall(NamedTuple):
    command: Logged
    began: float
    """At the earliest: the time of the event before it."""


class SessionChanges:
    def __init__(self, checkout: Checkout, log: list[Logged]) -> None:
        self._checkout = checkout
        self._repo = Repo(checkout)
        self._log = log
        self._started = time_of(log[0]) if log else 0

    def record_shell_edits(self) -> None:
        """Do this after each turn, since a later edit of a file hides its time."""
        if commands := self._editing_commands():
            event = {"category": "shell_edits", "session": self._log[0]["session"]}
            event_log.append(self._checkout, event | {"files": self._files_changed_by(commands)})

    def log_with_shell_edits(self) -> list[Logged]:
        """The session's events, with a `file_change` for each file that a command changed.

        It comes before that command, so that in `sed -i ... && pytest` the edit precedes the pass.
        """
        edits = set(self._files_changed_by(self._editing_commands()).items())
        for event in of_category(self._log, "shell_edits"):
            edits.update(event["files"].items())
        paths_by_command = defaultdict(list)
        for path, command_id in sorted(edits):
            paths_by_command[command_id].append(path)

        log = []
        for event in self._log:
            for path in paths_by_command[event["id"]]:
                is_new = self._uncommitted.get(path, "?") == "?"
                log.append(event | {"category": "file_change", "path": path, "created": is_new, "by_shell": True})
            log.append(event)
        return log

    def lasting(self, log: list[Logged]) -> list[EditedFile]:
        """The files that `log` edits, less scratch files, ignored files and edits that were taken back."""
        edits_by_path = defaultdict(list)
        for edit in of_category(log, *categories.FILE_CHANGES):
            if _is_project_file(edit.get("path", "")):
                edits_by_path[edit["path"]].append(edit)
        if not edits_by_path:
            return []
        ignored = self._repo.ignored(list(edits_by_path)) - self._tracked
        files = []
        for path, edits in edits_by_path.items():
            if path not in ignored and self._has_lasted(path, edits[0]):
                files.append(EditedFile(path, edits, self._is_deleted(path)))
        without_leftovers = [file for file in files if not self._is_leftover(file)]
        return without_leftovers or [file for file in files if "test" in file.path]  # Then that test was the task.

    def _editing_commands(self) -> list[_ShellCall]:
        """The commands since the last record that may have edited files."""
        runs: list[_ShellCall] = []
        began = self._started - _SECONDS_BEFORE_A_FIRST_COMMAND
        for event in self._log:
            is_here = event["project"] == self._checkout.root
            if event["category"] == "shell_edits":
                runs.clear()
            elif event["category"] == "command" and is_here and command_lines.may_edit_files(event.get("cmd", "")):
                runs.append(_ShellCall(event, began))
            if event["category"] not in ("injection", "given"):
                began = _latest_time_of(event)
        return runs

    def _files_changed_by(self, runs: list[_ShellCall]) -> dict[str, str]:
        """Each file with the id of its command. An install's change to a lock file is a side effect."""
        if not runs:
            return {}
        found = {}
        for path in sorted({*self._uncommitted, *self._committed}):
            if not _is_project_file(path) or _LOCK_FILE.search(path):
                continue
            for run in runs:
                if self._has_changed(run, path):
                    found[path] = run.command["id"]
        return found

    def _has_changed(self, run: _ShellCall, path: str) -> bool:
        if _edits_by_name(run.command["cmd"], path, self._checkout.root):
            return True
        changed_at = self._change_time(path)
        was_running = changed_at is not None and run.began < changed_at <= _latest_time_of(run.command)
        return was_running and self._is_source_file(path) and path not in self._edited_by_others

    def _is_source_file(self, path: str) -> bool:
        """A new file counts if git tracks others of its kind beside it. Otherwise it is a run's output."""
        if self._uncommitted.get(path) != "?":
            return True
        return _folder_and_suffix(path) in self._tracked_kinds

    def _has_lasted(self, path: str, first_edit: Logged) -> bool:
        if first_edit["project"] != self._checkout.root:  # It is in another worktree, which may be gone.
            return True
        changed_at = self._change_time(path)
        if changed_at is None:
            return self._is_deleted(path) or path in self._committed or not first_edit.get("created")
        is_as_it_was = path in self._tracked and path not in self._uncommitted and path not in self._committed
        return not (is_as_it_was and changed_at > self._started)

    def _is_deleted(self, path: str) -> bool:
        return "D" in (self._uncommitted.get(path), self._committed.get(path)) and self._change_time(path) is None

    def _is_leftover(self, file: EditedFile) -> bool:
        """A `test_fix.py` that the agent wrote at the top of the project to try something, and forgot."""
        is_untracked = self._uncommitted.get(file.path) == "?"
        return is_untracked and "/" not in file.path and bool(_SCRATCH_NAME.search(file.path))

    def _change_time(self, path: str) -> float | None:
        """None if there is no such file."""
        try:
            return os.lstat(os.path.join(self._checkout.root, path)).st_mtime
        except (OSError, ValueError):
            return None

    @cached_property
    def _uncommitted(self) -> dict[str, str]:
        return project_files.uncommitted(self._repo)

    @cached_property
    def _committed(self) -> dict[str, str]:
        return project_files.committed_since(self._repo, self._started)

    @cached_property
    def _tracked(self) -> set[str]:
        return set(self._repo.tracked_files())

    @cached_property
    def _tracked_kinds(self) -> set[tuple[str, str]]:
        return {_folder_and_suffix(path) for path in self._tracked}

    @cached_property
    def _edited_by_others(self) -> set[str]:
        edits = event_reader.read(self._checkout, '"diff": ', event_log.SEGMENT_BYTES)
        session = self._log[0]["session"]
        return {edit["path"] for edit in edits if edit["session"] != session and time_of(edit) > self._started}


def _latest_time_of(event: Logged) -> float:
    """The log rounds down to a millisecond."""
    return time_of(event) + 0.001


def _is_project_file(path: str) -> bool:
    return bool(path) and not os.path.isabs(path) and not path.startswith((f"{STORE}/", ".git/"))


def _folder_and_suffix(path: str) -> tuple[str, str]:
    return os.path.dirname(path), os.path.splitext(path)[1] or os.path.basename(path)


def _edits_by_name(line: str, path: str, root: str) -> bool:
    """Whether a command such as `sed -i`, `mv` or `cat >` names this file, from whichever folder it ran in."""
    for one in command_lines.invocations(line):
        if one.purpose is not Purpose.EDIT:
            continue
        named = one.command.writes or one.options.operands
        if one.name == "cp":
            named = named[-1:]
        for given in named:
            word = posixpath.normpath(given).removeprefix(f"{root}/")
            if f"/{path}".endswith(f"/{word}"):
                return True
            if one.name in ("rm", "mv", "git") and path.startswith(f"{word}/"):
                return True
    return False
