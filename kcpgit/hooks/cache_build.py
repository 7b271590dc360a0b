"""Making the two caches that `hooks.cache` reads."""

import marshal
import math
import os
import re
from typing import Any

from kcpgit import background, cache, guard, places, settings
from kcpgit.errors import KcpgitError
from kcpgit.filter.filtering import SHORT_BYTES, SHORT_LINES
from kcpgit.guard import MemoryRule, loosening
from kcpgit.history.capture import SWITCHES
from kcpgit.hooks import fail_open
from kcpgit.manifests import hints
from kcpgit.manifests.catalogue import Catalogue, load_catalogue
from kcpgit.memory.citations import split_citation
from kcpgit.operations.guard_rules import FolderScan, RuleScan
from kcpgit.places import Checkout
from kcpgit.settings import Settings
from kcpgit.shell.prefilter import flatten
from kcpgit.store import Store
from kcpgit.text import normal_trigger

_FILES_IN_A_QUICK_SCAN = 2000


def commands(
    checkout: Checkout | None, sources: cache.Sources, earlier: dict[str, Any] | None, *, reads_everything: bool
) -> dict[str, Any]:
    """The fields of a `CommandCache`. `earlier` are those of the last one."""
    sources.watch([__file__, *settings.sources(checkout)])
    in_force = settings.load(checkout)
    most_files = math.inf if reads_everything else _FILES_IN_A_QUICK_SCAN
    scan = RuleScan(sources, _folders_of(earlier), most_files)
    catalogue = _watched_catalogue(checkout, sources)
    programs = _programs(catalogue, in_force)
    rules = _rules(checkout, scan)
    if None in scan.file_stamps.values() and checkout and os.access(checkout.git_dir, os.W_OK):
        background.start("kcpgit.hooks.read_rules", cwd=checkout.root)
    if rules is None:  # The next command that acts tries again.
        rules = []
        scan.file_stamps[places.STORE] = None
    return {
        "switches": {key: in_force[key] for key in (*SWITCHES.values(), "links")},
        "recalls_history": in_force["history.recall"],
        "programs": programs,
        "patterned": [text for manifest in catalogue.manifests if manifest.pattern for text in manifest.programs],
        "short_output": (SHORT_LINES, SHORT_BYTES),
        "command_triggers": guard.triggers(in_force, rules),
        "path_triggers": loosening.path_triggers(checkout),
        "rules": marshal.dumps([tuple(rule) for rule in rules]),
        "folders": marshal.dumps({path: tuple(folder) for path, folder in scan.folders.items()}),
        "file_stamps": scan.file_stamps,
        "file_count": sum(folder.size for folder in scan.folders.values()),
        "version": os.urandom(8),
    }


def triggers(checkout: Checkout | None) -> tuple[str, str]:
    """The arguments of `MemoryTriggers`."""
    citations, errors = Store(checkout, wait=False).paths_and_triggers()
    starts = {re.split(r"[*?\[{]", split_citation(citation)[0])[0] for citation in citations}
    path_starts = "".join(f"{start}\n" for start in starts)
    error_texts = "\n".join(map(normal_trigger, errors))
    return path_starts, error_texts


def _rules(checkout: Checkout | None, scan: RuleScan) -> list[MemoryRule] | None:
    """None after an unexpected failure. Either way, a store that cannot be read leaves the other guards in force."""
    with fail_open():
        try:
            return Store(checkout).rules(scan)
        except KcpgitError:
            return []
    return None


def _folders_of(earlier: dict[str, Any] | None) -> dict[str, FolderScan]:
    if earlier is None:
        return {}
    return {path: FolderScan(*fields) for path, fields in marshal.loads(earlier["folders"]).items()}


def _watched_catalogue(checkout: Checkout | None, sources: cache.Sources) -> Catalogue:
    """The first load says which files to watch. They are loaded again once watched, so that no change slips between."""
    bundled = os.path.join(places.bundled("manifests"), "")
    for path in load_catalogue(checkout).sources:
        is_bundled_file = path.startswith(bundled) and not os.path.isdir(path)
        if not is_bundled_file:  # Those change only with an upgrade, which changes their folders.
            sources.watch([path])
    return load_catalogue(checkout)


def _programs(catalogue: Catalogue, in_force: Settings) -> dict[str, bytes]:
    """For each program, its marshalled list of `Phrase`.

    Working it out takes longer than all the rest, and it is the same in most checkouts, so it is kept for the user.
    """
    manifests = [(manifest.tier, manifest.name, manifest.hash) for manifest in catalogue.manifests]
    key = (manifests, in_force["hints.enabled"], in_force["hints.skip"], "hints.skip" in in_force.origins)
    return cache.get(None, "hook-programs", lambda sources: _phrases_by_program(catalogue, in_force), key)


def _phrases_by_program(catalogue: Catalogue, in_force: Settings) -> dict[str, bytes]:
    phrases: dict[str, list[Any]] = {}
    for manifest in catalogue.manifests:
        gives_hint = in_force["hints.enabled"] and manifest.hint and manifest.hints_on_first_use
        hint = hints.key_of(manifest) if gives_hint and not hints.is_skipped(manifest, in_force) else ""
        for phrase in manifest.phrases:
            text = " ".join(phrase)
            words = flatten(text).replace("/", " ").split()
            match = catalogue.match_phrase(phrase)
            covering = (match.name, match.hash, match.best.log) if match else None
            if words:
                phrases.setdefault(words[0], []).append((text, words, hint, covering))
    return {program: marshal.dumps(found) for program, found in phrases.items()}
