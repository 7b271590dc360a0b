"""Whether a memory clearly bears on a prompt, which is a higher bar than matching it best.

Each word of the prompt is worth up to 1: less if it is an everyday word, or common in this store. A memory's evidence
is the worth of the words that it holds. Words meet by chance more often when the prompt is long, the memory is long or
the store is large, so each of these raises the bar. The numbers were fitted on `benchmarks.scenarios`.
"""

import math

from kcpgit.search import analysis as words
from kcpgit.search import lexicon, query
from kcpgit.search.catalog import Catalog

_CANDIDATES = 30
_EVERYDAY_WORTH = 0.25
_GUESSED_WORTH = 0.5
_CJK_WORTH = {1: 0.1, 2: 0.6}
_USUAL_STRENGTH = 0.45
"""That of a word said once in a memory of average length."""
_SHORT_MEMORY = 60
_NEARLY_ALL = 0.75
"""A memory that holds this share of a prompt's worth needs only the lowest bar."""
_LOWEST_BAR = 0.8
_RUNNER_UP = 0.6
"""A memory must have this share of the best one's evidence."""
_SMALL_STORE = 30


def relevant_to_prompt(pool: Catalog, prompt: str) -> dict[int, float]:
    """The evidence for each document that clears the bar."""
    asked = [word for word in query.parse(pool, prompt) if not _is_stop_word(word.text)]
    worths = [_worth(word, pool.size) for word in asked]
    bar = _bar(sum(worths), pool.size)
    kept = {}
    for number in list(query.best_first(pool, query.bm25(asked)))[:_CANDIDATES]:
        held = [(worth, w.strengths[number]) for w, worth in zip(asked, worths, strict=True) if number in w.strengths]
        evidence = _evidence(held, pool.column("length")[number]) * (0.5 if number in pool.digests else 1)
        nearly_all = sum(worth for worth, _ in held) >= _NEARLY_ALL * sum(worths)
        if evidence >= (_LOWEST_BAR if nearly_all else bar) and max(held)[0] > _EVERYDAY_WORTH:
            kept[number] = evidence
    least = _RUNNER_UP * max(kept.values(), default=0)
    return {number: evidence for number, evidence in kept.items() if evidence >= least}


def _bar(prompt_worth: float, store_size: int) -> float:
    magnitude = math.log10(max(1, store_size / _SMALL_STORE))
    return max(1.0 + 0.2 * magnitude, (0.62 + 0.14 * magnitude) * math.sqrt(prompt_worth))


def _evidence(held: list[tuple[float, float]], length: float) -> float:
    found = sum(worth * min(1.2, math.sqrt(strength / _USUAL_STRENGTH)) for worth, strength in held)
    return found * math.pow(_SHORT_MEMORY / max(_SHORT_MEMORY, length), 0.3)


def _is_stop_word(word: str) -> bool:
    return word in lexicon.ENGLISH or word in lexicon.SPANISH


def _worth(word: query.Word, store_size: int) -> float:
    if words.is_unspaced(word.text):
        worth = _CJK_WORTH.get(len(word.text), 1.0)
    elif _is_everyday(word.text) or len(word.text) < 2 or word.text.isdigit():
        worth = _EVERYDAY_WORTH
    else:
        worth = _GUESSED_WORTH if word.terms != words.spellings(word.text) and word.strengths else 1.0
    size = store_size + _SMALL_STORE  # In a small store, a few memories on one subject make no word common.
    return worth * min(1.0, math.log(size / max(1, len(word.strengths))) / math.log(size / 3))


def _is_everyday(word: str) -> bool:
    stem = words.term(word, False)
    return any(words.term(known, False) == stem for known in lexicon.EVERYDAY if known[:2] == stem[:2])
