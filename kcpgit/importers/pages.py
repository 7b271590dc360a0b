"""Bringing a MEMORY.md into a store that has one for that agent already."""

from kcpgit.errors import KcpgitError
from kcpgit.memory import parse
from kcpgit.memory.merge import merge


def joined(path: str, stored: bytes, incoming: bytes) -> bytes:
    """Every bullet of both pages, each under its heading. Raises KcpgitError if either cannot be read."""
    held = {bullet.content for bullet in parse.bullets(path, stored)}
    new = {bullet.content for bullet in parse.bullets(path, incoming)} - held
    if not held:
        return incoming
    if not new:
        return stored
    merged = merge(path, b"", stored, incoming)
    if merged is None:
        raise KcpgitError("it cannot be merged with the page that is here; join the two by hand")
    return merged.data
