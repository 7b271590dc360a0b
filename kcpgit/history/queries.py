"""A person's question and filters as a query of the history index, and the part of a text that answers it."""

import os
import re
from itertools import islice, pairwise
from typing import Any

from kcpgit.history.index import spaced, storable
from kcpgit.memory.dates import parse_bound
from kcpgit.search.lexicon import ENGLISH, SPANISH

KINDS = ("session", "subagent", "command", "event")
KIND = "iif(category = 'command', 'command', iif(event != '', 'event', iif(parent != '', 'subagent', 'session')))"

_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_WORD = re.compile(r"[^\W_]+")
_STOP_WORDS = ENGLISH | SPANISH
_MAX_TERMS = 32
_KEYWORDS = 3
_SNIPPET_CHARS = 280


def expressions(query: str) -> list[str]:
    """Full-text queries to try in turn. Every term is quoted, so nothing that a person types is syntax.

    A few keywords should all be there, if any text has them all. A longer question is ranked on any of its words.
    """
    phrases = [f'"{" ".join(_WORD.findall(spaced(term)))}"' for term in _terms(query)]
    tries = [" AND ".join(phrases)] if len(phrases) <= _KEYWORDS else []
    pairs = [f'"{a} {b}"' for run in re.findall("[\u3040-\u9fff]{3,64}", query) for a, b in pairwise(run)]
    return list(dict.fromkeys([*tries, " OR ".join(phrases + pairs[:_MAX_TERMS])])) if phrases else []


def snippet(text: str, query: str) -> str:
    """The stretch of `text` that holds the most of the query's words, on one line."""
    text = " ".join(text.split())
    if len(text) <= _SNIPPET_CHARS:
        return text
    stems = {word[: max(4, len(word) - 3)].lower() for term in _terms(query) for word in _WORD.findall(term)}
    marks = sorted(
        (found.start(), stem)
        for stem in stems
        for found in islice(re.finditer(re.escape(stem), text, re.IGNORECASE), 50)
    )

    def stems_after(start: int) -> int:
        return len({stem for at, stem in marks if start <= at < start + _SNIPPET_CHARS * 2 // 3})

    start = max(0, max((at for at, _ in marks), key=stems_after, default=0) - _SNIPPET_CHARS // 4)
    start = start and (text.find(" ", start, start + 30) + 1 or start)
    return "…" * (start > 0) + text[start : start + _SNIPPET_CHARS] + "…" * (start + _SNIPPET_CHARS < len(text))


def conditions(latest: str, earliest: str, everywhere: bool, filters: dict[str, Any]) -> tuple[str, list[str]]:
    """The filters as a WHERE clause and its values. `since` tests the column `latest`, and `before` `earliest`."""
    tests = {
        "project": "(project = ? OR instr(replace('/' || project || '//', '\\', '/'), '/' || ? || '//'))",
        "agent": "agent = ? COLLATE NOCASE",
        "host": "host = ? COLLATE NOCASE",
        "category": "category = ? COLLATE NOCASE",
        "kind": f"{KIND} = ?",
        "session": "(instr(session, ?) = 1 OR instr(root, ?) = 1)",
        "since": f"{latest} >= ?",
        "before": f"{earliest} < ?",
    }
    given = {name: value for name, value in filters.items() if value}
    clause = " AND ".join(["1" if everywhere else "here", *(tests[name] for name in given)])
    return clause, [storable(value) for name in given for value in _values(name, given[name])]


def _values(name: str, value: str) -> list[str]:
    if name == "project":
        return [os.path.realpath(os.path.expanduser(storable(value))), value]
    if name == "session":
        return [value, value]
    return [parse_bound(value) if name in ("since", "before") else value]


def _terms(query: str) -> list[str]:
    """Quoted phrases, and the other words less those that say nothing."""
    terms = [phrase or word for phrase, word in _TERM.findall(storable(query)) if _WORD.search(phrase or word)]
    telling = [term for term in terms if term.lower().strip("?¿!¡.,;:") not in _STOP_WORDS]
    return list(dict.fromkeys(telling or terms))[:_MAX_TERMS]
