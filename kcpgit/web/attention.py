"""What needs a person's attention."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from kcpgit.memory import layout
from kcpgit.memory.model import Memory
from kcpgit.store import Store
from kcpgit.web.inputs import Call
from kcpgit.web.memories import as_json
from kcpgit.web.paging import Page

T = TypeVar("T")

_RECENT_COMMITS = 50


def attention(store: Store, call: Call) -> dict[str, Any]:
    """`status` as `kcpgit status --json` gives it, and a `total` and a page of `items` for each kind of concern."""
    page, status, memories = Page.asked(call, default=10), store.status(), store.recent(None)
    by_path = {memory.path: memory for memory in memories}

    def listing(items: Sequence[T], describe: Callable[[T], object]) -> dict[str, Any]:
        return {"total": len(items), "items": [describe(item) for item in page.cut(items)]}

    def conflict(path: str) -> dict[str, Any]:
        memory = _brief(by_path[path]) if path in by_path else None
        return {"path": path, "agent": layout.agent_of(path), "memory": memory}

    unusable = status["held"] | status["unreadable"]
    # Without a remote there is nowhere to review anything, and nobody reviews the personal store.
    reviewable = [*memories, *store.recent(None, kind="bullet")] if status["remote"] else []
    unreviewed = [memory for memory in reviewable if memory.trust != "reviewed" and memory.source != "personal"]
    return {
        "status": status,
        "conflicts": listing(status["conflicts"], conflict),
        "unusable": listing(list(unusable.items()), lambda file: {"path": file[0], "reason": file[1]}),
        "stale": listing([memory for memory in memories if memory.stale], _brief),
        "duplicates": listing(store.near_duplicates(), lambda pair: [_brief(memory) for memory in pair]),
        "unreviewed": listing(unreviewed, _brief),
        "deleted": listing(_recently_deleted(store), lambda change: change),
    }


def _recently_deleted(store: Store) -> list[dict[str, str]]:
    latest: dict[str, dict[str, str]] = {}
    for entry in store.log(limit=_RECENT_COMMITS):
        for change in sorted(entry.changes, key=lambda change: change["action"] == "deleted"):  # A move is both.
            latest.setdefault(change["id"], change | {"date": entry.date})
    return [change for id, change in latest.items() if id and change["action"] == "deleted"]


def _brief(memory: Memory) -> dict[str, Any]:
    return as_json(memory, content=False)
