"""Something wrong in a file, as data. It becomes a sentence only where it is shown."""

from typing import NamedTuple


class Problem(NamedTuple):
    path: str
    line: int
    kind: str
    """`broken`, `duplicate-id`, `dangling-link`, `conflict`, `secret`, `hidden-character`, `size`, `encoding`,
    `name` or `outdated-rules`; for a file that is left uncommitted, also `ignored` or `outdated`."""
    message: str
    """What is wrong and what to do, without the path or the line."""

    @property
    def sentence(self) -> str:
        return f"{self.path} {self.message}."
