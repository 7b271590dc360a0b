"""What a guard answers."""

from enum import StrEnum
from typing import NamedTuple

_SHOWN_CHARACTERS = 120


class GuardVerdict(StrEnum):
    """From the mildest to the strictest."""

    ALLOW = "allow"
    WARN = "warn"
    """Stop the command once, to put a note in front of the agent."""
    ASK = "ask"
    DENY = "deny"


class Decision(NamedTuple):
    verdict: GuardVerdict
    reason: str
    """Why, and what to do instead."""
    rule: str = ""
    """The guard, setting or memory that decided."""
    warnings: tuple[str, ...] = ()
    """For a warning, whose reason is only the notes, the ids of their memories."""

    def is_at_least(self, other: "Decision") -> bool:
        order = list(GuardVerdict)
        return order.index(self.verdict) >= order.index(other.verdict)

    def to_json(self) -> dict[str, str]:
        return {"decision": self.verdict.value, "reason": self.reason, "rule": self.rule}


NO_OBJECTION = Decision(GuardVerdict.ALLOW, "No guard objects.")


def deny(rule: str, reason: str) -> Decision:
    return Decision(GuardVerdict.DENY, reason, rule)


def quoted(text: str) -> str:
    """A command or a path as a reason shows it."""
    line = " ".join(text.split())
    if len(line) > _SHOWN_CHARACTERS:
        line = line[:_SHOWN_CHARACTERS] + "…"
    return f"`{line}`"
