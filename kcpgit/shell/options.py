"""Telling a command's options from its operands.

`valued` is always the options that take a value, with spaces between them: "-C --git-dir".
"""


class Options:
    """Arguments as getopt reads them. With `stop`, the first operand ends the options, as for `sudo` or `git`."""

    def __init__(self, arguments: list[str], valued: str = "", *, stop: bool = False) -> None:
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.after_dashes: list[str] = []
        """Those of the operands that follow `--`."""
        self._valued = valued.split()
        rest = arguments[::-1]
        while rest:
            word = rest.pop()
            if word == "--":
                self.after_dashes = rest[::-1]
                break
            if word.startswith("-") and word != "-":
                self._read(word, rest)
                continue
            self.operands.append(word)
            if stop:
                break
        self.operands += rest[::-1]

    def _read(self, word: str, rest: list[str]) -> None:
        name, equals, value = word.partition("=")
        if word.startswith("--") or (name in self._valued and len(name) > 2):
            self.given.append((name, rest.pop() if name in self._valued and not equals and rest else value))
            return
        for end, letter in enumerate(word[1:], 2):
            if f"-{letter}" in self._valued:
                self.given.append((f"-{letter}", word[end:] or (rest.pop() if rest else "")))
                return
            self.given.append((f"-{letter}", ""))

    def values(self, names: str) -> list[str]:
        """The value of each use of these options."""
        return [value for name, value in self.given if name in names.split()]

    def has(self, names: str) -> bool:
        """Whether one of these options was given. A long one may be cut short, as git and GNU tools allow."""
        return any(
            given == name or (len(given) > 3 and given.startswith("--") and name.startswith(given))
            for given, _ in self.given
            for name in names.split()
        )
