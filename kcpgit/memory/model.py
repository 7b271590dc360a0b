"""What a memory is, wherever it came from."""

from dataclasses import dataclass, field, fields
from typing import Any

MAX_BYTES = 1024 * 1024
TOO_LARGE = "it is over the limit of 1 MiB; shorten it, or split it"
DEFAULT_CATEGORY = "note"
TRUSTS = ("reviewed", "shared", "local")
UNREVIEWED_BRANCH = "another branch"
"""Under `sync.review` this stands for a branch's name, which is unreviewed text too."""

TEXT_KEYS = ("title", "gist", "category", "project", "agent", "author", "branch", "session", "status")
LIST_KEYS = ("tags", "paths", "triggers", "related", "supersedes", "deny", "warn")
LINK_KEYS = ("related", "supersedes")
RULE_KEYS = ("deny", "warn")
DATE_KEYS = ("created", "updated")


@dataclass
class Memory:
    """One memory file, or one bullet of an agent's MEMORY.md."""

    id: str
    path: str
    """Relative to the repository, with forward slashes."""
    title: str = ""
    gist: str = ""
    content: str = ""
    kind: str = "memory"
    """`memory`, `session` (a digest) or `bullet`."""
    category: str = DEFAULT_CATEGORY
    tags: list[str] = field(default_factory=list)
    project: str = ""
    agent: str = ""
    author: str = ""
    branch: str = ""
    session: str = ""
    created: str = ""
    """UTC, as 2026-12-25T09:14:22Z, so that dates sort as text."""
    updated: str = ""
    related: list[str] = field(default_factory=list)
    supersedes: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    triggers: list[str] = field(default_factory=list)
    deny: list[str] = field(default_factory=list)
    warn: list[str] = field(default_factory=list)
    pinned: bool = False
    status: str = ""
    version: str = ""
    """Git's blob id for the file, with its line ends as LF."""

    # The store works out the rest on each read. None of it is ever taken from a file.
    trust: str = "local"
    """`reviewed`, `shared` or `local`."""
    source: str = "project"
    """`project`, `personal`, `link`, or `remote` for memory that only a fetched branch has."""
    link: str = ""
    """The name of the linked store that holds it, if one does."""
    unmerged: str = ""
    """The branch that holds a `remote` memory, unless that is the default branch."""
    stale: str = ""
    """`stale` when something that it names has left the code; `changed` when a cited definition was edited."""
    stale_reason: str = ""
    correction_on: str = ""
    """An unmerged branch that rewords, replaces or deletes it."""
    superseded_by: list[str] = field(default_factory=list)
    score: float = 0.0

    @property
    def store_label(self) -> str:
        return store_label(self.source == "personal", self.link)

    @property
    def gist_opens_with_title(self) -> bool:
        """Whether showing both would say the same words twice."""
        return self.gist.startswith(self.title.removesuffix("…"))

    def to_json(self, *, content: bool = False) -> dict[str, Any]:
        """The object that `--json`, MCP and the web API give."""
        return {f.name: getattr(self, f.name) for f in fields(self) if content or f.name != "content"}


@dataclass
class Saved(Memory):
    """A memory just after a write, and what happened to it."""

    action: str = "added"
    """`added`, `updated`, `deleted` or `restored`."""
    commit: str = ""
    """Empty when nothing changed, or when it could not be committed yet."""
    notices: list[str] = field(default_factory=list)
    """Sentences for the caller: what was redacted, what looks alike, why nothing was committed."""

    @classmethod
    def of(cls, memory: Memory, action: str, commit: str = "") -> "Saved":
        return cls(**{f.name: getattr(memory, f.name) for f in fields(Memory)}, action=action, commit=commit)


@dataclass
class SavedEdit(Saved):
    """A memory just after an edit was merged into it."""

    replaced: dict[str, Any] = field(default_factory=dict)
    """The values that the edit changed, as they were before it. Saving them, with this as the base, undoes it."""


def store_label(is_personal: bool, link: str) -> str:
    """How a store is marked wherever its memory is shown. The project's own has no mark."""
    if link:
        return f"link {link}"
    return "personal" if is_personal else ""


def normal_tag(tag: str) -> str:
    """Tags ignore case and a leading `#`."""
    return " ".join(tag.strip().lstrip("#").lower().split())
