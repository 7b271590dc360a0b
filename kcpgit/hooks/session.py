"""What hooks remember between calls: small files that parallel hooks only append to, so none needs a lock.

State that cannot be written is never worth a failure.
"""

import os
import time

from kcpgit import places

_KEPT_SECONDS = 30 * 24 * 3600
_CLAIM_SECONDS = 600
_SEPARATOR = "\0"


class Session:
    """One conversation: a session's main agent, or one subagent of it."""

    def __init__(self, checkout: places.Checkout | None, session: str, agent_id: str = "") -> None:
        self._folder = os.path.join(checkout.state if checkout else places.user_state(), "hooks", "sessions")
        self._main = os.path.join(self._folder, _file_name(session))
        self._own = f"{self._main}.{_file_name(agent_id)}" if agent_id else self._main
        self._shown: set[str] | None = None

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

    def postpone(self, notes: list[str], *, for_main: bool = False) -> None:
        """Keep texts for the next event at which the host can pass them on."""
        _append(f"{self._main if for_main else self._own}.postponed", notes)

    def take_postponed(self) -> list[str]:
        taken = f"{self._own}.{os.getpid()}"
        try:
            os.rename(f"{self._own}.postponed", taken)
        except OSError:
            return []
        notes = _read(taken)
        _remove(taken)
        return notes

    def claim(self, task: str, claimant: str) -> bool:
        """Whether `claimant` was the first to ask for `task` in this session."""
        path, mine = f"{self._main}.claims", f"{task} {claimant}"
        for _ in range(2):
            if claims := [line for line in _read(path) if line.startswith(f"{task} ")]:
                return claims[0] == mine
            _append(path, [mine])
        return True

    def is_served_by(self, scope: str) -> bool:
        """A host may have hooks from several installations. The claim lapses, in case its holder is uninstalled."""
        return self.claim(f"hooks:{int(time.time()) // _CLAIM_SECONDS}", scope)

    def drop_old_sessions(self) -> None:
        with os.scandir(places.private_folder(self._folder)) as entries:
            for entry in entries:
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    _remove(entry.path)


def _file_name(name: str) -> str:
    kept = "".join(letter for letter in name[-100:] if letter.isascii() and (letter.isalnum() or letter in "-_."))
    return kept.strip(".") or "unnamed"


def _read(path: str) -> list[str]:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode("utf-8", "replace").split(_SEPARATOR)[:-1]
    except OSError:
        return []


def _append(path: str, records: list[str]) -> None:
    if not records:
        return
    try:
        places.private_folder(os.path.dirname(path))
        with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write("".join(record + _SEPARATOR for record in records).encode("utf-8", "replace"))
    except OSError:
        return


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        return
