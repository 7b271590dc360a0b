"""What was found out about one memory, and how that is said."""

from typing import NamedTuple

_MOST_NAMED = 3


class Gone(NamedTuple):
    """Something that a memory names, and the code has lost."""

    name: str
    path: str
    """The file that held it, or that it was."""
    commit: str = ""
    """The commit that removed it; empty while the removal is uncommitted."""
    subject: str = ""

    @property
    def is_a_path(self) -> bool:
        return f"/{self.path}".endswith(f"/{self.name}")

    def __str__(self) -> str:
        what = f"{self.path} is gone" if self.is_a_path else f"{self.name} is gone from {self.path}"
        return f"{what} (removed in {self.commit[:8]})" if self.commit else f"{what} (not committed yet)"


class Edited(NamedTuple):
    """A cited definition that has changed since the memory was written."""

    citation: str
    fingerprint: str


class Moved(NamedTuple):
    old_path: str
    new_path: str


class Verdict(NamedTuple):
    gone: tuple[Gone, ...] = ()
    edited: tuple[Edited, ...] = ()
    moved: tuple[Moved, ...] = ()

    @property
    def mark(self) -> str:
        """For `Memory.stale`."""
        if self.gone:
            return "stale"
        return "changed" if self.edited else ""

    @property
    def reason(self) -> str:
        """For `Memory.stale_reason`. A file that was only renamed has a reason, and no mark."""
        if self.gone:
            return _with_the_rest(self.gone)
        if self.edited:
            return f"{self.edited[0].citation} was edited"
        if self.moved:
            return f"{self.moved[0].old_path} is now {self.moved[0].new_path}"
        return ""

    @property
    def facts(self) -> dict[str, str]:
        """What a confirmation of the memory settles."""
        return {gone.name: gone.commit for gone in self.gone} | dict(self.edited)


def _with_the_rest(gone: tuple[Gone, ...]) -> str:
    first, *others = gone
    if not others:
        return str(first)
    names = [other.name for other in others[:_MOST_NAMED]]
    if len(others) > _MOST_NAMED:
        names.append(f"{len(others) - _MOST_NAMED} more")
    return f"{first}; also gone: {', '.join(names)}"
