"""Passwords on command lines where no name tells of them: after a short option, or in a fixed place."""

import re
from collections.abc import Iterator

from kcpgit.secrets import cues, values
from kcpgit.secrets.found import Secret, SecretKind
from kcpgit.secrets.judge import ValuePlace, is_secret
from kcpgit.secrets.literals import Value, value_at
from kcpgit.secrets.names import Holds

_MOST_WORDS = 40
# A word, after spaces or a continued line. Quotes may start inside it, as in -p'two words'.
_NEXT_WORD = (
    r"""(?:[ \t]|[\\`^]\r?\n){1,80}+(?P<word>(?![|;&>#]|<(?!<<))(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|[^\s`]){1,500}+)"""
)
_GLUED_OPTION = r"-p(?!(?:ort|rotocol|assword|330\d|[\d.]+:[\d:]+)$)\S"  # Not a slip for --port, nor Docker's ports.
_USER_OPTION = r"-[uUhD].*|--user(?:name)?(?:=.*)?"


def secrets_in_commands(text: str, lowered: str) -> Iterator[Secret]:
    for program in cues.PROGRAMS:
        if program in lowered:
            for start, end in _command_lines(program, lowered):
                words = _words(text, start, end)
                for value in _passwords(program, words, text):
                    yield value.as_secret(SecretKind.PASSWORD)


def _command_lines(program: str, lowered: str) -> Iterator[tuple[int, int]]:
    """From the end of each mention of the program to the next one, so that no word is read twice."""
    mentions = list(re.finditer(rf"{program}(?<![\w.-]{program})(?:\.exe)?(?=[ \t])", lowered))
    ends = [mention.start() for mention in mentions[1:]] + [len(lowered)]
    for mention, end in zip(mentions, ends, strict=False):
        yield mention.end(), end


def _words(text: str, position: int, end: int) -> list[Value]:
    words: list[Value] = []
    while len(words) < _MOST_WORDS and (found := re.compile(_NEXT_WORD).match(text, position, end)):
        words.append(Value(found.start("word"), found["word"]))
        position = found.end()
    return words


def _passwords(program: str, words: list[Value], text: str) -> Iterator[Value]:
    if program in cues.GLUED_PASSWORD:
        candidates = [value_at(text, word.start + 2) for word in words if re.match(_GLUED_OPTION, word.text)]
    elif program in cues.LOGIN_OPTIONS:
        logins = _values_of(cues.LOGIN_OPTIONS[program], words, text)
        candidates = [_after_user(login, text) for login in logins]
    elif program in cues.PASSWORD_OPTIONS:
        given = _values_of(cues.PASSWORD_OPTIONS[program], words, text)
        candidates = [value for value in given if _is_more_than_prose(value, words)]
    else:
        candidates = [_argument(cues.PASSWORD_POSITIONS[program], words, text)]
    for value in candidates:
        if value and is_secret(value.text, Holds.PASSWORD, ValuePlace.LITERAL):
            yield value


def _values_of(options: str, words: list[Value], text: str) -> Iterator[Value]:
    for word, following in zip(words, [*words[1:], None], strict=False):
        option = re.match(rf"(?:{options})(?:=|$|(?=.*[\d:]))", word.text)
        if option is None:
            continue
        if option.end() < len(word.text):
            value = value_at(text, word.start + option.end())
        else:
            value = following and value_at(text, following.start)
        if value:
            yield value


def _after_user(login: Value, text: str) -> Value | None:
    """The password in `user:password` or `user:'password'`. A token can stand for the user, with no password."""
    user = re.match(r"[^:,%]*[:,%]?", login.text)
    length = user.end() if user else 0
    if length < len(login.text):
        return Value(login.start + length, login.text[length:])
    if values.is_random(login.text):
        return login
    if not login.quote and text[login.end : login.end + 2] in (":'", ':"'):
        return value_at(text, login.end + 1)
    return None


def _is_more_than_prose(value: Value, words: list[Value]) -> bool:
    """A plain word counts only in a whole command, and not in "mongosh -p prompts for it"."""
    if re.fullmatch(r"[\d.:]+|no:\w+", value.text):  # Another program's port, or pytest's plugin.
        return False
    names_a_user = any(re.fullmatch(_USER_OPTION, word.text) for word in words)
    return value.is_string or names_a_user or values.is_chosen_password(value.text)


def _argument(position: int, words: list[Value], text: str) -> Value | None:
    if any(re.fullmatch(r"-[a-zB]?n[a-zB]{0,2}", word.text) for word in words):  # htpasswd -n takes no file.
        position -= 1
    arguments = [word for word in words if not re.match(r"-|/\w+:", word.text)]
    value = value_at(text, arguments[position].start) if 0 <= position < len(arguments) else None
    if value and (value.is_string or values.is_chosen_password(value.text)):
        return value
    return None
