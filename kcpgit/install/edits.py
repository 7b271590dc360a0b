"""Applying pieces to files. Every new text is worked out first, so a file that cannot be parsed changes nothing."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kcpgit import files, places
from kcpgit.config_edits import text_pieces
from kcpgit.config_edits.text_pieces import Piece
from kcpgit.errors import KcpgitError
from kcpgit.hosts.target import Target


@dataclass
class Change:
    path: str
    """As a user would name it: from the project's root, or from `~`."""
    action: str
    """`create`, `update` or `delete`."""
    pieces: list[str]

    def __str__(self) -> str:
        return f"{self.action.capitalize()}d {self.path} ({', '.join(self.pieces)})"


@dataclass
class _Draft:
    path: Path
    source: files.Text
    text: str
    """With LF line ends, if the file has only CRLF."""
    labels: list[str] = field(default_factory=list)

    @property
    def is_crlf(self) -> bool:
        return self.source.text.count("\r\n") == self.source.text.count("\n") > 0

    @property
    def data(self) -> bytes:
        return self.source.encode(self.text.replace("\n", "\r\n") if self.is_crlf else self.text)


class Edits:
    """Changes to several files, made together by `save`.

    Removal takes away whatever it leaves empty. So that it gives back exactly what was there, a receipt in the local
    state lists the folders, files and parts of files that were empty already, and the files with no final line end.
    """

    def __init__(self, target: Target) -> None:
        self.target = target
        self._drafts: dict[Path, _Draft] = {}
        self._receipt_path = os.path.join(places.user_state(), "install-receipt.json")
        self._receipt: dict[str, Any] = files.load_json(self._receipt_path)

    def add(self, piece: Piece) -> None:
        draft = self._draft(piece.path)
        with _parsing(draft.path):
            if not piece.is_in(draft.text):
                self._note_what_was_there(draft, piece)
            self._change(draft, piece, piece.added(draft.text))

    def remove(self, piece: Piece) -> None:
        draft = self._draft(piece.path)
        with _parsing(draft.path):
            kept = self._kept(draft.path)
            text = piece.removed(draft.text, kept)
        if text != draft.text and "unended" in kept:
            text = text.removesuffix("\n")
            self._receipt[str(draft.path)].remove("unended")
        self._change(draft, piece, text)

    def holds(self, piece: Piece) -> bool:
        """Whether the piece is there, perhaps in an older form."""
        with _parsing(piece.path):
            return piece.is_in(self._draft(piece.path).text)

    def is_current(self, piece: Piece) -> bool:
        text = self._draft(piece.path).text
        return self.holds(piece) and piece.added(text) == text

    def changes(self) -> list[Change]:
        return [Change(self.shown(draft.path), self._action(draft), draft.labels) for draft in self._changed()]

    def save(self) -> None:
        for draft in self._changed():
            self._check_within_reach(draft.path)
        for draft in self._changed():
            if self._action(draft) == "delete":
                self._delete(draft.path)
            else:
                files.replace(draft.path, draft.data)
        receipt = {path: facts for path, facts in self._receipt.items() if facts and _is_in_use(Path(path))}
        if not receipt:
            Path(self._receipt_path).unlink(missing_ok=True)
        elif receipt != files.load_json(self._receipt_path):
            files.save_json(self._receipt_path, receipt)

    def shown(self, path: Path) -> str:
        if self.target.checkout and path.is_relative_to(self.target.root):
            return path.relative_to(self.target.root).as_posix()
        return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)

    def _draft(self, path: Path) -> _Draft:
        """Symlinks are followed, so that a linked file stays linked and is edited once."""
        real = Path(os.path.realpath(path))
        if real not in self._drafts:
            self._check_link(path, real)
            source = text_pieces.read(real)
            draft = self._drafts[real] = _Draft(real, source, source.text)
            draft.text = draft.text.replace("\r\n", "\n") if draft.is_crlf else draft.text
        return self._drafts[real]

    def _check_link(self, path: Path, real: Path) -> None:
        """A link that arrived through git must not lead a write out of the checkout, or into git's own folder."""
        checkout, root = self.target.checkout, self.target.root
        if checkout is None or real == path or not path.is_relative_to(root):
            return
        if real.is_relative_to(root) and not real.is_relative_to(checkout.git_dir):
            return
        from kcpgit.git.repo import Repo

        name = path.relative_to(root)
        if {step.as_posix() for step in (name, *name.parents)} & set(Repo(checkout).tracked_files()):
            raise KcpgitError(f"{name} leads out of the project through a committed symlink; replace the link first.")

    def _check_within_reach(self, path: Path) -> None:
        folder = next(parent for parent in path.parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise KcpgitError(f"{folder} is not a folder that you can write to, so nothing was changed; put it right.")

    def _change(self, draft: _Draft, piece: Piece, text: str) -> None:
        if text != draft.text and piece.label not in draft.labels:
            draft.labels.append(piece.label)
        draft.text = text

    def _changed(self) -> list[_Draft]:
        return [draft for draft in self._drafts.values() if draft.data != draft.source.encode(draft.source.text)]

    def _action(self, draft: _Draft) -> str:
        if not draft.path.exists():
            return "create"
        return "update" if draft.text or "empty" in self._kept(draft.path) else "delete"

    def _note_what_was_there(self, draft: _Draft, piece: Piece) -> None:
        facts = {*piece.empty_parts(draft.text)}
        if draft.path.exists() and not draft.text:
            facts.add("empty")
        if draft.text and not draft.text.endswith("\n") and piece.added(draft.text).endswith("\n"):
            facts.add("unended")
        if facts:
            self._receipt[str(draft.path)] = sorted({*self._kept(draft.path), *facts})
        folder = next(parent for parent in draft.path.parents if parent.exists())
        if folder.is_dir() and folder != Path.home() and not any(folder.iterdir()):
            self._receipt[str(folder)] = ["empty"]

    def _kept(self, path: Path) -> list[str]:
        return list(self._receipt.get(str(path), []))

    def _delete(self, path: Path) -> None:
        path.unlink()
        with contextlib.suppress(OSError):
            for folder in path.parents:
                if self._kept(folder) or folder in (Path.home(), self.target.root):
                    break
                folder.rmdir()


def _is_in_use(path: Path) -> bool:
    """Whether a file or folder may still hold something of ours."""
    with contextlib.suppress(OSError, KcpgitError):
        return any(path.iterdir()) if path.is_dir() else "kcpgit" in text_pieces.read(path).text
    return False


@contextlib.contextmanager
def _parsing(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise KcpgitError(f"{path} cannot be parsed ({error}), so nothing was changed; mend it first.") from None
