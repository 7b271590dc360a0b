"""Settings, from weakest to strongest: defaults, the user's, the team's (`agent-memory/config.yaml`), this clone's.

The team's file arrives through git, so it is data. It cannot set what picks a remote or a path, and a change of it
that loosens a safeguard counts only once this machine's user has accepted it.
"""

import contextlib
import os
from typing import Any, NamedTuple

from kcpgit import __version__, files, places
from kcpgit.errors import KcpgitError
from kcpgit.places import Place

FORMAT = 1


class Setting(NamedTuple):
    default: Any
    """Its type is the setting's: bool, int, str, list or dict."""
    help: str
    choices: tuple[str, ...] = ()
    team: bool = True
    """Whether the team's file may set it."""
    safer: str = ""
    """Which way a team's change needs no acceptance: `true`, `false`, `more` or `fewer` (entries of a list or dict),
    `later` (in `choices`; for a dict, each of its values), or `never`. Empty if any change is harmless."""


SETTINGS: dict[str, Setting] = {
    "commit": Setting(True, "Commit each write. Off leaves committing to you."),
    "lang": Setting("en", "The language of new MEMORY.md pages.", choices=("en", "es")),
    "git_repo": Setting("", "Where the personal store is.", team=False),
    "search.model": Setting("", "An ONNX embedding model for semantic search: a hub name or a folder.", team=False),
    "context.budget": Setting(6000, "The most characters that `context` prints."),
    "sync.remote": Setting("", "The remote to sync with, if not the branch's own.", team=False),
    "sync.branch": Setting(
        "kcpgit/memory", "The branch for memory that the default branch cannot take.", safer="never"
    ),
    "sync.review": Setting(False, "Take in and inject only reviewed memory and your own.", safer="true"),
    "sync.auto": Setting(False, "Sync in the background when sessions start and end.", safer="false"),
    "sync.timeout": Setting(20, "Seconds that a remote may stay silent.", team=False),
    "hints.enabled": Setting(True, "Give a short hint the first time a session uses a command."),
    "hints.skip": Setting(
        [
            *("ls", "cd", "pwd", "echo", "cat", "head", "tail", "wc", "sort", "uniq", "cut", "tr", "sed", "awk"),
            *("grep", "rg", "find", "diff", "cp", "mv", "rm", "mkdir", "touch", "chmod", "ln", "which", "xargs"),
            *("ps", "kill", "curl", "ssh", "tar", "python", "node", "git status", "git diff", "git log", "git show"),
            *("git add", "git commit", "git push", "git pull", "git fetch", "git checkout", "git branch"),
        ],
        "Commands that every model knows, which get no hint.",
    ),
    "filter.enabled": Setting(True, "Cut the noise from commands' output."),
    "filter.shell_functions": Setting(True, "Filter failing commands in Claude Code too, through shell functions."),
    "filter.keep_mb": Setting(64, "Megabytes of raw output to keep for `kcpgit output`.", team=False),
    "guard.sql": Setting(
        "destructive", "Which SQL to block.", choices=("off", "destructive", "read-only"), safer="later"
    ),
    "guard.read_only_agents": Setting([], "Agents that may only read databases.", safer="more"),
    "guard.deny": Setting([], "Patterns of commands to block, each with a reason if you like.", safer="more"),
    "guard.ask": Setting([], "Patterns of commands that need the user's approval.", safer="more"),
    "guard.allow": Setting([], "Exceptions: patterns of whole commands that no guard blocks.", safer="fewer"),
    "guard.regenerable": Setting([], "More folders of the project that may be deleted.", safer="fewer"),
    "guard.off": Setting([], "Built-in guards to turn off.", safer="fewer"),
    "capture.commands": Setting(True, "Log shell commands, and the ones that a guard blocked.", safer="false"),
    "capture.file_changes": Setting(True, "Log the diff of each file that an agent writes.", safer="false"),
    "capture.tools": Setting(True, "Log the names of other tool calls.", safer="false"),
    "capture.prompts": Setting(True, "Log prompts about bugs, decisions and architecture.", safer="false"),
    "capture.compactions": Setting(True, "Log compactions, with their summaries.", safer="false"),
    "capture.failures": Setting(True, "Log turns that failed.", safer="false"),
    "capture.subagents": Setting(True, "Log each subagent's task and report.", safer="false"),
    "capture.turns": Setting(True, "Log the end of each turn, with the closing message.", safer="false"),
    "capture.digests": Setting(True, "Commit a digest of each session that did real work.", safer="false"),
    "capture.share_prompts": Setting(False, "Put logged prompts in digests, and so in git.", team=False),
    "history.auto_scan": Setting(True, "Index transcripts in the background after a session.", safer="false"),
}
_PATTERN_LISTS = ("guard.deny", "guard.ask", "guard.allow")
"""Lists whose entries may hold a comma. Any other can be written as `one, two`."""


class Settings:
    def __init__(
        self,
        values: dict[str, Any],
        origins: dict[str, str],
        unaccepted: dict[str, Any],
        problems: list[str],
        format: int,
    ) -> None:
        self.values = values
        self.origins = origins
        """For each setting that is not at its default: `user`, `team` or `local`."""
        self.unaccepted = unaccepted
        """Team values that would loosen a safeguard, and do not count yet."""
        self.problems = problems
        self.format = format

    def __getitem__(self, key: str) -> Any:
        return self.values[key]


def path_of(scope: str, place: Place | None) -> str:
    if scope == "user":
        return os.path.join(places.user_config(), "config.yaml")
    if place is None:
        raise KcpgitError("This is not a git repository; add --user to change your own settings.")
    return os.path.join(place.store if scope == "team" else place.state, "config.yaml")


def sources(place: Place | None) -> list[str]:
    """The files that the settings depend on."""
    if place is None:
        return [path_of("user", None)]
    return [*(path_of(scope, place) for scope in ("user", "team", "local")), _accepted_path(place)]


def load(place: Place | None) -> Settings:
    """The settings in force. A broken file or value is listed in `problems`, and stops nothing."""
    cache = os.path.join(place.worktree_state if place else places.user_state(), "settings.cache")

    before = (__version__, repr(SETTINGS), [files.stamp(path) for path in sources(place)])
    cached = files.load_cache(cache, before)
    if cached:
        return Settings(*cached)
    settings = _combine(place)
    if any(before[2]):
        files.save_cache(cache, before, tuple(vars(settings).values()))
    return settings


def change(place: Place | None, scope: str, key: str, value: object) -> bytes:
    """What the scope's file should hold with `key` set, or unset for None."""
    from kcpgit.memory.header import line_end
    from kcpgit.memory.header_edit import set_key

    setting = known(key)
    if scope == "team" and not setting.team:
        raise KcpgitError(f"{key} is never read from the team's file; set it with --user or --local.")
    path = path_of(scope, place)
    try:
        source = _text(path)
        _flatten(source.text)
    except KcpgitError as error:
        raise KcpgitError(f"{path} cannot be changed: {error}.") from None
    typed = None if value is None else coerce(key, value)
    return source.encode(set_key(source.text, key.split("."), typed, line_end(source.text)))


def accept(place: Place, keys: list[str]) -> None:
    """Let the team's present values of `keys` count on this machine."""
    _keep_accepted(place, _accepted(place) | {k: v for k, v in load(place).unaccepted.items() if k in keys})


def loosens(key: str, old: Any, new: Any) -> bool:
    """Whether changing a setting from `old` to `new` weakens a safeguard."""
    return bool(SETTINGS[key].safer) and _safest(SETTINGS[key], old, new) != new


def written_in(text: str) -> dict[str, Any]:
    """The valid values that a settings file with this text would hold."""
    values = {}
    with contextlib.suppress(KcpgitError):
        for key, value in _flatten(text).items():
            with contextlib.suppress(KcpgitError):
                values[key] = coerce(key, value)
    return values


def known(key: str) -> Setting:
    if key not in SETTINGS:
        raise KcpgitError(f"There is no setting {key!r}; `kcpgit config` lists them.")
    return SETTINGS[key]


def coerce(key: str, value: object) -> Any:
    """`value`, as typed or as read from YAML, in the setting's own type."""
    from kcpgit.memory import header

    setting = known(key)
    kind = type(setting.default)
    if isinstance(value, str) and kind in (list, dict):
        value = header.load(f"key: {value}")["key"] if value[:1] in ("[", "{") else value or kind()
    if kind is bool and header.as_bool(value) is not None:
        return header.as_bool(value)
    if kind is int and str(value).strip().isdecimal() and len(str(value)) < 16:
        return int(str(value))
    if kind is list and isinstance(value, list | str):
        if isinstance(value, list):
            return value
        return [value] if key in _PATTERN_LISTS else [item.strip() for item in value.split(",") if item.strip()]
    if kind is dict and isinstance(value, dict):
        if not setting.choices:
            return value
        if all(str(item).lower() in setting.choices for item in value.values()):
            return {name: str(item).lower() for name, item in value.items()}
    if kind is str and isinstance(value, str):
        if not setting.choices:
            return value
        if value.lower() in setting.choices:
            return value.lower()
        if "off" in setting.choices and header.as_bool(value) is False:  # YAML tools rewrite `off` as `false`.
            return "off"
    wanted = {bool: "on or off", int: "a whole number", list: "a list", dict: "a mapping", str: "text"}[kind]
    raise KcpgitError(f"{key} cannot be {value!r}; give {' or '.join(setting.choices) or wanted}.")


def _combine(place: Place | None) -> Settings:
    values = {key: setting.default for key, setting in SETTINGS.items()}
    origins: dict[str, str] = {}
    problems: list[str] = []
    unaccepted: dict[str, Any] = {}
    version = FORMAT
    for scope in ("user", "team", "local") if place else ("user",):
        if scope == "team" and place and not place.has_store:
            continue
        layer = _read(path_of(scope, place), scope, problems)
        if scope == "team" and place:
            version = layer.pop("format", FORMAT)
            layer, unaccepted = _safeguarded(place, layer, values)
        values.update(layer)
        origins.update(dict.fromkeys(layer, scope))
    return Settings(values, origins, unaccepted, problems, version)


def _read(path: str, scope: str, problems: list[str]) -> dict[str, Any]:
    try:
        if scope == "team" and os.path.islink(path):
            raise KcpgitError("it is a symlink; replace it with a file")
        written = _flatten(_text(path).text)
    except (KcpgitError, OSError) as error:
        problems.append(f"{path} is ignored: {error}.")
        return {}
    layer: dict[str, Any] = {}
    for key, value in written.items():
        try:
            if key == "format" and scope == "team":
                layer[key] = _format_number(value)
            elif scope == "team" and not known(key).team:
                raise KcpgitError(f"{key} is never read from the team's file; set it with --user or --local.")
            elif value != "":
                layer[key] = coerce(key, value)
        except KcpgitError as error:
            problems.append(f"{path}: {error}")
    return layer


def _format_number(value: object) -> int:
    major = str(value).lower().removeprefix("v").partition(".")[0]
    if not major.isdecimal():
        raise KcpgitError(f"format cannot be {str(value)[:80]!r}; write `format: {FORMAT}`.")
    return int(major[:9])


def _text(path: str) -> files.Text:
    try:
        with open(path, "rb") as file:
            data = file.read(1024**2 + 1)
    except FileNotFoundError:
        data = b""
    if len(data) > 1024**2:
        raise KcpgitError("it is over the limit of 1 MiB; shorten it")
    return files.decode(data)


def _flatten(text: str) -> dict[str, Any]:
    """Nested and dotted keys read alike."""
    if not text.strip():
        return {}
    from kcpgit.memory import header

    def walk(mapping: dict[str, Any], prefix: str) -> dict[str, Any]:
        flat = {}
        for name, value in mapping.items():
            key = prefix + str(name).strip().lower().replace("-", "_")
            value = "" if value in ("~", "null") else value
            if isinstance(value, dict) and key not in SETTINGS:
                flat.update(walk(value, key + "."))
            elif value != "" or key in SETTINGS:
                flat[key] = value
        return flat

    return walk(header.load(text), "")


def _safeguarded(place: Place, team: dict[str, Any], own: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The team's values that count, and those that wait. What tightens is accepted on sight, and then holds."""
    before = _accepted(place)
    accepted, waiting = dict(before), {}
    for key, setting in SETTINGS.items():
        if setting.safer and (key in team or key in before):
            wanted = team.get(key, own[key])
            if key in team and setting.safer == "more":
                wanted = _safest(setting, own[key], wanted)
            accepted[key] = _safest(setting, before.get(key, own[key]), wanted)
            if accepted[key] != wanted:
                waiting[key] = wanted
            if accepted[key] == own[key] and (key not in team or key in waiting):
                del accepted[key]
    if accepted != before:
        _keep_accepted(place, accepted)
    return {key: value for key, value in team.items() if key not in waiting} | accepted, waiting


def _safest(setting: Setting, old: Any, new: Any) -> Any:
    """As much of the change from `old` to `new` as loosens nothing."""
    if setting.safer in ("true", "false"):
        return new if new is (setting.safer == "true") else old
    if setting.safer == "later" and isinstance(old, dict):
        names = {**old, **new}
        return {name: _safest(setting, old.get(name, names[name]), names[name]) for name in names}
    if setting.safer == "later":
        return max(old, new, key=setting.choices.index)
    if setting.safer == "more":
        return {**new, **old} if isinstance(old, dict) else new + [item for item in old if item not in new]
    if setting.safer == "fewer" and isinstance(old, dict):
        return {name: value for name, value in new.items() if old.get(name) == value}
    return [item for item in new if item in old] if setting.safer == "fewer" else old


def _accepted_path(place: Place) -> str:
    return os.path.join(place.state, "accepted-settings.json")


def _accepted(place: Place) -> dict[str, Any]:
    return {key: value for key, value in files.load_json(_accepted_path(place)).items() if key in SETTINGS}


def _keep_accepted(place: Place, values: dict[str, Any]) -> None:
    files.save_json(_accepted_path(place), values)
