"""A secret in a sentence, in English or Spanish: "the password for staging is …", "la clave es …"."""

import re
from collections.abc import Iterator

from kcpgit.secrets import values
from kcpgit.secrets.found import MASK, Secret, SecretKind
from kcpgit.secrets.judge import ValuePlace, is_secret
from kcpgit.secrets.literals import Value, value_at
from kcpgit.secrets.names import Holds, TellingName

_WORDS_AHEAD = 10
_CHARACTERS_NEARBY = 80

# Patterns are compiled on first use, by `re`'s own cache: a hook has no time for those that its text does not need.
_MORE_THAN_WORDS = r"[\d\"'`“!@#$%^&*+?~=]|[A-Za-z]{16}"
# The space before the next word. A colon carries a sentence on to the next line, or into a fenced block.
_GAP = r"""(?:["'`*),]|'s){0,4}+(?::\*{0,2}\s{1,9}+(?:```\w{0,20}\s{1,9}+)?|[ \t]{1,9}+\(?)"""
# The words that tie a value to its name.
_LINK = r"(?i)is|was|are|be|to|now|still|becomes|es|era|son|será|sería|a|por|ahora|sigue|siendo|[-=–—→]|[-=]>"
_ASSIGNMENT_CHECKSUM_OR_PATH = r"(?i)[a-z_]+=[^=]|sha\d+[:-]|[\w.-]*\w[./][a-z]+[/.:]"
_CAMEL_CASE = r"[a-z]+[A-Z][A-Za-z]+"
# What tells `st4ge-admin`, `Blue-heron7` and `blue-heron77` from a name such as `step-2`.
_DIGITS_OF_A_PASSWORD = r"\d[A-Za-z]|^[A-Z][a-z].*\d|[a-z]\d\d"
# What stands before the name in "use … as the admin password".
_ROLE = r"(?i)(?P<value>\S{6,100})[ ](?:as|is|for|como|es)[ ](?:(?:the|its|our|my|your|la|el)[ ])?(?:\w{1,20}[ ])?$"
# A word that is no part of a path or a call. It may be quoted in HTML or in a URL.
_IN_A_WORD = r"(?:(?!&quot;|%[2-3][\dA-F])[\w!@#$%^&*+-])"
_LONE_WORD = rf"(?a)(?:(?<![\w/.%-])|(?<=%3D)){_IN_A_WORD}{{8,40}}+(?![/(]|\.\w)"
# A long word is judged by its start, and masked whole.
_REST_OF_WORD = rf"(?a){_IN_A_WORD}{{1,200}}"
_REST_OF_LINE_OR_WORD_UNDER_HEADING = r"\W{0,9}\n\W{0,4}\S+|.*"
# After one of these, random characters are something else.
_OTHER_SUBJECT = (
    r"(?i)commits?|sha\d*|hash|checksum|digest|fingerprint|ids?|uuid|guid|rev|revision|public|address|contract|tx"
    r"|trace|request|job|run|build|session|branch|image|file|in|at|see|pr|since|ssh-\w+|name[ds]?|called|header"
)
_LOGIN = r"(?i)(?:login|creds|credentials?|credenciales|user(?:name)?[ /:]+pass(?:word)?)$"
# What follows the name in "credentials for staging: admin / …".
_LEAD_AND_USER = r"""(?x)
    [\w *()'-]{0,40}? (?: :\** | =["']? | [ ](?:are|is|with|as|son|con) ) [ ]?
    [`"']? [\w.@+-]{2,60}+ [`"']? (?: [ ]?/[ ]? | : )
"""


def said_of(name: TellingName, text: str) -> Secret | None:
    """The secret that the sentence around this name gives."""
    if value := _value_after(name, text) or _value_before(name, text):
        return value.as_secret(name.kind)
    if value := _password_after_user(name, text):
        return value.as_secret(SecretKind.PASSWORD)
    return None


def strong_passwords_near(name: TellingName, text: str) -> Iterator[Secret]:
    """Whatever the words between them: on the name's line, or first on the next line if the name is a heading."""
    is_test_verdict = name.text == "PASS"
    if name.holds not in (Holds.PASSWORD, Holds.MAYBE_PASSWORD) or is_test_verdict:
        return
    earliest = max(0, name.start - _CHARACTERS_NEARBY)
    start = max(earliest, text.rfind("\n", earliest, name.start))
    rest = re.compile(_REST_OF_LINE_OR_WORD_UNDER_HEADING).match(text, name.end, name.end + _CHARACTERS_NEARBY)
    for word in re.compile(_LONE_WORD).finditer(text, start, rest.end() if rest else name.end):
        is_apart = word.end() <= name.start or word.start() >= name.end
        if is_apart and values.is_strong_password(word[0]) and is_secret(word[0], name.holds, ValuePlace.FIELD):
            last_part = re.compile(_REST_OF_WORD).match(text, word.end()) or word
            yield Secret(word.start(), last_part.end(), SecretKind.PASSWORD)


def _value_after(name: TellingName, text: str) -> Value | None:
    if not re.compile(_MORE_THAN_WORDS).search(text, name.end, name.end + 200):
        return None
    position, previous = name.end, name.text
    for distance in range(_WORDS_AHEAD):
        is_linked = bool(re.fullmatch(_LINK, previous)) or ":" in text[position : position + 3]
        gap = re.compile(_GAP).match(text, position)
        value = gap and value_at(text, gap.end())
        if not value or value.text.startswith(MASK):
            return None
        if _is_the_secret(name, value, is_linked, distance):
            return value
        if re.fullmatch(_OTHER_SUBJECT, value.text) and not (value.text == "in" and _is_password(name)):
            return None
        position, previous = value.end, value.text
    return None


def _is_the_secret(name: TellingName, value: Value, is_linked: bool, distance: int) -> bool:
    """`distance` is the number of words between the two, and `is_linked` whether the last is one such as "is"."""
    if re.match(_ASSIGNMENT_CHECKSUM_OR_PATH, value.text):
        return False
    if len(value.text) >= 16 and values.is_random(value.text):
        return _is_random_secret(name, value, is_linked, distance)
    if name.holds is Holds.PIN:
        return is_linked and name.text.isupper() and is_secret(value.text, name.holds, ValuePlace.SENTENCE)
    if distance and not is_linked:
        return False
    if not _is_password(name):
        return name.holds is Holds.TOKEN and is_secret(value.text, name.holds, ValuePlace.SENTENCE)
    if value.quote and is_linked and distance <= 4 and name.holds is Holds.PASSWORD:
        place = ValuePlace.LITERAL if value.is_string else ValuePlace.FIELD
        return is_secret(value.text, name.holds, place) and not re.fullmatch(_CAMEL_CASE, value.text)
    if values.is_slug(value.text) and not re.search(_DIGITS_OF_A_PASSWORD, value.text):
        return False
    return is_secret(value.text, name.holds, ValuePlace.SENTENCE)


def _is_random_secret(name: TellingName, value: Value, is_linked: bool, distance: int) -> bool:
    """A commit or an id often stands near such a word too, so its form needs a closer tie."""
    if name.holds is Holds.KEY and name.text.lower() != "auth" and values.has_commit_or_uuid(value.text):
        return False
    is_loose = name.holds in (Holds.KEY, Holds.MAYBE_PASSWORD) or name.text.lower() == "tokens"
    needs_tie = is_loose or values.is_hash_or_id(value.text)
    if needs_tie and distance and not is_linked:
        return False
    return is_secret(value.text, Holds.KEY, ValuePlace.SENTENCE)


def _is_password(name: TellingName) -> bool:
    """As a word of a sentence, "pass" is a verb."""
    return name.kind is SecretKind.PASSWORD and name.text.lower() != "pass"


def _value_before(name: TellingName, text: str) -> Value | None:
    """As in "use … as the password"."""
    if not name.is_one_word:
        return None
    start = max(0, name.start - 140)
    role = re.compile(_ROLE).search(text, start, name.start)
    value = role and value_at(text, role.start("value"))
    if not value or (values.is_slug(value.text) or values.is_hash_or_id(value.text)):
        return None
    holds = name.holds if name.holds is Holds.PASSWORD else Holds.KEY
    return value if is_secret(value.text, holds, ValuePlace.SENTENCE) else None


def _password_after_user(name: TellingName, text: str) -> Value | None:
    """As in "Login: admin / …"."""
    if not re.search(_LOGIN, text[max(0, name.start - 12) : name.end]) and name.holds is not Holds.TOKEN:
        return None
    user = re.compile(_LEAD_AND_USER).match(text, name.end)
    value = user and value_at(text, user.end())
    if value and not values.is_slug(value.text) and is_secret(value.text, Holds.PASSWORD, ValuePlace.SENTENCE):
        return value
    return None
