"""Suggestions from the sessions in the history index: repeated corrections, recurring errors and hard-won fixes."""

import os
import re
from collections.abc import Iterator

from kcpgit.history import fixes, lessons, recurring, statement_subjects, triggers
from kcpgit.history.failures import signature
from kcpgit.history.index import database
from kcpgit.history.statements import lasting_statement
from kcpgit.history.suggestions.suggestion import MOST_PATHS, Evidence, Suggestion, SuggestionKind, id_for
from kcpgit.history.wording import code, one_line
from kcpgit.places import Checkout

_MOST_ERRORS = 30
_FAILURES_OF_A_STRUGGLE = 3
_WRONG_PATH = re.compile(r"\bcd:|can't open file|cannot change to")
"""An agent that has lost track of its folder says nothing about the project."""

# A prompt that is both in a transcript and in the event log counts once.
_PROMPTS = """
    SELECT entries.id, ts, text FROM entries JOIN sessions ON sessions.id = session
    WHERE category = 'prompt' AND entries.parent = '' AND entries.here AND (event = '') = transcribed
    ORDER BY ts DESC, number DESC LIMIT 5000
"""
_SESSIONS_WITH_FAILURES = f"""
    SELECT root FROM entries WHERE signature != '' AND here AND root != ''
    GROUP BY root HAVING count(*) >= {_FAILURES_OF_A_STRUGGLE} ORDER BY max(ts) DESC LIMIT 30
"""


def suggestions(checkout: Checkout) -> Iterator[Suggestion]:
    with database.opened(checkout) as history:
        prompts = history.select(_PROMPTS)[::-1]
        sessions = [row["root"] for row in history.select(_SESSIONS_WITH_FAILURES)]
    yield from _corrections(prompts)
    yield from _recurring_errors(checkout)
    for session in sessions:
        yield from _hard_won_fixes(checkout, session)


def _corrections(prompts: list[database.Record]) -> Iterator[Suggestion]:
    """The user's last wording is the one suggested."""
    groups: list[tuple[set[str], list[Evidence]]] = []
    for prompt in prompts:
        statement = lasting_statement(prompt["text"])
        if not (words := statement_subjects.subject_of(statement)):
            continue
        said = next((said for subject, said in groups if _is_same_subject(words, subject)), [])
        if not said:
            groups.append((words, said))
        said.append(Evidence("session", prompt["id"], prompt["ts"], statement))
    for subject, said in groups:
        if len(said) > 1:
            id = id_for(SuggestionKind.CORRECTION, " ".join(sorted(subject)))
            yield Suggestion(id, SuggestionKind.CORRECTION, one_line(said[-1].text, 120), said[-1].text, said)


def _is_same_subject(ours: set[str], theirs: set[str]) -> bool:
    """They share most words of the shorter, and a fair part of the longer."""
    shared = len(ours & theirs)
    shorter, longer = sorted([len(ours), len(theirs)])
    return shared > shorter / 2 and shared >= longer / 4


def _recurring_errors(checkout: Checkout) -> Iterator[Suggestion]:
    for problem in recurring.problems(checkout, _MOST_ERRORS):
        paths = _in_checkout(checkout, problem.files)
        was_in_scratch_files = problem.files and not paths
        if was_in_scratch_files or _WRONG_PATH.search(problem.error):
            continue
        trigger = triggers.from_error(problem.error)
        summary = f"{code(problem.cmd, 80)} failed with {code(problem.error)}. {problem.sessions} sessions met this."
        if problem.fix:
            summary += f" Observed, not established: it passed after {problem.fix}."
        evidence = [_failure(seen, seen["session"]) for seen in reversed(problem.sightings)]
        id = id_for(SuggestionKind.RECURRING_ERROR, signature(problem.error))
        yield Suggestion(id, SuggestionKind.RECURRING_ERROR, trigger, summary, evidence, paths, [trigger])


def _hard_won_fixes(checkout: Checkout, session: str) -> Iterator[Suggestion]:
    calls = recurring.indexed_calls(checkout, session)
    passes = {calls.index(attempt.passed) for attempt in fixes.attempts(calls) if attempt.passed}
    for position in sorted(passes):
        fix = lessons.hard_won_fix(calls[: position + 1])
        if fix is None or fix.attempt.times_failed < _FAILURES_OF_A_STRUGGLE:
            continue
        attempt = fix.attempt
        if trigger := triggers.from_error(attempt.error):
            summary = (
                f"{code(attempt.failure['cmd'], 80)} failed {attempt.times_failed} times with {code(attempt.error)}."
                f" Observed, not established: it passed after {attempt.remedy()}."
            )
            id = id_for(SuggestionKind.HARD_FIX, signature(attempt.error))
            evidence = [_failure(attempt.failure, session)]
            paths = _in_checkout(checkout, attempt.files)
            yield Suggestion(id, SuggestionKind.HARD_FIX, trigger, summary, evidence, paths, [trigger])


def _failure(event: database.Record, session: str) -> Evidence:
    return Evidence("session", session, event["ts"], one_line(event.get("cmd", ""), 120))


def _in_checkout(checkout: Checkout, paths: list[str]) -> list[str]:
    relative = [path for path in paths if not os.path.isabs(path)]
    return [path for path in relative if os.path.exists(os.path.join(checkout.root, path))][:MOST_PATHS]
