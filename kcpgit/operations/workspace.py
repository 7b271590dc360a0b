"""An open store: its checkout, its settings, and what operations keep between calls."""

import contextlib
import os
import re
import sys
import threading
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kcpgit import cache, places, settings
from kcpgit.errors import KcpgitError
from kcpgit.git import driver
from kcpgit.git.commit_mode import CommitMode
from kcpgit.git.digest_ref import Digests
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Trees
from kcpgit.git.trust import FetchedRefs
from kcpgit.memory.model import Memory, store_label
from kcpgit.operations.sources import CheckoutSource, CommitSource, DigestSource, LinkSource, RemoteSource
from kcpgit.places import STORE, Checkout
from kcpgit.progress import Progress, silent
from kcpgit.search.folder import Folder
from kcpgit.search.source import Source
from kcpgit.settings import Settings
from kcpgit.settings.links import Link
from kcpgit.staleness import allowance
from kcpgit.staleness.judge import Judge

if TYPE_CHECKING:
    from kcpgit.search.catalog import Catalog
    from kcpgit.search.index import Index
    from kcpgit.search.vectors import Vectors

_USE_GLOBAL = "or add --global to use your personal store"
_STRICT_IN_LINKS_TOO = {"sync.review": True, "sync.sessions": False}
"""A link is no way round these settings of its project."""


def _to_stderr(message: str) -> None:
    print(message, file=sys.stderr)


class OpenIndexes:
    """What is kept open between reads. `indexing` fills it."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        """Whoosh's readers serve one thread at a time."""
        self.folders: dict[str, Folder] = {}
        self.indexes: dict[str, Index] = {}
        self.catalogs: dict[tuple[object, ...], Catalog] = {}
        self.vectors: dict[str, Vectors | None] = {}
        """By model; None for one that cannot be had."""


@dataclass(frozen=True)
class Options:
    """How a store behaves for one kind of caller."""

    wait: bool = True
    """Whether a read waits for a complete index. If not, it answers from what is there while the rest is built."""
    max_age: float = 0.0
    """For how many seconds an edit made by hand may go unseen."""
    progress: Progress = silent
    notify: Callable[[str], None] = _to_stderr
    """Takes a sentence for the user that belongs to no result."""
    at: str = ""
    """A commit whose memory is read in place of the checkout's. Such a store cannot be written to."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Once it is set, a sync stops talking to the remote."""
    indexes: OpenIndexes = field(default_factory=OpenIndexes)
    """The open search indexes. Stores that share them see each other's writes at once."""


class Workspace:
    def __init__(self, checkout: Checkout | None, options: Options, *, personal: bool = False, link: str = "") -> None:
        """Outside a repository, or in one without a store, reads still cover the personal store and any links."""
        if checkout and not link and os.path.dirname(checkout.root) == places.linked_stores():
            link = os.path.basename(checkout.root)  # Opened by its path, a linked store's clone is still no project.
        self.optional_checkout = checkout
        self.options = options
        self.is_personal = personal
        self.link = link
        """For a linked store, its name."""
        self.label = store_label(personal, link)
        """Empty for a project."""
        self.project: Workspace | None = None
        """For a linked store, the project from which it was reached."""
        self.thread_lock = threading.RLock()
        self.writing_thread: int | None = None
        self.snapshot: Catalog | None = None
        """What every read uses while `read.snapshot` is in force."""
        self._settings: Settings | None = None
        self._settings_sources = cache.Sources()
        self._personal: Workspace | None = None
        self._links: dict[Link, Workspace] = {}
        self._remote: RemoteSource | None = None
        self._digests: Digests | None = None
        self._digest_source: DigestSource | None = None

    @property
    def checkout(self) -> Checkout:
        if self.optional_checkout is None:
            raise KcpgitError(f"This is not a git repository; run `git init` and `kcpgit init` here, {_USE_GLOBAL}.")
        return self.optional_checkout

    @property
    def root(self) -> Path:
        return Path(self.checkout.root)

    @property
    def exists(self) -> bool:
        return self.optional_checkout is not None and self.optional_checkout.has_store

    @property
    def holds_write_lock(self) -> bool:
        """Whether this thread does. In a server, others go on reading meanwhile."""
        return self.writing_thread == threading.get_ident()

    @property
    def has_memory(self) -> bool:
        """Whether there is a store here, or a link to one."""
        return self.exists or bool(self.links())

    @property
    def settings(self) -> Settings:
        """The settings in force just now."""
        self.require_known_format()
        in_force = self._current_settings()
        for key, strict in _STRICT_IN_LINKS_TOO.items():
            if self.project and self.project.settings[key] == strict:
                in_force = in_force.overridden(key, strict)
        return in_force

    @property
    def admits_all(self) -> bool:
        """Whether no store that a read covers holds unreviewed memory back."""
        return not any(store._current_settings()["sync.review"] for store in (self, *self.links()))

    @property
    def commit_mode(self) -> CommitMode:
        """No commit of the user's would ever come for what is staged in the personal store or a linked one."""
        mode = CommitMode(self.settings["commit"])
        if (self.is_personal or self.link) and mode is CommitMode.STAGED:
            return CommitMode.ON
        return mode

    @cached_property
    def repo(self) -> Repo:
        return Repo(self.checkout, self.options.cancelled)

    @cached_property
    def trees(self) -> Trees:
        return Trees(self.repo)

    @cached_property
    def remote_urls(self) -> list[str]:
        config = self.repo.config()
        return [url for key, url in config.items() if key.startswith("remote.") and key.endswith(".url")]

    @cached_property
    def source(self) -> CheckoutSource:
        """This checkout's own memory."""
        folders = self.options.indexes.folders
        folder = folders.setdefault(self.checkout.root, Folder(self.checkout, self.options.max_age))
        judge = Judge(self.repo, self.options.progress)
        if self.project:
            return LinkSource(folder, self.settings, judge, self.link, self.project)
        if self.link:
            return CheckoutSource(folder, "link", self.settings, judge, self.link)
        return CheckoutSource(folder, "personal" if self.is_personal else "project", self.settings, judge)

    @property
    def fetched(self) -> FetchedRefs:
        """What lies beyond the checkout just now."""
        self.source.refresh(self.settings)
        return self.source.fetched

    @property
    def code_judge(self) -> Judge:
        """The judge of the code that this store's memory is about: for a linked store, its project's."""
        return (self.project or self).source.judge

    @property
    def digests(self) -> Digests:
        """Those on their own refs, as they are just now."""
        if self._digests is None or not self._digests.are_current():
            self._digests = Digests(self.repo)
        return self._digests

    def _patience(self) -> float:
        """How long a read may take to find out what is stale. The reads that a write makes need not know."""
        if self.holds_write_lock or (self.project and self.project.holds_write_lock):
            return 0
        return allowance.PATIENT if self.options.wait else allowance.HURRIED

    def sources(self) -> list[Source]:
        """What a read covers: the checkout's memory, then what only fetched refs have, then the other stores'."""
        if self.options.at:
            self.source.refresh(self.settings)
            return [self._commit_source]
        sources = self.local_sources()
        if self.optional_checkout:
            if not sources:  # A branch that is older than the store still gets the default branch's memory.
                self.source.refresh(self.settings)
            sources += self._remote_sources() + self._digest_sources()
        for linked in self.links():
            with contextlib.suppress(KcpgitError, OSError):  # It stops nothing else, and `status` says what is wrong.
                sources += linked.sources() if linked.exists else []
        if not self.label:
            personal = self.personal()
            if self.optional_checkout is None or self.checkout.root != personal.checkout.root:
                sources += personal.local_sources()
        if not sources:
            self.require_store()
        return sources

    def local_sources(self) -> list[Source]:
        """The checkout's memory, if it has a store."""
        if not self.exists:
            return []
        self.source.refresh(self.settings)
        for judge in {self.source.judge, self.code_judge}:
            judge.look_again(self._patience())
        driver.set_up_on_first_use(self.repo)
        return [self.source]

    def notice(self, paths: Iterable[str]) -> None:
        """Make the next read look at these files, which kcpgit has just written or deleted."""
        with self.options.indexes.lock:
            self.source.folder.notice(paths)

    def _remote_sources(self) -> list[Source]:
        fetched = self.source.fetched
        self.source.hidden = fetched.hidden
        if not fetched.files:
            return []
        if self._remote is None or self._remote.fetched is not fetched:
            self._remote = RemoteSource(self.source, self.repo)
        return [self._remote]

    def _digest_sources(self) -> list[Source]:
        digests = self.digests
        if not digests.alive:
            return []
        if self._digest_source is None or self._digest_source.digests is not digests:
            self._digest_source = DigestSource(self.source, self.repo, digests)
        return [self._digest_source]

    @cached_property
    def _commit_source(self) -> CommitSource:
        return CommitSource(self.source, self.trees, self.options.at)

    def personal(self) -> "Workspace":
        """The personal store, opened with the same options."""
        if self.is_personal:
            return self
        checkout = personal_checkout(self.settings)
        if self._personal is None or self._personal.checkout.root != checkout.root:
            self._personal = Workspace(checkout, self.options, personal=True)
        return self._personal

    def links(self) -> list["Workspace"]:
        """A project's linked stores, cloned or not. The links that those name in turn are not followed."""
        if self.label or self.optional_checkout is None:
            return []
        return [self.linked(name) for name in self.settings.links]

    def linked(self, name: str) -> "Workspace":
        """The linked store of this name, opened with the same options."""
        link = self.settings.link_named(name)
        if link not in self._links:
            self._links[link] = Workspace(clone_of(link), self.options, link=name)
            self._links[link].project = self
        return self._links[link]

    def holder_of(self, memory: Memory) -> "Workspace":
        """The store from which a read here took `memory`."""
        if self.label or not memory.store_label:
            return self
        return self.linked(memory.link) if memory.link else self.personal()

    def for_writing(self) -> "Workspace":
        """The store that takes new memory, digests and agents' pages."""
        if self.label or self.optional_checkout is None or not self.settings["write_to"]:
            return self
        name = self.settings["write_to"]
        if name not in self.settings.links | self.settings.offered_links:
            advice = "link it, or on a branch that is older than the team's link, merge the default branch"
            raise KcpgitError(f"No store is linked as {name!r}, where write_to sends new memory; {advice}.")
        return self.linked(name)

    def for_upkeep(self) -> "Workspace":
        """The store that is checked, tidied and exported: this one, unless a link has taken its place altogether."""
        return self if self.exists else self.for_writing()

    def require_known_format(self) -> None:
        found = self._current_settings().format
        if found > settings.FORMAT:
            store = f"The {self.label}" if self.link else "This store"
            raise KcpgitError(f"{store} has format {found}, which is newer than this kcpgit; upgrade kcpgit.")

    def require_store(self) -> None:
        if os.path.islink(self.checkout.store):
            raise KcpgitError(f"{STORE} is a symlink, which kcpgit never follows; replace it with a folder.")
        if not self.exists and self.is_personal:
            raise KcpgitError("Your personal store is empty; start it with `kcpgit add --global TEXT`.")
        if not self.exists and self.link:
            raise KcpgitError(f"The {self.label} has not been cloned here yet; `kcpgit sync` does that.")
        if not self.exists and self.repo.lookup([f"HEAD:{STORE}"]) != [None]:
            raise KcpgitError(
                f"Git has {STORE}/, but it is not on disk; in a sparse checkout run `git sparse-checkout add {STORE}`, "
                "and otherwise `kcpgit init`, which brings it back."
            )
        if not self.exists and self.links():
            name = self.settings["write_to"] or self.links()[0].link
            self.linked(name).require_store()
            if self.settings["write_to"]:
                raise KcpgitError(f"This needs {STORE}/ in the repository itself, whose memory is in the link {name}.")
            advice = f"use the link: `kcpgit --link {name} ...` for one command, or the setting write_to for all writes"
            raise KcpgitError(f"This repository has no {STORE}/; run `kcpgit init`, or {advice}.")
        if not self.exists:
            raise KcpgitError(f"This repository has no {STORE}/ yet; run `kcpgit init`, {_USE_GLOBAL}.")
        self.require_known_format()

    def _current_settings(self) -> Settings:
        if self._settings is None or not self._settings_sources.are_unchanged():
            self._settings_sources = cache.Sources()
            self._settings_sources.watch(settings.sources(self.optional_checkout))
            self._settings = settings.load(self.optional_checkout)
        return self._settings


def clone_of(link: Link) -> Checkout:
    """Where a linked store is, or will be once it is cloned. All the repositories that link one URL share its clone."""
    address = link.url.rstrip("/").removesuffix(".git").rstrip("/")
    name = "-".join(re.findall(r"[a-z0-9]+", address.lower())[-2:])[:40]
    root = os.path.join(places.linked_stores(), f"{name}-{zlib.crc32(os.fsencode(address)):08x}")
    return Checkout(root, os.path.join(root, ".git"))


def personal_checkout(in_force: Settings) -> Checkout:
    """Where the personal store is, or will be after its first write."""
    named = os.path.expanduser(in_force["git_repo"]) or os.path.join(places.user_data(), "personal")
    root = os.path.realpath(os.path.join(os.path.expanduser("~"), named))
    if os.path.basename(root) == STORE:
        root = os.path.dirname(root)
    found = places.enclosing(root)
    if found and found.root == root:
        return found
    return Checkout(root, os.path.join(root, ".git"))
