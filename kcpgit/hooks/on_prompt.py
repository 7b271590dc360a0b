"""When the user sends a prompt: log it, give the memories that bear on it, and notice a decision."""

from kcpgit.history.statements import lasting_statement
from kcpgit.hooks import cache, fail_open, on_start, precedents
from kcpgit.hooks.call import Call


def prompt(call: Call) -> None:
    event = call.event
    if not (call.has_store and event.text):
        return
    if not event.agent_id:  # A subagent's prompt is the agent's words, not the user's.
        call.capture.prompt(event.text)
    with call.store.snapshot():
        if event.opens_context and not on_start.times_opened(call):
            on_start.give_context(call)
        else:
            on_start.give_missed_pins(call)
        memories = call.store.relevant(event.text)
        call.recall(memories, "Bearing on this prompt", why="prompt")
        with fail_open():
            precedents.about_text(call, event.text, memories)
        if not event.agent_id and (statement := lasting_statement(event.text)):
            from kcpgit.hooks import ask_to_save  # Few prompts need it.

            with fail_open():
                ask_to_save.about_a_statement(call, statement)
    cache.discard_triggers(call.checkout)
