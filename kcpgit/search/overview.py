"""What a set of memories is about, in a few words."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from kcpgit.memory.citations import is_glob, split_citation
from kcpgit.memory.model import Memory
from kcpgit.search import lexicon
from kcpgit.search.catalog import Catalog

FEW = 8
"""Up to this many memories are better listed than summed up."""

_SAMPLE = 100
_WORD = re.compile(r"[^\W\d_]{3,}")
_KINDS_OF_NOTE = "context convention decision fact feedback finding implementation memory note overview pattern summary"
_NO_SUBJECTS = lexicon.STOP_WORDS | lexicon.EVERYDAY | set(_KINDS_OF_NOTE.split())


class Overview(NamedTuple):
    size: int
    memories: list[Memory]
    """All of them, the newest first, if they are `FEW`. Otherwise none, and the lists below are filled."""
    categories: list[tuple[str, int]]
    subjects: list[str]
    """Tags and words of titles: those that many share first, then one for each memory that shares none."""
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
    subjects_of_each = [_subjects_of(memory) for memory in memories]
    counts = Counter(subject for subjects in subjects_of_each for subject in subjects)
    chosen = [subject for subject, count in counts.most_common() if count > 1]
    for subjects in subjects_of_each:
        if set(subjects).isdisjoint(chosen):
            chosen += subjects[:1]
    without_plurals: dict[str, str] = {}
    for subject in chosen:
        without_plurals.setdefault(subject.removesuffix("s"), subject)
    return list(without_plurals.values())


def _subjects_of(memory: Memory) -> list[str]:
    words = [word for word in _WORD.findall(memory.title.lower()) if _is_subject(word)]
    return list(dict.fromkeys([*memory.tags, *words]))


def _is_subject(word: str) -> bool:
    plain = word.translate(lexicon.WITHOUT_ACCENTS)
    return plain not in _NO_SUBJECTS and plain.removesuffix("s") not in _NO_SUBJECTS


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
