"""What a word that no memory holds may have meant: a word one keystroke away, or one that it begins."""

import re
from collections.abc import Iterable, Iterator

_SHORTEST_TYPED = 4
_SHORTEST_MEANT = 5
_MOST_GUESSES = 8


def corrections(word: str, vocabularies: Iterable[str]) -> list[str]:
    """Words that differ by one letter, or by two neighbours swapped. Numbers are never corrected."""
    if len(word) < _SHORTEST_TYPED or not word.isalnum():
        return []
    middle = len(word) // 2
    head, tail = word[:middle], word[middle + 1 :]  # One slip leaves the start or the end as it should be.
    found = {
        known
        for vocabulary in vocabularies
        for known in _containing(vocabulary, f"\n{head}", f"{tail}\n")
        if len(known) >= _SHORTEST_MEANT and _one_slip(word, known) and _digits(word) == _digits(known)
    }
    return sorted(found)[:_MOST_GUESSES]


def completions(word: str, vocabularies: Iterable[str]) -> list[str]:
    """Words that start with `word`, as "postgresql" does with "postgres"."""
    if len(word) < _SHORTEST_TYPED or not word.isalpha():
        return []
    found = {known for vocabulary in vocabularies for known in _containing(vocabulary, f"\n{word}")}
    return sorted(found, key=lambda known: (len(known), known))[:_MOST_GUESSES]


def _containing(vocabulary: str, *pieces: str) -> Iterator[str]:
    lines = f"\n{vocabulary}\n"
    for piece in pieces:
        at = lines.find(piece)
        while at >= 0:
            start, end = lines.rfind("\n", 0, at + 1) + 1, lines.find("\n", at + 1)
            yield lines[start:end]
            at = lines.find(piece, end)


def _one_slip(typed: str, known: str) -> bool:
    if abs(len(typed) - len(known)) > 1 or typed == known:
        return False
    at = 0
    while typed[at : at + 1] == known[at : at + 1]:
        at += 1
    a, b = typed[at:], known[at:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def _digits(word: str) -> list[str]:
    return re.findall(r"\d", word)
