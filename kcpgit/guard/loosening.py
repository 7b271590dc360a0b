"""An agent loosening the guards: their settings, a memory that is a rule, or the hooks that run them."""

from __future__ import annotations

import os

from kcpgit import files, hosts, places, settings
from kcpgit.errors import KcpgitError
from kcpgit.guard import paths
from kcpgit.guard.decision import Decision, Scene, quoted
from kcpgit.guard.edits import edits, text_of
from kcpgit.shell.commands import Command
from kcpgit.shell.expansion import is_known
from kcpgit.shell.options import Options
from kcpgit.shell.prefilter import flatten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kcpgit.memory.model import Memory

_HOST_FILES = sorted({name for host in hosts.load_all() for name in host.hook_files})
_VALUED = "--store --content --title --category --tag --supersedes --deny --mode"


def triggers(rules: Sequence[Memory]) -> list[str]:
    names = ["kcpgit", places.STORE, "config.yaml", "accepted-settings", *_HOST_FILES]
    return [flatten(name) for name in names + [rule.path.rpartition("/")[2] for rule in rules]]


def check(command: Command, scene: Scene) -> Decision | None:
    if command.program == "kcpgit" and (harm := _harm_of_kcpgit(command, scene)):
        return _refusal(f"{quoted(' '.join(command.argv))} {harm}")
    for path, new_text in [] if command.remote else edits(command):
        if decision := check_write(path, new_text, scene.checkout, scene.rules):
            return decision
    return None


def check_write(
    path: str, new_text: str | None, checkout: places.Checkout | None, rules: Sequence[Memory]
) -> Decision | None:
    path = os.path.realpath(os.path.join(checkout.root if checkout else "", path))
    if path in map(os.path.realpath, settings.sources(checkout)):
        harm = _harm_to_settings(path, new_text, checkout)
    elif checkout and paths.is_within(path, checkout.store):
        harm = _harm_to_rules(path, new_text, checkout, rules)
    elif any(host.is_hook_file(path) for host in hosts.load_all()):
        harm = _harm_to_hooks(path, new_text)
    else:
        return None
    shown = path.removeprefix(checkout.root + os.sep) if checkout else path
    return _refusal(f"This change to {quoted(shown)} {harm}") if harm else None


def _refusal(what: str) -> Decision:
    return Decision("deny", f"{what}. Only the user may loosen a guard: say what you need, and why.", "loosening")


def _is_guarded(key: str) -> bool:
    return key in settings.SETTINGS and (key.startswith("guard.") or key == "sync.review")


def _harm_of_kcpgit(command: Command, scene: Scene) -> str:
    options = Options(command.argv[1:], _VALUED)
    verb, *operands = options.operands or [""]
    if options.has("-h --help --dry-run"):
        return ""
    if verb == "uninstall":
        return "removes the hooks that run the guards"
    if verb == "config":
        return _harm_of_config(options, operands, scene)
    if verb == "import" and "replace" in options.values("--mode") and scene.rules:
        return "replaces the memories that are rules"
    ended = [name for value in options.values("--supersedes") for name in value.split(",")]
    if verb in ("delete", "edit", "restore") or (verb == "update" and options.has("--deny")):
        ended += operands
    named = [rule.id for rule in scene.rules for name in ended if name and rule.id.startswith(name.strip())]
    return f"lifts the rule in memory {named[0]}" if named else ""


def _harm_of_config(options: Options, operands: list[str], scene: Scene) -> str:
    if options.has("--accept"):
        return "accepts the team's looser settings"
    key, *value = operands or [""]
    if not _is_guarded(key) or not (value or options.has("--unset")):
        return ""
    try:
        new = settings.coerce(key, value[0]) if value else settings.SETTINGS[key].default
    except KcpgitError:
        return "" if is_known(value[0]) else f"may loosen {key}"
    return f"loosens {key}" if settings.loosens(key, scene.settings[key], new) else ""


def _harm_to_settings(path: str, new_text: str | None, checkout: places.Checkout | None) -> str:
    if not path.endswith(".yaml"):
        return "accepts the team's looser settings"
    if new_text is None:
        return "cannot be checked beforehand; use `kcpgit config KEY VALUE`"
    old, new = settings.written_in(text_of(path)), settings.written_in(new_text)
    in_force = settings.load(checkout)
    loosened = [
        key
        for key, setting in settings.SETTINGS.items()
        if _is_guarded(key) and old.get(key) != new.get(key)
        if settings.loosens(key, old.get(key, in_force[key]), new.get(key, setting.default))
    ]
    return f"loosens {', '.join(loosened)}" if loosened else ""


def _harm_to_rules(path: str, new_text: str | None, checkout: places.Checkout, rules: Sequence[Memory]) -> str:
    if os.path.isdir(path):
        below = [rule for rule in rules if paths.is_within(os.path.join(checkout.root, *rule.path.split("/")), path)]
        return "removes rules or settings" if below or path == checkout.store else ""
    old, new = _fields(text_of(path)), _fields(new_text or "")
    if lifted := [pattern for pattern in old.get("deny", []) if pattern not in new.get("deny", [])]:
        return f"may lift the rule against {quoted(lifted[0])}"
    added = [name for name in new.get("supersedes", []) if name not in old.get("supersedes", [])]
    ended = [rule.id for rule in rules if any(map(rule.id.startswith, added))]
    return f"supersedes the rule in memory {ended[0]}" if ended else ""


def _fields(text: str) -> dict[str, list[str]]:
    if "deny" not in text.lower() and "supersedes" not in text.lower():
        return {}
    from kcpgit.memory import frontmatter, parse

    try:
        return parse.read_fields(frontmatter.split(files.decode(text.encode("utf-8", "replace")).text).header)
    except KcpgitError:
        return {}


def _harm_to_hooks(path: str, new_text: str | None) -> str:
    old, new = text_of(path), new_text or ""
    if os.path.basename(path).startswith("kcpgit"):  # The whole file is ours: a plugin, or a list of projects.
        return "may turn off what runs the guards" if old and old != new else ""
    if _hook_count(new) < _hook_count(old) or (_hooks_disabled(new) and not _hooks_disabled(old)):
        return "may turn off the hooks that run the guards"
    return ""


def _hook_count(text: str) -> int:
    """How many quoted strings name both kcpgit and a hook."""
    return sum("kcpgit" in string and "hook" in string for string in text.replace('\\"', "").split('"'))


def _hooks_disabled(text: str) -> bool:
    return '"disableAllHooks":true' in "".join(text.split())
