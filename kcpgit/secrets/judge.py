"""Whether a value is a secret, given its name and the place where it stands."""

import re
from enum import Enum, auto

from kcpgit.secrets import values
from kcpgit.secrets.names import Holds

# What follows a word such as "pass" in its other meanings: a test's name, a colour, a step.
_NO_PASSWORD = r"(?i:test).*|.*#[\da-f]{3}.*|[a-z_]+\d"
_PIN = r"(?!20[123]\d$)\d{4,8}"  # Not a year.
_WORDS_OR_DIGITS = r"[^\W\d_]{6,}|[a-z]+(?:-[a-z]+){2,}|\d{4,}"
_SHORTEST_KEY = 16


class ValuePlace(Enum):
    """Where a value stands. The further down, the more it must look like a secret by itself."""

    LITERAL = auto()
    """Where only a value can stand: in quotes, after NAME= in a shell, or in a URL."""
    FIELD = auto()
    """All that follows `name:` on its line, or a table's cell. It could also be code or a remark."""
    SENTENCE = auto()
    """Among other words."""


def is_secret(value: str, holds: Holds, place: ValuePlace) -> bool:
    if values.is_placeholder(value) or values.is_reference(value):
        return False
    if place is not ValuePlace.LITERAL and values.is_code(value):
        return False
    if holds is Holds.PASSWORD:
        return _is_password(value, place)
    if holds is Holds.MAYBE_PASSWORD:
        return values.is_chosen_password(value) and not re.fullmatch(_NO_PASSWORD, value)
    if holds is Holds.PIN:
        return bool(re.fullmatch(_PIN, value))
    if holds is Holds.TOKEN:
        return _is_token(value, place)
    return len(value) >= _SHORTEST_KEY and " " not in value and values.is_random(value)


def _is_password(value: str, place: ValuePlace) -> bool:
    if values.is_chosen_password(value):
        return True
    if place is ValuePlace.SENTENCE:
        return bool(re.fullmatch(r"\d{6,}", value))
    if values.is_description(value) or _is_message(value):
        return False
    if place is ValuePlace.LITERAL:
        return len(value) >= 3
    if values.could_be_description(value):
        return False
    return bool(re.fullmatch(_WORDS_OR_DIGITS, value))


def _is_message(value: str) -> bool:
    """Whether it is text about a password, such as a form's label, or the code between two strings."""
    if re.search(r"(?i)\b(?:password|passphrase|contraseña)|^[\s,:;)+.]", value):
        return True
    if " " not in value:
        return False
    has_small_word = re.search(r"\b(?:must|be|is|not|at|the|to|too|or|in|of|de|la|el)\b", value)
    return bool(has_small_word or re.fullmatch(r"[A-Z][a-z]+ [a-z]+|[A-Z]\D*[.,:?]\D*", value))


def _is_token(value: str, place: ValuePlace) -> bool:
    if values.is_random(value):
        return value.count(" ") < 4
    if place is ValuePlace.SENTENCE or len(value) < 8:
        return values.is_strong_password(value)
    return values.is_chosen_password(value) and not values.is_slug(value)
