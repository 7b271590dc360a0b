"""Opening a store, and what its layers share."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kcpgit import places, settings
from kcpgit.cache import stamp_of
from kcpgit.errors import KcpgitError
from kcpgit.places import STORE, Checkout
from kcpgit.store.shelves import Beyond, CheckoutShelf, Shelf

if TYPE_CHECKING:
    from kcpgit.git.repo import Repo
    from kcpgit.git.trees import Trees

_USE_GLOBAL = "or add --global to use your personal store"


class StoreBase:
    progress: Callable[[Iterable[Any], int, str], Iterator[Any]] | None = None
    """Wraps the items of a long job, given their number and a label."""

    def __init__(self, checkout: Checkout | None, *, personal: bool = False) -> None:
        """Outside a repository, or in one without a store, reads still cover the personal store."""
        self.checkout = checkout
        self.is_personal = personal
        self._settings: tuple[object, settings.Settings] | None = None
        self._checkouts: dict[str, CheckoutShelf] = {}

    @classmethod
    def open(cls, path: str | os.PathLike[str] = ".") -> Self:
        """The store of the repository that holds `path`."""
        checkout = places.enclosing(os.fspath(path))
        if checkout is None:
            raise KcpgitError(f"{path} is not in a git repository; run `git init` and `kcpgit init` there.")
        store = cls(checkout)
        store.settings  # noqa: B018 - refuses a newer format at once
        return store

    @classmethod
    def personal(cls) -> Self:
        """The store for memory that spans projects. Its repository is made by the first write."""
        return cls(_personal_checkout(settings.load(None)), personal=True)

    @property
    def exists(self) -> bool:
        return self.checkout is not None and self.checkout.has_store

    @property
    def root(self) -> Path:
        return Path(self._checkout_.root)

    @property
    def settings(self) -> settings.Settings:
        """The settings in force just now. Every operation reads them, so this is where a newer format is refused."""
        key = [stamp_of(path) for path in settings.sources(self.checkout)]
        if self._settings is None or self._settings[0] != key:
            self._settings = key, settings.load(self.checkout)
        loaded = self._settings[1]
        if loaded.format > settings.FORMAT:
            raise KcpgitError(
                f"This store has format {loaded.format}, which is newer than this kcpgit; upgrade kcpgit."
            )
        return loaded

    @cached_property
    def repo(self) -> "Repo":
        from kcpgit.git.repo import Repo

        return Repo(self._checkout_)

    def shelves(self) -> list[Shelf]:
        """Everything that a read covers."""
        shelves = self._own_shelves()
        if self.checkout:
            shelf = self._checkout(self.checkout)
            if beyond := shelf.outlook.beyond():
                shelves.append(Beyond(shelf, beyond))
        personal = None if self.is_personal else _personal_checkout(self.settings)
        if personal and personal.has_store and not (self.checkout and self.checkout.root == personal.root):
            shelves.append(self._checkout(personal))
        if not shelves:
            self._require_store()
        return shelves

    def _own_shelves(self) -> list[Shelf]:
        return [self._checkout(self.checkout)] if self.checkout and self.checkout.has_store else []

    def _checkout(self, checkout: Checkout) -> CheckoutShelf:
        ours = checkout is self.checkout
        if checkout.root not in self._checkouts:
            self._checkouts[checkout.root] = CheckoutShelf(
                checkout, "project" if ours and not self.is_personal else "personal"
            )
            if ours and checkout.has_store:
                self._set_up_driver()
        shelf, in_force = self._checkouts[checkout.root], self.settings if ours else settings.load(checkout)
        shelf.review = in_force["sync.review"]
        shelf.outlook.look(in_force)
        return shelf

    def _set_up_driver(self) -> None:
        """On a clone's first use, whatever the command. After that this costs one small read."""
        with contextlib.suppress(OSError, KcpgitError):
            if b'[merge "kcpgit"]' not in Path(self._checkout_.common_dir, "config").read_bytes():
                from kcpgit.git import driver

                driver.set_up(self.repo, {})

    @cached_property
    def _trees(self) -> "Trees":
        from kcpgit.git.trees import Trees

        return Trees(self.repo)

    @property
    def _checkout_(self) -> Checkout:
        if self.checkout is None:
            raise KcpgitError(f"This is not a git repository; run `git init` and `kcpgit init` here, {_USE_GLOBAL}.")
        return self.checkout

    def _require_store(self) -> None:
        if os.path.islink(self._checkout_.store):
            raise KcpgitError(f"{STORE} is a symlink, which kcpgit never follows; replace it with a folder.")
        if not self.exists and self.is_personal:
            raise KcpgitError("Your personal store is empty; start it with `kcpgit add --global TEXT`.")
        if not self.exists:
            raise KcpgitError(f"This repository has no {STORE}/ yet; run `kcpgit init`, {_USE_GLOBAL}.")


def _personal_checkout(in_force: settings.Settings) -> Checkout:
    named = os.path.expanduser(in_force["git_repo"]) or os.path.join(places.user_data(), "personal")
    root = os.path.realpath(os.path.join(os.path.expanduser("~"), named))
    root = os.path.dirname(root) if os.path.basename(root) == STORE else root
    found = places.enclosing(root)
    return found if found and found.root == root else Checkout(root, os.path.join(root, ".git"))
