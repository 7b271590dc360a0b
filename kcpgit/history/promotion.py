"""`promote`: an event, or an entry of the history, as the text and fields of a memory."""

import os
from typing import Any

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.history import event_reader, fixes, prompts, triggers
from kcpgit.history.categories import FILE_CHANGES
from kcpgit.history.event_reader import Logged
from kcpgit.history.index import sessions
from kcpgit.history.wording import code
from kcpgit.memory.model import Memory
from kcpgit.places import STORE, Checkout
from kcpgit.text import backticks_around

_TOPIC_CATEGORIES = {"bug": "bugfix", "decision": "decision", "architecture": "architecture"}
_CATEGORIES = {"turn_failed": "bugfix", "compaction_context": "context"}


def draft(checkout: Checkout | None, name: str) -> tuple[str, dict[str, Any]]:
    """The content and fields to give `Store.add`, for the event or entry whose id starts with `name`."""
    event = _find(checkout, name)
    category = event["category"]
    if category in FILE_CHANGES and "diff" in event:
        content, fields = _from_change(event)
    elif category in ("command", "blocked") and "text" not in event:
        content, fields = _from_command(checkout, event)
    else:
        content, fields = _from_text(event)
    if not content.strip():
        raise KcpgitError(f"The {category} event {event['id']} holds no text to remember; choose another.")
    fields["agent"] = event["agent"]
    return content, {key: value for key, value in fields.items() if value}


def from_digest(digest: Memory) -> tuple[str, dict[str, Any]]:
    if digest.kind != "session":
        raise NotFoundError(f"{digest.id} is a memory already.")
    return digest.content, {key: getattr(digest, key) for key in ("title", "tags", "paths", "triggers")}


def _find(checkout: Checkout | None, name: str) -> Logged:
    try:
        return event_reader.find(checkout, name)
    except NotFoundError as not_in_the_log:
        try:
            return sessions.entry(checkout, name)
        except NotFoundError:
            raise not_in_the_log from None


def _from_text(event: Logged) -> tuple[str, dict[str, Any]]:
    is_from_index = "kind" in event
    content = event["text"] if is_from_index else event_reader.text_of(event)
    if event["category"] == "prompt":
        return content, {"category": _TOPIC_CATEGORIES.get(prompts.topic(content))}
    return content, {"category": _CATEGORIES.get(event["category"])}


def _from_change(event: Logged) -> tuple[str, dict[str, Any]]:
    path = event["path"]
    fields: dict[str, Any] = {"title": f"Change to {path}", "category": "snippet"}
    if not os.path.isabs(path) and not path.startswith(f"{STORE}/"):
        fields["paths"] = [path]
    fence = backticks_around(event["diff"], at_least=3)
    return f"Changed {code(path, 500)}:\n\n{fence}diff\n{event['diff']}\n{fence}", fields


def _from_command(checkout: Checkout | None, event: Logged) -> tuple[str, dict[str, Any]]:
    """A failure's error becomes a trigger, so that the memory comes back when the error does."""
    line = code(event.get("cmd", ""), 2000)
    summary = event.get("summary", "")
    if event["category"] == "blocked":
        return f"{line} was blocked: {summary}", {}
    if not event_reader.is_failure(event):
        return f"{line} gave: {summary}" if summary else line, {"category": "snippet"}

    error = event.get("error", "")
    content = f"{line} failed with {code(error or summary, 400)}." if error or summary else f"{line} failed."
    if remedy := _remedy_for(checkout, event):
        content += f"\n\nObserved: it passed after {remedy}."
    fields: dict[str, Any] = {"category": "bugfix"}
    if trigger := triggers.from_error(error):
        fields["triggers"] = [trigger]
    return content, fields


def _remedy_for(checkout: Checkout | None, failure: Logged) -> str:
    log = event_reader.of_session(checkout, failure["session"]) if failure["session"] else []
    for attempt in fixes.attempts(log):
        if attempt.passed and attempt.error == failure.get("error") and attempt.rerun_in(failure["cmd"]):
            return attempt.remedy()
    return ""
