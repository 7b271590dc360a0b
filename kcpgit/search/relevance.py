"""Whether a text clearly bears on a prompt, which is a higher bar than matching it best. Mostly nothing does.

Each subject word of the prompt is worth up to 1, and less the more texts hold it. A text earns a share of that worth:
more for repeating the word, less for being long. Its earnings, over the square root of the prompt's whole worth, must
reach `BAR`. So a short prompt needs most of its words matched, and a long one needs more words but a smaller share.

The rule takes plain statistics, so it serves any collection. `benchmarks.relevance` measures it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import Generic, NamedTuple, TypeVar

from kcpgit.search import analysis, lexicon, query
from kcpgit.search.catalog import Catalog, strength
from kcpgit.search.filters import Filters

Key = TypeVar("Key", bound=Hashable)

BAR = 0.64
_USUAL_LENGTH = 200
"""In terms. It is not the collection's own average: words meet by chance in long texts, however long the others are."""
_PADDING = 30
"""Texts that are imagined beside the real ones, so that a few on one subject make no word common."""
_SIMILAR_ENOUGH = 0.55
"""The similarity in meaning that reaches the bar by itself."""
_WORDS_BESIDE_MEANING = 0.2
"""The share of its words' evidence that is added to a text's similarity."""
_RUNNER_UP = 0.7
"""The share of the best text's evidence that any other needs."""


class Occurrences(NamedTuple, Generic[Key]):
    """Where one subject word of a prompt occurs in a collection of texts."""

    holders: int
    """How many of its texts hold the word."""
    counts: Mapping[Key, float]
    """How often each candidate does."""


def subject_words(prompt: str) -> list[str]:
    """The words of a prompt that say what it is about. "OK, run the tests again" has none."""
    return [word for word in query.keywords(prompt) if _is_subject_word(word)]


def worth(holders: int, size: int) -> float:
    """The weight of a word that `holders` of `size` texts hold: 1 if at most one does, and near 0 if all do."""
    size += _PADDING
    return math.log(size / max(1, holders)) / math.log(size)


def evidence(words: list[Occurrences[Key]], size: int, length_of: Callable[[Key], int]) -> dict[Key, float]:
    """A score for each candidate among `size` texts. `words` has every subject word, held by any text or not."""
    worths = [worth(word.holders, size) for word in words]
    scale = math.sqrt(sum(worths) + 0.5)  # The half keeps a lone word from passing on a single mention.
    found: dict[Key, float] = defaultdict(float)
    for word, its_worth in zip(words, worths, strict=True):
        for key, count in word.counts.items():
            found[key] += its_worth * strength(count, length_of(key) / _USUAL_LENGTH) / scale
    return dict(found)


def with_meaning(by_words: dict[Key, float], similarities: Mapping[Key, float]) -> dict[Key, float]:
    """The evidence once each candidate's similarity to the prompt counts too."""
    found = dict(by_words)
    for key, similarity in similarities.items():
        words = by_words.get(key, 0.0)
        meaning = similarity + _WORDS_BESIDE_MEANING * words
        found[key] = max(words, BAR * meaning / _SIMILAR_ENOUGH)
    return found


def worth_telling(found: Mapping[Key, float]) -> dict[Key, float]:
    """The candidates that reach the bar, and are not far behind the best."""
    least = max(BAR, _RUNNER_UP * max(found.values(), default=0))
    return {key: value for key, value in found.items() if value >= least}


def relevant_memories(catalog: Catalog, words: list[str], similarities: query.Scores) -> query.Scores:
    """The scores of the visible memories that clearly bear on a prompt with these subject `words`."""
    occurrences = []
    for word in words:
        counts: dict[int, float] = {}
        for term in catalog.terms_for(word):
            counts |= catalog.counts(term)
        occurrences.append(Occurrences(len(counts), counts))
    found = evidence(occurrences, catalog.size, catalog.column("length").__getitem__)
    found = {number: value for number, value in with_meaning(found, similarities).items() if value >= BAR}
    # One that is not shown must not outshine the rest.
    for best, _ in catalog.numbered(query.best_first(catalog, found), Filters()):
        return worth_telling({number: value for number, value in found.items() if value <= found[best]})
    return {}


def _is_subject_word(word: str) -> bool:
    if len(word) < 2 or word.isdigit() or word in lexicon.STOP_WORDS:
        return False
    stem = analysis.term(word, False)
    # A stem starts as its word does. Stemming the whole list would add a tenth to the prompt hook's time.
    return all(analysis.term(known, False) != stem for known in lexicon.EVERYDAY if known[:2] == stem[:2])
