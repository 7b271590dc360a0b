"""Choosing triggers. A good one is in the output whenever its error comes back, and at no other time."""

import enum
import re

from kcpgit.history.wording import word_set
from kcpgit.text import normal_trigger

_SHORTEST = 4
_LONGEST = 120

# What differs from one run or one machine to the next.
_VOLATILE = r"""(?ix)
    (?<![\w.])(?:~|\.\.?)?/[\w.@+-]+/[^\s'"`):,]*[:\d]* | \b[a-z]:\\[^\s'"`]*    # a path from outside the project
    | [\w./\\-]+\.[a-z]{1,5}(?::\d+|\(\d+,\d+\)|:\(\.[\w.+]+\))[:\d]*    # a place in a file
    | \b(?:on\ |at\ )?line\ \d+ | \[\d+,\d+\] | ^\d+:\d+\ \  | \^-*\^
    | \b0x[0-9a-f]{4,}\b | \b[0-9a-f]{8}-[0-9a-f-]{27}\b    # an address or a UUID
    | \b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b | (?<![\w-])\d{5,}\b | \bpid[ =:]+\d+    # a hash, a long number, a pid
    | ^==\d+== | \[recovered.* | \[signal\ .*    # what a sanitizer or Go's runtime puts around an error
    | \b\d{4}-\d\d-\d\d(?:[t\ ][\d:.,]+z?)? | \b\d\d?:\d\d:\d\d[\d.,]*    # a time
    | \b\d+\.\d+\ ?(?:m?s|sec)\b | \b\d+\ ?ms\b    # how long a run took
    | \[\ *\d+%\] | ^\d+/\d+\ test\ +\#\d+:    # how far it was
    | \[redacted\] | … | \.\.\.$    # what was masked or cut
"""

# An error made of these words alone has a hundred causes.
_COMMON_WORDS = word_set("""
    a an the of to in on at by for from with without is are was be been has have had no not non and or but it its this
    that as than can cannot could unable did does do must should got see out up too many such already most one error
    errors err exception warning fatal panic fail fails failed failure failures traceback recent call last
    assertionerror attributeerror importerror indexerror keyerror modulenotfounderror nameerror oserror ioerror
    runtimeerror syntaxerror indentationerror typeerror valueerror referenceerror filenotfounderror permissionerror
    zerodivisionerror recursionerror nullpointerexception java lang errno enoent eacces segmentation fault core dumped
    assert assertion expected unexpected actual received invalid unknown missing undefined defined unsupported
    required found exist exists denied refused permission connection timed timeout aborted killed wrong bad something
    went none nonetype null nil true false int str string float bool list dict tuple object type function method
    module named attribute property properties read reading key value index range name id data argument arguments
    keyword positional operand callable iterable subscriptable syntax token indent division zero import relative
    attempted known parent package file directory command exit exited code status test tests build run line open make
    npm python pip bash sh zsh eval
    enough values unpack unhashable hashable arg empty sequence max min len library loaded when calling takes given
    maximum recursion depth exceeded stack size pointer dereference memory address bounds length literal base convert
    concatenate only supported between instances local variable referenced before assignment number equal
    runtime entry map slice attempt add subtract multiply overflow called unwrap option result after
    types mismatched incompatible converted assignable find symbol push some refs
""")
_COMPILER_CODE = r"(?:e|ts|cs)\d{4}"


class Flaw(enum.Enum):
    VOLATILE = enum.auto()
    """It holds something that will be different next time."""
    GENERIC = enum.auto()
    """It would match unrelated failures."""


def flaw_in(trigger: str) -> Flaw | None:
    if re.search(_VOLATILE, trigger):
        return Flaw.VOLATILE
    if len(trigger) < _SHORTEST or not _specific_words(trigger):
        return Flaw.GENERIC
    return None


def from_error(error: str) -> str:
    """The most specific stretch of an error line that will be the same next time; "" if there is none."""
    if error.startswith("FAILED "):  # pytest cuts what follows the test's name to the terminal's width.
        error = error.partition(" - ")[0]
    stretches = [_trimmed(stretch) for stretch in re.split(_VOLATILE, error)]
    best = max(stretches, key=lambda stretch: len(_specific_words(stretch)))
    is_a_fragment = best != stretches[0] and len(best.split()) < 3
    if flaw_in(best) or is_a_fragment:
        return ""
    return best


def occurs_in(trigger: str, text: str) -> bool:
    return normal_trigger(trigger) in normal_trigger(text)


def _specific_words(text: str) -> list[str]:
    words = re.findall(r"[^\W\d]\w+", text.lower())
    return [word for word in words if word not in _COMMON_WORDS and not re.fullmatch(_COMPILER_CODE, word)]


def _trimmed(stretch: str) -> str:
    """Only its first sentence, since advice often follows, and without the loose ends that a cut leaves."""
    stretch = re.split(r"(?<=[a-z)])\. +(?=[A-Z])|\. Did you", stretch)[0]
    if len(stretch) > _LONGEST:
        stretch = stretch[:_LONGEST].rpartition(" ")[0]
    stretch = re.sub(r"\s['\"`(]+$", "", stretch)
    stretch = re.sub(r" (?:in|at|on|from|to|for) *$", "", stretch)
    return stretch.lstrip(" :,;)'\"`").removeprefix("- ").rstrip(" :,;.(")
