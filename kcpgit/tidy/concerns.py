"""What `tidy` lists: concerns, and the actions that settle them."""

import enum
import shlex
from dataclasses import dataclass, field
from typing import Any

from kcpgit.memory.model import Memory
from kcpgit.memory.settlements import Settlement
from kcpgit.staleness.verdict import Gone


class ConcernKind(enum.StrEnum):
    """The worst first."""

    STALE = "stale"
    CONTRADICTION = "contradiction"
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"
    TODO = "todo"
    PAGE = "page"
    UNUSED = "unused"
    DIGESTS = "digests"


HEADINGS = {
    ConcernKind.STALE: "Stale",
    ConcernKind.CONTRADICTION: "Contradictions",
    ConcernKind.DUPLICATE: "Duplicates",
    ConcernKind.CONFLICT: "Unsettled conflicts",
    ConcernKind.TODO: "Todos that look done",
    ConcernKind.PAGE: "Pages near their limit",
    ConcernKind.UNUSED: "Often given, never used",
    ConcernKind.DIGESTS: "Old digests",
}


class Verb(enum.StrEnum):
    """`_COMMANDS` shows the targets that each takes."""

    CONFIRM = "confirm"
    KEEP = "keep"
    SUPERSEDE = "supersede"
    MERGE = "merge"
    CLOSE = "close"
    UNPIN = "unpin"
    MOVE = "move"
    RESOLVE = "resolve"
    PRUNE = "prune"
    DELETE = "delete"


_COMMANDS = {
    Verb.CONFIRM: "update {0} --confirm",
    Verb.KEEP: "tidy keep {all}",
    Verb.SUPERSEDE: "tidy supersede {0} --by {1}",
    Verb.MERGE: "tidy merge {0} --into {1}",
    Verb.CLOSE: "update {0} --status done",
    Verb.UNPIN: "update {0} --unpin --confirm",
    Verb.MOVE: "tidy move {all}",
    Verb.RESOLVE: "tidy resolve {0} {1} --keep {2}",
    Verb.PRUNE: "tidy prune --before {0}",
    Verb.DELETE: "delete {0}",
}


@dataclass(frozen=True)
class Action:
    """`Store.settle` does it. Its verb and targets are all that this needs."""

    verb: Verb
    targets: tuple[str, ...]
    label: str = ""
    """A few words for a button."""
    loses: str = ""
    """The pin or the rules that would go, as a phrase."""

    @property
    def command(self) -> str:
        quoted = [shlex.quote(target) for target in self.targets]
        return "kcpgit " + _COMMANDS[self.verb].format(*quoted, all=" ".join(quoted))

    def to_json(self) -> dict[str, Any]:
        return {
            "verb": self.verb.value,
            "targets": list(self.targets),
            "label": self.label,
            "loses": self.loses,
            "command": self.command,
        }


@dataclass
class Concern:
    kind: ConcernKind
    reason: str
    actions: list[Action]
    """Any one of them settles it. The likeliest comes first."""
    memories: list[Memory] = field(default_factory=list)
    """Of a pair, the older one first."""
    ids: list[str] = field(default_factory=list)
    """Those of `memories`, unless there are too many to load."""
    path: str = ""
    """For a concern about a file or a folder."""
    gone: tuple[Gone, ...] = ()
    disputed: str = ""
    """For a conflict: what there are two `versions` of, such as `its title`."""
    versions: tuple[str, ...] = ()
    settlement: Settlement | None = None
    """What is recorded if things are kept as they are. None where that cannot be."""

    def __post_init__(self) -> None:
        self.ids = self.ids or [memory.id for memory in self.memories]

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind.value,
            "ids": self.ids,
            "path": self.path or self.memories[0].path,
            "reason": self.reason,
            "command": self.actions[0].command,
            "actions": [action.to_json() for action in self.actions],
            "gone": [gone._asdict() for gone in self.gone],
            "disputed": self.disputed,
            "versions": list(self.versions),
            "memories": [memory.to_json() for memory in self.memories],
        }
