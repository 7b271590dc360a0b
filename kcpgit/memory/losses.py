"""What stops working when a memory is superseded or deleted."""

from kcpgit.memory.model import Memory


def lost_with(memory: Memory, successor: Memory | None = None) -> str:
    """Its pin and its rules, less those that `successor` has too, as a phrase. Empty if nothing is lost."""
    successor = successor or Memory("", "")
    lost = [f"the guard against `{pattern}`" for pattern in memory.deny if pattern not in successor.deny]
    kept_warnings = successor.warn + successor.deny
    lost += [f"the warning before `{pattern}`" for pattern in memory.warn if pattern not in kept_warnings]
    if memory.pinned and not successor.pinned:
        lost.append("the pin that gives it to every agent")
    return ", and ".join(lost)


def notice(memory: Memory, successor: Memory | None = None) -> str:
    """For whoever has just replaced or deleted `memory`."""
    lost = lost_with(memory, successor)
    if not lost:
        return ""
    if successor is None:
        return f"With {memory.id} went {lost}. `kcpgit restore {memory.id}` brings it back."
    return f"With {memory.id} went {lost}. `kcpgit update {successor.id}` takes --pin, --deny and --warn, to keep that."
