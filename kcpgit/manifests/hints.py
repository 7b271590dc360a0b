"""A few lines about a command, given once a session: on its first use, or after a usage error."""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from kcpgit.manifests.catalogue import Match
from kcpgit.manifests.manifest import Manifest
from kcpgit.settings import Settings

MAX_HINT = 1200

_FLAG = r"(?<!\S)--?[A-Za-z0-9][\w-]*"
_USAGE_ERROR = (
    r"(?i)^\W*usage:|unexpected argument|flag provided but not defined|(?:requires|expected) (?:an|one) argument"
    r"|(?:unknown|unrecogni[sz]ed|invalid|illegal|bad|no such) (?:command[- ]line |shorthand )?"
    r"(?:option|flag|switch|arguments|(?:sub)?command)\b"
)
_LINES_AT_EACH_END = 5


class Hint(NamedTuple):
    key: str
    """Under this key a session records that it has been given the hint."""
    text: str


def on_first_use(matches: list[Match], settings: Settings, shown: Container[str] = ()) -> Hint | None:
    """The first hint for these commands that does not wait for a usage error, unless its key is among those `shown`."""
    eager = (match for match in matches if match.hinting and match.hinting.hints_on_first_use)
    return _first_hint(eager, settings, shown)


def after_failure(matches: list[Match], output: str, settings: Settings, shown: Container[str] = ()) -> Hint | None:
    """A hint if the output begins or ends with a complaint about the command line. The last command is the suspect."""
    lines = output.strip().splitlines()
    ends = lines[:_LINES_AT_EACH_END] + lines[-_LINES_AT_EACH_END:]
    if not any(re.search(_USAGE_ERROR, line) for line in ends):
        return None
    return _first_hint(reversed(matches), settings, shown)


def key_of(manifest: Manifest) -> str:
    return f"hint:{manifest.name}"


def is_skipped(manifest: Manifest, settings: Settings) -> bool:
    """Whether `hints.skip` names it: `git` skips all of git's hints. The default list never skips a team's."""
    if manifest.tier == "team" and "hints.skip" not in settings.origins:
        return False
    skipped = ",".join(map(str, settings.values["hints.skip"])).split(",")
    names = {manifest.name, *manifest.programs, *map(" ".join, manifest.phrases)}
    return any(name.strip() in names for name in skipped if name.strip())


def flags_in(hint: str) -> list[str]:
    return list(dict.fromkeys(re.findall(_FLAG, hint)))


def _first_hint(matches: Iterable[Match], settings: Settings, shown: Container[str]) -> Hint | None:
    if not settings["hints.enabled"]:
        return None
    for match in matches:
        manifest = match.hinting
        if manifest is None or key_of(manifest) in shown or is_skipped(manifest, settings):
            continue
        if manifest.is_bundled and _uses_any(match.command.argv[1:], flags_in(manifest.hint)):
            continue
        return Hint(key_of(manifest), f"kcpgit hint for {manifest.name}: {manifest.hint[:MAX_HINT]}")
    return None


def _uses_any(arguments: list[str], flags: list[str]) -> bool:
    used = set()
    for argument in arguments:
        used.add(argument.partition("=")[0])
        if cluster := re.match(r"-([A-Za-z]+)", argument):  # As in `-xvs` or `-j8`.
            used.update(f"-{letter}" for letter in cluster[1])
    return not used.isdisjoint(flags)
