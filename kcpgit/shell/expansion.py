"""Turning parsed words into arguments, as far as that can be done without running anything.

What cannot be known stays as it was written: `"$OUT"/*` becomes `$OUT/*`.
"""

import os

from kcpgit.shell.syntax import Literal, Word

MAX_BRACE_WORDS = 256
_MAX_BRACE_TEXT = 2000


def is_known(argument: str) -> bool:
    """Whether nothing is left in an argument that only the running shell could fill in."""
    return "$" not in argument and "`" not in argument


def resolve(path: str, cwd: str) -> str:
    """An absolute path without `..`, or "" if it depends on something unknown."""
    if not is_known(path) or not (cwd or os.path.isabs(path)):
        return ""
    return os.path.normpath(os.path.join(cwd, path)).replace("//", "/")


def joined(arguments: list[str]) -> str:
    """A line that expands to these arguments. `shlex.join` would import `re`."""
    return " ".join("'" + argument.replace("'", "'\\''") + "'" for argument in arguments)


def with_tilde(word: Word, home: str) -> Word:
    """The word with a leading `~` or `~user` spelled out."""
    if not word or word[0].quoted or not word[0].text.startswith("~"):
        return word
    user, slash, rest = word[0].text.partition("/")
    folder = home if user == "~" else os.path.join(os.path.dirname(home), user[1:])
    return [Literal(folder, True), Literal(slash + rest, False), *word[1:]]


def with_braces(word: Word) -> list[Word]:
    """The words that `a{b,c}` stands for. Very many are left as one."""
    if not any(isinstance(part, Literal) and not part.quoted and "{" in part.text for part in word):
        return [word]
    if sum(len(part.text) for part in word) > _MAX_BRACE_TEXT:
        return [word]
    done: list[Word] = []
    waiting = [word]
    while waiting and len(done) + len(waiting) <= MAX_BRACE_WORDS:
        current = waiting.pop()
        if choices := _first_braces(current):
            waiting += choices[::-1]
        else:
            done.append(current)
    return [word] if waiting else done


def _first_braces(word: Word) -> list[Word]:
    pieces = [piece for part in word for piece in (_split_at_braces(part) if isinstance(part, Literal) else [part])]
    opened: list[list[int]] = []
    groups = []
    for at, piece in enumerate(pieces):
        mark = "" if piece.quoted else piece.text
        if mark == "{":
            opened.append([at])
        elif mark == "," and opened:
            opened[-1].append(at)
        elif mark == "}" and opened and len(marks := [*opened.pop(), at]) > 2:
            groups.append(marks)
    if not groups:
        return []
    marks = min(groups)
    before, after = pieces[: marks[0]], pieces[marks[-1] + 1 :]
    return [before + pieces[marks[n] + 1 : marks[n + 1]] + after for n in range(len(marks) - 1)]


def _split_at_braces(part: Literal) -> Word:
    if part.quoted:
        return [part]
    spaced = part.text.replace("{", "\0{\0").replace(",", "\0,\0").replace("}", "\0}\0")
    return [Literal(text, False) for text in spaced.split("\0") if text]
