"""A draft of a memory, with the evidence for it."""

import hashlib
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

ID_PREFIX = "s-"
MOST_PATHS = 5


class SuggestionKind(StrEnum):
    CORRECTION = "correction"
    RECURRING_ERROR = "recurring_error"
    HARD_FIX = "hard_fix"
    REVERT = "revert"
    DEAD_END = "dead_end"


_CATEGORIES = {
    SuggestionKind.CORRECTION: "convention",
    SuggestionKind.RECURRING_ERROR: "bugfix",
    SuggestionKind.HARD_FIX: "bugfix",
    SuggestionKind.REVERT: "decision",
    SuggestionKind.DEAD_END: "decision",
}


@dataclass(frozen=True)
class Evidence:
    source: str
    """`commit` or `session`."""
    id: str
    """For `history show`."""
    ts: str
    text: str


@dataclass
class Suggestion:
    id: str
    kind: SuggestionKind
    title: str
    summary: str
    """What was learned, in the words of the evidence."""
    evidence: list[Evidence]
    """Oldest first."""
    paths: list[str] = field(default_factory=list)
    triggers: list[str] = field(default_factory=list)

    @property
    def ts(self) -> str:
        return self.evidence[-1].ts

    @property
    def commits(self) -> list[str]:
        return [item.id for item in self.evidence if item.source == "commit"]

    @property
    def content(self) -> str:
        """For `Store.add`. It cites the commits, which is how any clone knows that the suggestion has been kept."""
        if not self.commits:
            return self.summary
        return f"{self.summary}\n\nCommits: {', '.join(commit[:12] for commit in self.commits)}."

    @property
    def fields(self) -> dict[str, Any]:
        """For `Store.add`."""
        fields = {"title": self.title, "category": _CATEGORIES[self.kind], "paths": self.paths}
        return {key: value for key, value in (fields | {"triggers": self.triggers}).items() if value}

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"ts": self.ts}


def id_for(kind: SuggestionKind, key: str) -> str:
    """`key` must stay the same when more evidence comes, and after a rebase, or a dismissal would not last."""
    return ID_PREFIX + hashlib.blake2b(f"{kind} {key}".encode(errors="replace"), digest_size=4).hexdigest()
