"""Settings, from weakest to strongest: defaults, the user's, the team's (`agent-memory/config.yaml`), this clone's.

The team's file arrives through git, so it is data. It cannot set what picks a remote or a path, and a change of it
that loosens a safeguard counts only once this machine's user has accepted it.
"""

import contextlib
import os
from typing import Any

from kcpgit import __version__, files, places
from kcpgit.cache import stamp_of
from kcpgit.errors import KcpgitError
from kcpgit.places import Checkout
from kcpgit.settings.safeguards import accepted_path, keep_accepted, load_accepted, safeguarded
from kcpgit.settings.safeguards import loosens as loosens
from kcpgit.settings.table import SETTINGS as SETTINGS
from kcpgit.settings.table import coerce as coerce
from kcpgit.settings.table import known as known

FORMAT = 1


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


def path_of(scope: str, checkout: Checkout | None) -> str:
    if scope == "user":
        return os.path.join(places.user_config(), "config.yaml")
    if checkout is None:
        raise KcpgitError("This is not a git repository; add --user to change your own settings.")
    return os.path.join(checkout.store if scope == "team" else checkout.state, "config.yaml")


def sources(checkout: Checkout | None) -> list[str]:
    """The files that the settings depend on."""
    if checkout is None:
        return [path_of("user", None)]
    return [*(path_of(scope, checkout) for scope in ("user", "team", "local")), accepted_path(checkout)]


def load(checkout: Checkout | None) -> Settings:
    """The settings in force. A broken file or value is listed in `problems`, and stops nothing."""
    cache = os.path.join(checkout.worktree_state if checkout else places.user_state(), "settings.cache")

    before = (__version__, repr(SETTINGS), [stamp_of(path) for path in sources(checkout)])
    cached = files.load_cache(cache, before)
    if cached:
        return Settings(*cached)
    settings = _combine(checkout)
    if any(before[2]):
        files.save_cache(cache, before, tuple(vars(settings).values()))
    return settings


def change(checkout: Checkout | None, scope: str, key: str, value: object) -> bytes:
    """What the scope's file should hold with `key` set, or unset for None."""
    from kcpgit.memory.frontmatter import set_key
    from kcpgit.memory.lines import line_end

    setting = known(key)
    if scope == "team" and not setting.team:
        raise KcpgitError(f"{key} is never read from the team's file; set it with --user or --local.")
    path = path_of(scope, checkout)
    try:
        source = _text(path)
        _flatten(source.text)
    except KcpgitError as error:
        raise KcpgitError(f"{path} cannot be changed: {error}.") from None
    typed = None if value is None else coerce(key, value)
    return source.encode(set_key(source.text, key.split("."), typed, line_end(source.text)))


def accept(checkout: Checkout, keys: list[str]) -> None:
    """Let the team's present values of `keys` count on this machine."""
    keep_accepted(checkout, load_accepted(checkout) | {k: v for k, v in load(checkout).unaccepted.items() if k in keys})


def written_in(text: str) -> dict[str, Any]:
    """The valid values that a settings file with this text would hold."""
    values = {}
    with contextlib.suppress(KcpgitError):
        for key, value in _flatten(text).items():
            with contextlib.suppress(KcpgitError):
                values[key] = coerce(key, value)
    return values


def _combine(checkout: Checkout | None) -> Settings:
    values = {key: setting.default for key, setting in SETTINGS.items()}
    origins: dict[str, str] = {}
    problems: list[str] = []
    unaccepted: dict[str, Any] = {}
    version = FORMAT
    for scope in ("user", "team", "local") if checkout else ("user",):
        if scope == "team" and checkout and not checkout.has_store:
            continue
        layer = _read(path_of(scope, checkout), scope, problems)
        if scope == "team" and checkout:
            version = layer.pop("format", FORMAT)
            layer, unaccepted = safeguarded(checkout, layer, values)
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
    from kcpgit.memory.model import MAX_BYTES, TOO_LARGE

    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        data = b""
    if len(data) > MAX_BYTES:
        raise KcpgitError(TOO_LARGE)
    return files.decode(data)


def _flatten(text: str) -> dict[str, Any]:
    """Nested and dotted keys read alike."""
    if not text.strip():
        return {}
    from kcpgit.memory import frontmatter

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

    return walk(frontmatter.load(text), "")
