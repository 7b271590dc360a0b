"""After a command that may have failed, or that may have ended a failure: known fixes, and lessons."""

from kcpgit.history import event_log, event_reader, failures, lessons, recurring, triggers
from kcpgit.hooks import fail_open
from kcpgit.hooks.call import Call

_RECENT_BYTES = event_log.SEGMENT_BYTES


def after_command(call: Call) -> None:
    event = call.event
    has_failed = failures.has_failed(event.command, event.output, event.exit_code)
    if has_failed:
        _recall_fixes(call)
    if not (event.session and call.capture.wants("lesson")):
        return
    log = event_reader.of_session(call.checkout, event.session, _RECENT_BYTES)
    call.session.await_words(lessons.awaited_words(log))
    if not has_failed and (fix := lessons.hard_won_fix(log)):
        from kcpgit.hooks import asking  # It loads the store, which most commands do without.

        asking.about_a_fix(call, fix, log)


def _recall_fixes(call: Call) -> None:
    """What the team's memory has on this error. Unless that is a digest, also what helped on this machine before."""
    output = call.event.output
    memories = []
    if call.triggers.may_be_triggered(output):
        with fail_open():
            memories = call.store.triggered_by(output)
    if memories:
        fired = {trigger for memory in memories for trigger in memory.triggers if triggers.occurs_in(trigger, output)}
        call.recall(memories, "Known about this error", why="error", about="\n".join(sorted(fired)))
    if any(memory.kind == "session" for memory in memories):
        return
    if fix := recurring.last_fix(call.checkout, output, call.event.session):
        call.tell_once(fix, f"kcpgit: {fix}")
