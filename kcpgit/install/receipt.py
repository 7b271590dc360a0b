"""What it takes to give back every byte of a file.

Removing a piece leaves the file's meaning as it was, but not always its form: an empty list that held our entry goes
with it, and a last line gets its line end. So `install` tries the removal, and keeps the difference that it finds.
"""

import hashlib
import os
from pathlib import Path
from typing import Any

from kcpgit import files, places
from kcpgit.text import shared_ends


class Receipt:
    def __init__(self) -> None:
        self._path = os.path.join(places.user_state(), "install-repairs.json")
        self._repairs: dict[str, dict[str, Any]] = files.load_json(self._path)
        """For each file, by a hash of the text that a removal leaves: the span to replace, and with what."""
        self._old_path = os.path.join(places.user_state(), "install-receipt.json")
        self._old_facts: dict[str, list[str]] = files.load_json(self._old_path)
        """From release 0.1, for each file: `empty`, `unended`, or the keys of its empty JSON values."""

    def note_repair(self, path: Path, left: str, original: str) -> None:
        """A removal would leave `left` where the file had `original`."""
        start, tail = shared_ends(left, original)
        repair = [start, len(left) - tail, original[start : len(original) - tail]]
        self._repairs.setdefault(str(path), {})[_hash(left)] = repair

    def take_repair(self, path: Path, left: str) -> str | None:
        """The original text, if `left` is what was foreseen. Otherwise the file has been edited, and stays as it is."""
        repair = self._repairs.get(str(path), {}).pop(_hash(left), None)
        if repair:
            start, end, original = repair
            return f"{left[:start]}{original}{left[end:]}"
        facts = self.old_facts(path)
        if "unended" in facts and "kcpgit" not in left:
            return left.removesuffix("\n")
        return left if "empty" in facts else None

    def old_facts(self, path: Path) -> list[str]:
        return self._old_facts.get(str(path), [])

    def note_empty_folder(self, folder: Path) -> None:
        self._repairs[str(folder)] = {}

    def was_empty_folder(self, folder: Path) -> bool:
        return str(folder) in self._repairs or str(folder) in self._old_facts

    def save(self) -> None:
        """Forgets the files and folders that hold nothing of ours any more."""
        for path, entries in ((self._path, self._repairs), (self._old_path, self._old_facts)):
            in_use = {name: entry for name, entry in entries.items() if _is_in_use(Path(name))}
            if not in_use:
                Path(path).unlink(missing_ok=True)
            elif in_use != files.load_json(path):
                files.save_json(path, in_use)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _is_in_use(path: Path) -> bool:
    try:
        if path.is_dir():
            return any(path.iterdir())
        return b"kcpgit" in path.read_bytes().replace(b"\0", b"")  # It may be in UTF-16.
    except OSError:
        return False
