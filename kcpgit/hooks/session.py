"""What hooks remember between calls: small files that parallel hooks only append to, so none needs a lock.

State that cannot be written is never worth a failure.
"""

import os
import time

from kcpgit import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_KEPT_SECONDS = 30 * 24 * 3600
_CLAIM_SECONDS = 600
_SEPARATOR = "\0"
# The first character of a record about a folder.
_ABOUT_TO_BE_MADE, _MADE, _FORGOTTEN = "+", "=", "-"


class Session:
    """One conversation: a session's main agent, or one subagent of it."""

    def __init__(self, checkout: places.Checkout | None, session: str, agent_id: str = "") -> None:
        self._folder = _sessions_in(_writable_state(checkout))
        self._main = os.path.join(self._folder, _file_name(session))
        self._own = f"{self._main}.{_file_name(agent_id)}" if agent_id else self._main
        # It is kept for the user, since the session may go into a repository that it has made.
        self._folders_file = os.path.join(_sessions_in(places.user_state()), f"{_file_name(session)}.folders")
        self._shown: set[str] | None = None

    # What the conversation has been told

    @property
    def shown(self) -> set[str]:
        """The ids of the memories, and the keys of other texts, that are in the conversation already."""
        if self._shown is None:
            self._shown = set(_read(f"{self._own}.shown"))
        return self._shown

    def mark_shown(self, keys: list[str]) -> None:
        self.shown.update(keys)
        _append(f"{self._own}.shown", keys)

    def forget(self) -> None:
        """The conversation has lost what it was shown."""
        self._shown = set()
        _remove(f"{self._own}.shown")

    def warned(self) -> list[str]:
        """The ids of the memories whose `warn` has stopped a command."""
        return _read(f"{self._own}.warned")

    def mark_warned(self, ids: "Iterable[str]") -> bool:
        """Returns whether that could be recorded."""
        return _append(f"{self._own}.warned", list(ids))

    def postpone(self, notes: list[str]) -> None:
        """Keep texts for the next event at which the host can pass them on."""
        _append(f"{self._own}.postponed", notes)

    def take_postponed(self) -> list[str]:
        """Of several hooks that ask at once, the one that renames the file gets the texts."""
        taken = f"{self._own}.{os.getpid()}"
        try:
            os.rename(f"{self._own}.postponed", taken)
        except OSError:
            return []
        notes = _read(taken)
        _remove(taken)
        return notes

    # The commands that are failing

    def await_words(self, words: set[str]) -> None:
        """From now on, `awaits` is true of the lines that hold one of these."""
        _remove(f"{self._own}.awaited")
        _append(f"{self._own}.awaited", sorted(words))

    def awaits(self, line: str) -> bool:
        return any(word in line for word in _read(f"{self._own}.awaited"))

    # The folders that the session has made, its subagents included

    def made_folders(self) -> set[str]:
        return set(self._folder_states())

    def set_made_folders(self, folders: set[str]) -> None:
        """Call it before the command or the write that makes them."""
        known = self.made_folders()
        records = [_ABOUT_TO_BE_MADE + folder for folder in folders - known]
        records += [_FORGOTTEN + folder for folder in known - folders]
        _append(self._folders_file, records)

    def check_made_folders(self) -> None:
        """Forget a folder that was made and is gone again, since the next of that name may be someone else's."""
        records = []
        for folder, state in self._folder_states().items():
            exists = os.path.lexists(folder)
            if exists and state == _ABOUT_TO_BE_MADE:
                records.append(_MADE + folder)
            elif not exists and state == _MADE:
                records.append(_FORGOTTEN + folder)
        _append(self._folders_file, records)

    def _folder_states(self) -> dict[str, str]:
        latest = {record[1:]: record[:1] for record in _read(self._folders_file)}
        return {folder: state for folder, state in latest.items() if state != _FORGOTTEN}

    # Hooks that are called twice for one event

    def claim(self, task: str, claimant: str) -> bool:
        """Whether `claimant` was the first to ask for `task` in this session."""
        mine = f"{task} {claimant}"
        claims = self._claims_of(task)
        if not claims:
            _append(f"{self._main}.claims", [mine])
            claims = self._claims_of(task)  # Another hook may have been quicker.
        return not claims or claims[0] == mine

    def is_served_by(self, scope: str) -> bool:
        """A host may have hooks from several installations. The claim lapses, in case its holder is uninstalled."""
        period = int(time.time()) // _CLAIM_SECONDS
        return self.claim(f"hooks:{period}", scope)

    def _claims_of(self, task: str) -> list[str]:
        return [claim for claim in _read(f"{self._main}.claims") if claim.startswith(f"{task} ")]

    def drop_old_sessions(self) -> None:
        oldest = time.time() - _KEPT_SECONDS
        for folder in filter(os.path.isdir, {self._folder, os.path.dirname(self._folders_file)}):
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.stat().st_mtime < oldest:
                        _remove(entry.path)


def _sessions_in(state: str) -> str:
    return os.path.join(state, "hooks", "sessions")


def _writable_state(checkout: places.Checkout | None) -> str:
    """In a sandbox, .git may be read-only."""
    if checkout and os.access(checkout.common_dir, os.W_OK):
        return checkout.state
    return places.user_state()


def _file_name(name: str) -> str:
    kept = "".join(letter for letter in name[-100:] if letter.isascii() and (letter.isalnum() or letter in "-_."))
    return kept.strip(".") or "unnamed"


def _read(path: str) -> list[str]:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode("utf-8", "replace").split(_SEPARATOR)[:-1]
    except OSError:
        return []


def _append(path: str, records: list[str]) -> bool:
    if not records:
        return True
    data = "".join(record + _SEPARATOR for record in records).encode("utf-8", "replace")
    try:
        places.private_folder(os.path.dirname(path))
        with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
    except OSError:
        return False
    return True


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        return
