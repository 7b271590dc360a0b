"""The team's, the user's and the bundled manifests as one catalogue."""

import os
from typing import Any, NamedTuple

from kcpgit import cache, places
from kcpgit.manifests.manifest import Manifest
from kcpgit.manifests.matching import Reading, readings
from kcpgit.places import Checkout
from kcpgit.problems import Problem
from kcpgit.shell.commands import Command

TIERS = ("team", "user", "bundled")
"""Strongest first."""

_ANY_PROGRAM = "*"


class Match(NamedTuple):
    """A simple command, and the manifests that are about it, best first."""

    command: Command
    manifests: list[Manifest]

    @property
    def hinting(self) -> Manifest | None:
        return next((manifest for manifest in self.manifests if manifest.hint), None)

    @property
    def filtering(self) -> Manifest | None:
        return next((manifest for manifest in self.manifests if manifest.mode), None)

    @property
    def best(self) -> Manifest:
        """The one that events name: of the strongest tier, the one whose patterns filter, else the one that hints."""
        first, filtering, hinting = self.manifests[0], self.filtering, self.hinting
        if filtering and filtering.patterns and filtering.tier == first.tier:
            return filtering
        if hinting and hinting.tier == first.tier:
            return hinting
        return first

    @property
    def name(self) -> str:
        return self.best.name

    @property
    def hash(self) -> str:
        return self.best.hash


class Catalogue:
    def __init__(self) -> None:
        self.manifests: list[Manifest] = []
        self.problems: list[Problem] = []
        """What was skipped, and why. Paths are absolute."""
        self.sources: list[str] = []
        """The files and folders that the catalogue was read from."""
        self._positions_by_program: dict[str, list[int]] = {}

    def add(self, manifests: list[Manifest], problems: list[Problem], sources: list[str]) -> None:
        self.manifests += manifests
        self.problems += problems
        self.sources += sources
        self._positions_by_program = _index(self.manifests)

    def match_phrase(self, phrase: tuple[str, ...]) -> Match | None:
        """The match for the plain words of one command; None if no manifest is about it."""
        [match] = self.matches([Command("").running(list(phrase))])
        return match if match.manifests else None

    def matches(self, commands: list[Command]) -> list[Match]:
        return [Match(command, self._about(command)) for command in commands]

    def drop_runaway(self, manifest: Manifest) -> None:
        """Go on without a manifest whose pattern ran out of time."""
        self.manifests = [other for other in self.manifests if other != manifest]
        self._positions_by_program = _index(self.manifests)
        message = f"is skipped: a runaway pattern of {manifest.name} ran out of time; simplify it"
        self.problems.append(Problem(manifest.path, 1, "broken", message))

    def _about(self, command: Command) -> list[Manifest]:
        ranks: dict[Manifest, tuple[int, int, int]] = {}
        for position, reading in enumerate(readings(command)):
            for manifest in self._candidates(reading):
                try:
                    words = reading.words_matched(manifest)
                except TimeoutError:
                    self.drop_runaway(manifest)
                    continue
                if words:
                    ranks.setdefault(manifest, (TIERS.index(manifest.tier), position, -words))
        return sorted(ranks, key=lambda manifest: ranks[manifest])

    def _candidates(self, reading: Reading) -> list[Manifest]:
        """The manifests that name the program or have a pattern, in the catalogue's order."""
        positions: set[int] = set()
        for name in (*reading.names, _ANY_PROGRAM):
            positions.update(self._positions_by_program.get(name, []))
        return [self.manifests[position] for position in sorted(positions)]


def _index(manifests: list[Manifest]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, manifest in enumerate(manifests):
        programs = [_ANY_PROGRAM] if manifest.pattern else manifest.programs
        for program in programs:
            positions.setdefault(program, []).append(position)
    return positions


def load_catalogue(checkout: Checkout | None) -> Catalogue:
    """Every manifest in force. A broken one is listed in `problems`, and stops nothing."""
    catalogue = Catalogue()
    if checkout:
        _load_into(catalogue, {"team": _team_folders(checkout)}, cached_in=checkout)
    # These are the same in every checkout, and slow to parse, so a new clone finds them in the user's cache.
    _load_into(catalogue, {"user": _user_folders(), "bundled": _bundled_folders()}, cached_in=None)
    return catalogue


def _team_folders(checkout: Checkout) -> list[str]:
    """These arrive through git, so a symlink anywhere in the path could lead outside the checkout."""
    folders = [os.path.join(checkout.store, "manifests"), os.path.join(checkout.root, ".kcp", "commands")]
    return [folder for folder in folders if os.path.realpath(folder) == folder]


def _user_folders() -> list[str]:
    kcp = os.path.join(os.path.expanduser("~"), ".kcp")
    own = os.path.join(places.user_config(), "manifests")
    return [own, os.path.join(kcp, "manifests"), os.path.join(kcp, "commands")]


def _bundled_folders() -> list[str]:
    return [os.path.join(places.bundled("manifests"), kind) for kind in ("filters", "hints")]


def _load_into(catalogue: Catalogue, folders: dict[str, list[str]], *, cached_in: Checkout | None) -> None:
    key = (Manifest._fields, folders)
    manifests, problems, sources = cache.get(cached_in, "manifests", lambda watched: _read(folders, watched), key)
    catalogue.add(list(map(Manifest._make, manifests)), list(map(Problem._make, problems)), sources)


def _read(folders: dict[str, list[str]], watched: cache.Sources) -> tuple[list[Any], list[Any], list[str]]:
    """The manifests and problems as plain tuples, and the paths that they came from."""
    manifests: list[Any] = []
    problems: list[Any] = []
    for tier, roots in folders.items():
        for path in _manifest_files(roots, watched):
            from kcpgit.manifests import parse  # PyYAML is slow to import, and most checkouts have no file for it.

            found, skipped = parse.read(path, tier)
            manifests += map(tuple, found)
            problems += map(tuple, skipped)
    return manifests, problems, list(watched.stamps)


def _manifest_files(roots: list[str], watched: cache.Sources) -> list[str]:
    watched.watch(roots)
    paths = []
    for root in roots:
        for folder, subfolders, names in os.walk(root):
            subfolders.sort()
            watched.watch(os.path.join(folder, name) for name in subfolders)
            for name in sorted(names):
                if name.lower().endswith((".yaml", ".yml")) and not name.startswith("."):
                    paths.append(os.path.join(folder, name))
    watched.watch(paths)
    return paths
