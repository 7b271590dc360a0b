"""The tree that a line of any dialect is parsed into.

Hooks parse while an agent waits, so these are plain classes: `dataclasses` takes longer to import than a parse.
"""

from enum import StrEnum

ITEM_SEPARATOR = "\0"
"""Stands between the items of a PowerShell array, in a word or in a value. No line holds one of its own."""


class Dialect(StrEnum):
    POSIX = "posix"
    POWERSHELL = "powershell"
    CMD = "cmd"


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
    """Commands inside a word: `$(...)`, backticks and `<(...)`, or PowerShell's `(...)` and `{...}`."""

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


class Stage:
    """One stage of a pipeline."""

    def __init__(self, words: list[Word] | None = None) -> None:
        self.words = words or []
        self.redirects: list[Redirect] = []


class Simple(Stage):
    """A program with its arguments, and the assignments before it."""

    def __init__(self, words: list[Word] | None = None) -> None:
        super().__init__(words)
        self.assignments: list[tuple[str, Word]] = []


class Compound(Stage):
    """A group, a branch or a loop. `words` are what a loop gives its `variable`, or what a test looks at."""

    def __init__(self, body: "Script", *, subshell: bool = False) -> None:
        super().__init__()
        self.body = body
        self.subshell = subshell
        self.variable = ""


class Expression(Stage):
    """PowerShell values where a command could stand. They are its output, unless an operator combines them."""

    def __init__(self, words: list[Word] | None = None) -> None:
        super().__init__(words)
        self.has_operator = False


Pipeline = list[Stage]
Script = list[Pipeline]


def is_name(text: str) -> bool:
    """Whether a shell variable can be called this."""
    return text.isascii() and text.isidentifier()


def text_of(word: Word) -> str:
    """The word without its quotes, and with its variables and substitutions as they were written."""
    return "".join(part.text for part in word)
