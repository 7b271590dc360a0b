"""After a command that may have failed, or that may have ended a failure: known fixes, and lessons."""

from typing import TYPE_CHECKING

from kcpgit.history import command_lines, event_log, event_reader, failures, lessons, recurring, triggers
from kcpgit.hooks import fail_open, precedents
from kcpgit.hooks.call import Call

if TYPE_CHECKING:
    from kcpgit.memory.model import Memory

_RECENT_EVENTS = 300


def after_command(call: Call) -> None:
    event = call.event
    has_failed = failures.has_failed(event.command, event.output, event.exit_code)
    if has_failed or failures.is_in_doubt(event.command, event.output, event.exit_code):
        memories = _recall_by_triggers(call)
        gave_a_digest = any(memory.kind == "session" for memory in memories)
        if has_failed and not gave_a_digest:
            _recall_last_fix(call)
            with fail_open():
                precedents.about_error(call, triggers.from_error(failures.error_line(event.output)), memories)
    if not (event.session and command_lines.runs(event.command) and call.capture.wants("lesson")):
        return
    log = event_reader.of_session(call.checkout, event.session, event_log.SEGMENT_BYTES)[-_RECENT_EVENTS:]
    call.session.await_words(lessons.awaited_words(log))
    if not has_failed and (fix := lessons.hard_won_fix(log)):
        from kcpgit.hooks import ask_to_save  # It loads the store, which most commands do without.

        ask_to_save.about_a_fix(call, fix, log)


def _recall_by_triggers(call: Call) -> "list[Memory]":
    """Returns the memories for this error."""
    output = call.event.output
    memories = []
    with fail_open():
        if call.triggers.may_be_triggered(output):
            memories = call.store.triggered_by(output)
    if memories:
        fired = {trigger for memory in memories for trigger in memory.triggers if triggers.occurs_in(trigger, output)}
        call.recall(memories, "Known about this error", why="error", about="\n".join(sorted(fired)))
    return memories


def _recall_last_fix(call: Call) -> None:
    """Tell what ended this error last time. The local history has that even where no digest was written."""
    if fix := recurring.last_fix(call.checkout, call.event.output, call.event.session):
        call.tell_once(fix, f"kcpgit: {fix}")
