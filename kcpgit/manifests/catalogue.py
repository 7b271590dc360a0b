"""The team's, the user's and the bundled manifests as one catalogue, read through a compiled cache."""

import os
from typing import NamedTuple

from kcpgit import __version__, files, places
from kcpgit.cache import stamp_of
from kcpgit.manifests.manifest import Manifest, has_subcommand, names_of, readings
from kcpgit.places import Checkout
from kcpgit.shell.commands import Command, simple_commands
from kcpgit.shell.wrappers import program_name

TIERS = ("team", "user", "bundled")

_MATCH_SECONDS = 0.2
_MATCHED_CHARACTERS = 2000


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
        strongest = [manifest for manifest in self.manifests if manifest.tier == self.manifests[0].tier]
        return max(strongest, key=lambda one: (one == self.filtering and bool(one.patterns), one == self.hinting))

    @property
    def name(self) -> str:
        return self.best.name

    @property
    def hash(self) -> str:
        return self.best.hash


class Catalogue:
    def __init__(self) -> None:
        self.manifests: list[Manifest] = []
        self.problems: list[str] = []
        """What was skipped, and why."""
        self.sources: list[str] = []
        """The files and folders that the catalogue depends on."""

    def programs(self) -> list[str]:
        """Words of which a line that any manifest matches holds one. "" is among them if a pattern has none."""
        return sorted({program for manifest in self.manifests for program in manifest.programs})

    def match(self, line: str) -> Match | None:
        """The command of the line that matters most: the last one with a filter, else the last with a manifest."""
        found = [match for match in self.matches(simple_commands(line)) if match.manifests]
        filtered = [match for match in found if match.filtering and match.filtering.mode != "none"]
        return (filtered or found)[-1] if found else None

    def matches(self, commands: list[Command]) -> list[Match]:
        return [Match(command, self._about(command)) for command in commands]

    def disable(self, manifest: Manifest) -> None:
        """Skip a manifest that ran out of time, from now until it is edited."""
        self.manifests = [other for other in self.manifests if other != manifest]
        self.problems.append(_runaway_problem(manifest))
        files.save_cache(_runaways_path(), 1, [*_runaways(), manifest.hash])

    def _about(self, command: Command) -> list[Manifest]:
        ranked: dict[Manifest, tuple[int, int, int]] = {}
        for depth, argv in enumerate(readings(command.words, command.argv)):
            names = names_of(argv[0])
            for manifest in self.manifests:
                if manifest.pattern:
                    length = 2 if self._pattern_matches(manifest, argv) else 0
                elif names.isdisjoint(manifest.programs):
                    continue
                else:
                    fitting = (one for one in manifest.phrases if one[0] in names and has_subcommand(one, argv[1:]))
                    length = max(map(len, fitting), default=0)
                if length:
                    ranked.setdefault(manifest, (TIERS.index(manifest.tier), depth, -length))
        return sorted(ranked, key=ranked.__getitem__)

    def _pattern_matches(self, manifest: Manifest, argv: list[str]) -> bool:
        """Patterns are tried from the start of the command, so that `echo mvn test` is not Maven."""
        if not any(program in " ".join(argv) for program in manifest.programs):
            return False
        import re

        from kcpgit.manifests.patterns import RunawayError, time_limit

        starts = {argv[0], argv[0].removeprefix("./"), program_name(argv[0]), *names_of(argv[0])}
        texts = [" ".join([start, *argv[1:]])[:_MATCHED_CHARACTERS] for start in starts]
        try:
            with time_limit(_MATCH_SECONDS):
                return any(re.match(manifest.pattern, text) for text in texts)
        except RunawayError:
            self.disable(manifest)
            return False


def load_catalogue(checkout: Checkout | None) -> Catalogue:
    """Every manifest in force. A broken one is listed in `problems`, and stops nothing."""
    catalogue = Catalogue()
    runaways = _runaways()
    for tier in TIERS:
        found, problems = _load_tier(tier, checkout, catalogue.sources)
        catalogue.manifests += [manifest for manifest in found if manifest.hash not in runaways]
        catalogue.problems += problems + [_runaway_problem(manifest) for manifest in found if manifest.hash in runaways]
    return catalogue


def folders(tier: str, checkout: Checkout | None) -> list[str]:
    if tier == "bundled":
        return [os.path.join(places.bundled("manifests"), kind) for kind in ("filters", "hints")]
    if tier == "user":
        kcp = os.path.join(os.path.expanduser("~"), ".kcp")
        own = os.path.join(places.user_config(), "manifests")
        return [own, os.path.join(kcp, "manifests"), os.path.join(kcp, "commands")]
    return (
        [os.path.join(checkout.store, "manifests"), os.path.join(checkout.root, ".kcp", "commands")] if checkout else []
    )


def _load_tier(tier: str, checkout: Checkout | None, sources: list[str]) -> tuple[list[Manifest], list[str]]:
    # A team's folder arrives through git, so a symlink anywhere in its path could lead outside the checkout.
    roots = [folder for folder in folders(tier, checkout) if tier != "team" or os.path.realpath(folder) == folder]
    paths: list[str] = []
    sources += roots
    for folder, _, names in (step for root in roots for step in sorted(os.walk(root))):
        sources += [] if folder in roots else [folder]
        paths += [os.path.join(folder, name) for name in sorted(names) if _is_manifest_file(name)]
    sources += paths
    if not paths:
        return [], []
    state = checkout.worktree_state if checkout and tier == "team" else places.user_state()
    cache = os.path.join(state, f"manifests-{tier}.cache")
    stamps = [stamp_of(path if tier != "user" else os.path.realpath(path)) for path in paths]
    key = (__version__, Manifest._fields, paths, stamps)
    compiled = files.load_cache(cache, key)
    if compiled is None:
        compiled = _compile(paths, tier)
        files.save_cache(cache, key, compiled)
    return list(map(Manifest._make, compiled[0])), compiled[1]


def _is_manifest_file(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml")) and not name.startswith(".")


def _compile(paths: list[str], tier: str) -> tuple[list[tuple[object, ...]], list[str]]:
    from kcpgit.manifests.files import read

    results = [read(path, tier) for path in paths]
    rows: list[tuple[object, ...]] = [tuple(manifest) for found, _ in results for manifest in found]
    return rows, [problem for _, problems in results for problem in problems]


def _runaways() -> list[str]:
    return files.load_cache(_runaways_path(), 1) or []


def _runaways_path() -> str:
    return os.path.join(places.user_state(), "manifests-runaway.cache")


def _runaway_problem(manifest: Manifest) -> str:
    return f"{manifest.name} in {manifest.path} is skipped: a runaway pattern ran out of time; simplify it."
