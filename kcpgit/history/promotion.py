"""An event, or an entry of the history, as the text and fields of a memory."""

import os
import re
from typing import Any

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.history import event_reader, fixes, prompts
from kcpgit.history.categories import FILE_CHANGES
from kcpgit.history.event_reader import Logged
from kcpgit.history.index import sessions
from kcpgit.places import STORE, Checkout

_TOPIC_CATEGORIES = {"bug": "bugfix", "decision": "decision", "architecture": "architecture"}
_CATEGORIES = {"turn_failed": "bugfix", "compaction_context": "context"}


def draft(checkout: Checkout | None, name: str) -> tuple[str, dict[str, Any]]:
    """The content and fields to give `Store.add`, for the event or entry whose id starts with `name`."""
    event = _find(checkout, name)
    category = event["category"]
    if category in FILE_CHANGES and "diff" in event:
        content, fields = _change(event)
    elif category in ("command", "blocked") and "text" not in event:
        content, fields = _command(checkout, event)
    else:
        content = event_reader.text_of(event) if "kind" not in event else event["text"]
        topic = _TOPIC_CATEGORIES.get(prompts.topic(content)) if category == "prompt" else _CATEGORIES.get(category)
        fields = {"category": topic}
    if not content.strip():
        raise KcpgitError(f"The {category} event {event['id']} holds no text to remember; choose another.")
    fields |= {"agent": event["agent"]}
    return content, {key: value for key, value in fields.items() if value}


def _find(checkout: Checkout | None, name: str) -> Logged:
    try:
        return event_reader.find(checkout, name)
    except NotFoundError as missing:
        try:
            return sessions.entry(checkout, name)
        except NotFoundError:
            raise missing from None


def _change(event: Logged) -> tuple[str, dict[str, Any]]:
    path = event["path"]
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", event["diff"])), default=0))
    cited = not os.path.isabs(path) and not path.startswith(f"{STORE}/")
    fields = {"title": f"Change to {path}", "category": "snippet", "paths": cited and [path]}
    return f"Changed {fixes.code(path, 500)}:\n\n{fence}diff\n{event['diff']}\n{fence}", fields


def _command(checkout: Checkout | None, event: Logged) -> tuple[str, dict[str, Any]]:
    """A failure's error becomes a trigger, so that the memory comes back when the error does."""
    cmd, error, summary = fixes.code(event.get("cmd", ""), 2000), event.get("error", ""), event.get("summary", "")
    if event["category"] == "blocked":
        return f"{cmd} was blocked: {summary}", {}
    if not event.get("exit"):
        return f"{cmd} gave: {summary}" if summary else cmd, {"category": "snippet"}
    content = f"{cmd} failed" + (f" with {fixes.code(error or summary, 400)}." if error or summary else ".")
    for attempt in fixes.attempts(event_reader.of_session(checkout, event["session"]) if event["session"] else []):
        if attempt.passed_as and (attempt.cmd, attempt.error) == (event["cmd"], error):
            content += f"\n\nObserved: it passed after {fixes.remedy(attempt)}."
            break
    return content, {"category": "bugfix", "triggers": error and [error.removesuffix("…")]}
