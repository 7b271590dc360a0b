"""Which memories agents were given, and whether each then bore on their work. It is known on this machine alone."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from kcpgit.history import categories, event_log, event_reader, fixes, triggers
from kcpgit.history.event_reader import Logged, of_category
from kcpgit.memory.citations import covers
from kcpgit.memory.model import Memory
from kcpgit.places import Checkout

_CODE = re.compile(r"`([^`\n]{4,80})`|(\b\w+_\w+\b|\b[a-z]+[A-Z]\w+|(?<!\S)--[a-z][\w-]+)")


@dataclass
class MemoryUse:
    times_given: int = 0
    last_given: str = ""
    sessions_judged: int = 0
    """The sessions that were given it and have ended."""
    sessions_it_bore_on: int = 0
    """Those of them whose later work shows a sign of it. A rule that was quietly obeyed shows none."""


def use_by_memory(checkout: Checkout | None) -> dict[str, MemoryUse]:
    """By id, for each memory that was given since the log's oldest event. It needs no scan, no index and no git."""
    uses: dict[str, MemoryUse] = defaultdict(MemoryUse)
    last_judgements = {}
    for event in event_reader.read(checkout, '"memories": ['):
        if event["category"] == "relevance":
            last_judgements[event["session"]] = event
        elif event["category"] == "given":
            for id in event["memories"]:
                uses[id].times_given += 1
                uses[id].last_given = event["ts"]
    for judgement in last_judgements.values():
        for id in uses.keys() & set(judgement["memories"]):
            uses[id].sessions_judged += 1
        for id in uses.keys() & set(judgement["bore_on_the_work"]):
            uses[id].sessions_it_bore_on += 1
    return dict(uses)


def ids_in(log: list[Logged]) -> list[str]:
    """The memories that one session was given."""
    return list(dict.fromkeys(id for event in of_category(log, "given") for id in event["memories"]))


def record_relevance(checkout: Checkout, log: list[Logged], memories: Iterable[Memory]) -> None:
    """At a session's end, log which of the `memories` that it was given bore on its work."""
    judged = {memory.id: _bore_on_the_work(memory, log) for memory in memories}
    if judged:
        bore = [id for id, did_bear in judged.items() if did_bear]
        event = {"category": "relevance", "session": log[0]["session"], "memories": list(judged)}
        event_log.append(checkout, event | {"bore_on_the_work": bore})


def _bore_on_the_work(memory: Memory, log: list[Logged]) -> bool:
    """Afterwards the agent edited a file that it cites, got past its error, or used its id or a name from its text."""
    first_given = next(event for event in of_category(log, "given") if memory.id in event["memories"])
    later = log[log.index(first_given) :]
    for edit in of_category(later, *categories.FILE_CHANGES):
        if any(covers(citation, edit.get("path", "")) for citation in memory.paths):
            return True
    if memory.triggers:
        for attempt in fixes.attempts(log):
            is_its_error = any(triggers.occurs_in(trigger, attempt.symptoms) for trigger in memory.triggers)
            if is_its_error and attempt.passed in later:
                return True
    work = "\n".join(_written_by_the_agent(event) for event in later)
    names = [span or word for span, word in _CODE.findall(memory.content.partition("\n## ")[0])]
    return any(name in work for name in [memory.id, *names])


def _written_by_the_agent(event: Logged) -> str:
    if event["category"] in ("turn_end", "subagent_stop"):
        return str(event.get("text", ""))
    return str(event.get("cmd") or event.get("diff") or "")
