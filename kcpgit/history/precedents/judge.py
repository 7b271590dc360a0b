"""Weighing a commit or a message against a prompt: by `search.relevance`, and by the passage that would be shown."""

import re
from collections import Counter
from typing import NamedTuple

from kcpgit.history.commits.database import Commit
from kcpgit.history.wording import folded
from kcpgit.search import analysis, lexicon, relevance

_BEYOND_CHANCE = 1.2
"""The least worth of the words that a passage shares with the prompt. At 1, some text holds them all by chance."""
_FAR_BEYOND_CHANCE = 2.5
_LOWER_BAR = 0.7 * relevance.BAR
"""For a passage whose words are worth that much. A long bug report has many words that no short message repeats."""
_ERROR_CODE = re.compile(r"\b(?:error|errno|code|status|http|returns?)\W{1,3}(\d{3,5})\b")
"""No other number says what a text is about."""


class Precedent(NamedTuple):
    id: str
    """A commit's hash, or the id of an entry of the history."""
    ts: str
    passage: str
    commit: Commit | None = None
    revert: Commit | None = None
    """The commit that took it back."""
    session: str = ""
    is_by_user: bool = False


class Candidate(NamedTuple):
    precedent: Precedent
    evidence: float
    bar: float
    """The evidence that it needs."""
    worths: dict[str, float]
    """Of the prompt's words that its title and its passage hold."""

    @property
    def order(self) -> tuple[str, int]:
        return self.precedent.ts, self.precedent.commit.number if self.precedent.commit else 0


class Judge:
    """Weighs texts against the words of one prompt, by how common each word is."""

    def __init__(self, holders: dict[str, int], size: int) -> None:
        """`holders` says for each word how many of the `size` commits or sessions have it."""
        self._holders = holders
        self._size = size
        self._by_stem = {_stem(word): word for word in holders}
        self._beginnings = {word[:2] for word in holders}

    def words_in(self, text: str) -> dict[str, int]:
        """How often `text` has each word of the prompt."""
        # Stemming is slow, and a stem starts as its word does.
        alike = [word for word in analysis.words(text) if word[:2] in self._beginnings]
        return Counter(self._by_stem[stem] for stem in map(_stem, alike) if stem in self._by_stem)

    def may_matter(self, title: str, text: str) -> bool:
        """A quick test, before a passage is chosen."""
        return sum(self._worths(f"{title}\n{text}").values()) >= _BEYOND_CHANCE

    def candidate(self, precedent: Precedent, title: str, text: str) -> Candidate | None:
        """None unless the passage that would be shown has enough of the words. A title counts twice."""
        worths = self._worths(f"{title}\n{precedent.passage}")
        shown = sum(worths.values())
        if shown < _BEYOND_CHANCE:
            return None
        whole = f"{title}\n{title}\n{text}"
        counts = self.words_in(whole)
        words = [relevance.Occurrences(holders, {0: counts.get(word, 0)}) for word, holders in self._holders.items()]
        length = sum(word not in lexicon.ENGLISH for word in analysis.words(whole))
        evidence = relevance.evidence(words, self._size, lambda _: length)[0]
        bar = _LOWER_BAR if shown >= _FAR_BEYOND_CHANCE else relevance.BAR
        return Candidate(precedent, evidence, bar, worths)

    def _worths(self, text: str) -> dict[str, float]:
        return {word: relevance.worth(self._holders[word], self._size) for word in self.words_in(text)}


def distinct_words(text: str) -> list[str]:
    """Each subject word once, as SQLite splits words. Otherwise `SQLite` would match as `sqlite`, `sq` and `lite`."""
    tokens = set(re.findall(r"[^\W_]+", folded(text)))
    by_stem: dict[str, str] = {}
    for word in [*relevance.subject_words(text), *_ERROR_CODE.findall(folded(text))]:
        if word in tokens or analysis.is_unspaced(word):
            by_stem.setdefault(_stem(word), word)
    return list(by_stem.values())


def _stem(word: str) -> str:
    """In English, as SQLite stems."""
    return analysis.term(word, spanish=False)
