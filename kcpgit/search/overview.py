"""What a set of memories is about, in a few words."""

import posixpath
from collections import Counter
from typing import NamedTuple

from kcpgit.memory.citations import is_glob, split_citation
from kcpgit.memory.model import Memory
from kcpgit.search import analysis, lexicon
from kcpgit.search.catalog import Catalog

FEW = 8
"""Up to this many memories are better listed than summed up."""

_SAMPLE = 200
_SHORTEST_SUBJECT = 3
_NO_SUBJECTS = lexicon.ENGLISH | lexicon.SPANISH | lexicon.EVERYDAY


class Overview(NamedTuple):
    size: int
    memories: list[Memory]
    """All of them, the newest first, if they are `FEW`. Otherwise none, and the lists below are filled."""
    categories: list[tuple[str, int]]
    subjects: list[str]
    """The tags and the words of titles that several share, the commonest first."""
    folders: list[str]
    """Those that their `paths` cite, the commonest first."""


def of(catalog: Catalog, numbers: list[int]) -> Overview:
    """`numbers` are documents that a reader may see."""
    if len(numbers) <= FEW:
        return Overview(len(numbers), list(catalog.select(catalog.newest_first(numbers))), [], [], [])
    category = catalog.column("category")
    categories = Counter(category[number] for number in numbers)
    step = max(1, len(numbers) // _SAMPLE)
    sample = [catalog.memory(number) for number in numbers[::step]]
    return Overview(len(numbers), [], categories.most_common(), _subjects(sample), _folders(sample))


def _subjects(memories: list[Memory]) -> list[str]:
    counts: Counter[str] = Counter()
    for memory in memories:
        words = {word for word in analysis.words(memory.title) if _is_subject(word)}
        counts.update(sorted(words - set(memory.tags)))
        counts.update(dict.fromkeys(memory.tags, 2))  # Someone chose a tag, so one use of it is enough.
    subjects: dict[str, str] = {}
    for word, count in counts.most_common():
        if count > 1:
            subjects.setdefault(word.removesuffix("s"), word)
    return list(subjects.values())


def _is_subject(word: str) -> bool:
    if len(word) < _SHORTEST_SUBJECT or not word.isalpha():
        return False
    return word not in _NO_SUBJECTS and word.removesuffix("s") not in _NO_SUBJECTS


def _folders(memories: list[Memory]) -> list[str]:
    counts: Counter[str] = Counter()
    for memory in memories:
        counts.update(sorted({_folder_of(citation) for citation in memory.paths} - {""}))
    return [folder for folder, _ in counts.most_common()]


def _folder_of(citation: str) -> str:
    path, _ = split_citation(citation)
    if "." in posixpath.basename(path):
        path = posixpath.dirname(path)
    while is_glob(path):
        path = posixpath.dirname(path)
    return path
