"""Concerns about one memory: it is stale, it is a todo that looks done, or it never helps."""

from kcpgit.history.given import MemoryUse
from kcpgit.memory.model import Memory
from kcpgit.memory.settlements import Settlement
from kcpgit.staleness.verdict import Verdict
from kcpgit.tidy.concerns import Action, Concern, ConcernKind, Verb
from kcpgit.tidy.pairs import deletion
from kcpgit.tidy.todos import Evidence

_FEWEST_SESSIONS = 10


def stale(memory: Memory, verdict: Verdict) -> Concern:
    return Concern(
        ConcernKind.STALE,
        f"{verdict.reason}.",
        [_confirmation(memory, "Still true"), deletion(memory)],
        [memory],
        gone=verdict.gone,
        settlement=Settlement((memory.id,), verdict.facts),
    )


def done_todo(todo: Memory, evidence: Evidence) -> Concern:
    """A line of a page has no status to change."""
    closing = deletion(todo, "Done") if todo.kind == "bullet" else Action(Verb.CLOSE, (todo.id,), "Done")
    return Concern(
        ConcernKind.TODO,
        f"It looks done. {evidence.text}",
        [closing, _confirmation(todo, "Still open")],
        [todo],
        settlement=Settlement((todo.id,), {"still open despite": evidence.key}),
    )


def never_helps(use: MemoryUse) -> bool:
    return use.sessions_judged >= _FEWEST_SESSIONS and not use.sessions_it_bore_on


def unused(memory: Memory, use: MemoryUse) -> Concern | None:
    """A rule shows no sign while it is obeyed, and a page is given whole."""
    if memory.kind == "bullet" or memory.deny or memory.warn:
        return None
    actions = [_confirmation(memory, "Keep it"), deletion(memory)]
    if memory.pinned:
        actions.insert(0, Action(Verb.UNPIN, (memory.id,), "Unpin"))
    reason = f"It was given in {use.sessions_judged} sessions on this machine, and none of them showed a sign of it."
    return Concern(ConcernKind.UNUSED, reason, actions, [memory], settlement=Settlement((memory.id,), {"unused": ""}))


def _confirmation(memory: Memory, label: str) -> Action:
    return Action(Verb.CONFIRM, (memory.id,), label)
