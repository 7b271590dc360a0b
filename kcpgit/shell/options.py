"""Telling a command's options from its operands. Options are named with spaces between them: "-C --git-dir"."""


class GivenOptions:
    """Arguments as getopt reads them.

    `valued` are the options that take a value. With `stop`, the first operand ends the options, as for `sudo`.
    """

    def __init__(self, arguments: list[str], valued: str = "", *, stop: bool = False) -> None:
        self.given: list[tuple[str, str]] = []
        """Each option's name and value."""
        self.operands: list[str] = []
        self.after_dashes: list[str] = []
        """Those of the operands that follow `--`."""
        self._valued = valued.split()
        self._rest = iter(arguments)
        for word in self._rest:
            if word == "--":
                self.after_dashes = list(self._rest)
                self.operands += self.after_dashes
            elif word.startswith("-") and word != "-":
                self._read_option(word)
            else:
                self.operands.append(word)
                if stop:
                    self.operands += self._rest

    def values(self, names: str) -> list[str]:
        """The value of each use of these options."""
        return [value for name, value in self.given if name in names.split()]

    def has(self, names: str) -> bool:
        """Whether one of these options was given. A long one may be cut short, as git and GNU tools allow."""
        for given, _ in self.given:
            may_be_cut = given.startswith("--") and len(given) > 3
            for name in names.split():
                if given == name or (may_be_cut and name.startswith(given)):
                    return True
        return False

    def _read_option(self, word: str) -> None:
        name, equals, value = word.partition("=")
        is_long = word.startswith("--") or (name in self._valued and len(name) > 2)
        if not is_long:
            self._read_letters(word[1:])
            return
        if name in self._valued and not equals:
            value = next(self._rest, "")
        self.given.append((name, value))

    def _read_letters(self, letters: str) -> None:
        for end, letter in enumerate(letters, 1):
            name = f"-{letter}"
            if name in self._valued:
                self.given.append((name, letters[end:] or next(self._rest, "")))
                return
            self.given.append((name, ""))
