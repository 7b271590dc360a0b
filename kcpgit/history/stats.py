"""`stats`: counts of what agents did, and of the characters that kcpgit cut or added."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from kcpgit.history import event_reader
from kcpgit.history.event_reader import Logged, of_category
from kcpgit.history.index import database
from kcpgit.history.index.database import Database
from kcpgit.history.index.filters import Where, for_entries, for_sessions
from kcpgit.memory.model import Memory
from kcpgit.places import Checkout

_TOP_TOOLS = 10
_TOP_MEMORIES = 5


def collect(
    checkout: Checkout | None, memories: Iterable[Memory] = (), *, everywhere: bool = False, **filters: Any
) -> dict[str, Any]:
    """Count the `memories`, and what the history index holds. The filters are those of `index.filters`."""
    with database.opened(checkout) as history:
        where = for_sessions(everywhere, filters)
        sessions = history.select(f"SELECT * FROM sessions WHERE {where.sql} ORDER BY started", *where.values)
        events = logged(history, everywhere, filters)
        tools = _tool_calls(history, for_entries(everywhere, filters))
    main_sessions = [session for session in sessions if not session["parent"]]
    commands = of_category(events, "command")
    shortened = [command for command in commands if _lines_removed(command)]
    return {
        "memories": _memory_counts(list(memories)),
        "sessions": len(main_sessions),
        "subagents": len(sessions) - len(main_sessions),
        "turns": sum(session["turns"] for session in main_sessions),
        "tool_calls": tools.total(),
        "by_host": _commonest_first(session["host"] or "unknown" for session in main_sessions),
        "by_day": dict(Counter(session["started"][:10] for session in main_sessions)),
        "top_tools": dict(tools.most_common(_TOP_TOOLS)),
        "commands": len(commands),
        "failed_commands": len([command for command in commands if event_reader.is_failure(command)]),
        "blocked_commands": len(of_category(events, "blocked")),
        "filtered_commands": len(shortened),
        "lines_removed": sum(map(_lines_removed, shortened)),
        "chars_removed": sum(command.get("removed_chars", 0) for command in commands),
        "chars_injected": sum(event.get("chars", 0) for event in events),
        "given": _given_counts(of_category(events, "given")),
    }


def logged(history: Database, everywhere: bool, filters: dict[str, Any]) -> list[Logged]:
    """The commands, blocks and injections of every event log, oldest first. `actor` is the session or subagent."""
    where = for_entries(everywhere, filters)
    statement = f"""
        SELECT id, ts, category, root AS session, session AS actor, agent, project, cmd, exit, error, event
        FROM entries WHERE event != '' AND category IN ('command', 'blocked', 'injection', 'given') AND {where.sql}
        ORDER BY ts, number
    """
    rows = history.select(statement, *where.values)
    return event_reader.fold_runs([row | json.loads(row["event"]) for row in rows])


def _lines_removed(command: Logged) -> int:
    removed: int = command.get("original_lines", 0) - command.get("filtered_lines", 0)
    return max(0, removed)


def _tool_calls(history: Database, where: Where) -> Counter[str]:
    """Count each call once: from its session's transcript, or from the log where there is none."""
    statement = f"""
        SELECT tool, count(*) AS calls FROM entries WHERE tool != '' AND {where.sql} AND (
            event = ''
            OR root = ''
            OR event NOT LIKE '%"via"%' AND root NOT IN (SELECT id FROM sessions WHERE transcribed)
        ) GROUP BY tool ORDER BY tool
    """
    return Counter({row["tool"]: row["calls"] for row in history.select(statement, *where.values)})


def _memory_counts(memories: list[Memory]) -> dict[str, Any]:
    return {
        "total": len(memories),
        "by_category": _commonest_first(memory.category for memory in memories),
        "by_agent": _commonest_first(memory.agent for memory in memories if memory.agent),
    }


def _given_counts(events: list[Logged]) -> dict[str, Any]:
    """Each memory counts each time that it was given."""
    by_id: Counter[str] = Counter()
    by_reason: Counter[str] = Counter()
    by_agent: Counter[str] = Counter()
    for event in events:
        by_id.update(event["memories"])
        by_reason[event["why"]] += len(event["memories"])
        by_agent[event["agent"] or "main"] += len(event["memories"])
    return {
        "total": by_id.total(),
        "by_reason": dict(by_reason.most_common()),
        "by_agent": dict(by_agent.most_common()),
        "top_memories": dict(by_id.most_common(_TOP_MEMORIES)),
    }


def _commonest_first(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(names).most_common())
