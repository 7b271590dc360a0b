"""`history search --kind commit`: commits ranked by their words, their files and their age."""

import heapq
import math
import os
import re
from collections import defaultdict
from collections.abc import Sequence

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.history.commits import messages, reverts
from kcpgit.history.commits.database import Commit, CommitIndex
from kcpgit.history.index import query
from kcpgit.history.index.database import Record, storable
from kcpgit.memory.dates import parse_bound
from kcpgit.places import Checkout

_CANDIDATES = 1000
_LISTED_FILES = 10
# `benchmarks.precedents` measures these. They were chosen on curl.
_FILES_WEIGHT = 0.7
_AGE_THAT_HALVES_THE_BOOST = 4 * 365 * 24 * 3600
_EXPLANATION_BOOST = 0.8
_FULL_EXPLANATION = 2000
"""In characters."""

_TS = "strftime('%Y-%m-%dT%H:%M:%SZ', time, 'unixepoch')"
_IS_WANTED = f"in_history AND noise = '' AND {_TS} >= :since AND {_TS} < :before"
_BY_WORDS = f"""
    SELECT number, -bm25(words, 2, 1) AS score FROM words JOIN commits ON number = words.rowid
    WHERE words MATCH :expression AND {_IS_WANTED} ORDER BY score DESC, number DESC LIMIT {_CANDIDATES}
"""


def search(
    index: CommitIndex,
    question: str,
    paths: Sequence[str] = (),
    limit: int = 10,
    since: str | None = None,
    before: str | None = None,
) -> list[Record]:
    """The best matches. A commit needs a word of the question, or one of `paths`, which are files or folders."""
    period = {"since": parse_bound(since) if since else "", "before": parse_bound(before) if before else "9999"}
    matches = _by_files(index, paths)
    for number, score in _by_words(index, question, period).items():
        matches[number] += score

    numbers = ", ".join(map(str, matches))
    statement = f"SELECT number, time, length(body) FROM commits WHERE number IN ({numbers}) AND {_IS_WANTED}"
    rows = index.connection.execute(statement, period).fetchall()
    newest = max((time for _, time, _ in rows), default=0)
    scores = {number: matches[number] * _boost(newest - time, length) for number, time, length in rows}
    best = index.numbered(heapq.nlargest(limit, scores, key=lambda number: (scores[number], number)))
    best.sort(key=lambda commit: -scores[commit.number])
    return [describe(index, commit, re.findall(r"\w{3,}", question)) for commit in best]


def holding_all(index: CommitIndex, question: str, limit: int) -> list[Commit]:
    """The best few of the commits that have every keyword of the question."""
    expression = query.all_of(question)
    if not expression:
        return []
    rows = index.connection.execute(_BY_WORDS, {"expression": expression, "since": "", "before": "9999"})
    return index.numbered(number for number, _ in rows.fetchmany(limit))


def path_in(checkout: Checkout, path: str) -> str:
    """A path that is absolute or starts at the repository's root, as git spells it."""
    folder, name = os.path.split(os.path.normpath(os.path.join(checkout.root, path.replace("\0", ""))))
    whole = os.path.join(os.path.realpath(folder), name)  # A file that is a symlink has a history of its own.
    if not whole.startswith(os.path.join(checkout.root, "")):
        raise KcpgitError(f"{path} is not inside this repository; name one of its files or folders.")
    return storable(os.path.relpath(whole, checkout.root).replace(os.sep, "/"))


def named(index: CommitIndex, name: str) -> Commit:
    """The commit whose hash starts with `name`."""
    found = index.with_prefix(name) if messages.may_be_hash(name) else []
    if not found:
        raise NotFoundError(f"Nothing in the history has the id {name!r}; `kcpgit history search` gives ids.")
    if len(found) > 1:
        raise KcpgitError(f"Several commits have an id that starts with {name!r}; give more of it.")
    return found[0]


def describe(index: CommitIndex, commit: Commit, words: Sequence[str] = ()) -> Record:
    """A commit for JSON. Its `snippet` is the passage with the most of `words`, or with its reason."""
    record = {
        "id": commit.id,
        "ts": commit.ts,
        "kind": "commit",
        "title": commit.subject,
        "author": commit.author,
        "snippet": messages.passage(commit.subject, commit.body, words),
        "files": index.files_of(commit)[:_LISTED_FILES],
        "file_count": commit.file_count,
        "reverts": [target.id for target in reverts.reverted_by(index, commit)],
        "reverted_by": None,
    }
    if revert := reverts.revert_of(index, commit):
        reason = messages.reason(revert.subject, revert.body)
        record["reverted_by"] = {"id": revert.id, "ts": revert.ts, "reason": reason}
    return record


def _by_words(index: CommitIndex, question: str, period: dict[str, str]) -> dict[int, float]:
    """BM25, as a share of the best. An identifier counts whole and in its parts, unless it is in quotes."""
    parts = re.sub(r'"[^"]+"|[\W_]', " ", question)
    expression = query.any_of(f"{question} {parts}")
    if not expression:
        return {}
    scores = dict(index.connection.execute(_BY_WORDS, period | {"expression": expression}))
    best = max(scores.values(), default=1)
    return {number: score / best for number, score in scores.items()}


def _by_files(index: CommitIndex, paths: Sequence[str]) -> defaultdict[int, float]:
    """Each commit's share of the paths. One that few commits have changed counts for more."""
    changing = [numbers for path in set(paths) if (numbers := index.changing(path))]
    total = index.column("SELECT max(number) FROM commits")[0]
    rarities = [math.log((total + 1) / len(numbers)) for numbers in changing]
    shares: defaultdict[int, float] = defaultdict(float)
    for numbers, rarity in zip(changing, rarities, strict=True):
        share = _FILES_WEIGHT * rarity / sum(rarities)
        for number in numbers:
            shares[number] += share
    return shares


def _boost(age: int, body_length: int) -> float:
    """BM25 marks a long message down, yet the commit that explains itself at length is more often the one wanted."""
    recency = _AGE_THAT_HALVES_THE_BOOST / (_AGE_THAT_HALVES_THE_BOOST + age)
    explanation = min(1, math.log(1 + 19 * body_length / _FULL_EXPLANATION, 20))
    return (1 + recency) * (1 + _EXPLANATION_BOOST * explanation)
