"""What the index keeps of each file: for every memory in it, a row of columns, its terms and its record."""

import marshal
import os
import zlib
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.memory.model import Memory
from kcpgit.search import source as sources
from kcpgit.search import words

_TITLE_WEIGHT = 1.0
"""What a word counts in the title, on top of its count in the text."""
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)


class Document(NamedTuple):
    """One memory. Every field before `terms` is a column that can be read for a whole index at once."""

    name: str
    id: str
    path: str
    kind: str
    created: str
    written: int
    """When the file was last written, which orders memories that were created in the same second."""
    category: str
    tags: tuple[str, ...]
    project: str
    agent: str
    pinned: bool
    status: str
    related: tuple[str, ...]
    supersedes: tuple[str, ...]
    paths: tuple[str, ...]
    triggers: tuple[str, ...]
    deny: tuple[str, ...]
    fingerprint: int
    text_key: bytes
    """Changes when the title or the text does."""
    length: float
    terms: dict[str, float]
    vocabulary: str
    """The words as they were spelt, one a line."""
    spanish: bool
    record: bytes


COLUMNS = Document._fields[: Document._fields.index("terms")]


class Source(NamedTuple):
    """One file as it was when it was read."""

    stamp: Hashable
    problem: str
    documents: list[Document]


def stamp_of(found: os.stat_result) -> int:
    return hash((found.st_mtime_ns, found.st_ctime_ns, found.st_size))


def fingerprint_of(content: str) -> int:
    from kcpgit.memory.similarity import fingerprint

    return zlib.crc32(fingerprint(content).encode("utf-8", "replace"))


def memory_from(record: bytes) -> Memory:
    return Memory(**marshal.loads(record))


def read_source(source: sources.Source, name: str, stamp: Hashable) -> Source | None:
    """None if the file is gone."""
    from kcpgit.memory.dates import from_unix

    try:
        written = source.written(name)
        memories = source.memories(name)
        for memory in memories:
            memory.created = memory.created or from_unix(max(0, written / 1e9))
        return Source(stamp, "", [document_of(memory, written)._replace(name=name) for memory in memories])
    except FileNotFoundError:
        return None
    except KcpgitError as error:
        problem = str(error)
    except OSError as error:
        problem = f"it cannot be opened ({error.strerror})"
    except (ValueError, LookupError, ArithmeticError, RecursionError) as error:  # One odd file stops no other.
        problem = f"it cannot be understood ({type(error).__name__})"
    return Source(stamp, problem, [])


def document_of(memory: Memory, written: int) -> Document:
    counts = _count(memory)
    spanish = words.is_spanish(counts)
    title = words.count_words(memory.title)
    terms = _weigh(counts, title, spanish)
    length = sum(terms.values())
    for word in _date_words(memory.created):
        terms.setdefault(words.term(word, False), 1.0)
    return Document(
        memory.path,
        memory.id,
        memory.path,
        memory.kind,
        memory.created,
        written,
        memory.category,
        tuple(memory.tags),
        memory.project,
        memory.agent,
        memory.pinned,
        memory.status,
        tuple(memory.related),
        tuple(memory.supersedes),
        tuple(memory.paths),
        tuple(memory.triggers),
        tuple(memory.deny),
        fingerprint_of(memory.content),
        _text_key(memory),
        length,
        terms,
        "\n".join(word for word in counts if len(word) > 3 and word.isalnum() and not word.isdigit()),
        spanish,
        marshal.dumps({key: value for key, value in vars(memory).items() if value}),
    )


def text_of(memory: Memory) -> str:
    """The memory's text, under its title unless the title was cut from that text."""
    return memory.content if _is_opening(memory.title, memory) else f"{memory.title}\n{memory.content}"


def _text_key(memory: Memory) -> bytes:
    from hashlib import blake2b

    return blake2b(text_of(memory).encode("utf-8", "replace"), digest_size=10).digest()


def _is_opening(text: str, memory: Memory) -> bool:
    return " ".join(text.rstrip(".…").split()) in " ".join(memory.content[:1000].split())


def _count(memory: Memory) -> Counter[str]:
    gist = "" if _is_opening(memory.gist, memory) else memory.gist
    return words.count_words("\n".join([text_of(memory), gist, *memory.tags, *memory.paths, *memory.triggers]))


def _weigh(counts: Counter[str], title: Counter[str], spanish: bool) -> dict[str, float]:
    """Stop words are kept from the title alone, for a query that has nothing else."""
    stop_list = words.stop_list(spanish)
    terms: dict[str, float] = {}
    for word, count in counts.items():
        if word in title or word not in stop_list:
            term = words.term(word, spanish)
            terms[term] = terms.get(term, 0.0) + count + _TITLE_WEIGHT * title.get(word, 0)
    return terms


def _date_words(created: str) -> tuple[str, str]:
    return created[:4], _MONTHS[int(created[5:7]) - 1]
