"""The commits that may bear on a prompt."""

import contextlib
from collections.abc import Iterator

from kcpgit.errors import KcpgitError
from kcpgit.history import passages
from kcpgit.history.commits import database as commit_database
from kcpgit.history.commits import messages, reverts, search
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
            body = messages.prose(commit.body)
            if not judge.may_matter(commit.subject, body):
                continue
            revert = reverts.revert_of(index, commit)
            passage = passages.best(body, judge.words_in(body))
            says_why = passage or revert or passages.gives_a_reason(commit.subject)
            precedent = Precedent(commit.id, commit.ts, passage, commit, revert)
            if says_why and (candidate := judge.candidate(precedent, commit.subject, body)):
                yield candidate


def holding_all(checkout: Checkout, question: str) -> list[Precedent]:
    """The best two commits that have every keyword of a question, however few those are."""
    found = []
    with contextlib.suppress(KcpgitError, OSError), commit_database.opened(checkout, timeout=0.2) as index:
        for commit in search.holding_all(index, question, limit=2):
            passage = passages.best(messages.prose(commit.body), question.split())
            found.append(Precedent(commit.id, commit.ts, passage, commit, reverts.revert_of(index, commit)))
    return found
