"""What users and agents said in earlier sessions that may bear on a prompt."""

import re
from collections.abc import Collection, Iterator

from kcpgit.history import passages, prompts, statements
from kcpgit.history.index import database, query
from kcpgit.history.precedents import lookup
from kcpgit.history.precedents.judge import Candidate, Judge, Precedent
from kcpgit.history.wording import folded
from kcpgit.places import Checkout

_MOST_POSTINGS_TO_LOOK_UP = 3000
"""A word with more is taken to be said in every session."""
_SESSIONS_ON_ONE_MATTER = 6
_LONGEST_MESSAGE = 4000
_LONGEST_QUESTION = 500
"""A short question is judged together with its answer, which need not repeat its words."""

_FORBIDS = re.compile(r"(?:^|[.,:;] )(?:don't|do not|never|we (?:won't|can't|must)|nunca)\b")
_NARRATES = re.compile(r"\b(?:let me|let's|i'll|i will|i need to|voy a|dejame)\b|\?")

_IS_SAID = "(category IN ('message', 'turn_end') OR category = 'prompt' AND parent = '')"
_SESSIONS_SAYING = f"""
    SELECT count(DISTINCT root) FROM words JOIN entries ON number = words.rowid WHERE words MATCH ? AND {_IS_SAID}
"""
_BEST_MESSAGES = f"""
    SELECT id, ts, root, category, substr(entries.text, 1, {_LONGEST_MESSAGE}) AS text
    FROM words JOIN entries ON number = words.rowid
    WHERE words MATCH ? AND here AND root != ? AND {_IS_SAID}
    ORDER BY bm25(words), number DESC LIMIT {lookup.CANDIDATES}
"""
_ANSWER = f"""
    SELECT id, ts, root, category, substr(text, 1, {_LONGEST_MESSAGE}) AS text FROM entries
    WHERE session = ?1 AND category = 'message' AND ts >= ?2 AND ts < coalesce((
        SELECT min(ts) FROM entries WHERE session = ?1 AND category = 'prompt' AND event = '' AND ts > ?2
    ), '9999') ORDER BY ts DESC, number DESC LIMIT 1
"""


def candidates(checkout: Checkout, words: list[str], session: str) -> Iterator[Candidate]:
    """Only a passage with a reason or a decision counts. For a question that has neither, its answer is tried."""
    with database.opened(checkout, timeout=0.2) as history:
        postings = lookup.postings(history.connection, words)
        judge = _judge_by_sessions(history, postings)
        for entry in history.select(_BEST_MESSAGES, lookup.any_of_the_rarest(postings), session):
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
            precedent = Precedent(entry["id"], entry["ts"], passage, session=entry["root"], is_by_user=is_by_user)
            if passage and (candidate := judge.candidate(precedent, question, entry["text"])):
                yield candidate


def _judge_by_sessions(history: database.Database, postings: dict[str, int]) -> Judge:
    """A word is common if many sessions say it. Among all entries, most of which are output, any prose seems rare.

    One that most sessions say comes from a template or a habit, and does not count at all.
    """
    size = history.connection.execute("SELECT count(*) FROM sessions WHERE parent = ''").fetchone()[0]
    holders = {}
    for word, count in postings.items():
        if count > _MOST_POSTINGS_TO_LOOK_UP:
            continue
        sessions = history.connection.execute(_SESSIONS_SAYING, (query.quoted(word),)).fetchone()[0]
        if sessions <= max(size / 2, _SESSIONS_ON_ONE_MATTER):
            holders[word] = sessions
    return Judge(holders, size)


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
