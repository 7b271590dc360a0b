"""The two expansions that need nothing but the word itself: `~` and `a{b,c}`."""

import posixpath
import re
from itertools import pairwise

from kcpgit.shell.syntax import Literal, Word, text_of

_MAX_BRACE_WORDS = 256
_MAX_BRACE_TEXT = 2000


def with_tilde(word: Word, home: str) -> Word:
    """The word with a leading `~` or `~user` spelled out."""
    if not word or word[0].quoted or not word[0].text.startswith("~"):
        return word
    first = word[0].text
    tilde = first.replace("\\", "/").partition("/")[0]
    if tilde != "~":
        home = posixpath.join(posixpath.dirname(home), tilde[1:])
    return [Literal(home, True), Literal(first.removeprefix(tilde), False), *word[1:]]


def with_braces(word: Word) -> list[Word]:
    """The words that `a{b,c}` stands for. One that stands for very many is left as it is."""
    has_brace = any(isinstance(part, Literal) and not part.quoted and "{" in part.text for part in word)
    if not has_brace or len(text_of(word)) > _MAX_BRACE_TEXT:
        return [word]
    done: list[Word] = []
    waiting = [word]
    while waiting:
        if len(done) + len(waiting) > _MAX_BRACE_WORDS:
            return [word]
        current = waiting.pop()
        if choices := _expand_first_group(current):
            waiting += reversed(choices)
        else:
            done.append(current)
    return done


def _expand_first_group(word: Word) -> list[Word]:
    pieces = _split_at_braces(word)
    groups = _groups(pieces)
    if not groups:
        return []
    marks = min(groups)
    before = pieces[: marks[0]]
    after = pieces[marks[-1] + 1 :]
    return [before + pieces[start + 1 : end] + after for start, end in pairwise(marks)]


def _groups(pieces: Word) -> list[list[int]]:
    """For each `{a,b}`, the positions of its braces and of its own commas."""
    groups = []
    unclosed: list[list[int]] = []
    for position, piece in enumerate(pieces):
        if piece.quoted:
            continue
        if piece.text == "{":
            unclosed.append([position])
        elif piece.text == "," and unclosed:
            unclosed[-1].append(position)
        elif piece.text == "}" and unclosed:
            marks = unclosed.pop()
            if len(marks) > 1:
                groups.append([*marks, position])
    return groups


def _split_at_braces(word: Word) -> Word:
    """The word with each unquoted brace and comma as a part of its own."""
    pieces: Word = []
    for part in word:
        if isinstance(part, Literal) and not part.quoted:
            pieces += [Literal(text, False) for text in re.split("([{,}])", part.text) if text]
        else:
            pieces.append(part)
    return pieces
