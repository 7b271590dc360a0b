"""The commits that may bear on a prompt."""

import contextlib
from collections.abc import Iterator

from kcpgit.errors import KcpgitError
from kcpgit.history import passages
from kcpgit.history.commits import database as commit_database
from kcpgit.history.commits import messages, reverts, search, squashes
from kcpgit.history.commits.database import Commit
from kcpgit.history.precedents import lookup
from kcpgit.history.precedents.judge import Candidate, Judge, Precedent
from kcpgit.places import Checkout

_BEST_COMMITS = f"""
    SELECT number FROM words JOIN commits ON number = words.rowid WHERE words MATCH ? AND in_history
    ORDER BY bm25(words, 2, 1), number DESC LIMIT {lookup.CANDIDATES}
"""


def candidates(checkout: Checkout, words: list[str]) -> Iterator[Candidate]:
    """A commit that only says what it did is no candidate: the code says that."""
    with commit_database.opened(checkout, timeout=0.2) as index:
        postings = lookup.postings(index.connection, words)
        judge = Judge(postings, index.column("SELECT coalesce(max(number), 0) FROM commits")[0])
        for commit in index.numbered(index.column(_BEST_COMMITS, lookup.any_of_the_rarest(postings))):
            if not judge.may_matter(commit.subject, commit.body):
                continue
            weighed = _candidates_in(commit, reverts.revert_of(index, commit), judge)
            if best := max(weighed, key=lambda candidate: candidate.evidence, default=None):
                yield best


def _candidates_in(commit: Commit, revert: Commit | None, judge: Judge) -> Iterator[Candidate]:
    """Its own explanation, and each further commit that was squashed into it."""
    explanation = messages.explanation(commit.subject, commit.body)
    passage = _passage_that_says_why(commit.subject, explanation, judge)
    if passage or revert or passages.gives_a_reason(commit.subject):
        precedent = Precedent(commit.id, commit.ts, passage, commit, revert)
        if candidate := judge.candidate(precedent, commit.subject, explanation):
            yield candidate

    for part in squashes.parts(commit.subject, commit.body)[1:]:
        explanation = messages.prose(part.body)
        if passage := _passage_that_says_why(part.subject, explanation, judge):
            precedent = Precedent(commit.id, commit.ts, f"{part.subject}. {passage}", commit, revert)
            if candidate := judge.candidate(precedent, part.subject, explanation):
                yield candidate


def _passage_that_says_why(subject: str, explanation: str, judge: Judge) -> str:
    """Where a message lists new work, only a sentence that gives a reason counts. Any other is taken to explain."""
    if messages.lists_new_work(subject, explanation):
        reasons = filter(passages.gives_a_reason, passages.sentences_of(explanation))
        explanation = " ".join(reasons)
        if not judge.words_in(explanation):
            return ""
    return passages.best(explanation, judge.words_in(explanation))


def holding_all(checkout: Checkout, question: str) -> list[Precedent]:
    """The best two commits that have every keyword of a question, however few those are."""
    found = []
    with contextlib.suppress(KcpgitError, OSError), commit_database.opened(checkout, timeout=0.2) as index:
        for commit in search.holding_all(index, question, limit=2):
            passage = messages.passage(commit.subject, commit.body, question.split())
            found.append(Precedent(commit.id, commit.ts, passage, commit, reverts.revert_of(index, commit)))
    return found
