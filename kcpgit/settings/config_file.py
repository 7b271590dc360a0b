"""Reading and changing the `config.yaml` files, as people write them."""

import contextlib
import os
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError, UnreadableError
from kcpgit.memory import frontmatter
from kcpgit.memory.lines import line_end
from kcpgit.memory.model import MAX_BYTES, TOO_LARGE
from kcpgit.places import Checkout
from kcpgit.problems import Problem
from kcpgit.settings import links
from kcpgit.settings.safeguards import safeguarded
from kcpgit.settings.scopes import SCOPES, path_of
from kcpgit.settings.table import FORMAT, SETTINGS, Setting, defaults, known

_PATTERN_LISTS = ("guard.deny", "guard.ask", "guard.allow")
"""Lists whose entries may hold a comma. Any other can be written as `one, two`."""
_LONGEST_NUMBER = 15


def combine(checkout: Checkout | None) -> dict[str, Any]:
    """The arguments of `Settings`, from every scope's file."""
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    unaccepted: dict[str, Any] = {}
    problems: list[Problem] = []
    linked: list[str] = []  # Each scope's links add to the others'.
    format = FORMAT
    for scope in SCOPES if checkout else ["user"]:
        if checkout and scope == "team":
            if not checkout.has_store:
                continue
            layer = _read_layer(path_of(scope, checkout), scope, problems)
            format = layer.pop("format", FORMAT)
            layer, unaccepted = safeguarded(checkout, layer, defaults() | values)
        else:
            layer = _read_layer(path_of(scope, checkout), scope, problems)
        origins |= dict.fromkeys(layer, scope)
        linked += layer.pop("links", [])
        values |= layer
    values["links"] = [str(link) for link in links.by_name(linked).values()]
    return {
        "values": values,
        "origins": origins,
        "unaccepted": unaccepted,
        "problems": [tuple(problem) for problem in problems],
        "format": format,
    }


def with_setting(checkout: Checkout | None, scope: str, key: str, value: object) -> bytes:
    """What the scope's file should hold with `key` set, or unset for None. Every other line stays as it is."""
    _require_allowed(key, scope)
    path = path_of(scope, checkout)
    try:
        source = _read(path)
        _parse(source.text)
    except KcpgitError as error:
        raise KcpgitError(f"{path} cannot be changed: {error}.") from None
    typed = None if value is None else coerce(key, value)
    return source.encode(frontmatter.set_key(source.text, key.split("."), typed, line_end(source.text)))


def written_in(text: str) -> dict[str, Any]:
    """The valid values that a settings file with this text would hold."""
    values = {}
    with contextlib.suppress(KcpgitError):
        for key, value in _parse(text).items():
            with contextlib.suppress(KcpgitError):
                values[key] = coerce(key, value)
    return values


def format_in(data: bytes) -> int:
    """The format that a team's file with these contents names."""
    with contextlib.suppress(KcpgitError):
        return _format_number(_parse(files.decode(data).text).get("format", FORMAT))
    return FORMAT


def written_at(path: str) -> dict[str, Any]:
    """The valid values in one settings file."""
    return written_in(_read(path).text)


def coerce(key: str, value: object) -> Any:
    """`value`, as typed or as read from YAML, in the setting's own type."""
    setting = known(key)
    typed: object
    if key == "links":
        return _as_links(value)
    if isinstance(setting.default, bool):
        typed, wanted = _as_switch(setting, value), " or ".join(["on", "off", *setting.choices])
    elif isinstance(setting.default, int):
        typed, wanted = _as_number(value), "a whole number"
    elif isinstance(setting.default, list):
        typed, wanted = _as_list(key, value), "a list"
    elif setting.choices:
        typed, wanted = _as_choice(setting, value), " or ".join(setting.choices)
    else:
        typed, wanted = _as_text(value), "text"
    if typed is None:
        raise KcpgitError(f"{key} cannot be {value!r}; give {wanted}.")
    return typed


def _as_switch(setting: Setting, value: object) -> bool | str | None:
    return _as_choice(setting, value) or frontmatter.as_bool(value)


def _as_number(value: object) -> int | None:
    digits = str(value).strip()
    if digits.isdecimal() and len(digits) <= _LONGEST_NUMBER:
        return int(digits)
    return None


def _as_list(key: str, value: object) -> list[Any] | None:
    if isinstance(value, str) and value.startswith(("[", "{")):
        value = frontmatter.load(f"key: {value}")["key"]
    if isinstance(value, list):
        return value
    if not isinstance(value, str):
        return None
    if value and key in _PATTERN_LISTS:
        return [value]
    return [item.strip() for item in value.split(",") if item.strip()]


def _as_links(value: object) -> list[str]:
    """A list of `NAME URL`, or a mapping from names to URLs."""
    if isinstance(value, dict):
        value = [f"{name} {url}" for name, url in value.items()]
    entries = _as_list("links", value)
    if entries is None or not all(isinstance(entry, str) for entry in entries):
        raise KcpgitError("links cannot be that; give a list of `NAME URL`.")
    return [str(links.parse(entry)) for entry in entries]


def _as_choice(setting: Setting, value: object) -> str | None:
    word = str(value).lower()
    if word in setting.choices:
        return word
    if "off" in setting.choices and frontmatter.as_bool(value) is False:  # YAML tools rewrite `off` as `false`.
        return "off"
    return None


def _as_text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _read_layer(path: str, scope: str, problems: list[Problem]) -> dict[str, Any]:
    """The valid values in one file. What is wrong with the rest is added to `problems`."""
    try:
        if scope == "team" and os.path.islink(path):
            raise UnreadableError("it is a symlink; replace it with a file")
        written = _parse(_read(path).text)
    except UnreadableError as error:
        problems.append(Problem(path, error.line or 1, "broken", f"is ignored: {error}"))
        return {}
    layer: dict[str, Any] = {}
    for key, value in written.items():
        try:
            if key == "format" and scope == "team":
                layer[key] = _format_number(value)
                continue
            _require_allowed(key, scope)
            if value != "":
                layer[key] = coerce(key, value)
        except KcpgitError as error:
            problems.append(Problem(path, 1, "broken", f"has a setting that is ignored: {error}".removesuffix(".")))
    return layer


def _require_allowed(key: str, scope: str) -> None:
    if not known(key).team and scope == "team":
        raise KcpgitError(f"{key} is never read from the team's file; set it with --user or --local.")


def _format_number(value: object) -> int:
    major = str(value).lower().removeprefix("v").partition(".")[0]
    if not major.isdecimal():
        raise KcpgitError(f"format cannot be {str(value)[:80]!r}; write `format: {FORMAT}`.")
    return int(major[:_LONGEST_NUMBER])


def _read(path: str) -> files.Text:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return files.Text("")
    except OSError as error:
        raise UnreadableError(f"it cannot be opened ({error.strerror})") from None
    if len(data) > MAX_BYTES:
        raise UnreadableError(TOO_LARGE)
    return files.decode(data)


def _parse(text: str) -> dict[str, Any]:
    return _flatten(frontmatter.load(text), "") if text.strip() else {}


def _flatten(mapping: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Nested keys as dotted ones, so that both spellings read alike."""
    flat: dict[str, Any] = {}
    for name, value in mapping.items():
        key = prefix + str(name).strip().lower().replace("-", "_")
        if value in ("~", "null"):
            value = ""
        if isinstance(value, dict) and key not in SETTINGS:
            flat |= _flatten(value, key + ".")
        elif value != "" or key in SETTINGS:
            flat[key] = value
    return flat
