"""The tree that a shell line is parsed into.

Hooks parse while an agent waits, so these are plain classes: `dataclasses` takes longer to import than a parse.
"""


class Literal:
    """Text that stands for itself."""

    def __init__(self, text: str, quoted: bool) -> None:
        self.text = text
        self.quoted = quoted


class Variable:
    """`$NAME`, or `${NAME...}` with what follows the name as its `modifier`."""

    def __init__(self, text: str, quoted: bool, name: str, modifier: "Word") -> None:
        self.text = text
        self.quoted = quoted
        self.name = name
        self.modifier = modifier


class Substitution:
    """`$(...)`, backticks, `<(...)` or `>(...)`."""

    def __init__(self, text: str, quoted: bool, script: "Script") -> None:
        self.text = text
        self.quoted = quoted
        self.script = script


Word = list[Literal | Variable | Substitution]


class Redirect:
    """A redirection. The `target` of a heredoc is its body."""

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target


class Simple:
    """A program with its arguments, and the assignments before it."""

    def __init__(self) -> None:
        self.assignments: list[tuple[str, Word]] = []
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []


class Block:
    """Any compound command. `words` are what a `for` loop gives its `variable`, or what a test looks at."""

    def __init__(self, body: "Script", *, subshell: bool = False) -> None:
        self.body = body
        self.subshell = subshell
        self.variable = ""
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []


Pipeline = list[Simple | Block]
Script = list[Pipeline]


def is_name(text: str) -> bool:
    """Whether a shell variable can be called this."""
    return text.isascii() and text.isidentifier()
