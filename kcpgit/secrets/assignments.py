"""A value assigned to a name such as `password`: in a shell, a settings file, code, XML or a command's option."""

import re
from collections.abc import Callable

from kcpgit.secrets import values
from kcpgit.secrets.found import Secret
from kcpgit.secrets.judge import ValuePlace, is_secret
from kcpgit.secrets.literals import Value, value_at
from kcpgit.secrets.names import Holds, TellingName

_GAP = r"[ \t\xa0]{0,40}+"
_CLOSERS = r"""\\?["'`*\]]{0,4}+"""
_TYPE = rf"(?::[ ]?&?[A-Za-z][\w\[\]|]{{1,30}}|[ ]string|\[\d{{0,4}}\])(?={_GAP}=)"
_REMARK = r"[ ]\([^()\n]{1,60}\)\*{0,2}"
_SIGN = r"(?:[=-]>|→|:=|\?=|=(?!=)|:(?![:?+-]|//)|：)(?:\*\*(?=\s))?"
_CONTINUED = r"(?:\\|\(|\[|[|>][-+]?)?[ ]?\r?\n[ \t]{1,40}+(?![\w.-]{1,60}:\s|[-*#] )"

# What can stand between a name and its value.
# password = …, "password": …, **Password** (staging): …, password: str = …, or a value on the next line
_ASSIGNMENT = rf"{_CLOSERS}(?:{_TYPE}|{_REMARK})?{_GAP}{_SIGN}{_GAP}(?:{_CONTINUED}|\[(?=[\"']))?"
# ${PASSWORD:-…}
_SHELL_DEFAULT = r":-"
# env.PASSWORD || "…"
_CODE_DEFAULT = r"""["'\])]{0,3}[ ](?:\|\||\?\?|\?:|or)[ ](?=["'])"""
# define("PASSWORD", "…"), setPassword("…"), field("password").fill("…")
_NEXT_ARGUMENT = r"""(?:["'](?:,\s{0,40}+(?:default=)?|[ ]|\]?\)\.\w{1,20}\()|\()(?=["'])"""
# <password>…</password>
_ELEMENT = r"""["']?>\s{0,40}+(?:<!\[CDATA\[)?"""
# name="password" value="…", in XML, JSON, YAML or Terraform
_PAIRED_FIELD = r"""(?xi)
    (?: ["',\s{]{1,60}+ | </\w{1,20}> | (?:type|description|sensitive) [ ]{0,20}+ [= ] [^\n]{1,100}?(?=\n|[ ]--) ){1,8}
    (?: (?:parameter)? (?:value|default) ["']? [ ]{0,20}+ [:=] [ ]? | <(?:value|string)> | --value[ =] )
"""
# --password …, ENV PASSWORD …, WITH PASSWORD '…'
_SPACE = r"[ \t]{1,40}+(?:\\\r?\n\s{0,40}+)?"

_END_OF_FIELD = r"""[,;"'`*})\]]{0,3}[ \t]{0,40}(?:$|[\r\n|#]|\\n|//|</|<!--)"""
# After a label, or in the four groups of four letters that Google shows an app password in.
_PHRASE = r"(?m)(?:(?<=[:=*] )[a-z]{3,9}(?: [a-z]{3,9}){3,23}|(?<==)[a-z]{4}(?: [a-z]{4}){3})(?=\r?$)"
_TYPE_NAME = r"(?:[A-Z][a-z]+){2,}\d?"
_KEYWORD_BEFORE = r"(?i)(?:login|with|encrypted|alter (?:user|role)) (?:\S+\s+)?$"  # In .netrc, or in SQL.
_OPTION_BEFORE = r" --?[a-z][^\n`]*$"
_SMALL_WORDS = r"\b(?:the|and|for|not|with|from|are|has|must|should|use|see|only|per|via|min|least|los|las|del|con)\b"


def assigned_to(name: TellingName, text: str) -> Secret | None:
    for link, accepts in _FORMS:
        found = re.compile(link).match(text, name.end)
        value = found and _value_or_phrase(name, text, found.end())
        if value and accepts(name, value, text):
            return value.as_secret(name.kind)
    return None


def _value_or_phrase(name: TellingName, text: str, position: int) -> Value | None:
    """Four or more plain words are a pass phrase, or a wallet's, unless they read as a remark."""
    phrase = name.holds is Holds.PASSWORD and re.compile(_PHRASE).match(text, position)
    if phrase and not re.search(_SMALL_WORDS, phrase.group()):
        words = phrase.group().split()
        if len(words) >= 12 or not any(map(values.could_be_description, words)):
            return Value(position, phrase.group(), quote="'")
    return value_at(text, position)


def _is_assigned_secret(name: TellingName, value: Value, text: str) -> bool:
    if _is_shell_assignment(name, value, text):
        return _is_literal_secret(name, value, text)
    if re.fullmatch(_TYPE_NAME, name.text) and re.fullmatch(_TYPE_NAME, value.text):
        return False
    if name.text.lower() == "key" and name.holds is Holds.KEY and values.has_commit_or_uuid(value.text):
        return False
    return _is_field_secret(name, value, text)


def _is_shell_assignment(name: TellingName, value: Value, text: str) -> bool:
    """NAME=value, where `name=value` could be a keyword argument in code."""
    if text[name.end : value.start] != "=":
        return False
    is_in_query = text[name.start - 1 : name.start] in ("?", "&", ";")
    return name.text.isupper() or name.text.startswith("-") or "." in name.text or is_in_query


def _is_literal_secret(name: TellingName, value: Value, text: str) -> bool:
    if not value.is_string and values.is_code(value.text):
        return False
    if name.holds is Holds.TOKEN and _is_chosen_secret(name, value):
        return is_secret(value.text, Holds.PASSWORD, ValuePlace.LITERAL)
    return is_secret(value.text, name.holds, ValuePlace.LITERAL)


def _is_chosen_secret(name: TellingName, value: Value) -> bool:
    """People make up a signing secret as they do a password. A bare `secret` is more often the name of one."""
    is_signing_secret = re.search(r"(?i)[a-z]_?secret$|secret_?key(?:_base)?$", name.text)
    return bool(is_signing_secret) and not re.match(r"(?i)(?:tls|.*pull)", name.text) and len(value.text) >= 10


def _is_field_secret(name: TellingName, value: Value, text: str) -> bool:
    if value.is_string:
        return _is_literal_secret(name, value, text)
    if re.compile(_END_OF_FIELD).match(text, value.end):
        return is_secret(value.text, name.holds, ValuePlace.FIELD)
    return is_secret(value.text, name.holds, ValuePlace.SENTENCE)


def _is_argument_secret(name: TellingName, value: Value, text: str) -> bool:
    """The string after a name is as often another name, as in `("password", "password2")`."""
    if values.is_slug(value.text) and not re.search(r"\d[A-Za-z]|[A-Z]", value.text):
        return False
    if re.match(r"(?i)[#.]?\w*(?:password|token|secret)\d?$", value.text):
        return False
    return is_secret(value.text, name.holds, ValuePlace.SENTENCE)


def _is_element_secret(name: TellingName, value: Value, text: str) -> bool:
    is_closed = re.compile(r"\s{0,40}(?:\]\]>)?</").match(text, value.end)
    return bool(is_closed) and _is_field_secret(name, value, text)


def _is_next_word_secret(name: TellingName, value: Value, text: str) -> bool:
    """After an option, or a keyword of SQL or of a settings file. In a sentence, `sentences` decides."""
    before = text[max(0, name.start - 60) : name.start]
    is_option = name.text.startswith("-")
    is_keyword = re.search(_KEYWORD_BEFORE, before)
    is_directive = name.text.lower() in ("requirepass", "masterauth", "rootpw")
    if name.is_one_word and not is_keyword and not is_directive:
        return False
    if value.is_string or (is_option and re.search(_OPTION_BEFORE, before)):
        return _is_literal_secret(name, value, text)
    if is_option or name.is_one_word:
        return _is_field_secret(name, value, text)
    return not value.quote and is_secret(value.text, name.holds, ValuePlace.SENTENCE)


_FORMS: tuple[tuple[str, Callable[[TellingName, Value, str], bool]], ...] = (
    (_ASSIGNMENT, _is_assigned_secret),
    (_SHELL_DEFAULT, _is_field_secret),
    (_CODE_DEFAULT, _is_literal_secret),
    (_NEXT_ARGUMENT, _is_argument_secret),
    (_ELEMENT, _is_element_secret),
    (_PAIRED_FIELD, _is_field_secret),
    (_SPACE, _is_next_word_secret),
)
