"""Finding memories that repeat a text. The index narrows a store to a few memories, and only those are compared."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator

from kcpgit.memory import similarity
from kcpgit.memory.model import Memory
from kcpgit.search import analysis, query
from kcpgit.search.catalog import Catalog
from kcpgit.search.filters import Filters

_PROBED_WORDS = 16
_RAREST_WORDS = 6
_CANDIDATES = 6
_COMPARED_CHARACTERS = 2000
_SIGNATURE_WORDS = 4
_PARTNERS = 4
"""In a large group of memories with one signature, each is compared with this many that follow it."""


def same_as(catalog: Catalog, content: str) -> list[Memory]:
    numbers = catalog.where("fingerprint", similarity.fingerprint(content))
    return list(catalog.select(numbers, Filters(superseded=True)))


def look_alikes(catalog: Catalog, content: str) -> list[Memory]:
    """The memories that a reader could take for `content` though they differ, the closest first."""
    scores = query.bm25(query.parse(catalog, " ".join(_rarest_words(catalog, content)), guess=False))
    left_out = catalog.digests.union(catalog.where("fingerprint", similarity.fingerprint(content)))
    others = (number for number in query.best_first(catalog, scores) if number not in left_out)
    candidates = itertools.islice(others, _CANDIDATES)
    alike = [number for number in candidates if similarity.looks_alike(catalog.memory(number).content, content)]
    return sorted(catalog.select(alike), key=lambda memory: -similarity.similarity(memory.content, content))


def pairs(catalog: Catalog) -> list[tuple[Memory, Memory]]:
    """Memories that look alike, the older one first."""
    oldest_first = reversed(catalog.newest_first(catalog.where("kind", "memory")))
    numbers = list(catalog.current(oldest_first, Filters()))
    texts = [catalog.memory(number).content for number in numbers]
    positions = alike_positions(texts)
    return [(catalog.labelled(numbers[first]), catalog.labelled(numbers[second])) for first, second in positions]


def alike_positions(texts: list[str]) -> list[tuple[int, int]]:
    return [
        (first, second)
        for first, second in _likely_pairs(texts)
        if texts[first] == texts[second] or similarity.looks_alike(texts[first], texts[second])
    ]


def _rarest_words(catalog: Catalog, content: str) -> list[str]:
    """Of the text's longest words, those that the fewest memories share."""
    holders = {}
    for word in sorted(query.keywords(content), key=len, reverse=True)[:_PROBED_WORDS]:
        holders[word] = sum(part.frequency(term) for part in catalog.parts for term in catalog.terms_for(word))
    shared = [word for word, count in holders.items() if count]
    return sorted(shared, key=holders.__getitem__)[:_RAREST_WORDS]


def _likely_pairs(texts: list[str]) -> Iterator[tuple[int, int]]:
    """The positions of texts that agree in two of their rarest shared words, and in half of all their words."""
    words = [set(analysis.words(text[:_COMPARED_CHARACTERS])) for text in texts]
    counts = Counter(itertools.chain.from_iterable(words))
    groups = defaultdict(list)
    for position, own in enumerate(words):
        shared = sorted((counts[word], word) for word in own if counts[word] > 1)[:_SIGNATURE_WORDS]
        if len(shared) == 1:
            groups[tuple(shared)].append(position)
        for signature in itertools.combinations(shared, 2):
            groups[signature].append(position)
    candidates: set[tuple[int, int]] = set()
    for group in groups.values():
        for at, first in enumerate(group, 1):
            candidates.update((first, second) for second in group[at : at + _PARTNERS])
    for first, second in sorted(candidates):
        if 2 * len(words[first] & words[second]) >= min(len(words[first]), len(words[second])):
            yield first, second
