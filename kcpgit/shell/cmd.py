"""Parsing a line of Windows' cmd.exe. A line that cmd would refuse is read as far as it makes sense."""

import re

from kcpgit.shell.scanner import Scanner
from kcpgit.shell.syntax import Compound, Literal, Pipeline, Redirect, Script, Simple, Stage, Variable, Word, text_of

_WORD_ENDS = " \t\r\n&|<>"
_ENVIRONMENT_VARIABLE = re.compile(r"%(\w[\w()]*)(:[^%\n]{0,200})?%|!(\w+)!")
_LOOP_VARIABLE = re.compile(r"%%?(?:~[fF]?)?([a-zA-Z])")
# These take a switch with no space before it, as in `rd/s/q`.
_BUILT_IN = re.compile(r"(?i:rd|rmdir|del|erase|cd|md|mkdir|move|copy|format)(?=/)")
_COMPARISONS = ("==", "equ", "neq", "lss", "leq", "gtr", "geq")
_TESTS = ("exist", "defined", "errorlevel")


def parse(line: str) -> Script:
    return _CmdParser(line).script()


def words(text: str) -> list[Word]:
    """The words of a program's command line, which holds no operators."""
    return _CmdParser(text).words_through("")


class _CmdParser(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._word_ends = _WORD_ENDS
        """A closing bracket is among them only inside brackets."""
        self._loop_variables: set[str] = set()

    def script(self, closer: str = "") -> Script:
        pipelines = []
        while self._skip_blanks() and not self.take(closer):
            if not self.take("&", "|", "\n", ")"):
                pipelines.append(self._pipeline())
        return pipelines

    def words_through(self, closer: str) -> list[Word]:
        found = []
        while self._skip_blanks() and not self.take(closer):
            if word := self._word(" \t\r\n" + closer):
                found.append(word)
            else:
                self.take_one()
        return found

    def _skip_blanks(self) -> bool:
        """Step to the next token. False at the end of the text."""
        while self.take(" ", "\t", "\r", "^\r\n", "^\n"):
            pass
        return bool(self.peek())

    def _take_keyword(self, *keywords: str) -> str:
        self._skip_blanks()
        start = self.at
        word = self.until(_WORD_ENDS + "(").lower()
        if word in keywords:
            return word
        self.at = start
        return ""

    def _pipeline(self) -> Pipeline:
        stages = [self._command()]
        while not self.sees("||") and self.take("|"):
            stages.append(self._command())
        return stages

    def _command(self) -> Stage:
        while self._take_keyword("call", "else") or self.take("@"):
            pass
        if self.take("::") or self._take_keyword("rem"):
            self.until("\n")
            return Simple()
        if self.take("("):
            return self._group()
        if self._take_keyword("if"):
            self._skip_condition()
            return self._command()
        if self._take_keyword("for"):
            return self._loop()
        if self._take_keyword("set"):
            return self._assignment()
        return self._simple()

    def _group(self) -> Compound:
        outer_ends = self._word_ends
        self._word_ends = _WORD_ENDS + ")"
        group = Compound(self.script(")"))
        self._word_ends = outer_ends
        while self._redirect(group):
            pass
        return group

    def _skip_condition(self) -> None:
        while self._take_keyword("/i", "not"):
            pass
        if self._take_keyword(*_TESTS):
            self._next_word()
            return
        left = text_of(self._next_word())
        if left.endswith("==") or self._take_keyword(*_COMPARISONS):
            self._next_word()

    def _loop(self) -> Compound:
        """`for [/d] [/r [ROOT]] [/f OPTIONS] %x in (SET) do COMMAND`."""
        heading = self.until("(\n").split()
        switches = [word.lower() for word in heading]
        loop = Compound([])
        if not self.take("(") or len(heading) < 2:
            return loop
        loop.variable = "%" + heading[-2].lstrip("%")
        self._loop_variables.add(loop.variable)
        loop.words = self.words_through(")")
        if "/f" in switches:  # The set names where the values come from.
            loop.words = []
        if "/r" in switches:
            roots = [word.strip('"') for word in heading[:-2] if not word.startswith("/")]
            below = Literal(f"{roots[0] if roots else '.'}/**/", True)
            loop.words = [[below, *word] for word in loop.words]
        self._take_keyword("do")
        loop.body = [self._pipeline()]
        return loop

    def _assignment(self) -> Simple:
        self._skip_blanks()
        text = self.until(self._word_ends.strip(" \t")).strip().strip('"')
        name, _, value = text.partition("=")
        assignment = Simple()
        assignment.assignments.append((name.upper(), _CmdParser(value)._word("\n")))
        return assignment

    def _simple(self) -> Simple:
        command = Simple()
        if name := _BUILT_IN.match(self.text, self.at):
            command.words.append([Literal(self.take(name[0]), False)])
        while True:
            if self._redirect(command):
                continue
            word = self._next_word()
            if not word:
                return command
            command.words.append(word)

    def _redirect(self, node: Stage) -> bool:
        self._skip_blanks()
        start = self.at
        descriptor = self.take(*"012")
        operator = self.take(">>", ">&", ">", "<&", "<")
        if not operator:
            self.at = start
            return False
        target = self._next_word()
        if text_of(target).lower() == "nul":
            target = [Literal("/dev/null", True)]
        node.redirects.append(Redirect(descriptor, operator, target))
        return True

    def _next_word(self) -> Word:
        self._skip_blanks()
        return self._word(self._word_ends)

    def _word(self, ends: str) -> Word:
        parts: Word = []
        in_quotes = False
        while char := self.peek():
            if char == "\n" or (char in ends and not in_quotes):
                break
            if self.take('"'):
                in_quotes = not in_quotes
                parts.append(Literal("", True))
            elif variable := self._variable():
                parts.append(variable)
            elif not in_quotes and self.take("^"):
                parts.append(Literal(self.take_one(), True))
            else:
                parts.append(Literal(self.take_one() + self.until(ends + '\n"%!^'), True))
        return parts

    def _variable(self) -> Variable | None:
        """As text it starts with `$`, which marks a value as unknown."""
        found = _LOOP_VARIABLE.match(self.text, self.at)
        if found and f"%{found[1]}" in self._loop_variables:
            self.at = found.end()
            return Variable(f"${found[1]}", True, f"%{found[1]}", [])
        found = _ENVIRONMENT_VARIABLE.match(self.text, self.at)
        if not found:
            return None
        self.at = found.end()
        name = (found[1] or found[3]).upper()
        modifier: Word = [Literal("edited", True)] if found[2] else []
        return Variable(f"${name}", True, "PWD" if name == "CD" else name, modifier)
