"""When a session or an agent begins: what it should know."""

import site
import sys

from kcpgit import hosts, settings
from kcpgit.hooks import fail_open, on_end
from kcpgit.hooks.call import Call
from kcpgit.hosts.event import CONTEXT_CAP

_OPENED = "opened:"
_OPENED_EARLY = "opened before the index was built"
_BUDGET = CONTEXT_CAP - 2500  # The rest is for a prompt's notes and for notices.


def start(call: Call) -> None:
    event = call.event
    if event.source in ("compact", "clear"):
        call.session.forget()
    with fail_open():
        _define_shell_functions(call)
    if event.source != "compact":
        call.capture.session_start(event.source, call.pid)
        with fail_open():
            call.session.drop_old_sessions()
            on_end.catch_up(call)
    if not call.has_store:
        return
    opened = times_opened(call)
    if event.source == "resume" and opened:
        news = [memory for memory in call.store.recent(since=max(opened)) if memory.session != event.session]
        call.recall(news, "Saved since this session began", why="start")
    elif event.can_tell:
        give_context(call)


def agent_start(call: Call) -> None:
    if call.event.source == "compact":
        call.session.forget()
    else:
        call.capture.subagent_start(call.event.text)
    if call.has_store and call.event.can_tell:
        give_context(call)


def compacted(call: Call) -> None:
    call.capture.compaction(call.event.text, call.event.source)
    if call.event.opens_context or call.event.has_no_restart:
        call.session.forget()
    if call.event.has_no_restart and call.has_store:
        give_context(call)


def times_opened(call: Call) -> list[str]:
    """When this conversation was given its opening context."""
    return [key.removeprefix(_OPENED) for key in call.session.shown if key.startswith(_OPENED)]


def give_context(call: Call) -> None:
    from kcpgit import context
    from kcpgit.hosts import native_memory
    from kcpgit.install import agents
    from kcpgit.memory import dates

    store, agent = call.store, call.event.agent
    native = native_memory.compare(call.checkout, call.host, agent, store.page_items(agent)) if agent else None
    budget: int = store.settings["context.budget"]
    known = context.build(
        store,
        agent or None,
        min(budget, _BUDGET),
        skip_ids=native.known_ids if native else (),
        extra=native.sections if native else (),
    )
    call.session.mark_shown([*known.ids, *(native.known_ids if native else ()), _OPENED + dates.now()])
    if not store.is_indexed():
        call.session.mark_shown([_OPENED_EARLY])
    call.capture.given(known.ids, "start")
    if known.text:
        call.notes.insert(0, known.text)
    if agent and call.checkout:
        call.tell(agents.reminder(call.checkout, hosts.load(call.host), agent))


def give_missed_pins(call: Call) -> None:
    """In a large store's fresh clone, the opening context comes before the oldest pins have been found."""
    if _OPENED_EARLY in call.session.shown:
        call.recall(call.store.recent(None, pinned=True), "Pinned", why="start")


def _define_shell_functions(call: Call) -> None:
    """Claude Code sources this file before each command. Only so can a failing command's output be filtered."""
    if not call.event.env_file:
        return
    from kcpgit.filter import shell_functions

    if sys.flags.no_site:
        site.main()  # The functions take their import path from ours.
    shell_functions.define(call.event.env_file, call.checkout, settings.load(call.checkout))
