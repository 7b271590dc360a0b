"""Sessions' digests, which are committed to refs of their own and never to a branch.

One ref has what this clone wrote, and the others what each remote had when it was last fetched. Their trees hold
`MONTH/ID.REVISION.md`, or for a deleted digest `MONTH/ID.REVISION.deleted`. The highest revision of an id counts, so
any number of these trees merge by their names alone, in any order.
"""

import os
import re
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kcpgit import cache
from kcpgit.git.repo import Repo, split_nul
from kcpgit.git.trees import FILE, Entry, fast_import, import_commit
from kcpgit.places import STORE, Checkout

_SPACE = "refs/kcpgit/digests"
OWN_REF = f"{_SPACE}/own"
REMOTE_REFS = {"refs/kcpgit/sessions": "ref", "refs/heads/kcpgit/sessions": "branch"}
"""The remote's ref, then the branch that serves where a forge refuses that. Each has a short name here."""

_DELIBERATE_STEP = 10_000
"""How far a correction, deletion or restore raises the revision, to outrank what its session wrote meanwhile."""
_LISTED = re.compile(r"100\d+ blob (\w+)\t(\d{4}-\d\d)/([a-z0-9]{1,32})\.(\d{1,9})\.(md|deleted)")


class Revision(NamedTuple):
    """One state of a digest. Of two with the same id, the greater counts."""

    id: str
    number: int
    is_deleted: bool
    blob: str
    """The digest's file. After a deletion it holds only the id of that blob, by which `restore` finds the text."""
    month: str

    @property
    def name(self) -> str:
        """In the ref's tree."""
        suffix = "deleted" if self.is_deleted else "md"
        return f"{self.month}/{self.id}.{self.number}.{suffix}"

    @property
    def path(self) -> str:
        """What reads give as its path."""
        return f"{STORE}/sessions/{self.month}/{self.id}.md"

    @property
    def is_deliberate(self) -> bool:
        """Whether someone has corrected, deleted or restored the digest. Its session may then no longer change it."""
        return self.is_deleted or self.number >= _DELIBERATE_STEP

    def next_number(self, *, by_its_session: bool = False) -> int:
        if by_its_session:
            return self.number + 1
        return (self.number // _DELIBERATE_STEP + 1) * _DELIBERATE_STEP


Revisions = dict[str, Revision]
"""By id."""


class Digests:
    """The digests on every ref at one moment. While no ref moves, finding them runs no git."""

    def __init__(self, repo: Repo) -> None:
        self._watched = cache.Sources()
        self._watched.watch(ref_files(repo.checkout))
        own, fetched = cache.get(repo.checkout, "digests", lambda sources: _list_every_ref(repo, sources))
        self.own = newest(map(Revision._make, own))
        self.fetched = newest(map(Revision._make, fetched))
        self.latest = newest([*self.own.values(), *self.fetched.values()])
        self.alive = {revision.path: revision for revision in self.latest.values() if not revision.is_deleted}
        """By path."""

    def are_current(self) -> bool:
        return self._watched.are_unchanged()


def ref_files(checkout: Checkout) -> list[str]:
    """The files whose stamps change when one of the refs moves."""
    top = os.path.join(checkout.common_dir, _SPACE)
    folders = [folder for folder, _, _ in os.walk(top)] or [top]
    return [*folders, *(os.path.join(checkout.common_dir, name) for name in ("packed-refs", "reftable"))]


def tracking_ref(remote: str, ref: str) -> str:
    """Where a fetch puts one of REMOTE_REFS."""
    return f"{_SPACE}/remotes/{remote}/{REMOTE_REFS[ref]}"


def refspecs(remote: str) -> list[str]:
    """They are patterns, since only a pattern may match nothing."""
    return [f"+{ref}*:{tracking_ref(remote, ref)}*" for ref in REMOTE_REFS]


def newest(revisions: Iterable[Revision]) -> Revisions:
    return {revision.id: revision for revision in sorted(revisions)}


def revisions_in(repo: Repo, commit: str | None) -> list[Revision]:
    """Anything else in the tree is passed over."""
    if commit is None:
        return []
    found = []
    for row in split_nul(repo.run("ls-tree", "-rz", commit)):
        if listed := _LISTED.fullmatch(row):
            blob, month, id, number, suffix = listed.groups()
            found.append(Revision(id, int(number), suffix == "deleted", blob, month))
    return found


def as_files(revisions: Revisions) -> Mapping[str, Entry]:
    return {revision.name: Entry(FILE, revision.blob) for revision in revisions.values()}


def commit(repo: Repo, revisions: list[Revision], message: str, *, keep_history: bool = True) -> str:
    """Put these on the clone's own ref. The caller holds the write lock.

    The commit never leaves the clone, so it needs neither an identity nor a signature.
    """
    tip = repo.resolve(OWN_REF)
    files = as_files(newest([*revisions_in(repo, tip), *revisions]))
    parent = tip if keep_history else None
    commands = import_commit(OWN_REF, parent, files, message=message, time=int(time.time()), inherit=False)
    fast_import(repo, b"feature force\n" + commands)
    return repo.commit_named(OWN_REF)


def _list_every_ref(repo: Repo, sources: cache.Sources) -> tuple[list[tuple[object, ...]], list[tuple[object, ...]]]:
    """This clone's revisions and the remotes', as plain data."""
    sources.watch(ref_files(repo.checkout))
    own: list[tuple[object, ...]] = []
    fetched: list[tuple[object, ...]] = []
    listing = repo.ask("for-each-ref", "--format=%(refname) %(tree)", _SPACE) or ""
    for line in listing.splitlines():
        ref, _, tree = line.partition(" ")
        found = own if ref == OWN_REF else fetched
        found += map(tuple, revisions_in(repo, tree or None))
    return own, fetched
