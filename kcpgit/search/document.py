"""What the index keeps of one memory: its terms, the memory itself, and the columns that lists and filters read."""

import hashlib
from collections import Counter
from collections.abc import Hashable
from functools import cached_property
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.memory import dates, similarity
from kcpgit.memory.model import Memory
from kcpgit.search import analysis
from kcpgit.search.source import Source

_MEMORY_COLUMNS = (
    *("id", "path", "kind", "created", "category", "tags", "project", "agent", "pinned", "status"),
    *("related", "supersedes", "paths", "triggers", "branch"),
)
COLUMNS = (
    *_MEMORY_COLUMNS,
    *("file", "version", "written", "dated", "problem", "length", "spanish", "fingerprint", "text_key"),
)
"""The attributes of a memory, and of its document, that can be read for a whole index at once."""

NO_MEMORY = ""
"""The `kind` of the document that stands for a file without memories, so that the file is not read again."""


class Document:
    def __init__(self, file: str, version: Hashable, memory: Memory, written: int = 0, problem: str = "") -> None:
        self.file = file
        self.version = version
        self.memory = memory
        self.written = written
        """When the file was written, which orders memories that were created in the same second."""
        self.problem = problem
        """Why the file cannot be read."""
        self.dated = bool(memory.created)
        """Whether the file gives its own date. If not, `created` differs between clones."""
        memory.created = memory.created or dates.from_unix(max(0, written) / 1e9)

    def column(self, name: str) -> Any:
        value = getattr(self.memory if name in _MEMORY_COLUMNS else self, name)
        return tuple(value) if isinstance(value, list) else value

    def stored(self) -> dict[str, Any]:
        """The arguments that make the memory again."""
        return {key: value for key, value in vars(self.memory).items() if value}

    @cached_property
    def words(self) -> list[str]:
        memory = self.memory
        parts = [text_of(memory), *memory.tags, *memory.paths, *memory.triggers]
        if not _opens(memory.gist, memory):
            parts.append(memory.gist)
        return analysis.words("\n".join(parts))

    @cached_property
    def spanish(self) -> bool:
        return analysis.is_spanish(self.words)

    @cached_property
    def terms(self) -> list[str]:
        return analysis.terms(self.words, self.spanish, analysis.words(self.memory.title))

    @cached_property
    def term_counts(self) -> Counter[str]:
        return Counter(self.terms)

    @property
    def length(self) -> int:
        return len(self.terms)

    @cached_property
    def fingerprint(self) -> str:
        return similarity.fingerprint(self.memory.content)

    @cached_property
    def text_key(self) -> bytes:
        """Changes when the title or the text does."""
        return hashlib.blake2b(text_of(self.memory).encode("utf-8", "replace"), digest_size=10).digest()


def read_documents(source: Source, file: str, version: Hashable) -> list[Document]:
    """At least one document for the file. One odd file stops no other."""
    problem = ""
    try:
        written = source.written(file)
        if memories := source.memories(file):
            return [Document(file, version, memory, written) for memory in memories]
    except FileNotFoundError:
        pass  # It has gone since it was listed, and the next look will find that out.
    except KcpgitError as error:
        problem = str(error)
    except OSError as error:
        problem = f"it cannot be opened ({error.strerror})"
        if not isinstance(error, PermissionError):
            version = None  # The trouble may pass while the file stays the same, so it is tried again.
    except (ValueError, LookupError, ArithmeticError, RecursionError) as error:
        problem = f"it cannot be understood ({type(error).__name__})"
    return [Document(file, version, Memory("", file, kind=NO_MEMORY), problem=problem)]


def text_of(memory: Memory) -> str:
    """The memory's text, under its title unless the title was cut from that text."""
    if _opens(memory.title, memory):
        return memory.content
    return f"{memory.title}\n{memory.content}"


def _opens(text: str, memory: Memory) -> bool:
    """Whether `text` was taken from the start of the memory."""
    return " ".join(text.rstrip(".…").split()) in " ".join(memory.content[:1000].split())
