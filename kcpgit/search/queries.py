"""Any text is a query: its words, each with the documents that hold it and how rare that makes it."""

import math
from collections import Counter
from typing import NamedTuple

from kcpgit.search import spelling, words
from kcpgit.search.pool import Pool

_LONGEST_QUERY = 20_000
_MOST_WORDS = 300
_GUESS_WEIGHT = 0.7
_CHARACTER_WEIGHT = 0.3
"""A lone CJK character says less than a pair does."""
_MOST_GUESSED = 6


class Word(NamedTuple):
    text: str
    weight: float
    """Lucene's inverse document frequency, scaled by how often the query says the word."""
    strengths: dict[int, float]
    guessed: bool = False


def parse(pool: Pool, text: str, *, guess: bool = True) -> list[Word]:
    """The words of `text` that are worth looking for, found in `pool` or not."""
    found = []
    guesses_left = _MOST_GUESSED if guess else 0
    for word, count in telling_words(text).items():
        weight = count * (_CHARACTER_WEIGHT if len(word) == 1 and words.is_unspaced(word) else 1.0)
        strengths = _holding(pool, [word])
        guessed = not strengths and guesses_left > 0 and word.isalnum()
        if guessed:
            guesses_left -= 1
            strengths = _holding(pool, meanings(pool, word))
        rarity = math.log(1 + (pool.live_size - len(strengths) + 0.5) / (len(strengths) + 0.5))
        found.append(Word(word, weight * rarity * (_GUESS_WEIGHT if guessed else 1.0), strengths, guessed))
    return found


def telling_words(text: str) -> dict[str, int]:
    """The words of `text` without its stop words, unless it has no others."""
    counts = words.count_words(text[:_LONGEST_QUERY])
    stop_list = words.stop_list(words.is_spanish(counts))
    telling = Counter({word: count for word, count in counts.items() if word not in stop_list}) or counts
    return dict(telling.most_common(_MOST_WORDS))


def terms_of(pool: Pool, word: str) -> set[str]:
    """A short query does not show its language, so each word is looked for in both."""
    return {words.term(word, False), words.term(word, pool.has_spanish)}


def meanings(pool: Pool, word: str) -> list[str]:
    return spelling.corrections(word, pool.vocabularies()) or spelling.completions(word, pool.vocabularies())


def matched_spans(pool: Pool, query: str, text: str) -> list[tuple[int, int]]:
    """Where `text` holds a word of `query`, in order and without overlaps."""
    meant = [
        m for word in parse(pool, query) for m in [word.text, *(meanings(pool, word.text) if word.guessed else [])]
    ]
    wanted = {term for word in meant for term in terms_of(pool, word)}
    spans: list[tuple[int, int]] = []
    for start, end in sorted((start, end) for start, end, word in words.spans(text) if wanted & terms_of(pool, word)):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def _holding(pool: Pool, spellings: list[str]) -> dict[int, float]:
    merged: dict[int, float] = {}
    for term in sorted({term for word in spellings for term in terms_of(pool, word)}):
        strengths = pool.strengths(term)
        merged = merged | strengths if merged and strengths else merged or strengths
    return merged
