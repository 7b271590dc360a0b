"""When a session or an agent begins: what it should know."""

import site
import sys

from kcpgit import background, hosts, settings
from kcpgit.context import fitting, notes
from kcpgit.context import start as start_context
from kcpgit.hooks import fail_open, on_end
from kcpgit.hooks.call import Call
from kcpgit.hosts.event import CONTEXT_CAP
from kcpgit.memory import dates
from kcpgit.places import Checkout

_OPENED = "opened:"
_PINS_CHECKED = "pins checked"
_ROOM_FOR_NOTICES = 50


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
        call.give(start_context.news(call.store, max(opened), event.session, call.session.shown), "start")
    elif event.can_tell:
        give_context(call)
        if call.checkout and not call.store.is_indexed():  # Much is new, so the first command would wait for the rules.
            background.start("kcpgit.hooks.read_rules", cwd=call.checkout.root)
    if event.source != "compact":
        call.store.fetch_in_background()  # Last, so that no ref moves while the context is read.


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
    notices, call.notes = call.notes, []
    if call.checkout and call.event.agent:
        context, reminder = _context_of_agent(call, call.checkout, notices)
        notices.append(reminder)
    else:
        context = start_context.build(call.store, cap=_room(call, notices))
    call.give(context, "start")
    call.notes += filter(None, notices)
    call.session.mark_shown([_OPENED + dates.now()])


def give_missed_pins(call: Call) -> None:
    """Give the pinned memories that the start left out, for lack of room or because the index was not built yet."""
    if _PINS_CHECKED in call.session.shown or not times_opened(call):
        return
    call.give(start_context.missed_pins(call.store, call.session.shown), "start")
    if call.store.is_indexed():
        call.session.mark_shown([_PINS_CHECKED])


def _context_of_agent(call: Call, checkout: Checkout, notices: list[str]) -> tuple[fitting.Context, str]:
    """The context, and the line that asks the agent to keep its page up."""
    from kcpgit.hosts import native_memory  # These two read the hosts' agent definitions, which takes YAML.
    from kcpgit.install import agents

    agent = call.event.agent
    native = native_memory.compare(checkout, call.host, agent, call.store.page_items(agent))
    call.session.mark_shown(list(native.known_ids))
    link = call.store.settings["write_to"]
    linked = call.store.linked(link).root if link in call.store.settings.links else None
    reminder = agents.reminder(checkout, hosts.load(call.host), agent, linked)
    room = _room(call, [*notices, reminder])
    context = start_context.build(call.store, agent, cap=room, known_ids=native.known_ids, native_page=native.page)
    return context, reminder


def _room(call: Call, notices: list[str]) -> int:
    """What the host's cap leaves. Where the context goes with a prompt, that prompt's notes must fit beside it."""
    room = CONTEXT_CAP - _ROOM_FOR_NOTICES - fitting.size("".join(notices))
    if call.event.kind not in ("start", "agent_start"):
        room -= notes.BUDGET
    return room


def _define_shell_functions(call: Call) -> None:
    """Claude Code sources this file before each command. Only so can a failing command's output be filtered."""
    if not call.event.env_file:
        return
    from kcpgit.filter import shell_functions

    if sys.flags.no_site:
        site.main()  # The functions take their import path from ours.
    shell_functions.define(call.event.env_file, call.checkout, settings.load(call.checkout))
