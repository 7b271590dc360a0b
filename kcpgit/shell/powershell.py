"""Parsing a line of PowerShell. A line that PowerShell would refuse is read as far as it makes sense.

Every command is found, with its arguments. Expressions are not worked out, beyond plain values and lists of them.
A call of a .NET class, such as `[IO.Directory]::Delete("src", $true)`, is given as a command of that name.
"""

from kcpgit.shell import cmd
from kcpgit.shell.scanner import Scanner
from kcpgit.shell.syntax import (
    ITEM_SEPARATOR,
    Compound,
    Expression,
    Literal,
    Pipeline,
    Redirect,
    Script,
    Simple,
    Stage,
    Substitution,
    Variable,
    Word,
    text_of,
)

# PowerShell takes these for the quotes, dashes and spaces of ASCII.
_TYPOGRAPHY = str.maketrans("‘’‚‛“”„–—―\xa0\f\v", "''''\"\"\"---   ")
_STATEMENT_ENDS = "\r\n;|&)}"
_WORD_ENDS = _STATEMENT_ENDS + " \t,({"
_VALUE_STARTS = ("$", "'", '"', "(", "{", "@")
_ESCAPES = {"0": "\n", "a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "??=")
# Each of these is followed by some (...) and {...}, and for some by names or options.
_BLOCK_KEYWORDS = (
    *("if", "elseif", "else", "switch", "while", "do", "until", "for", "foreach", "try", "catch", "finally", "trap"),
    *("function", "filter", "param", "begin", "process", "end", "class", "enum"),
)
_FLOW_KEYWORDS = ("return", "throw", "exit", "break", "continue")
# A file or folder gives its own path for these.
_PATH_MEMBERS = ("fullname", "path", "pspath", "providerpath", "tostring")
_SCOPES = ("global:", "script:", "local:", "private:", "using:")
_AUTOMATIC_VARIABLES = {"home": "HOME", "pwd": "PWD", "psitem": "_"}


def parse(line: str) -> Script:
    return _PowerShellParser(line.translate(_TYPOGRAPHY)).script()


class _PowerShellParser(Scanner):
    # Statements

    def script(self, closer: str = "") -> Script:
        """The statements up to the bracket `closer`."""
        pipelines = []
        while self._skip_lines() and not self.take(closer):
            if not self.take(";", "&&", "|", ")", "}"):
                pipelines.append(self._statement())
        return pipelines

    def _skip_blanks(self) -> None:
        while True:
            if self.take("<#"):
                self.through("#>")
            elif self.sees("#"):
                self.until("\r\n")
            elif not self.take(" ", "\t", "`\r\n", "`\r", "`\n"):
                return

    def _skip_lines(self) -> bool:
        """Step to the next token. False at the end of the text."""
        self._skip_blanks()
        while self.take("\r", "\n"):
            self._skip_blanks()
        return bool(self.peek())

    def _at_statement_end(self) -> bool:
        self._skip_blanks()
        return self.peek() in _STATEMENT_ENDS

    def _take_keyword(self, *keywords: str) -> str:
        start = self.at
        word = self.take_while(str.isalpha).lower()
        if word in keywords and self.peek() in _WORD_ENDS:
            return word
        self.at = start
        return ""

    def _statement(self) -> Pipeline:
        keyword = self._take_keyword(*_BLOCK_KEYWORDS, *_FLOW_KEYWORDS)
        if keyword == "foreach":
            return [self._foreach()]
        if keyword in _BLOCK_KEYWORDS:
            return [self._keyword_statement(keyword)]
        self._skip_blanks()
        stages = [self._stage()]
        while self._take_pipe():
            stages.append(self._stage())
        if not self.sees("&&"):
            self.take("&")  # It makes the pipeline a background job.
        return stages

    def _take_pipe(self) -> bool:
        """A pipe may also start the next line."""
        start = self.at
        self._skip_lines()
        if self.sees("|") and not self.sees("||"):
            self.take("|")
            return self._skip_lines()
        self.at = start
        return False

    def _keyword_statement(self, keyword: str) -> Compound:
        """Its conditions and its block, as one body. An `else` or a `catch` is a statement of its own."""
        body: Script = []
        while self._skip_lines() and not self.sees(";", ")", "}"):
            if self.take("{"):
                body += self.script("}")
                break
            if self.take("("):
                body += self.script(")")
                if keyword in ("param", "until", "while") and not self._sees_block():
                    break
            elif not self.until(_WORD_ENDS):
                self.take_one()
        return Compound(body)

    def _sees_block(self) -> bool:
        self._skip_lines()
        return self.sees("{")

    def _foreach(self) -> Compound:
        self._skip_lines()
        if not self.take("("):
            return self._keyword_statement("foreach")
        loop = Compound([])
        self._skip_lines()
        if self.sees("$"):
            loop.variable = self._variable(quoted=False).name
        self._skip_lines()
        self._take_keyword("in")
        loop.words = [[self._group(self.at, ")")]]
        if self._sees_block():
            self.take("{")
            loop.body = self.script("}")
        return loop

    def _stage(self) -> Stage:
        if self.sees("&") and not self.sees("&&"):
            self.take("&")
            return self._command()
        if self.sees(". ", ".\t", ".{", ".(", ".$"):
            self.take(".")
            return self._command()
        if self._sees_expression():
            return self._expression()
        return self._command()

    def _sees_expression(self) -> bool:
        if self.sees(*_VALUE_STARTS, "[", "-", "+", "!", ","):
            return True
        start = self.at
        number = self.take_while(lambda char: char in "0123456789.")
        is_number = number[:1].isdigit() and self.peek() in _WORD_ENDS + "+-*/%]"
        self.at = start
        return is_number

    # Commands

    def _command(self) -> Stage:
        self._skip_blanks()
        if self.take("{"):  # `& {...}` runs the block. What follows are its arguments.
            return self._with_arguments(Compound(self.script("}")))
        return self._with_arguments(Simple())

    def _with_arguments(self, node: Stage) -> Stage:
        while not self._at_statement_end():
            if self.take("--% "):  # The rest goes to the program as cmd would pass it.
                node.words += cmd.words(self.until("\r\n|"))
            elif not self._redirect(node):
                node.words.append(self._list())
        return node

    def _redirect(self, node: Stage) -> bool:
        start = self.at
        stream = self.take(*"123456*")
        operator = self.take(">>", ">&", ">")
        if not operator:
            self.at = start
            return False
        self._skip_blanks()
        target = self._argument()
        if text_of(target).lower() == "$null":
            target = [Literal("/dev/null", True)]
        node.redirects.append(Redirect(stream.strip("*"), operator, target))
        return True

    def _list(self) -> Word:
        """An argument, or several with commas between them."""
        word = self._argument()
        self._skip_blanks()
        while self.take(","):
            self._skip_lines()
            word += [Literal(ITEM_SEPARATOR, True), *self._argument()]
            self._skip_blanks()
        return word

    def _argument(self) -> Word:
        if self.sees("'", '"', "(", "{", "@(", "@{", "$(", "@'", '@"'):
            return self._value()
        if self.sees("$") or (self.sees("@") and self.peek(1).isalpha()):
            start = self.at
            variable = self._variable(quoted=False)
            if self.sees("[") or self._sees_member():
                return self._with_members([variable], start)
            return [variable, *self._bare_word()]
        if self.sees("-"):
            return self._parameter()
        return self._bare_word()

    def _parameter(self) -> Word:
        """`-Name`, or `-Name:VALUE`."""
        start = self.at
        self.take("-")
        if self.take_while(str.isalpha) and self.take(":"):
            name = Literal(self.since(start), False)
            self._skip_blanks()
            return [name, *self._argument()]
        self.at = start
        return self._bare_word()

    def _bare_word(self) -> Word:
        parts: Word = []
        while self.peek() not in _WORD_ENDS and not self.sees("`\n", "`\r"):
            if self.sees("'", '"'):
                parts += self._string()
            elif self.sees("$"):
                parts.append(self._expansion(quoted=False))
            elif self.take("`"):
                parts.append(self._escape())
            else:
                parts.append(Literal(self.take_one() + self.until(_WORD_ENDS + "'\"$`"), False))
        return parts

    # Expressions

    def _expression(self) -> Stage:
        expression = Expression()
        while not self._at_statement_end():
            if self._redirect(expression):
                continue
            if self.sees(*_VALUE_STARTS, "["):
                expression.words.append(self._value())
            elif operator := self.take(*_ASSIGNMENTS):
                return self._assignment(expression, operator)
            elif self.take(","):
                self._skip_lines()
            else:
                self._operator_or_number()
                expression.has_operator = True
        return expression

    def _operator_or_number(self) -> None:
        first = self.take("++", "--") or self.take_one()
        rest = self.take_while(str.isalnum) if first == "-" or first.isalnum() else ""
        needs_operand = first in ("+", "-", "*", "/", "%") and not rest.isdigit()
        if needs_operand:
            self._skip_lines()

    def _assignment(self, left: Expression, operator: str) -> Simple:
        self._skip_lines()
        value = self._statement_as_value()
        assignment = Simple()
        target = left.words[-1][0] if left.words and left.words[-1] else None
        if not isinstance(target, Variable):
            assignment.assignments.append(("", [value]))
        elif operator == "=":
            assignment.assignments.append((target.name, [value]))
        else:
            assignment.assignments.append((target.name, [target, Literal(ITEM_SEPARATOR, True), value]))
        return assignment

    def _statement_as_value(self) -> Substitution:
        start = self.at
        statement = self._statement()
        return Substitution(f"$({self.since(start).strip()})", False, [statement])

    def _value(self) -> Word:
        start = self.at
        if self.sees("'", '"', "@'", '@"'):
            word = self._string()
        elif self.take("$(", "@(", "("):
            word = [self._group(self.at, ")")]
        elif self.take("{"):
            word = [self._group(self.at, "}")]
        elif self.take("@{"):
            word = [self._hashtable(start)]
        elif self.sees("["):
            word = self._after_type()
        else:
            word = [self._variable(quoted=False)]
        return self._with_members(word, start)

    def _group(self, start: int, closer: str) -> Substitution:
        """The statements from `start` to `closer`. As text it starts with `$`, which marks a value as unknown."""
        script = self.script(closer)
        return Substitution(f"$({self.since(start).removesuffix(closer).strip()})", False, script)

    def _hashtable(self, start: int) -> Substitution:
        """Its value is `-Key:VALUE` for each entry, which is what `@table` hands to a command."""
        entries = Expression()
        while self._skip_lines() and not self.take("}"):
            key = self.until("=;}\r\n").strip("'\" \t")
            if self.take("="):
                self._skip_lines()
                entries.words.append([Literal(f"-{key}:", True), self._statement_as_value()])
            else:
                self.take(";")
        return Substitution("$" + self.since(start), False, [[entries]])

    def _after_type(self) -> Word:
        """A cast, which leaves its value as it is, or a member of a class."""
        start = self.at
        self.take("[")
        depth = 1
        while depth and self.peek():
            self.until("[]")
            depth += 1 if self.take_one() == "[" else -1
        if self.take("::"):
            self.take_while(_is_name_character)
            call = Simple([[Literal(self.since(start), True)]])
            if self.take("("):
                call.words += self._call_arguments()
                return [Substitution("$" + self.since(start), False, [[call]])]
        elif self.sees(*_VALUE_STARTS, "["):
            return self._value()
        return [Literal("$" + self.since(start), True)]

    def _call_arguments(self) -> list[Word]:
        start = self.at
        group = self._group(start, ")")
        stages = [stage for pipeline in group.script for stage in pipeline]
        if len(stages) == 1 and isinstance(stages[0], Expression) and not stages[0].has_operator:
            return stages[0].words
        return [[group]] if stages else []

    def _sees_member(self) -> bool:
        return self.sees(".") and (self.peek(1).isalpha() or self.peek(1) == "_")

    def _with_members(self, word: Word, start: int) -> Word:
        """Read the `.Member`, `.Method(...)` and `[index]` that follow a value. Most of them make it unknown."""
        inside = Expression([word])
        while self._sees_member() or self.sees("["):
            if self.take("["):
                self.through("]")
                inside.has_operator = True
                continue
            self.take(".")
            if self.take_while(_is_name_character).lower() not in _PATH_MEMBERS:
                inside.has_operator = True
            if self.take("(", "{"):
                closer = ")" if self.peek(-1) == "(" else "}"
                inside.words.append([self._group(self.at, closer)])
        if not inside.has_operator:
            return word
        return [Substitution("$" + self.since(start).removeprefix("$"), False, [[inside]])]

    # Strings and variables

    def _string(self) -> Word:
        if self.sees("@"):
            return self._here_string()
        if self.take('"'):
            return self._expandable('"')
        self.take("'")
        pieces = [self.through("'")]
        while self.take("'"):  # A quote is escaped by doubling it.
            pieces.append(self.through("'"))
        return [Literal("'".join(pieces), True)]

    def _here_string(self) -> Word:
        quote = self.take("@'", '@"')[1]
        self.until("\n")
        body = self.through(f"\n{quote}@").removeprefix("\n").removesuffix("\r")
        if quote == "'":
            return [Literal(body, True)]
        return _PowerShellParser(body)._expandable("")

    def _expandable(self, closer: str) -> Word:
        """The inside of double quotes, or with no `closer` of a here-string."""
        parts: Word = [Literal("", True)]
        while self.peek():
            if self.take(closer * 2):
                parts.append(Literal(closer, True))
            elif self.take(closer):
                break
            elif self.sees("$"):
                parts.append(self._expansion(quoted=True))
            elif self.take("`"):
                parts.append(self._escape())
            else:
                parts.append(Literal(self.until("$`" + closer), True))
        return parts

    def _escape(self) -> Literal:
        letter = self.take_one()
        return Literal(_ESCAPES.get(letter, letter), True)

    def _expansion(self, quoted: bool) -> Variable | Substitution:
        if self.take("$("):
            return self._group(self.at, ")")
        return self._variable(quoted)

    def _variable(self, quoted: bool) -> Variable:
        """`$name`, `${name}`, `$env:NAME`, or the `@name` that spreads a table over a command's parameters."""
        start = self.at
        self.take("$", "@")
        if self.take("{"):
            name = self.through("}")
        else:
            name = self.take("$", "?", "^") or self.take_while(_is_name_character)
            if self.sees(":") and _is_name_character(self.peek(1)):
                name += self.take(":") + self.take_while(_is_name_character)
        return Variable("$" + self.since(start).removeprefix("$"), quoted, _variable_key(name), [])


def _is_name_character(char: str) -> bool:
    return char.isalnum() or char == "_"


def _variable_key(name: str) -> str:
    """Case does not count. The environment's variables are kept in upper case, and PowerShell's own in lower."""
    name = name.lower()
    if name.startswith("env:"):
        return name.removeprefix("env:").upper()
    if name.startswith(_SCOPES):
        name = name.partition(":")[2]
    return _AUTOMATIC_VARIABLES.get(name, name)
