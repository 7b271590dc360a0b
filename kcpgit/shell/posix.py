"""Parsing a line of bash, zsh or sh. A line that bash would refuse is read as far as it makes sense.

tree-sitter-bash is not used because it loses commands that bash runs (one after `<<EOF >file;`, one that starts with
a backslash, backticks in a heredoc), and loading it takes most of a hook's time.
"""

from kcpgit.shell.scanner import Scanner
from kcpgit.shell.syntax import (
    Compound,
    Literal,
    Pipeline,
    Redirect,
    Script,
    Simple,
    Stage,
    Substitution,
    Variable,
    Word,
    is_name,
    text_of,
)

_WORD_ENDS = " \t\r\n;&|<>()"
_REDIRECTS = ("<<<", "<<-", "<<", "&>>", "&>", ">>", ">&", ">|", "<&", "<>", "<", ">")
_CLOSERS = {"{": "}", "if": "fi", "while": "done", "until": "done"}
_FILLERS = ("then", "elif", "else", "do", "!", "coproc")
_ESCAPES = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}
_MAX_ARITHMETIC = 1000


def parse(line: str) -> Script:
    return _PosixParser(line).script()


def unescape(text: str) -> str:
    """Text with its C escapes worked out, as `$'...'`, `printf` and `echo -e` do."""
    scanner = Scanner(text)
    pieces = [scanner.through("\\")]
    while scanner.peek():
        pieces.append(_escaped_character(scanner))
        pieces.append(scanner.through("\\"))
    return "".join(pieces)


def _escaped_character(scanner: Scanner) -> str:
    if scanner.peek() in "01234567":
        return _numbered_character(scanner, "01234567", 3)
    letter = scanner.take_one()
    if letter in _HEX_WIDTHS:
        return _numbered_character(scanner, "0123456789abcdef", _HEX_WIDTHS[letter])
    if letter in "\\'\"":
        return letter
    return _ESCAPES.get(letter, "\\" + letter)


def _numbered_character(scanner: Scanner, digits: str, width: int) -> str:
    """No path can hold a surrogate or a NUL, and a NUL only ever separates items, so both become line ends."""
    number = "".join(scanner.take(*digits, *digits.upper()) for _ in range(width))
    code = int(number or "0", base=len(digits))
    if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF:
        return chr(code)
    return "\n"


class _PosixParser(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._open_heredocs: list[Redirect] = []
        """Those whose bodies start on the next line."""

    # Commands

    def script(self, closer: str = "") -> Script:
        """The pipelines up to `closer`, which is a bracket or a keyword."""
        pipelines = []
        while self._skip_lines() and not self._take_closer(closer):
            if closer == "esac" and self.take(";;&", ";;", ";&"):
                self._skip_case_pattern()
            elif not self.take(";", "&", "|", ")"):
                pipelines.append(self._pipeline())
        return pipelines

    def _skip_blanks(self) -> None:
        while self.take(" ", "\t", "\r", "\\\n", "\\\r\n"):
            pass
        if self.sees("#"):
            self.until("\n")

    def _skip_lines(self) -> bool:
        """Step to the next token, reading any heredoc bodies on the way. False at the end of the text."""
        self._skip_blanks()
        while self.take("\n"):
            for heredoc in self._open_heredocs:
                heredoc.target = self._heredoc_body(heredoc)
            self._open_heredocs = []
            self._skip_blanks()
        return bool(self.peek())

    def _take_keyword(self, *options: str) -> str:
        for option in options:
            if option and self.sees(option) and self.peek(len(option)) in _WORD_ENDS:
                return self.take(option)
        return ""

    def _take_closer(self, closer: str) -> str:
        if closer == ")":
            return self.take(")")
        return self._take_keyword(closer)

    def _pipeline(self) -> Pipeline:
        stages = [self._command()]
        while not self.sees("||") and self.take("|&", "|") and self._skip_lines():
            stages.append(self._command())
        return stages

    def _command(self) -> Stage:
        while self._take_filler():
            self._skip_lines()
        compound = self._compound()
        if compound is None:
            return self._simple()
        while redirect := self._redirect():
            compound.redirects.append(redirect)
        return compound

    def _take_filler(self) -> str:
        """Step over a keyword that makes no difference to which commands run."""
        if self.sees("time {", "time (", "time for "):
            return self.take("time")
        return self._take_keyword(*_FILLERS)

    def _compound(self) -> Compound | None:
        if self.sees("(("):
            substitutions = self._arithmetic()
            if substitutions is not None:
                return Compound(substitutions, subshell=True)
        if self.take("("):
            return Compound(self.script(")"), subshell=True)
        keyword = self._take_keyword(*_CLOSERS, "for", "select", "case", "[[", "function")
        if not keyword:
            return None
        if keyword in _CLOSERS:
            return Compound(self.script(_CLOSERS[keyword]))
        if keyword in ("for", "select"):
            return self._loop()
        compound = Compound([])
        if keyword == "function":
            self._next_word()
        elif keyword == "[[":
            compound.words = self._words_through("]]")
        else:
            compound.words = self._words_through("in")
            self._skip_case_pattern()
            compound.body = self.script("esac")
        return compound

    def _loop(self) -> Compound:
        loop = Compound([])
        loop.variable = text_of(self._next_word())
        self._skip_lines()
        if self._take_keyword("in"):
            while word := self._next_word():
                loop.words.append(word)
        loop.body = self.script("done")
        return loop

    def _skip_case_pattern(self) -> None:
        if self._skip_lines() and not self.sees("esac"):
            while self._next_word() or self.take("(", "|"):
                pass
            self.take(")")

    def _words_through(self, closer: str) -> list[Word]:
        """The words up to `closer`, with the operators between them dropped."""
        words = []
        while self._skip_lines() and not self._take_closer(closer):
            if word := self._word():
                words.append(word)
            else:
                self.take_one()
        return words

    def _simple(self) -> Simple:
        command = Simple()
        while True:
            if redirect := self._redirect():
                command.redirects.append(redirect)
                continue
            word = self._word()
            if not word:
                return command
            if _assignment(word) and word[-1].text.endswith("=") and self.take("("):
                word += self._array_items()
            assignment = _assignment(word)
            if assignment and not command.words:
                command.assignments.append(assignment)
            elif self.take("()", " ()"):  # The word names a function. Its body is read next, as if it ran.
                return Simple()
            else:
                command.words.append(word)

    def _array_items(self) -> Word:
        """The items of `NAME=(...)` as one word, with spaces between them."""
        parts: Word = []
        for item in self._words_through(")"):
            parts += [Literal(" ", False), *item]
        return parts[1:]

    def _redirect(self) -> Redirect | None:
        self._skip_blanks()
        start = self.at
        descriptor = self.take_while(str.isdigit)
        if self.sees("<(", ">(") or not self.sees(*_REDIRECTS):
            self.at = start
            return None
        operator = self.take(*_REDIRECTS)
        redirect = Redirect(descriptor, operator, self._next_word())
        if operator in ("<<", "<<-"):
            self._open_heredocs.append(redirect)
        return redirect

    def _heredoc_body(self, heredoc: Redirect) -> Word:
        delimiter = text_of(heredoc.target)
        lines = []
        while self.peek():
            start = self.at
            line = self.through("\n").removesuffix("\r")
            if heredoc.operator == "<<-":
                line = line.lstrip("\t")
            if line == delimiter:
                break
            if line in (delimiter + ")", delimiter + ')"'):  # Bash lets the last line close a substitution too.
                self.at = self.text.index(")", start)
                break
            lines.append(line + "\n")
        body = "".join(lines)
        if any(part.quoted for part in heredoc.target):
            return [Literal(body, True)]
        return _PosixParser(body)._quoted()

    # Words

    def _next_word(self) -> Word:
        self._skip_blanks()
        return self._word()

    def _word(self, ends: str = _WORD_ENDS) -> Word:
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
                parts.append(Literal(self.take_one(), True))
            elif self.take("'"):
                parts.append(Literal(self.through("'"), True))
            elif self.take("$'"):
                parts.append(Literal(unescape(self._escaped_through("'")), True))
            elif self.take('"', '$"'):
                parts += self._quoted('"')
            elif char in "$`":
                parts.append(self._expansion(quoted=False))
            else:
                parts.append(Literal(self.take_one() + self.until(ends + "\\'\"$`"), False))
        return parts

    def _quoted(self, closer: str = "") -> Word:
        """The inside of double quotes, or with no `closer` of a heredoc."""
        parts: Word = [Literal("", True)]
        while self.peek() and not self.take(closer):
            if self.sees("$", "`"):
                parts.append(self._expansion(quoted=True))
            elif self.take("\\\n"):
                continue
            elif self.take("\\"):
                parts.append(Literal(self.take("$", "`", "\\", closer) or "\\", True))
            else:
                parts.append(Literal(self.until("\\$`" + closer), True))
        return parts

    def _expansion(self, quoted: bool) -> Literal | Variable | Substitution:
        """What starts with a dollar sign or a backtick."""
        start = self.at
        if self.take("`"):
            inside = self._escaped_through("`").replace("\\`", "`").replace("\\$", "$").replace("\\\\", "\\")
            return Substitution(self.since(start), quoted, parse(inside))
        if self.take("$("):
            return self._substitution(start, quoted)
        if self.take("${"):
            name = self._variable_name()
            modifier = self._word("}")
            self.take("}")
            return Variable(self.since(start), quoted, name, modifier)
        self.take("$")
        if name := self._variable_name():
            return Variable(self.since(start), quoted, name, [])
        return Literal("$", quoted)

    def _substitution(self, start: int, quoted: bool) -> Substitution:
        """The rest of a substitution whose opening bracket has been read."""
        if self.sees("("):  # It may be $((arithmetic)).
            self.at -= 1
            script = self._arithmetic()
            if script is not None:
                return Substitution(self.since(start), quoted, script)
            self.at += 1
        script = self.script(")")
        return Substitution(self.since(start), quoted, script)

    def _arithmetic(self) -> Script | None:
        """Step over `((...))`, and return the substitutions in it. None if these brackets open two subshells."""
        end = self._matching_bracket(self.at + 1)
        if end is None or not self.text.startswith("))", end):
            return None
        script: Script = []
        for part in _PosixParser(self.text[self.at + 2 : end])._quoted():
            if isinstance(part, Substitution):
                script += part.script
        self.at = end + 2
        return script

    def _matching_bracket(self, opening: int) -> int | None:
        depth = 0
        for index, char in enumerate(self.text[opening : opening + _MAX_ARITHMETIC], opening):
            if char == "(":
                depth += 1
            elif char == ")":
                depth -= 1
            if depth == 0:
                return index
        return None

    def _variable_name(self) -> str:
        special = self.take(*"0123456789@*#?$!-")
        return special or self.take_while(lambda char: is_name("_" + char))

    def _escaped_through(self, closer: str) -> str:
        """The text up to a `closer` that no backslash escapes, with its backslashes."""
        start = self.at
        self.until("\\" + closer)
        while self.take("\\"):
            self.take_one()
            self.until("\\" + closer)
        text = self.since(start)
        self.take(closer)
        return text


def _assignment(word: Word) -> tuple[str, Word] | None:
    """The name and the value, if the word is `NAME=VALUE`."""
    first = word[0]
    if not isinstance(first, Literal) or first.quoted:
        return None
    name, equals, value = first.text.partition("=")
    if not equals or not is_name(name):
        return None
    return name, [Literal(value, False), *word[1:]]
