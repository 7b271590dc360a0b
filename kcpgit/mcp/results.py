"""Memories as tools give them. Fields that are empty are left out, since the agent pays for each."""

from collections.abc import Iterable

from kcpgit.mcp.arguments import Json
from kcpgit.memory.model import Memory, Saved

_ALWAYS = ("id", "title", "gist", "category", "tags", "path", "created", "trust")
_IF_SET = (
    "link",
    "project",
    "agent",
    "status",
    "pinned",
    "unmerged",
    "stale",
    "stale_reason",
    "superseded_by",
    "correction_on",
)
_DETAILS = ("paths", "triggers", "deny", "warn", "supersedes", "author", "branch", "updated")
_MOST_LISTED = 20


def gist(memory: Memory) -> Json:
    fields = {name: getattr(memory, name) for name in _ALWAYS} | _fields_set(memory, _IF_SET)
    if memory.source != "project":
        fields["source"] = memory.source
    if memory.stale == "stale":
        fields["advice"] = "Check it against the code; then memory_update with `confirm`, or with corrected `content`."
    return fields


def whole(memory: Memory, related: list[Memory]) -> Json:
    fields = gist(memory) | _fields_set(memory, _DETAILS)
    fields["content"] = memory.content
    fields["related_ids"] = memory.related
    if related:
        fields["related"] = [{"id": other.id, "title": other.title} for other in related[:_MOST_LISTED]]
    return fields


def saved(memory: Saved) -> Json:
    commit = "" if memory.store_label else memory.commit
    fields = {"id": memory.id, "path": memory.path, "action": memory.action} | _fields_set(memory, ["link"])
    return fields | notices(memory.notices, commit)


def notices(sentences: list[str], commit: str) -> Json:
    if commit:
        sentences = [*sentences, f"HEAD is now the memory commit {commit[:8]}; `git commit --amend` would hit it."]
    return {"notices": sentences} if sentences else {}


def shortened(report: Json) -> Json:
    """A long list would fill the agent's context, so it ends with a count."""
    short = dict(report)
    for key, items in report.items():
        if isinstance(items, list) and len(items) > _MOST_LISTED:
            short[key] = [*items[:_MOST_LISTED], f"and {len(items) - _MOST_LISTED} more"]
    return short


def _fields_set(memory: Memory, names: Iterable[str]) -> Json:
    return {name: value for name in names if (value := getattr(memory, name))}
