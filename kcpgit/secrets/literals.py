"""Reading the value that starts at a place in a text."""

import re
from typing import NamedTuple

from kcpgit.secrets.found import Secret, SecretKind

_LONGEST = 4000
_QUOTED = r"""(?x)
    [Nbru@$]? (?P<quote> ["']{3} | \\?["'] | ` | “ | ‘ )
    (?P<value> (?: [^\n\\"'`”’]++ | (?!(?P=quote)) (?: \\. | ["'`] ) )++ )
    (?: (?P=quote) | ” | ’ )
"""
# A bare value ends before the next field of a query or a connection string, an escaped line break or a closing tag.
_BARE = r"""(?x)
    (?: (?:["'`«]|\*\*)(?=\w) )?
    (?P<value> (?:
        [^\s"'`，。»;&,\\<\]]++ | \b['"]\b | \\(?![nr"]) | <(?!/|br) | \](?!\]>)
      | [;&,] (?! (?:[A-Za-z][a-z_]|[A-Z]{2}) [A-Za-z_ ]{0,30}= | quot; )
    )++ )
"""
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Value(NamedTuple):
    start: int
    text: str
    quote: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_string(self) -> bool:
        """Whether it stands in quotes. Backticks do not count: in a note, they are more often around code."""
        return self.quote not in ("", "`")

    def as_secret(self, kind: SecretKind) -> Secret:
        return Secret(self.start, self.end, kind)


def value_at(text: str, position: int) -> Value | None:
    """A string without its quotes, or else a word without the punctuation that follows it."""
    if quoted := re.compile(_QUOTED).match(text, position, position + _LONGEST):
        return Value(quoted.start("value"), quoted["value"], quoted["quote"])
    if bare := re.compile(_BARE).match(text, position, position + _LONGEST):
        return Value(bare.start("value"), _without_punctuation(bare["value"]))
    return None


def _without_punctuation(word: str) -> str:
    if word.endswith("..."):
        return word
    word = word.rstrip(".,;:").removesuffix("**").removesuffix("'s")
    while word[-1:] in _BRACKETS and _BRACKETS[word[-1]] not in word:
        word = word.rstrip(word[-1]).rstrip(".,;")
    return word
