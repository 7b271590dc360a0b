"""Counts of what agents did and of what kcpgit cut or added. They are counts of characters, and no claim about cost."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from kcpgit.history import event_reader, queries, search
from kcpgit.history.event_reader import Event
from kcpgit.history.index import Index
from kcpgit.memory.model import Memory
from kcpgit.places import Checkout

_TOP_TOOLS = 10


def collect(
    checkout: Checkout | None, memories: Iterable[Memory] = (), *, everywhere: bool = False, **filters: Any
) -> dict[str, Any]:
    """Statistics from the history index as it stands (call `history.scan` first), with `history`'s filters.

    memories {total, by_category, by_agent}, of the `memories` given; sessions, subagents, turns, tool_calls;
    by_host {host: sessions}; by_day {date: sessions}, oldest first; top_tools {tool: calls}, most used first;
    commands, failed_commands, blocked_commands, filtered_commands, lines_removed, chars_removed, chars_injected.
    """
    with search.opened(checkout) as index:
        where, values = queries.conditions("ended", "started", everywhere, filters)
        sessions = index.select(f"SELECT * FROM sessions WHERE {where} ORDER BY started", *values)
        log = logged(index, everywhere, filters)
        tools = _tools(index, everywhere, filters)
    main = [session for session in sessions if not session["parent"]]
    commands = [event for event in log if event["category"] == "command"]
    cut = [max(0, event.get("original_lines", 0) - event.get("filtered_lines", 0)) for event in commands]
    return {
        "memories": _memories(list(memories)),
        "sessions": len(main),
        "subagents": len(sessions) - len(main),
        "turns": sum(session["turns"] for session in main),
        "tool_calls": tools.total(),
        "by_host": dict(Counter(session["host"] or "unknown" for session in main).most_common()),
        "by_day": dict(Counter(session["started"][:10] for session in main)),
        "top_tools": dict(tools.most_common(_TOP_TOOLS)),
        "commands": len(commands),
        "failed_commands": sum(bool(event["exit"]) for event in commands),
        "blocked_commands": sum(event["category"] == "blocked" for event in log),
        "filtered_commands": sum(map(bool, cut)),
        "lines_removed": sum(cut),
        "chars_removed": sum(event.get("removed_chars", 0) for event in commands),
        "chars_injected": sum(event.get("chars", 0) for event in log),
    }


def logged(index: Index, everywhere: bool, filters: dict[str, Any]) -> list[Event]:
    """The shell calls, blocks and injections of every event log, oldest first."""
    where, values = queries.conditions("ts", "ts", everywhere, filters)
    statement = f"""
        SELECT id, ts, category, root AS session, session AS actor, project, cmd, exit, event FROM entries
        WHERE event != '' AND category IN ('command', 'blocked', 'injection') AND {where} ORDER BY ts, number
    """
    return event_reader.fold_runs([row | json.loads(row["event"]) for row in index.select(statement, *values)])


def _tools(index: Index, everywhere: bool, filters: dict[str, Any]) -> Counter[str]:
    """Each call once: from its session's transcript, or from the log where there is none."""
    where, values = queries.conditions("ts", "ts", everywhere, filters)
    statement = f"""
        SELECT tool, count(*) AS calls FROM entries WHERE tool != '' AND {where} AND (
            event = '' OR root = ''
            OR event NOT LIKE '%"via"%' AND root NOT IN (SELECT id FROM sessions WHERE transcribed)
        ) GROUP BY tool ORDER BY tool
    """
    return Counter({row["tool"]: row["calls"] for row in index.select(statement, *values)})


def _memories(memories: list[Memory]) -> dict[str, Any]:
    return {
        "total": len(memories),
        "by_category": dict(Counter(memory.category for memory in memories).most_common()),
        "by_agent": dict(Counter(memory.agent for memory in memories if memory.agent).most_common()),
    }
