"""Names that tell of a secret, such as DB_PASSWORD_PROD, `--api-key` or the word "contraseña"."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from kcpgit.secrets import cues
from kcpgit.secrets.found import SecretKind


class Holds(Enum):
    """What a name says about its value."""

    PASSWORD = auto()
    """Any value can be one, even a plain word."""
    MAYBE_PASSWORD = auto()
    """A word with other meanings, as in `render_pass`: the value must look like a password."""
    PIN = auto()
    """Digits alone."""
    TOKEN = auto()
    """A secret that is often also the name of one: the value must not read as a name."""
    KEY = auto()
    """Mostly harmless, as a cache key is: the value must look random."""


class TellingName(NamedTuple):
    start: int
    end: int
    text: str
    holds: Holds

    @property
    def kind(self) -> SecretKind:
        if self.holds in (Holds.PASSWORD, Holds.MAYBE_PASSWORD, Holds.PIN):
            return SecretKind.PASSWORD
        return SecretKind.TOKEN

    @property
    def is_one_word(self) -> bool:
        """Whether it could be a word of a sentence, as `password` could and `db_password` could not."""
        return self.text.isalpha() and (self.text.islower() or self.text.istitle())


_LONGEST_NAME = 60
_CUE = "|".join((*cues.PASSWORD_STEMS, *cues.TOKEN_STEMS, *cues.PASSWORD_WORDS, *cues.KEY_WORDS))
_REST_OF_NAME = rf"(?:\w|[.-]{{1,2}}(?=\w)){{0,{_LONGEST_NAME}}}+"
# About one in a thousand of kcpgit's random ids has "pw" between digits.
_RANDOM_ID = r"\b(?=[a-z]*\d+[a-z])[a-z][a-z\d]{7}\b"
_WORD = r"[A-ZÑ]?[a-zñ]+|[A-ZÑ]+(?![a-zñ])|[^\W\d_a-zA-Z]+"

# What makes a short word sure, and may be glued to its front: dbpass and apikey tell, bypass and monkey do not.
_OWNERS = (
    "db|pg|sql|mysql|root|admin|user|ssh|ftp|smtp|mail|ldap|bind|store|key|require|master|basic|proxy|wifi|app|api"
    "|postgres|redis|mongo|database|default|become|email|sudo|vpn|ssl|cert|keystore|truststore|login|service"
    "|access|secret|private|priv|auth|license|account|src(?:store|key)|dest(?:store|key)"
)
# A key of one of these kinds is a secret.
_SECRET_KEYS = (
    "api|access|secret|private|priv|encryption|signing|master|account|auth|license|licence|subscription|admin|app"
    "|shared|preshared|service|role|write|deploy|client|consumer|session|hmac|aes|jwt|ingest|unseal|recovery"
)
# After the telling word, one of these says that the value is about the secret, as in PASSWORD_FILE.
_ABOUT_THE_SECRET = (
    "files?|path|dir|url|uri|endpoint|names?|ids?|arn|ref|env|var|header|field|label|param|column|type|kind|format"
    "|length|len|min|max|size|count|limit|ttl|timeout|expir[a-z]+|age|lifetime|at|date|time|version|prefix|suffix"
    "|policy|regex|pattern|rules?|strength|algorithm|encoder|hasher|hashing|encryption|method|mode|provider|manager"
    "|store|storage|source|enabled|required|reset|changed?|error|message|msg|text|hint|prompt|placeholder|title|input"
    "|page|route|form|selector|address|fingerprint|usage|stdin|rate|through|less|authentication|validat[a-z]+"
    "|py|ts|tsx|js|jsx|go|rs|rb|java|kt|cs|php|md|txt|json|ya?ml|html|vue|sh"
)
# Before the telling word, one of these says that it is no secret, as in PUBLIC_KEY.
_NOT_SECRET = (
    "public|pub|publishable|site|cache|idempotency|primary|foreign|partition|sort|row|object|dedupe?|gpg|recv|kms"
    "|host|existing|page|next|continuation|design|first|second|last|single|multi|render|forgot|show|hide|is|has"
)


def names_in(text: str, lowered: str) -> Iterator[TellingName]:
    """Each telling name, whole. `lowered` is the text in lower case."""
    end = 0
    for cue in re.finditer(f"(?:{_CUE}){_REST_OF_NAME}", lowered):
        before = text[max(end, cue.start() - _LONGEST_NAME) : cue.start()]
        start = cue.start() - _length_of_name_ending(before)
        end = cue.end()
        name = text[start:end]
        if name.lower() in ("key", "keys"):  # What kind of key, the word before it says.
            holds = what_it_holds(" ".join([*before.split()[-1:], name]))
        else:
            holds = what_it_holds(name)
        if holds is Holds.MAYBE_PASSWORD and re.search(_RANDOM_ID, name):
            holds = what_it_holds(re.sub(_RANDOM_ID, "", name))
        if holds:
            yield TellingName(start, end, name, holds)


def _length_of_name_ending(before: str) -> int:
    backwards = re.match(r"[\w.-]*", before[::-1])
    return backwards.end() if backwards else 0


@lru_cache(maxsize=4096)
def what_it_holds(name: str) -> Holds | None:
    """The last telling word decides, with the words around it. None if the name tells of no secret."""
    if name.lower() in cues.PASSWORD_STEMS:
        return Holds.PASSWORD
    words = [word.lower() for word in re.findall(_WORD, name)]
    for index in reversed(range(len(words))):
        previous = words[index - 1] if index else ""
        if holds := _what_a_word_holds(words[index], previous):
            is_about = any(re.fullmatch(_ABOUT_THE_SECRET, word) for word in words[index + 1 :])
            if is_about or re.fullmatch(_NOT_SECRET, previous):
                return None
            return holds
    return None


def _what_a_word_holds(word: str, previous: str) -> Holds | None:
    if word.endswith(cues.PASSWORD_STEMS) or word == "passwords":
        return Holds.PASSWORD
    if word.removesuffix("s").removesuffix("e").endswith(cues.TOKEN_STEMS):
        return Holds.TOKEN
    if glued := re.fullmatch(f"({_OWNERS})({_CUE})", word):
        previous, word = glued.groups()
    if word == "pin":
        return Holds.PIN
    if word in cues.PASSWORD_WORDS and re.fullmatch(_OWNERS, previous):
        return Holds.PASSWORD
    if word in cues.PASSWORD_WORDS:
        return Holds.MAYBE_PASSWORD
    if word in ("key", "keys") and re.fullmatch(_SECRET_KEYS, previous):
        return Holds.TOKEN
    if word in ("creds", "salt", "pepper") or (word == "auth" and previous):
        return Holds.TOKEN
    if word in cues.KEY_WORDS:
        return Holds.KEY
    return None
