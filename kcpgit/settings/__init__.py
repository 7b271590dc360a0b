"""Settings, from weakest to strongest: defaults, the user's, the team's (`agent-memory/config.yaml`), this clone's.

The team's file arrives through git, so it is data. It cannot set what picks a remote or a path, and a change of it
that loosens a safeguard counts only once this machine's user has accepted it.
"""

import os
from typing import Any

from kcpgit import cache
from kcpgit.errors import KcpgitError
from kcpgit.places import Checkout
from kcpgit.problems import Problem
from kcpgit.settings import safeguards, table
from kcpgit.settings.links import Link, by_name
from kcpgit.settings.safeguards import loosens
from kcpgit.settings.scopes import path_of, sources
from kcpgit.settings.table import FORMAT, SETTINGS, known

__all__ = ["FORMAT", "SETTINGS", "Settings", "accept", "known", "load", "loosens", "path_of", "sources"]


class Settings:
    """The settings in force. `settings[key]` is a value."""

    def __init__(
        self,
        values: dict[str, Any],
        origins: dict[str, str],
        unaccepted: dict[str, Any],
        problems: list[tuple[Any, ...]],
        format: int,
    ) -> None:
        self.values = table.defaults() | values
        self.origins = origins
        """For each setting that is not at its default: `user`, `team` or `local`."""
        self.unaccepted = unaccepted
        """Team values that would loosen a safeguard, and do not count yet."""
        self.problems = [Problem(*fields) for fields in problems]
        self.format = format

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    def overridden(self, key: str, value: object) -> "Settings":
        problems = [tuple(problem) for problem in self.problems]
        return Settings(self.values | {key: value}, self.origins, self.unaccepted, problems, self.format)

    @property
    def links(self) -> dict[str, Link]:
        return by_name(self["links"])

    @property
    def offered_links(self) -> dict[str, Link]:
        """Those that the team's file names, and this machine's user has not accepted."""
        named = by_name(self.unaccepted.get("links", []))
        return {name: link for name, link in named.items() if str(link) not in self["links"]}

    def link_named(self, name: str) -> Link:
        if name in self.links:
            return self.links[name]
        if name in self.offered_links:
            raise KcpgitError(f"The team's link {name} does not count here until you run `kcpgit link {name}`.")
        raise KcpgitError(f"No store is linked as {name!r}; `kcpgit status` lists the links, and `link` adds one.")


def load(checkout: Checkout | None) -> Settings:
    """The settings in force. A broken file or value is listed in `problems`, and stops nothing."""
    paths = sources(checkout)
    if not any(map(os.path.lexists, paths)):
        return Settings({}, {}, {}, [], FORMAT)

    def read_files(watched: cache.Sources) -> dict[str, Any]:
        from kcpgit.settings.config_file import combine  # Loads PyYAML, which most commands do without.

        watched.watch([*paths, table.__file__])
        return combine(checkout)

    return Settings(**cache.get(checkout, "settings", read_files, key=paths))


def accept(checkout: Checkout, keys: list[str]) -> None:
    """Let the team's present values of `keys` count on this machine."""
    waiting = {key: value for key, value in load(checkout).unaccepted.items() if key in keys}
    safeguards.save_accepted(checkout, safeguards.load_accepted(checkout) | waiting)
