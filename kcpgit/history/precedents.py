"""The earlier commits and conversations that clearly bear on a prompt or an error. Mostly none do.

SQLite picks a few candidates, and `search.relevance` judges them by the rule that it applies to memories.
"""

import contextlib
import os
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.history import passages, prompts, statements
from kcpgit.history.commits import database as commit_database
from kcpgit.history.commits import messages, reverts, search
from kcpgit.history.commits.database import Commit
from kcpgit.history.index import database, query
from kcpgit.history.wording import folded
from kcpgit.places import Checkout
from kcpgit.search import analysis, lexicon, relevance

_CANDIDATES = 20
_MOST_POSTINGS_TO_RANK = 10_000
_MOST_POSTINGS_TO_LOOK_UP = 3000
"""A word with more is taken to be said in every session."""
_SESSIONS_ON_ONE_MATTER = 6
_SECONDS_FOR_A_DATABASE = 1.0
_SQLITE_STEPS_PER_CHECK = 10_000
_LONGEST_PROMPT = 20_000
_LONGEST_MESSAGE = 4000
_LONGEST_QUESTION = 500
"""A short question is judged together with its answer, which need not repeat its words."""
_BEYOND_CHANCE = 1.2
"""The least worth of the words that a passage shares with the prompt. At 1, some text holds them all by chance."""
_FAR_BEYOND_CHANCE = 2.5
_LOWER_BAR = 0.7 * relevance.BAR
"""For a passage whose words are worth that much. A long bug report has many words that no short message repeats."""
_SAME_MATTER = 0.6
"""The share of that worth which a later text must repeat."""

_FORBIDS = re.compile(r"(?:^|[.,:;] )(?:don't|do not|never|we (?:won't|can't|must)|nunca)\b")
_NARRATES = re.compile(r"\b(?:let me|let's|i'll|i will|i need to|voy a|dejame)\b|\?")

_BEST_COMMITS = f"""
    SELECT number FROM words JOIN commits ON number = words.rowid WHERE words MATCH ? AND in_history
    ORDER BY bm25(words, 2, 1), number DESC LIMIT {_CANDIDATES}
"""
_IS_SAID = "(category IN ('message', 'turn_end') OR category = 'prompt' AND parent = '')"
_SESSIONS_SAYING = f"""
    SELECT count(DISTINCT root) FROM words JOIN entries ON number = words.rowid WHERE words MATCH ? AND {_IS_SAID}
"""
_BEST_MESSAGES = f"""
    SELECT id, ts, root, category, substr(entries.text, 1, {_LONGEST_MESSAGE}) AS text
    FROM words JOIN entries ON number = words.rowid
    WHERE words MATCH ? AND here AND root != ? AND {_IS_SAID}
    ORDER BY bm25(words), number DESC LIMIT {_CANDIDATES}
"""
_ANSWER = f"""
    SELECT id, ts, root, category, substr(text, 1, {_LONGEST_MESSAGE}) AS text FROM entries
    WHERE session = ?1 AND category = 'message' AND ts >= ?2 AND ts < coalesce((
        SELECT min(ts) FROM entries WHERE session = ?1 AND category = 'prompt' AND event = '' AND ts > ?2
    ), '9999') ORDER BY ts DESC, number DESC LIMIT 1
"""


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


class _Candidate(NamedTuple):
    precedent: Precedent
    evidence: float
    bar: float
    """The evidence that it needs."""
    worths: dict[str, float]
    """Of the prompt's words that it holds."""

    @property
    def order(self) -> tuple[str, int]:
        return self.precedent.ts, self.precedent.commit.number if self.precedent.commit else 0


def find(checkout: Checkout, text: str, session: str, *, with_commits: bool) -> list[Precedent]:
    """The best one. Before it comes the latest on the same matter, if that is another. `session` is left out."""
    words = _distinct_words(prompts.typed(text[:_LONGEST_PROMPT]))
    candidates: list[_Candidate] = []
    if words and with_commits:
        with contextlib.suppress(KcpgitError, OSError):  # Busy, damaged or too slow.
            candidates += _from_commits(checkout, words)
    if words and os.path.exists(database.path_of(checkout)):
        with contextlib.suppress(KcpgitError, OSError):
            candidates += _from_conversations(checkout, words, session)

    convincing = [candidate for candidate in candidates if candidate.evidence >= candidate.bar]
    if not convincing:
        return []
    best = max(convincing, key=lambda candidate: (candidate.evidence, candidate.order))
    later = [candidate for candidate in candidates if _is_later_word(candidate, best)]
    if not later:
        return [best.precedent]
    return [max(later, key=lambda candidate: candidate.order).precedent, best.precedent]


def commits_holding_all(checkout: Checkout, question: str) -> list[Precedent]:
    """The best two commits that have every keyword of a question, however few those are."""
    found = []
    with contextlib.suppress(KcpgitError, OSError), commit_database.opened(checkout, timeout=0.2) as index:
        for commit in search.holding_all(index, question, limit=2):
            passage = passages.best(messages.prose(commit.body), question.split())
            found.append(Precedent(commit.id, commit.ts, passage, commit, reverts.revert_of(index, commit)))
    return found


def _is_later_word(candidate: _Candidate, best: _Candidate) -> bool:
    ours, theirs = candidate.precedent, best.precedent
    if candidate.order <= best.order or ours.passage == theirs.passage:
        return False
    if theirs.revert and ours.id == theirs.revert.id:  # It is shown with the commit that it took back.
        return False
    shared = sum(worth for word, worth in best.worths.items() if word in candidate.worths)
    return shared >= _SAME_MATTER * sum(best.worths.values())


def _distinct_words(text: str) -> list[str]:
    """Each subject word once, as SQLite splits words. Otherwise `SQLite` would match as `sqlite`, `sq` and `lite`."""
    tokens = set(re.findall(r"[^\W_]+", folded(text)))
    by_stem: dict[str, str] = {}
    for word in relevance.subject_words(text):
        if word in tokens or analysis.is_unspaced(word):
            by_stem.setdefault(_stem(word), word)
    return list(by_stem.values())


def _stem(word: str) -> str:
    """In English, as SQLite stems."""
    return analysis.term(word, spanish=False)


def _from_commits(checkout: Checkout, words: list[str]) -> Iterator[_Candidate]:
    """A commit that only says what it did is no candidate: the code says that."""
    with commit_database.opened(checkout, timeout=0.2) as index:
        postings = _postings(index.connection, words)
        judge = _Judge(postings, index.column("SELECT coalesce(max(number), 0) FROM commits")[0])
        for commit in index.numbered(index.column(_BEST_COMMITS, _any_of_the_rarest(postings))):
            body = messages.prose(commit.body)
            if not judge.may_matter(commit.subject, body):
                continue
            revert = reverts.revert_of(index, commit)
            passage = passages.best(body, judge.words_in(body))
            if passage or revert or passages.gives_a_reason(commit.subject):
                precedent = Precedent(commit.id, commit.ts, passage, commit, revert)
                yield from judge.candidate(precedent, commit.subject, body)


def _from_conversations(checkout: Checkout, words: list[str], session: str) -> Iterator[_Candidate]:
    """Only a passage with a reason or a decision counts. For a question that has neither, its answer is tried."""
    with database.opened(checkout, timeout=0.2) as history:
        postings = _postings(history.connection, words)
        judge = _judge_by_sessions(history, postings)
        for entry in history.select(_BEST_MESSAGES, _any_of_the_rarest(postings), session):
            if not judge.may_matter("", entry["text"]):
                continue
            question = ""
            if entry["category"] == "prompt" and not _decision_in(entry["text"]):
                question = entry["text"] if len(entry["text"]) <= _LONGEST_QUESTION else ""
                entry = history.select_one(_ANSWER, entry["root"], entry["ts"]) or entry
            is_by_user = entry["category"] == "prompt"
            if is_by_user:
                passage = _decision_in(entry["text"])
            else:
                passage = _conclusion_in(entry["text"], judge.words_in(entry["text"]))
            if passage:
                precedent = Precedent(entry["id"], entry["ts"], passage, session=entry["root"], is_by_user=is_by_user)
                yield from judge.candidate(precedent, question, entry["text"])


def _judge_by_sessions(history: database.Database, postings: dict[str, int]) -> "_Judge":
    """A word is common if many sessions say it. Among all entries, most of which are output, any prose seems rare.

    One that most sessions say comes from a template or a habit, and does not count at all.
    """
    size = history.connection.execute("SELECT count(*) FROM sessions WHERE parent = ''").fetchone()[0]
    holders = {}
    for word in (word for word, count in postings.items() if count <= _MOST_POSTINGS_TO_LOOK_UP):
        sessions = history.connection.execute(_SESSIONS_SAYING, (query.quoted(word),)).fetchone()[0]
        if sessions <= max(size / 2, _SESSIONS_ON_ONE_MATTER):
            holders[word] = sessions
    return _Judge(holders, size)


def _postings(connection: sqlite3.Connection, words: list[str]) -> dict[str, int]:
    """How many rows have each word. This also starts the clock for all queries on the connection."""
    deadline = time.monotonic() + _SECONDS_FOR_A_DATABASE
    connection.set_progress_handler(lambda: time.monotonic() > deadline, _SQLITE_STEPS_PER_CHECK)
    count = "SELECT count(*) FROM words WHERE words MATCH ?"
    return {word: connection.execute(count, (query.quoted(word),)).fetchone()[0] for word in words}


def _any_of_the_rarest(postings: dict[str, int]) -> str:
    """An FTS5 query. Ranking takes time for each row that matches."""
    rarest = []
    total = 0
    for word, count in sorted(postings.items(), key=lambda item: item[1]):
        if total and total + count > _MOST_POSTINGS_TO_RANK:
            break
        rarest.append(query.quoted(word))
        total += count
    return " OR ".join(rarest)


def _decision_in(prompt: str) -> str:
    """From the sentence on in which the user decided something."""
    typed = prompts.typed(prompt)
    if statement := statements.lasting_statement(typed):
        return passages.opening(typed[max(0, typed.find(statement)) :])
    if len(typed) > _LONGEST_QUESTION or "?" in typed:
        return ""
    topic = prompts.topic(typed)
    is_explained = topic != "bug" and passages.gives_a_reason(typed)
    if topic == "decision" or is_explained or _FORBIDS.search(folded(typed)):
        return passages.opening(typed)
    return ""


def _conclusion_in(message: str, words: Collection[str]) -> str:
    """The passage in which an agent gave a reason, made a choice or found a fault; not one that says what is next."""
    passage = passages.reason_in(message, words) or passages.best(message, words)
    if passages.gives_a_reason(passage):
        return passage
    is_finding = prompts.topic(passage) == "decision" or passages.tells_of_trouble(passage)
    return passage if is_finding and not _NARRATES.search(folded(passage)) else ""


class _Judge:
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
        return sum(self._worths(f"{title}\n{text}").values()) >= _BEYOND_CHANCE

    def candidate(self, precedent: Precedent, title: str, text: str) -> Iterator[_Candidate]:
        """It is none unless the passage that would be shown has enough of the words. A title counts twice."""
        shown = sum(self._worths(f"{title}\n{precedent.passage}").values())
        if shown < _BEYOND_CHANCE:
            return
        whole = f"{title}\n{title}\n{text}"
        counts = self.words_in(whole)
        words = [relevance.Occurrences(holders, {0: counts.get(word, 0)}) for word, holders in self._holders.items()]
        length = sum(word not in lexicon.ENGLISH for word in analysis.words(whole))
        evidence = relevance.evidence(words, self._size, lambda _: length)[0]
        bar = _LOWER_BAR if shown >= _FAR_BEYOND_CHANCE else relevance.BAR
        yield _Candidate(precedent, evidence, bar, self._worths(whole))

    def _worths(self, text: str) -> dict[str, float]:
        return {word: relevance.worth(self._holders[word], self._size) for word in self.words_in(text)}
