"""What each importer returns: a source, with its records, its pages and the files that it left out."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from kcpgit.errors import KcpgitError

ELSEWHERE = ".../"
"""Stands before the name of a note that came from outside the project."""


@dataclass
class Origin:
    """The file that a note is read from."""

    file: Path
    name: str
    """Its path in its repository, or else in the folder that was named. So it is the same on every machine."""
    is_in_project: bool
    """Whether it is in the repository that imports it, where one name can only mean one note."""

    @property
    def label(self) -> str:
        """What the memory records of it."""
        return self.name if self.is_in_project else ELSEWHERE + self.name


@dataclass
class ImportRecord:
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
    path: str = ""
    """Where in the store it belongs, if not under its title and date."""
    has_uuid: bool = False
    origin: Origin | None = None
    file_date: str = ""
    """Stands in for `created` where a note has none."""
    is_exported: bool = False
    """Whether it comes from kcpgit, and so should come back exactly as it was."""
    original: bytes | None = None
    """The exported file, where the fields alone do not give it back."""

    @property
    def is_followed(self) -> bool:
        """Whether it can be known again after any edit, by its uuid or its file."""
        return self.has_uuid or self.origin is not None


@dataclass
class ImportPage:
    """Another tool's MEMORY.md for an agent."""

    path: str
    """The agent's page in the store."""
    data: bytes
    origin: Origin
    former_lines: set[str] = field(default_factory=set)
    """The hashes of the lines that earlier versions of it had."""


class LeftOut(StrEnum):
    """Why a file in a source is no memory. None of these is a fault."""

    NOT_MARKDOWN = "not markdown"
    EMPTY = "empty"
    HIDDEN = "hidden"
    SYMLINK = "symlink"
    TEMPLATE = "template"
    GENERATED = "written by kcpgit"
    NOT_MEMORY = "not memory"


@dataclass
class ImportSource:
    kind: str
    records: list[ImportRecord] = field(default_factory=list)
    pages: list[ImportPage] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    """From kcpgit: agents' pages and team manifests, by their path in the repository."""
    problems: list[dict[str, str]] = field(default_factory=list)
    """The `position` and `reason` of each bad record."""
    left_out: dict[str, LeftOut] = field(default_factory=dict)
    whole: bool = False
    """Whether this is all of a kcpgit store, pages and manifests included."""

    @contextlib.contextmanager
    def reading(self, position: str) -> Iterator[None]:
        """Note a bad record, and go on with the next."""
        try:
            yield
        except KcpgitError as error:
            self.problems.append({"position": position, "reason": str(error).rstrip(".")})
        except OSError as error:
            self.problems.append({"position": position, "reason": f"it cannot be read ({error.strerror})"})
        except RecursionError:
            self.problems.append({"position": position, "reason": "it is nested too deeply"})
