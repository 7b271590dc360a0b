"""Finding what is already there. The index narrows a store to a few memories, and only those are compared."""

import itertools
from collections import Counter

from kcpgit.memory import similarity
from kcpgit.memory.model import Memory
from kcpgit.search import queries, ranking, words
from kcpgit.search.catalog import Catalog
from kcpgit.search.documents import fingerprint_of
from kcpgit.search.filters import Filters

_PROBED_WORDS = 16
_RAREST_WORDS = 6
_CANDIDATES = 6
_SIGNATURE_WORDS = 4
_PARTNERS = 4
"""In a large group of memories with one signature, each is compared with this many that follow it."""


def same_as(catalog: Catalog, content: str) -> list[Memory]:
    found = catalog.select(catalog.pool.where("fingerprint", fingerprint_of(content)), Filters(superseded=True))
    return [memory for memory in found if similarity.fingerprint(memory.content) == similarity.fingerprint(content)]


def look_alikes(catalog: Catalog, content: str) -> list[Memory]:
    pool = catalog.pool
    longest = sorted(queries.telling_words(content), key=len, reverse=True)[:_PROBED_WORDS]
    counts = {word: sum(pool.frequency(term) for term in queries.terms_of(pool, word)) for word in longest}
    rarest = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)[:_RAREST_WORDS]
    scores = ranking.bm25(queries.parse(pool, " ".join(rarest), guess=False))
    fingerprint, fingerprints = fingerprint_of(content), pool.column("fingerprint")
    others = (n for n in ranking.best_first(scores) if fingerprints[n] != fingerprint and n not in pool.digests)
    alike = [
        n for n in itertools.islice(others, _CANDIDATES) if similarity.looks_alike(pool.memory(n).content, content)
    ]
    return sorted(catalog.select(alike), key=lambda memory: -similarity.similarity(memory.content, content))


def pairs(catalog: Catalog) -> list[tuple[Memory, Memory]]:
    numbers = list(catalog.candidates(catalog.newest_first(catalog.pool.live())[::-1], Filters(kind="memory")))
    texts = [catalog.pool.memory(number).content for number in numbers]
    return [
        (catalog.labelled(numbers[first]), catalog.labelled(numbers[second]))
        for first, second in _likely_pairs(texts)
        if texts[first] == texts[second] or similarity.looks_alike(texts[first], texts[second])
    ]


def _likely_pairs(texts: list[str]) -> list[tuple[int, int]]:
    """The positions of texts that agree in two of their rarest shared words, or in their only one."""
    sets = [set(words.count_words(text[:2000])) for text in texts]
    counts = Counter(word for found in sets for word in found)
    groups: dict[tuple[str, ...], list[int]] = {}
    for position, found in enumerate(sets):
        shared = sorted((word for word in found if counts[word] > 1), key=lambda word: (counts[word], word))
        for key in itertools.combinations(shared[:_SIGNATURE_WORDS], min(2, len(shared))) if shared else ():
            groups.setdefault(key, []).append(position)
    candidates = {
        (first, second)
        for group in groups.values()
        for at, first in enumerate(group, 1)
        for second in group[at : at + _PARTNERS]
    }
    return sorted((a, b) for a, b in candidates if 2 * len(sets[a] & sets[b]) >= min(len(sets[a]), len(sets[b])))
