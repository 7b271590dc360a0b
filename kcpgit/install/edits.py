"""Applying pieces to files. Every new text is worked out first, so a file that cannot be parsed changes nothing."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kcpgit import files, places
from kcpgit.config_edits.piece import Piece, read
from kcpgit.errors import KcpgitError
from kcpgit.install.git_view import GitView
from kcpgit.install.receipt import Receipt
from kcpgit.places import Checkout


@dataclass
class PlannedEdit:
    path: str
    """As a user would name it: from the project's root, or from `~`."""
    action: str
    """`create`, `update` or `delete`."""
    pieces: list[str]

    def __str__(self) -> str:
        return f"{self.action.capitalize()}d {self.path} ({', '.join(self.pieces)})"


class _Draft:
    """One file, as it will be. A file with only CRLF line ends is edited with LF."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.source = read(path)
        self.existed = path.exists()
        self.is_crlf = self.source.text.count("\r\n") == self.source.text.count("\n") > 0
        self.original = self.source.text.replace("\r\n", "\n") if self.is_crlf else self.source.text
        self.text = self.original
        self.stays_if_empty = self.existed
        self.labels: list[str] = []

    def change(self, text: str, label: str) -> None:
        if text != self.text and label not in self.labels:
            self.labels.append(label)
        self.text = text

    @property
    def action(self) -> str:
        if not self.existed:
            return "create"
        return "update" if self.text or self.stays_if_empty else "delete"

    @property
    def data(self) -> bytes:
        return self.source.encode(self.text.replace("\n", "\r\n") if self.is_crlf else self.text)


class Edits:
    """Changes to several files, made together by `save`. A file or folder that a removal leaves empty goes too."""

    def __init__(self, checkout: Checkout | None) -> None:
        self.checkout = checkout
        self.remarks: list[str] = []
        """What was left undone, and why."""
        self._drafts: dict[Path, _Draft] = {}
        self._views: dict[str, GitView] = {}
        self._receipt = Receipt()

    def add(self, piece: Piece) -> None:
        draft = self._draft(piece.path)
        with parsing(draft.path):
            text = piece.added(draft.text)
            if not piece.is_in(draft.text):
                self._note_what_was_there(draft, piece.removed(text))
        draft.change(text, piece.label)

    def remove(self, piece: Piece) -> None:
        draft = self._draft(piece.path)
        with parsing(draft.path):
            left = piece.removed(draft.text, self._receipt.old_facts(draft.path))
        if left != draft.text:
            original = self._receipt.take_repair(draft.path, left)
            draft.stays_if_empty = original is not None
            draft.change(left if original is None else original, piece.label)

    def text(self, path: Path) -> str:
        return self._draft(path).text

    def holds(self, piece: Piece) -> bool:
        """Whether the piece is there, perhaps in an older form. A broken file that never names us is not parsed."""
        try:
            text = self.text(piece.path)
        except KcpgitError:
            return False
        with parsing(piece.path):
            return "kcpgit" in text and piece.is_in(text)

    def git(self, checkout: Checkout) -> GitView:
        return self._views.setdefault(checkout.root, GitView(checkout))

    def git_for(self, path: Path) -> GitView | None:
        """The view of the worktree of this repository that holds `path`, if one does."""
        found = places.enclosing(str(path))
        if found and self.checkout and found.common_dir == self.checkout.common_dir:
            return self.git(found)
        return self.git(self.checkout) if self.checkout and path.is_relative_to(self.checkout.root) else None

    def changes(self) -> list[PlannedEdit]:
        return [PlannedEdit(self.shown(draft.path), draft.action, draft.labels) for draft in self._changed()]

    def save(self) -> None:
        for draft in self._changed():
            _check_writable(draft)
        for draft in self._changed():
            if draft.action == "delete":
                self._delete(draft.path)
            else:
                files.replace(draft.path, draft.data)
        self._receipt.save()

    def shown(self, path: Path) -> str:
        if self.checkout and path.is_relative_to(self.checkout.root):
            return path.relative_to(self.checkout.root).as_posix()
        if path.is_relative_to(Path.home()):
            return f"~/{path.relative_to(Path.home()).as_posix()}"
        return str(path)

    def _draft(self, path: Path) -> _Draft:
        """Symlinks are followed, so that a linked file stays linked and is edited once."""
        real = Path(os.path.realpath(path))
        git = self.git_for(path) if real != path else None
        if git and git.is_committed_link_out(path):
            name = self.shown(path)
            raise KcpgitError(f"{name} leads out of the project through a committed symlink; replace the link first.")
        if real not in self._drafts:
            self._drafts[real] = _Draft(real)
        return self._drafts[real]

    def _changed(self) -> list[_Draft]:
        return [draft for draft in self._drafts.values() if draft.text != draft.original]

    def _note_what_was_there(self, draft: _Draft, left_by_removal: str) -> None:
        is_empty_file = draft.stays_if_empty and not draft.text
        if left_by_removal != draft.text or is_empty_file:
            self._receipt.note_repair(draft.path, left_by_removal, draft.text)
        folder = _nearest_existing(draft.path)
        if folder.is_dir() and folder != Path.home() and not any(folder.iterdir()):
            self._receipt.note_empty_folder(folder)

    def _delete(self, path: Path) -> None:
        path.unlink()
        with contextlib.suppress(OSError):  # A folder that is not empty ends the climb.
            for folder in path.parents:
                if folder == Path.home() or self._receipt.was_empty_folder(folder):
                    break
                folder.rmdir()


def _check_writable(draft: _Draft) -> None:
    folder = _nearest_existing(draft.path)
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise KcpgitError(f"{folder} is not a folder that you can write to, so nothing was changed; make it one.")
    if read(draft.path).text != draft.source.text:
        raise KcpgitError(f"Another program has just changed {draft.path}, so nothing was changed; run this again.")


def _nearest_existing(path: Path) -> Path:
    return next(parent for parent in path.parents if parent.exists())


@contextlib.contextmanager
def parsing(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise KcpgitError(f"{path} cannot be parsed ({error}), so nothing was changed; mend it first.") from None
