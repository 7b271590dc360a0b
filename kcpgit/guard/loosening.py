"""An agent loosening the guards: their settings, a memory that is a rule, or the hooks that run them.

What reads settings and memories loads YAML, so it is imported only where a command is about to change one.
"""

import os
import re
from collections.abc import Sequence

from kcpgit import hosts, places, settings
from kcpgit.errors import KcpgitError
from kcpgit.guard import memory_rules
from kcpgit.guard.context import GuardContext
from kcpgit.guard.decision import Decision, deny, quoted
from kcpgit.guard.edits import edits, text_of
from kcpgit.guard.memory_rules import MemoryRule
from kcpgit.shell import paths
from kcpgit.shell.commands import Command
from kcpgit.shell.options import GivenOptions
from kcpgit.shell.prefilter import flatten

_VALUED = (
    "--store --link --to --project --content --title --category --tag --supersedes --deny --warn --mode --by --into "
    "--keep"
)
# How the hosts' settings turn off all hooks, or ours, as JSON or TOML without its spaces.
_OFF_SWITCHES = (
    r'"disableAllHooks":true',
    r'"hooksConfig":\{[^{}]*"enabled":false',
    r'"disabled":\[[^\]]*"kcpgit"',
    r'"kcpgit@[^"]*":false',
    r"hooks=false",
)
_PLUGIN_ON = r'"kcpgit@[^"]*"\s*:\s*true'
_ACCEPTS = "accepts the team's looser settings"


def triggers(rules: Sequence[MemoryRule]) -> list[str]:
    """Words of which any line that this guard could object to holds one."""
    rule_files = [os.path.basename(rule.path) for rule in rules if rule.deny]
    names = ["kcpgit", places.STORE, "config.yaml", "accepted-settings", *_hook_files(), *rule_files]
    return [flatten(name) for name in names]


def path_triggers(checkout: places.Checkout | None) -> list[str]:
    """The same for the real path of a file."""
    settings_files = map(os.path.realpath, settings.sources(checkout))
    return [flatten(name) for name in (places.STORE, *settings_files, *_hook_files())]


def _hook_files() -> set[str]:
    return {name for host in hosts.load_all() for name in host.hook_files}


def check(command: Command, context: GuardContext) -> Decision | None:
    if command.program == "kcpgit":
        decision = _check_own_command(command, context)
        if decision:
            return decision
    if command.remote:
        return None
    for edit in edits(command):
        decision = check_write(edit.path, edit.text, context)
        if decision:
            return decision
    return None


def check_write(path: str, new_text: str | None, context: GuardContext) -> Decision | None:
    path = os.path.realpath(os.path.join(context.cwd, places.os_path(path)))
    subject = f"This change to {quoted(_shown(path, context))}"
    if path in map(os.path.realpath, settings.sources(context.checkout)):
        return _refusal(subject, _harm_to_settings(path, new_text, context))
    if context.checkout and path == context.checkout.store:
        return _refusal(subject, "removes the team's rules and settings")
    if places.STORE in path.split(os.sep):
        return _check_memory_write(path, new_text, context.rules) or _refusal(subject, _harm_to_secrets(path, new_text))
    if any(host.is_hook_file(path) for host in hosts.load_all()):
        return _refusal(subject, _harm_to_hooks(path, new_text))
    return None


def _shown(path: str, context: GuardContext) -> str:
    return path.removeprefix(context.checkout.root + os.sep) if context.checkout else path


def _refusal(subject: str, harm: str) -> Decision | None:
    """`harm` is worded to follow the subject, and is empty if there is none."""
    if not harm:
        return None
    return deny("loosening", f"{subject} {harm}. Only the user may loosen a guard: say what you need, and why.")


def _spare(rules: Sequence[MemoryRule], *, ids: Sequence[str] = (), files: Sequence[str] = ()) -> Decision | None:
    reason = memory_rules.refusal(rules, ids=ids, files=files)
    return deny("loosening", reason) if reason else None


# kcpgit's own commands


def _check_own_command(command: Command, context: GuardContext) -> Decision | None:
    options = GivenOptions(command.argv[1:], _VALUED)
    verb, *operands = options.operands or [""]
    subject = quoted(" ".join(command.argv))
    if options.has("-h --help --dry-run"):
        return None
    if verb == "uninstall":
        return _refusal(subject, "removes the hooks that run the guards")
    if verb == "config" and operands[:1] == ["git_repo"] and (operands[1:] or options.has("--unset")):
        return _spare(context.rules, ids=[rule.id for rule in context.rules if rule.source == "personal"])
    if verb == "link":
        return _refusal(subject, "lets another repository's memory in, and memory out to it")
    if verb == "unlink":
        return _spare(context.rules, ids=[rule.id for rule in context.rules if rule.link in operands])
    if verb == "config":
        return _refusal(subject, _harm_of_config(options, operands, context))
    if verb == "import" and "replace" in options.values("--mode"):
        return _spare(context.rules, ids=[rule.id for rule in context.rules])
    ended = ",".join(options.values("--supersedes")).split(",")
    if verb in ("delete", "edit", "restore") or (verb == "update" and options.has("--deny")):
        ended += operands
    if verb == "update" and options.has("--project"):  # It would keep a linked store's rule to another repository.
        ended += [rule.id for rule in context.rules if rule.link and rule.id.startswith(tuple(operands))]
    if verb == "tidy" and operands[:1] in (["supersede"], ["merge"]):
        ended += operands[1:]
    return _spare(context.rules, ids=ended)


def _is_guarded(key: str) -> bool:
    return key in settings.SETTINGS and (key.startswith("guard.") or key in ("sync.review", "links", "write_to"))


def _loosens(key: str, old: object, new: object) -> bool:
    """A link that goes takes its rules with it."""
    return old != new if key == "links" else settings.loosens(key, old, new)


def _harm_of_config(options: GivenOptions, operands: list[str], context: GuardContext) -> str:
    if options.has("--accept"):
        return _ACCEPTS
    key, *values = operands or [""]
    if not _is_guarded(key):
        return ""
    if values:
        from kcpgit.settings import config_file

        try:
            new = config_file.coerce(key, values[0])
        except KcpgitError:
            return "" if paths.is_known(values[0]) else f"may loosen {key}"
    elif options.has("--unset"):
        new = settings.SETTINGS[key].default
    else:
        return ""
    return f"loosens {key}" if _loosens(key, context.settings[key], new) else ""


# Files


def _harm_to_settings(path: str, new_text: str | None, context: GuardContext) -> str:
    if path.endswith(".json"):
        return _ACCEPTS
    if new_text is None:
        return "cannot be checked beforehand; use `kcpgit config KEY VALUE`"
    from kcpgit.settings import config_file

    old = config_file.written_in(text_of(path))
    new = config_file.written_in(new_text)
    loosened = []
    for key in filter(_is_guarded, settings.SETTINGS):
        before = old.get(key, context.settings[key])
        after = new.get(key, settings.SETTINGS[key].default)
        if old.get(key) != new.get(key) and _loosens(key, before, after):
            loosened.append(key)
    return f"loosens {', '.join(loosened)}" if loosened else ""


def _check_memory_write(path: str, new_text: str | None, rules: Sequence[MemoryRule]) -> Decision | None:
    if new_text is None:
        return _spare(rules, files=[path])
    old = _frontmatter(text_of(path))
    new = _frontmatter(new_text)
    keeps_patterns = set(old.get("deny", [])) <= set(new.get("deny", []))
    superseded = set(new.get("supersedes", [])) - set(old.get("supersedes", []))
    return _spare(rules, ids=sorted(superseded), files=[] if keeps_patterns else [path])


def _harm_to_secrets(path: str, new_text: str | None) -> str:
    from kcpgit.memory.redact import HARMLESS

    marked = {line for line in (new_text or "").splitlines() if HARMLESS in line}
    if marked <= set(text_of(path).splitlines()):
        return ""
    return f"marks a line as {HARMLESS}, which lets what looks like a secret into git"


def _frontmatter(text: str) -> dict[str, list[str]]:
    from kcpgit.memory import parse

    try:
        return parse.read_fields(parse.parts_of(text.encode("utf-8", "replace")).header)
    except KcpgitError:
        return {}


def _harm_to_hooks(path: str, new_text: str | None) -> str:
    old = text_of(path)
    new = new_text or ""
    if os.path.basename(path).startswith("kcpgit"):  # The whole file is ours: a plugin, or a list of projects.
        return "may turn off what runs the guards" if old and old != new else ""
    adds_a_switch = not _off_switches(new) <= _off_switches(old)
    drops_the_plugin = re.search(_PLUGIN_ON, old) and not re.search(_PLUGIN_ON, new)
    if adds_a_switch or drops_the_plugin or len(_our_hooks(new)) < len(_our_hooks(old)):
        return "may turn off the hooks that run the guards"
    return ""


def _our_hooks(text: str) -> list[str]:
    """The quoted strings that name both kcpgit and a hook."""
    strings = text.replace('\\"', "").split('"')
    return [string for string in strings if "kcpgit" in string and "hook" in string]


def _off_switches(text: str) -> set[str]:
    compact = "".join(text.split())
    return {switch for switch in _OFF_SWITCHES if re.search(switch, compact)}
