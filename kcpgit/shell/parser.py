"""The grammar of a shell line. It accepts anything: a line that bash would refuse is read as far as it makes sense.

tree-sitter-bash is not used because it loses commands that bash runs (one after `<<EOF >file;`, one that starts with
a backslash, backticks in a heredoc), and loading it takes most of a hook's time.
"""

from kcpgit.shell.scanner import WORD_ENDS, Scanner
from kcpgit.shell.syntax import Block, Literal, Pipeline, Redirect, Script, Simple, Word, is_name

_REDIRECTS = ("<<<", "<<-", "<<", "&>>", "&>", ">>", ">&", ">|", "<&", "<>", "<", ">")
_CLOSERS = {"{": "}", "if": "fi", "while": "done", "until": "done"}
_FILLERS = ("then", "elif", "else", "do", "!", "coproc")


class Parser(Scanner):
    """`Parser(line).script()` gives the line's tree."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._heredocs: list[Redirect] = []

    def script(self, closer: str = "") -> Script:
        pipelines = []
        while self._skip_lines() and not (self.take(")") if closer == ")" else self._keyword(closer)):
            if closer == "esac" and self.take(";;&", ";;", ";&"):
                self._case_pattern()
            elif not self.take(";", "&", "|", ")"):
                pipelines.append(self._pipeline())
        return pipelines

    def _skip_lines(self) -> bool:
        """Step to the next token, over any heredoc bodies on the way. False at the end."""
        self.skip_blanks()
        while self.take("\n"):
            waiting, self._heredocs = self._heredocs, []
            for heredoc in waiting:
                heredoc.target = self._heredoc_body(heredoc)
            self.skip_blanks()
        return bool(self.peek())

    def _keyword(self, *options: str) -> str:
        for option in options:
            end = self.at + len(option)
            if option and self.sees(option) and self.text[end : end + 1] in WORD_ENDS:
                return self.take(option)
        return ""

    def _pipeline(self) -> Pipeline:
        stages = [self._command()]
        while not self.sees("||") and self.take("|&", "|") and self._skip_lines():
            stages.append(self._command())
        return stages

    def _command(self) -> Simple | Block:
        while self._keyword(*_FILLERS) or (self.sees("time {", "time (", "time for ") and self.take("time")):
            self._skip_lines()
        block = self._block()
        if block is None:
            return self._simple()
        while redirect := self._redirect():
            block.redirects.append(redirect)
        return block

    def _block(self) -> Block | None:
        if self.sees("((") and (substitutions := self.arithmetic()) is not None:
            return Block(substitutions, subshell=True)
        if self.take("("):
            return Block(self.script(")"), subshell=True)
        keyword = self._keyword(*_CLOSERS, "for", "select", "case", "[[", "function")
        if not keyword:
            return None
        if keyword in _CLOSERS:
            return Block(self.script(_CLOSERS[keyword]))
        block = Block([])
        if keyword == "function":
            self._next_word()
        elif keyword == "[[":
            block.words = self._words_through("]]")
        elif keyword == "case":
            block.words = self._words_through("in")
            self._case_pattern()
            block.body = self.script("esac")
        else:
            self._loop(block)
        return block

    def _loop(self, block: Block) -> None:
        block.variable = "".join(part.text for part in self._next_word())
        self._skip_lines()
        if self._keyword("in"):
            while word := self._next_word():
                block.words.append(word)
        block.body = self.script("done")

    def _case_pattern(self) -> None:
        if self._skip_lines() and not self.sees("esac"):
            while self._next_word() or self.take("(", "|"):
                pass
            self.take(")")

    def _words_through(self, closer: str) -> list[Word]:
        """Words up to `closer`, with the operators between them dropped."""
        words = []
        while self._skip_lines() and not (self.take(")") if closer == ")" else self._keyword(closer)):
            if word := self.word():
                words.append(word)
            else:
                self.take(self.peek())
        return words

    def _next_word(self) -> Word:
        self.skip_blanks()
        return self.word()

    def _simple(self) -> Simple:
        command = Simple()
        while True:
            if redirect := self._redirect():
                command.redirects.append(redirect)
            elif not (word := self.word()):
                return command
            elif assignment := _assignment(word):
                if word[-1].text.endswith("=") and self.take("("):
                    items = [part for item in self._words_through(")") for part in (Literal(" ", False), *item)]
                    assignment[1].extend(items[1:])
                    word += items[1:]
                if command.words:
                    command.words.append(word)
                else:
                    command.assignments.append(assignment)
            elif self.take("()", " ()"):  # A function's name. Its body is read next, as if it ran.
                return Simple()
            else:
                command.words.append(word)

    def _redirect(self) -> Redirect | None:
        self.skip_blanks()
        start = self.at
        while self.peek().isdigit():
            self.at += 1
        descriptor = self.text[start : self.at]
        operator = "" if self.sees("<(", ">(") else self.take(*_REDIRECTS)
        if not operator:
            self.at = start
            return None
        redirect = Redirect(descriptor, operator, self._next_word())
        if operator in ("<<", "<<-"):
            self._heredocs.append(redirect)
        return redirect

    def _heredoc_body(self, heredoc: Redirect) -> Word:
        delimiter = "".join(part.text for part in heredoc.target)
        lines = []
        while self.peek():
            start, line = self.at, self.through("\n")
            bare = (line.lstrip("\t") if heredoc.operator == "<<-" else line).removesuffix("\r")
            if bare == delimiter:
                break
            if bare in (delimiter + ")", delimiter + ')"'):  # Bash lets the last line close a substitution too.
                self.at = self.text.index(")", start)
                break
            lines.append(bare + "\n")
        body = "".join(lines)
        return [Literal(body, True)] if any(part.quoted for part in heredoc.target) else Parser(body).quoted()


def _assignment(word: Word) -> tuple[str, Word] | None:
    first = word[0]
    name, equals, value = first.text.partition("=")
    if not isinstance(first, Literal) or first.quoted or not equals or not is_name(name):
        return None
    return name, [Literal(value, False), *word[1:]]
