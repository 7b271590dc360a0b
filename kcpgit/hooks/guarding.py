"""Putting a call to the guards, once the quick tests have not ruled that out, and acting on what they decide."""

import marshal

from kcpgit import guard, settings
from kcpgit.guard import Decision, GuardContext, GuardVerdict, MemoryRule
from kcpgit.guard.edits import text_of
from kcpgit.hooks.call import Call

_STOPPED_ONCE = "Not run yet. Read this first:\n{notes}\nIf the command is still right, run it again and it will pass."


def command(call: Call) -> None:
    context = _context(call)
    decision = guard.decide(call.event.command, context, call.event.dialect)
    _enforce(call, decision, context, call.event.command)


def write(call: Call, path: str) -> None:
    context = _context(call)
    decision = guard.decide_write(path, _text_after_write(call, path), context)
    _enforce(call, decision, context, f"{call.event.tool} {path}")


def _context(call: Call) -> GuardContext:
    return GuardContext(
        call.cwd,
        call.checkout,
        settings.load(call.checkout),
        [MemoryRule(*fields) for fields in marshal.loads(call.cached.rules)],
        agent=call.event.agent,
        made_folders=call.session.made_folders(),
        warned=call.session.warned(),
    )


def _enforce(call: Call, decision: Decision, context: GuardContext, attempt: str) -> None:
    if decision.verdict == GuardVerdict.WARN:
        _warn(call, decision, attempt)
    elif decision.verdict != GuardVerdict.ALLOW:
        _stop(call, decision, attempt, decision.verdict, decision.reason)
    if call.reply.decision != GuardVerdict.DENY:
        call.session.set_made_folders(context.made_folders)


def _warn(call: Call, decision: Decision, attempt: str) -> None:
    if call.is_echo:
        return
    call.capture.given(list(decision.warnings), "command", attempt)
    if call.session.mark_warned(decision.warnings):
        _stop(call, decision, attempt, GuardVerdict.DENY, _STOPPED_ONCE.format(notes=decision.reason))
    else:  # With no record of this warning, the retry would be stopped too.
        call.tell(f"kcpgit, about this command: {decision.reason}")


def _stop(call: Call, decision: Decision, attempt: str, answer: GuardVerdict, reason: str) -> None:
    call.reply.decision = answer.value
    call.reply.reason = f"kcpgit guard: {reason}"
    if not call.is_echo:  # The host sends no event for a call that it blocked, so it is logged here.
        call.capture.blocked(attempt, decision.reason, decision.rule, decision.verdict.value)


def _text_after_write(call: Call, path: str) -> str | None:
    """The file's whole text after this write, if that can be told."""
    old = call.event.old
    new = call.event.new
    if not old or new is None:
        return new
    text = text_of(path).replace("\r\n", "\n")
    return text.replace(old, new) if old in text else None
