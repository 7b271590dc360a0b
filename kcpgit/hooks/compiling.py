"""Making the caches that `compiled` reads. Files are stamped before they are read, so no change slips between."""

import marshal
import os
import re
from types import SimpleNamespace
from typing import Any

from kcpgit import files, guard, places, settings
from kcpgit.filter.filtering import SHORT_BYTES, SHORT_LINES
from kcpgit.history.capture import SWITCHES
from kcpgit.hooks import compiled, fail_open
from kcpgit.hooks.call import Call
from kcpgit.manifests import hints
from kcpgit.manifests.catalogue import Catalogue, load_catalogue
from kcpgit.memory.citations import split_citation
from kcpgit.shell.prefilter import flatten

_WATCHED_FILES = 32
_RULE_FIELDS = ("id", "path", "title", "content", "deny")


def shell(call: Call) -> dict[str, Any]:
    bundled = os.path.join(places.bundled("manifests"), "")
    # The bundled files change only with an upgrade, which changes their folders.
    watched = [path for path in load_catalogue(call.checkout).sources if os.path.isdir(path) or bundled not in path]
    sources = [*settings.sources(call.checkout), *watched, __file__]
    stamped = compiled.stamps(sources)
    chosen, catalogue = settings.load(call.checkout), load_catalogue(call.checkout)
    fields = {
        "switches": {key: chosen[key] for key in SWITCHES.values()},
        "programs": {program: marshal.dumps(phrases) for program, phrases in _phrases(catalogue, chosen).items()},
        "patterned": [text for manifest in catalogue.manifests if manifest.pattern for text in manifest.programs],
        "short": (SHORT_LINES, SHORT_BYTES),
    }
    return _saved(call, "shell", sources, stamped, fields)


def _phrases(catalogue: Catalogue, chosen: settings.Settings) -> "dict[str, list[compiled.Phrase]]":
    found: dict[str, list[compiled.Phrase]] = {}
    for manifest in catalogue.manifests:
        is_eager = manifest.hint and manifest.hints_on_first_use
        has_hint = is_eager and chosen["hints.enabled"] and not hints.is_skipped(manifest, chosen)
        for phrase in map(" ".join, manifest.phrases):
            words, match = flatten(phrase).replace("/", " ").split(), catalogue.match(phrase)
            covering = (match.name, match.hash, match.best.log) if match else None
            hint = hints.key_of(manifest) if has_hint else ""
            found.setdefault(words[0] if words else "", []).append((phrase, words, hint, covering))
    return found


def cues(call: Call) -> dict[str, Any]:
    """Prompts call this too, for what a few `stat` calls cannot see: a fetch, or an edit in place of an old file."""
    sources = [*settings.sources(call.checkout), __file__, *(_watched(call) if call.has_store else [])]
    stamped = compiled.stamps(sources)
    rules: list[dict[str, Any]] = []
    cited: set[str] = set()
    triggers: set[str] = set()
    if call.checkout and call.has_store:
        with fail_open():  # A broken store leaves the built-in guards in force.
            rules = [{key: getattr(rule, key) for key in _RULE_FIELDS} for rule in call.store.rules()]
            cited, triggers = call.store.paths_and_triggers()
        ruling = [os.path.join(call.checkout.root, rule["path"]) for rule in rules]
        sources, stamped = sources + ruling, stamped + compiled.stamps(ruling)
    memories: list[Any] = [SimpleNamespace(**rule) for rule in rules]
    fields = {
        "rules": rules,
        "guarded": guard.triggers(settings.load(call.checkout), memories),
        "cited": tuple({re.split(r"[*?\[]", split_citation(citation)[0])[0] for citation in cited}),
        "triggers": [" ".join(trigger.casefold().split()) for trigger in triggers],
    }
    return _saved(call, "cues", sources, stamped, fields)


def _watched(call: Call) -> list[str]:
    """The folders of each store, which change with any file that is added or replaced, and the latest files."""
    folders, found = [], []
    with fail_open():
        for store in (call.store, call.store.personal()):
            top = os.path.join(store.root, "agent-memory")
            folders.append(top)
            for folder, below, names in os.walk(top):
                below[:] = [name for name in below if name != "sessions"]
                folders += [os.path.join(folder, name) for name in below]
                found += [os.path.join(folder, name) for name in names]
    return folders + sorted(found)[-_WATCHED_FILES:]


def _saved(call: Call, name: str, sources: list[str], stamped: object, fields: dict[str, Any]) -> dict[str, Any]:
    files.save_cache(
        compiled.cache_path(call.checkout, name), (compiled.identity(call.checkout), sources, stamped), fields
    )
    return fields
