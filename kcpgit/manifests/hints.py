"""Phase A: a few lines about a command, the first time that a session uses it."""

from collections.abc import Container

from kcpgit.manifests import catalogue
from kcpgit.manifests.manifest import Manifest
from kcpgit.places import Checkout
from kcpgit.settings import Settings
from kcpgit.shell.commands import simple_commands

MAX_HINT = 1200


def hint(
    line: str, checkout: Checkout | None, settings: Settings, shown: Container[str] = ()
) -> tuple[str, str] | None:
    """The key and text of the line's first hint whose key is not among those `shown` already."""
    if not settings["hints.enabled"]:
        return None
    for match in catalogue.load_catalogue(checkout).matches(simple_commands(line)):
        manifest = match.hinting
        if manifest and manifest.name not in shown and not is_skipped(manifest, settings):
            return manifest.name, f"kcpgit hint for {manifest.name}: {manifest.hint[:MAX_HINT]}"
    return None


def is_skipped(manifest: Manifest, settings: Settings) -> bool:
    """`git` in the list skips every git hint, and `git log` only that one. A team's own hint is always meant."""
    if manifest.tier == "team" and "hints.skip" not in settings.origins:
        return False
    names = {manifest.name, *manifest.programs, *map(" ".join, manifest.phrases)}
    return not names.isdisjoint(
        name.strip() for entry in settings.values["hints.skip"] for name in str(entry).split(",")
    )
