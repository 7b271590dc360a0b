"""One manifest, whichever format it was written in."""

from typing import NamedTuple


class Manifest(NamedTuple):
    """Plain data, so that it can be cached. docs/manifests.md explains each key."""

    name: str
    tier: str
    """`team`, `user` or `bundled`."""
    path: str
    hash: str
    command: str
    """As it was written, with the subcommand."""
    phrases: tuple[tuple[str, ...], ...]
    """A program and its subcommands, for each alternative. Empty if `pattern` is used."""
    pattern: str
    programs: tuple[str, ...]
    """What a matching command starts with; "" if that cannot be told from the pattern."""
    hint: str
    hints_on_first_use: bool
    """If false, the hint waits for a usage error."""
    mode: str
    """`keep_matching`, `drop_matching`, `general`, `none`, or "" when the manifest says nothing of filtering."""
    patterns: tuple[str, ...]
    keep: tuple[str, ...]
    keep_on_failure: tuple[str, ...]
    headings: tuple[str, ...]
    frames: tuple[str, ...]
    blocks: tuple[tuple[str, str], ...]
    recognise: tuple[str, ...]
    whole_with: tuple[str, ...]
    max_lines: int
    truncation_message: str
    on_failure: str
    log: bool

    @property
    def is_bundled(self) -> bool:
        return self.tier == "bundled"
