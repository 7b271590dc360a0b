"""What the fetched refs say about memory: its trust, and what lies beyond the checkout.

This module only keeps the answers. It runs no git until a ref has moved; `survey` then works them out again.
"""

import contextlib
import os
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from kcpgit import files
from kcpgit.cache import stamp_of
from kcpgit.memory import layout
from kcpgit.memory.model import MAX_BYTES, Memory
from kcpgit.places import Checkout
from kcpgit.settings import Settings


class Trust(NamedTuple):
    """Versions of files, and ids of bullets."""

    reviewed: frozenset[str] = frozenset()
    shared: frozenset[str] = frozenset()


class Beyond(NamedTuple):
    files: dict[str, tuple[str, str]]
    """For each file laid out in `Outlook.folder`: its real path, and its unmerged branch if any."""
    replaced: dict[str, object]
    """The stamps of the checkout's files that the default branch has changed."""


class Outlook:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.folder = os.path.join(checkout.worktree_state, "beyond")
        self._kept: dict[str, tuple[object, Any]] = {}
        self._settings: Settings | None = None
        self._remote_key: object = None

    def look(self, settings: Settings) -> None:
        """Notice refs that have moved. Call it before a round of questions."""
        common = self.checkout.common_dir
        stamps = [
            (name, stamp_of(os.path.join(folder, name)))
            for space in ("refs/remotes", "refs/kcpgit/remotes", "reftable")
            for folder, _, names in os.walk(os.path.join(common, space))
            for name in sorted(names)
        ]
        stamps.append(("", stamp_of(os.path.join(common, "packed-refs"))))
        choices = [settings[key] for key in ("sync.remote", "sync.branch", "sync.review")]
        self._settings = settings
        self._remote_key = (stamps, choices, int(time.time() // 86400)) if stamps != [("", None)] else None

    def trust(self, memory: Memory) -> str:
        if self._remote_key is None:
            return "local"
        known = Trust(*self._answer("trust", self._remote_key))
        for name in self._names_of(memory):
            if name in known.reviewed or name in known.shared:
                return "reviewed" if name in known.reviewed else "shared"
        return "local"

    def is_own(self, memory: Memory) -> bool:
        """Whether this very text was saved in this clone."""
        key = self._remote_key, self._ref_stamp("refs/kcpgit/saved"), self._head_key()
        return any(name in self._answer("own", key) for name in self._names_of(memory))

    def beyond(self) -> dict[str, tuple[str, str]]:
        """Lay out the memory beyond the checkout, and return `Beyond.files`."""
        if self._remote_key is None:
            return {}
        key = self._remote_key, self._head_key()
        found = Beyond(*self._answer("beyond", key))
        edited = any(stamp_of(os.path.join(self.checkout.root, p)) != stamp for p, stamp in found.replaced.items())
        if edited or (found.files and not os.path.isdir(self.folder)):
            found = Beyond(*self._answer("beyond", key, again=True))
        return found.files

    def _names_of(self, memory: Memory) -> Iterator[str]:
        """Nearly always the first is git's name for it. The others are for committed CRLF, and for SHA-256."""
        yield memory.id if memory.kind == "bullet" else memory.version
        with contextlib.suppress(OSError), open(os.path.join(self.checkout.root, memory.path), "rb") as file:
            data = file.read(MAX_BYTES)
            yield layout.blob_id(data)
            yield layout.blob_id(data.replace(b"\r\n", b"\n"), "sha256")

    def _head_key(self) -> object:
        head = stamp_of(os.path.join(self.checkout.git_dir, "HEAD"))
        return head, self._ref_stamp(f"refs/heads/{self.checkout.branch}")

    def _ref_stamp(self, ref: str) -> object:
        return stamp_of(os.path.join(self.checkout.common_dir, ref))

    def _answer(self, question: str, key: object, again: bool = False) -> Any:
        if again or self._kept.get(question, (None,))[0] != key:
            path = os.path.join(self.checkout.worktree_state, f"{question}.cache")
            answer = None if again else files.load_cache(path, key)
            if answer is None:
                from kcpgit.git import remote_memory

                assert self._settings is not None
                answer = remote_memory.answer(question, self.checkout, self._settings, self.folder)
                files.save_cache(path, key, answer)
            self._kept[question] = key, answer
        return self._kept[question][1]
