"""What a read can be narrowed by."""

from collections.abc import Callable, Iterable
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.memory import dates
from kcpgit.memory.model import TRUSTS, Memory, normal_tag


class Filters:
    """An empty value filters nothing. A memory must have every one of `tags`; names ignore case."""

    def __init__(
        self,
        *,
        category: str | None = None,
        tag: str | Iterable[str] | None = None,
        tags: str | Iterable[str] | None = None,
        project: str | None = None,
        agent: str | None = None,
        kind: str | None = None,
        status: str | None = None,
        branch: str | None = None,
        pinned: bool | None = None,
        since: object = None,
        before: object = None,
        trust: str | None = None,
        stale: bool | str | None = None,
        superseded: bool = False,
        **unknown: Any,
    ) -> None:
        if unknown:
            raise KcpgitError(f"There is no filter {min(unknown)!r}; use category, tag, project, agent or since.")
        if trust and trust not in TRUSTS:
            raise KcpgitError(f"{trust!r} is not a level of trust; give {', '.join(TRUSTS)}.")
        named = {"category": category, "project": project, "agent": agent, "kind": kind, "status": status}
        named["branch"] = branch
        self.names = {column: value.strip().casefold() for column, value in named.items() if value}
        self.tags = {*_tags(tag), *_tags(tags)}
        self.pinned = pinned
        self.since, self.before = _bound(since), _bound(before)
        self.trust = trust
        self.stale = stale
        self.superseded = superseded

    @property
    def needs_labels(self) -> bool:
        return bool(self.trust or self.stale)

    def narrow(self, column: Callable[[str], list[Any]], numbers: list[int]) -> list[int]:
        """Those of `numbers` that the index's columns let through, in the same order."""
        for name, wanted in self.names.items():
            values = column(name)
            spellings = {value for value in set(values) if value.casefold() == wanted}
            numbers = [number for number in numbers if values[number] in spellings]
        if self.tags:
            tags = column("tags")
            numbers = [number for number in numbers if self.tags.issubset(tags[number])]
        if self.pinned:
            pinned = column("pinned")
            numbers = [number for number in numbers if pinned[number]]
        if self.since or self.before:
            created = column("created")
            numbers = [number for number in numbers if self.since <= created[number] < (self.before or "~")]
        return numbers

    def accepts(self, memory: Memory) -> bool:
        """Whether a labelled memory has the trust and staleness asked for."""
        if self.trust and memory.trust != self.trust:
            return False
        if self.stale is True:
            return bool(memory.stale)
        return not self.stale or memory.stale == self.stale


def _tags(value: str | Iterable[str] | None) -> list[str]:
    """From a list, in which each entry may hold several between commas, or from one such text."""
    text = value if isinstance(value, str) else ",".join(value or [])
    return [tag for tag in map(normal_tag, text.split(",")) if tag]


def _bound(value: object) -> str:
    return dates.parse_bound(str(value)) if value else ""
