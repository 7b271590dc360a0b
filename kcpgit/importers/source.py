"""What every importer gives."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from kcpgit.errors import KcpgitError

LINK_KEYS = ("related", "supersedes")


@dataclass
class Record:
    """One memory, as its source has it."""

    position: str
    """Where it is in the source, in words for the user."""
    id: str
    """The id that it gets, unless a different memory has it."""
    content: str
    fields: dict[str, Any]
    """Its frontmatter. Under `LINK_KEYS` are the source's own names for other records."""
    names: list[str] = field(default_factory=list)
    """What other records may call it, the surest name first."""
    lasting: bool = False
    """Whether the id comes from a uuid or a file's path, and so holds through any edit."""
    file_date: str = ""
    """Stands in for `created` where the record has none."""
    path: str = ""
    """From an export of ours: where the memory was."""
    original: bytes | None = None
    """From an export of ours: the file, where the fields alone do not give it back."""


@dataclass
class Source:
    kind: str
    records: list[Record] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    """Agents' pages and team manifests, by their path in the repository."""
    problems: list[dict[str, str]] = field(default_factory=list)
    """The `position` and `reason` of each bad record."""
    whole: bool = False
    """Whether this is all of a kcpgit store, pages and manifests included."""

    @contextlib.contextmanager
    def reading(self, position: str) -> Iterator[None]:
        """Note a bad record, and go on with the next."""
        try:
            yield
        except KcpgitError as error:
            self.problems.append({"position": position, "reason": str(error).rstrip(".")})
        except RecursionError:
            self.problems.append({"position": position, "reason": "it is nested too deeply"})
