"""Asking the agent to save a lesson, in one line, at the moment when it has been learned."""

import os

from kcpgit import hosts
from kcpgit.history import categories, event_log, event_reader, statement_subjects
from kcpgit.history.digests.small_talk import subject_words
from kcpgit.history.event_reader import Logged, of_category
from kcpgit.history.lessons import HardWonFix
from kcpgit.history.wording import code, one_line
from kcpgit.hooks.call import Call

_MOST_IN_A_SESSION = 2
_HOW = "save it with memory_add (or `kcpgit add`)"


def about_a_fix(call: Call, fix: HardWonFix, log: list[Logged]) -> None:
    attempt = fix.attempt
    if call.store.triggered_by(attempt.symptoms) or not _can_write(call, log):
        return
    how_long = f"{fix.times_failed} failures" if fix.times_failed > 1 else f"{attempt.calls} steps"
    evidence = f"{code(fix.passing_run, 80)} passes after {how_long}"
    question = f"If the cause would surprise a teammate, {_HOW}"
    if trigger := attempt.trigger:
        question += f", with the trigger {code(trigger)}"
    elif attempt.error:
        evidence += f" ({code(attempt.error, 80)})"
    _ask(call, f"{attempt.run.name} {trigger}", f"{evidence}. {question}")


def about_a_statement(call: Call, statement: str) -> None:
    if not (call.event.session and call.capture.wants("lesson")) or _is_saved(call, statement):
        return
    if _can_write(call, event_reader.of_session(call.checkout, call.event.session, event_log.SEGMENT_BYTES)):
        question = f'the user said "{one_line(statement, 140)}" If that holds beyond this task, {_HOW}'
        _ask(call, " ".join(sorted(subject_words(statement))), question)


def _ask(call: Call, subject: str, question: str) -> None:
    """Ask at most once for each subject, and only a few times in a session, its subagents included."""
    claimant = os.urandom(4).hex()
    if not call.session.claim(f"lesson about {subject}:", claimant):
        return
    if any(call.session.claim(f"lesson:{number}", claimant) for number in range(_MOST_IN_A_SESSION)):
        call.tell(f"kcpgit: {question}; otherwise carry on.")
        call.capture.lesson(question)


def _is_saved(call: Call, statement: str) -> bool:
    if not statement_subjects.subject_of(statement):
        return True  # There is nothing to save.
    return any(statement_subjects.is_said_by(memory, statement) for memory in call.store.search(statement, 5))


def _can_write(call: Call, log: list[Logged]) -> bool:
    """An agent that the project does not define, such as a host's own explorer, must have been seen to write."""
    event = call.event
    host = hosts.load(call.host)
    if event.is_planning or call.checkout is None:
        return False
    if not event.agent_id and event.agent in ("", host.default_agent):
        return True
    if definition := host.agents().named(call.checkout, event.agent):
        return host.agents().can_write(definition)
    return any(edit["agent"] == event.agent for edit in of_category(log, *categories.FILE_CHANGES))
