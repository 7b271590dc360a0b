"""What `tidy` needs from the text of every memory. It is kept between runs, so only what changed is read again."""

import itertools
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from kcpgit import cache
from kcpgit.memory.model import Memory
from kcpgit.places import Checkout
from kcpgit.progress import Progress
from kcpgit.search import duplicates
from kcpgit.search.catalog import Catalog
from kcpgit.search.document import text_of
from kcpgit.staleness import mentions
from kcpgit.tidy import likeness, stances, todos
from kcpgit.tidy.likeness import Comparison, Relation
from kcpgit.tidy.stances import Stance

_CACHE = "tidy-survey"
_MOST_LOOKED_UP = 200
"""With more changes than this, it is quicker to compare the whole store."""


class Traits(NamedTuple):
    text_key: bytes
    words: tuple[str, ...]
    """The identifiers, flags and commands that it names."""
    file_names: tuple[str, ...]
    stances: tuple[Stance, ...]
    is_checkbox: bool


class Survey(NamedTuple):
    traits: dict[str, Traits]
    """By id."""
    alike: dict[tuple[str, str], Comparison]


def unsurveyed(checkout: Checkout, catalog: Catalog, numbers: dict[str, int]) -> int:
    """How many memories `take` would have to read."""
    return len(_changed(_last(checkout), catalog, numbers))


def take(checkout: Checkout, catalog: Catalog, numbers: dict[str, int], progress: Progress) -> Survey:
    """`numbers` has the memories to survey: each one's id, and its number in `catalog`."""
    last = _last(checkout)
    changed = _changed(last, catalog, numbers)
    unchanged = numbers.keys() - set(changed)
    survey = Survey(
        traits={id: traits for id, traits in last.traits.items() if id in unchanged},
        alike={pair: comparison for pair, comparison in last.alike.items() if unchanged.issuperset(pair)},
    )
    if not changed:
        return survey
    for id in progress(changed, len(changed), "Reading memories"):
        survey.traits[id] = _traits(catalog.memory(numbers[id]), catalog.column("text_key")[numbers[id]])
    for first, second in _look_alikes(catalog, numbers, changed):
        texts = [text_of(catalog.memory(numbers[id])) for id in (first, second)]
        if comparison := likeness.compare(*texts):
            survey.alike[first, second] = comparison
    cache.get(checkout, _CACHE, lambda sources: _as_plain_data(survey), again=True)
    return survey


def _changed(last: Survey, catalog: Catalog, numbers: dict[str, int]) -> list[str]:
    keys = catalog.column("text_key")
    return [id for id, number in numbers.items() if id not in last.traits or last.traits[id].text_key != keys[number]]


def _traits(memory: Memory, text_key: bytes) -> Traits:
    named = list(mentions.mentions_in(memory))
    return Traits(
        text_key,
        words=tuple({mention.word for mention in named if mention.word}),
        file_names=tuple({posixpath.basename(mention.name) for mention in named if not mention.word}),
        stances=tuple(stances.stances_of(memory)),
        is_checkbox=todos.is_checkbox(memory),
    )


def _look_alikes(catalog: Catalog, numbers: dict[str, int], changed: list[str]) -> set[tuple[str, str]]:
    """Pairs of ids, each in alphabetical order."""
    if len(changed) > _MOST_LOOKED_UP or len(numbers) <= _MOST_LOOKED_UP:
        ids = sorted(numbers)
        texts = [catalog.memory(numbers[id]).content for id in ids]
        return {(ids[first], ids[second]) for first, second in duplicates.alike_positions(texts)}
    pairs = itertools.chain.from_iterable(_look_alikes_of(catalog, catalog.memory(numbers[id])) for id in changed)
    return {(min(pair), max(pair)) for pair in pairs if pair[1] in numbers}


def _look_alikes_of(catalog: Catalog, memory: Memory) -> Iterator[tuple[str, str]]:
    for other in duplicates.same_as(catalog, memory.content) + duplicates.look_alikes(catalog, memory.content):
        if other.id != memory.id:
            yield memory.id, other.id


def _as_plain_data(survey: Survey) -> object:
    traits = {id: (*traits[:3], tuple(map(tuple, traits.stances)), traits[4]) for id, traits in survey.traits.items()}
    alike = {pair: (comparison.relation.value, *comparison[1:]) for pair, comparison in survey.alike.items()}
    return traits, alike


def _last(checkout: Checkout) -> Survey:
    survey = Survey({}, {})
    traits, alike = cache.last(checkout, _CACHE) or ({}, {})
    for id, (text_key, words, file_names, taken, is_checkbox) in traits.items():
        survey.traits[id] = Traits(text_key, words, file_names, tuple(map(Stance._make, taken)), is_checkbox)
    for pair, (relation, old_words, new_words) in alike.items():
        survey.alike[pair] = Comparison(Relation(relation), old_words, new_words)
    return survey
