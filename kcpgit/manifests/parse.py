"""Reading manifest files: the phase format, and kcp-commands' `syntax` and `output_schema` format."""

import hashlib
import os
import re
import sys
from itertools import product
from typing import Any

from kcpgit import files, places
from kcpgit.errors import KcpgitError, UnreadableError
from kcpgit.manifests import patterns
from kcpgit.manifests.manifest import Manifest
from kcpgit.memory import frontmatter
from kcpgit.memory.lines import with_lf
from kcpgit.memory.model import MAX_BYTES, TOO_LARGE
from kcpgit.problems import Problem

_MODES = ("keep_matching", "drop_matching", "general", "none")
_MODE_NAMES = {"remove_matching": "drop_matching", "passthrough": "none", "off": "none", "false": "none"}
_PHASE_KEYS = {
    "phase_a": "inject when",
    "phase_b": (
        "filter patterns keep keep_on_failure headings frames blocks recognise whole_with max_lines inject_on_failure"
    ),
    "phase_c": "log",
}
_PLATFORMS = {"linux": "linux unix", "darwin": "darwin macos mac osx unix", "win32": "win32 windows"}
_PHRASE = re.compile(r"\w[\w.-]*(?:\+\+)?(?: \w[\w.:-]*)*")
_DOCUMENT_SEPARATOR = r"(?m)^(?:---|\.\.\.)[ \t]*(?:#.*)?$"
_HINTED_FLAGS = 5
_HINTED_INVOCATIONS = 3


def read(path: str, tier: str) -> tuple[list[Manifest], list[Problem]]:
    """The file's manifests for this platform, and why any was skipped."""
    try:
        entries = _entries(path, tier)
    except UnreadableError as error:
        return [], [Problem(path, error.line or 1, "broken", f"is skipped: {error.reason}")]
    except OSError as error:
        return [], [Problem(path, 1, "broken", f"is skipped: {error.strerror}")]
    is_alone = len(entries) == 1
    found, problems = [], []
    for number, entry in enumerate(entries, 1):
        try:
            if _is_for_this_platform(_mapping(entry, "a manifest")):
                found.append(_manifest(entry, path, tier, is_alone=is_alone))
        except KcpgitError as error:
            skipped = "is skipped" if is_alone else f"has its manifest {number} skipped"
            problems.append(Problem(path, 1, "broken", f"{skipped}: {error}"))
    return found, problems


def checked_versions() -> dict[str, str]:
    """For each bundled hint whose flags were checked, the version of the tool whose help they were found in."""
    try:
        with open(os.path.join(places.bundled("manifests"), "checked.yaml"), encoding="utf-8") as file:
            return frontmatter.load(file.read())
    except FileNotFoundError:
        return {}


def _entries(path: str, tier: str) -> list[Any]:
    """What each YAML document of the file holds: one manifest, a list of them, or a list under `manifests`."""
    entries: list[Any] = []
    lines_above = 0
    for document in re.split(_DOCUMENT_SEPARATOR, _text_of_file(path, tier)):
        if first_character := re.search(r"(?m)^ *([^\s#%])", document):
            try:
                entries += _entries_of(document, is_list=first_character[1] == "-")
            except UnreadableError as error:
                raise UnreadableError(error.reason, lines_above + error.line) from None
        lines_above += document.count("\n")
    if not entries:
        raise UnreadableError("it is empty; give it a `command`")
    return entries


def _text_of_file(path: str, tier: str) -> str:
    if tier == "team" and os.path.islink(path):
        raise UnreadableError("it is a symlink; replace it with a file")
    if os.path.getsize(path) > MAX_BYTES:
        raise UnreadableError(TOO_LARGE)
    if not os.path.isfile(path):
        raise UnreadableError("it is not a file; name a .yaml file")
    with open(path, "rb") as file:
        return with_lf(files.decode(file.read()).text)


def _entries_of(document: str, *, is_list: bool) -> list[Any]:
    if not is_list:
        loaded = frontmatter.load(document)
        return _list(loaded.get("manifests", loaded))
    try:
        return _list(frontmatter.load(f"manifests:\n{document}")["manifests"])  # The loader takes only mappings.
    except UnreadableError as error:
        raise UnreadableError(error.reason, max(0, error.line - 1)) from None


def _is_for_this_platform(entry: dict[str, Any]) -> bool:
    named = re.findall(r"\w+", _text(entry, "platform").lower())
    ours = ["all", "any", *_PLATFORMS.get(sys.platform, "unix").split()]
    return not named or any(name in ours for name in named)


def _manifest(entry: dict[str, Any], path: str, tier: str, *, is_alone: bool) -> Manifest:
    def check(pattern: str) -> str:
        """Our tests check the bundled patterns."""
        return pattern if tier == "bundled" else patterns.checked(pattern)

    command = "|".join(_texts(entry, "command")).strip()
    subcommand = "|".join(_texts(entry, "subcommand")).strip()
    hinting = _phase(entry, "phase_a")
    filtering = _phase(entry, "phase_b") or _from_output_schema(entry)
    if not command and not filtering.get("recognise"):
        raise KcpgitError("it has no `command`; name the program, or give a regular expression")

    pattern = ""
    default_name = os.path.splitext(os.path.basename(path))[0]
    phrases = _phrases(command, subcommand)
    programs = [phrase[0] for phrase in phrases]
    if phrases:
        default_name = "-".join(phrases[0])
    elif not is_alone:
        default_name += f":{command}"
    if command and not phrases:
        pattern = check(rf"(?:{command})\s+(?:{subcommand})\b" if subcommand else command)
        programs = patterns.leading_words(command)

    blocks = [_mapping(block, "each of `blocks`") for block in _list(filtering.get("blocks"))]
    return Manifest(
        name=_text(entry, "name") or default_name,
        tier=tier,
        path=path,
        hash=hashlib.sha256(repr(entry).encode("utf-8", "replace")).hexdigest()[:12],
        command=f"{command} {subcommand}".strip(),
        phrases=phrases,
        pattern=pattern,
        programs=tuple(dict.fromkeys(programs)),
        hint=_text(hinting, "inject") or _from_syntax(entry),
        hints_on_first_use=_hints_on_first_use(hinting, tier),
        mode=_mode(filtering),
        patterns=tuple(map(check, _texts(filtering, "patterns"))),
        keep=tuple(map(check, _texts(filtering, "keep"))),
        keep_on_failure=tuple(map(check, _texts(filtering, "keep_on_failure"))),
        headings=tuple(map(check, _texts(filtering, "headings"))),
        frames=tuple(map(check, _texts(filtering, "frames"))),
        blocks=tuple((check(_required(block, "start")), check(_required(block, "more"))) for block in blocks),
        recognise=tuple(_texts(filtering, "recognise")),
        whole_with=tuple(_text(filtering, "whole_with").split()),
        max_lines=_max_lines(filtering),
        truncation_message=_text(filtering, "truncation_message"),
        on_failure=_text(filtering, "inject_on_failure"),
        log=frontmatter.as_bool(_phase(entry, "phase_c").get("log")) is not False,
    )


def _phrases(command: str, subcommand: str) -> tuple[tuple[str, ...], ...]:
    """Each alternative's words; none if the command is a regular expression."""
    phrases = []
    for program, following in product(command.split("|"), subcommand.split("|")):
        phrase = f"{program.strip()} {following.strip()}".strip()
        if not _PHRASE.fullmatch(phrase):
            return ()
        phrases.append(tuple(phrase.split()))
    return tuple(phrases)


def _phase(entry: dict[str, Any], phase: str) -> dict[str, Any]:
    found = _mapping(entry.get(phase), f"`{phase}`")
    known = _PHASE_KEYS[phase].split()
    if found and found.keys().isdisjoint(known):
        raise KcpgitError(f"`{phase}` has only unknown keys; use {', '.join(known)}")
    return found


def _hints_on_first_use(hinting: dict[str, Any], tier: str) -> bool:
    """Models know the common tools, so a bundled hint waits for a usage error unless it says otherwise."""
    when = _text(hinting, "when").lower().replace("-", "_")
    if when in ("first_use", "usage_error"):
        return when == "first_use"
    if when:
        raise KcpgitError(f"`when` cannot be {when!r}; use first_use or usage_error")
    return tier != "bundled"


def _mode(filtering: dict[str, Any]) -> str:
    written = _text(filtering, "filter").lower().replace("-", "_")
    mode = _MODE_NAMES.get(written, written)
    if not mode and filtering.get("patterns"):
        raise KcpgitError("it has `patterns` and no `filter`; add `filter: keep_matching` or `filter: drop_matching`")
    if mode and mode not in _MODES:
        raise KcpgitError(f"there is no filter {written!r}; use {', '.join(_MODES)}")
    if mode == "keep_matching" and not filtering.get("patterns"):
        raise KcpgitError("`keep_matching` has no `patterns`; list the lines to keep")
    if not mode and filtering.keys() - {"inject_on_failure"}:
        return "general"
    return mode


def _max_lines(filtering: dict[str, Any]) -> int:
    written = _text(filtering, "max_lines") or "0"
    if not written.isdecimal() or len(written) > 9:
        raise KcpgitError(f"`max_lines` cannot be {written!r}; give a whole number")
    return int(written)


def _from_output_schema(entry: dict[str, Any]) -> dict[str, Any]:
    """kcp-commands' filter as a `phase_b`."""
    schema = _mapping(entry.get("output_schema"), "`output_schema`")
    if not schema:
        return {}
    if frontmatter.as_bool(schema.get("enable_filter")) is False:
        return {"filter": "none"}
    noise = [item.get("pattern") if isinstance(item, dict) else item for item in _list(schema.get("noise_patterns"))]
    return {**schema, "filter": "drop_matching", "patterns": noise}


def _from_syntax(entry: dict[str, Any]) -> str:
    """kcp-commands' description of a command as a hint of a few lines."""
    syntax = _mapping(entry.get("syntax"), "`syntax`")
    key_flags = _list(syntax.get("key_flags"))[:_HINTED_FLAGS]
    invocations = _list(syntax.get("preferred_invocations"))[:_HINTED_INVOCATIONS]
    flags = [_explained(item, "flag") for item in key_flags]
    uses = [_explained(item, "invocation") for item in invocations]
    lines = [_text(entry, "description"), _text(syntax, "usage"), "; ".join(flags), "; ".join(uses)]
    return "\n".join(filter(None, lines))


def _explained(item: Any, key: str) -> str:
    if not isinstance(item, dict):
        return str(item)
    why = ", ".join(filter(None, (_text(item, "description"), _text(item, "use_when"))))
    return f"{_text(item, key)} ({why})" if why else _text(item, key)


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise KcpgitError(f"{what} must hold `key: value` lines; correct it")
    return value or {}


def _list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _texts(mapping: dict[str, Any], key: str) -> list[str]:
    values = _list(mapping.get(key))
    if not all(isinstance(value, str) for value in values):
        raise KcpgitError(f"`{key}` must be text; put it in quotes")
    return [value for value in values if value]


def _text(mapping: dict[str, Any], key: str) -> str:
    return "\n".join(_texts(mapping, key)).strip()


def _required(mapping: dict[str, Any], key: str) -> str:
    if not (values := _texts(mapping, key)):
        raise KcpgitError(f"a block has no `{key}`; give it a pattern")
    return values[0]
