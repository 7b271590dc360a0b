"""Reading the words of a shell line: quotes, escapes, variables and substitutions."""

from kcpgit.shell.syntax import Literal, Script, Substitution, Variable, Word

WORD_ENDS = " \t\r\n;&|<>()"

_ESCAPES = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_MAX_ARITHMETIC = 1000
_HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}


class Scanner:
    """A position in a line. A quote or bracket that is never closed runs to the end."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def script(self, closer: str = "") -> Script:
        """The commands up to `closer`. Words hold commands and commands hold words, so `Parser` supplies this."""
        raise NotImplementedError

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def sees(self, *options: str) -> bool:
        return self.text.startswith(options, self.at)

    def take(self, *options: str) -> str:
        """Step over the first of `options` that stands here, and return it."""
        for option in options:
            if self.text.startswith(option, self.at):
                self.at += len(option)
                return option
        return ""

    def until(self, stops: str) -> str:
        start, text = self.at, self.text
        while self.at < len(text) and text[self.at] not in stops:
            self.at += 1
        return text[start : self.at]

    def through(self, closer: str) -> str:
        """The text before the next `closer`, which is stepped over."""
        start, end = self.at, self.text.find(closer, self.at)
        self.at = len(self.text) if end < 0 else end + 1
        return self.text[start : None if end < 0 else end]

    def skip_blanks(self) -> None:
        while self.take(" ", "\t", "\r", "\\\n", "\\\r\n"):
            pass
        if self.sees("#"):
            self.until("\n")

    def word(self, ends: str = WORD_ENDS) -> Word:
        """The word that starts here; empty if an operator does."""
        parts: Word = []
        while char := self.peek():
            start = self.at
            if self.take("<(", ">("):
                parts.append(self._substitution(start, quoted=True))
            elif char in ends:
                break
            elif self.take("\\\n", "\\\r\n"):
                continue
            elif self.take("\\"):
                parts.append(Literal(self.take(self.peek()), True))
            elif self.take("'"):
                parts.append(Literal(self.through("'"), True))
            elif self.take("$'"):
                parts.append(Literal(unescape(self._escaped_through("'")), True))
            elif self.take('"', '$"'):
                parts += self.quoted('"')
            elif char in "$`":
                parts.append(self._expansion(quoted=False))
            else:
                parts.append(Literal(self.take(char) + self.until(ends + "\\'\"$`"), False))
        return parts

    def quoted(self, closer: str = "") -> Word:
        """The inside of double quotes, or with no `closer` of a heredoc."""
        parts: Word = [Literal("", True)]
        while (char := self.peek()) and not self.take(closer):
            if char in "$`":
                parts.append(self._expansion(quoted=True))
            elif self.take("\\"):
                if not self.take("\n"):
                    parts.append(Literal(self.take("$", "`", "\\", closer) or "\\", True))
            else:
                parts.append(Literal(self.until("\\$`" + closer), True))
        return parts

    def _expansion(self, quoted: bool) -> Literal | Variable | Substitution:
        start = self.at
        if self.take("`"):
            inside = self._escaped_through("`").replace("\\`", "`").replace("\\$", "$").replace("\\\\", "\\")
            return Substitution(self.text[start : self.at], quoted, type(self)(inside).script())
        if self.take("$("):
            return self._substitution(start, quoted)
        braced = self.take("${", "$") == "${"
        name = self._name()
        modifier = self.word("}") if braced else []
        if braced:
            self.take("}")
        return Variable(self.text[start : self.at], quoted, name, modifier) if name or braced else Literal("$", quoted)

    def _substitution(self, start: int, quoted: bool) -> Substitution:
        if self.sees("("):  # Possibly $((arithmetic)), which the parser knows by its two brackets.
            self.at -= 1
            script = self.arithmetic()
            if script is not None:
                return Substitution(self.text[start : self.at], quoted, script)
            self.at += 1
        script = self.script(")")
        return Substitution(self.text[start : self.at], quoted, script)

    def arithmetic(self) -> Script | None:
        """Step over `((...))`, and return the substitutions in it. None if these brackets open two subshells."""
        depth = 0
        for end in range(self.at + 1, min(len(self.text), self.at + _MAX_ARITHMETIC)):
            depth += {"(": 1, ")": -1}.get(self.text[end], 0)
            if depth == 0:
                if not self.text.startswith("))", end):
                    return None
                parts = type(self)(self.text[self.at + 2 : end]).quoted()
                self.at = end + 2
                return [pipeline for part in parts if isinstance(part, Substitution) for pipeline in part.script]
        return None

    def _name(self) -> str:
        start = self.at
        if not self.take(*"0123456789@*#?$!-"):
            while (char := self.peek()).isascii() and (char.isalnum() or char == "_"):
                self.at += 1
        return self.text[start : self.at]

    def _escaped_through(self, closer: str) -> str:
        pieces = [self.until("\\" + closer)]
        while self.take("\\"):
            pieces += ["\\", self.take(self.peek()), self.until("\\" + closer)]
        self.take(closer)
        return "".join(pieces)


def unescape(text: str) -> str:
    """Text with its C escapes worked out, as `$'...'`, `printf` and `echo -e` do."""
    scanner = Scanner(text)
    pieces = [scanner.through("\\")]
    while char := scanner.peek():
        if char in "01234567":
            pieces.append(_character(scanner, "01234567", 3))
        elif scanner.take(char) in _HEX_WIDTHS:
            pieces.append(_character(scanner, "0123456789abcdef", _HEX_WIDTHS[char]))
        else:
            pieces.append(_ESCAPES.get(char, char if char in "\\'\"" else "\\" + char))
        pieces.append(scanner.through("\\"))
    return "".join(pieces)


def _character(scanner: Scanner, digits: str, width: int) -> str:
    """No path can hold a surrogate or a NUL, and a NUL only ever separates items, so both become line ends."""
    code = int("0" + "".join(scanner.take(*digits, *digits.upper()) for _ in range(width)), len(digits))
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF else "\n"
