"""Whether a commit or a conversation quotes an error, and does not merely share words with it."""

import re

from kcpgit.history import failures
from kcpgit.history.precedents.judge import Precedent

_WORDS_IN_A_QUOTATION = 3
_WORD = re.compile(r"\w+(?:[./-]\w+)*")
"""A path or a dotted name is one word."""
_ERROR_CODE = re.compile(r"[A-Z]+-?\d{3,}|E[A-Z]{6,}|[A-Z]{3,}(?:_[A-Z]+)+")
"""Such as TS2345, ECONNRESET and ERR_REQUIRE_ESM."""


def quotes(precedent: Precedent, error: str) -> bool:
    """It has a few of the error's words in a row, its code, or the name of the failing test."""
    text = precedent.passage
    if precedent.commit:
        text = f"{precedent.commit.subject}\n{precedent.commit.body}"
    said = f" {' '.join(_WORD.findall(text))} ".lower()
    return any(f" {quotation.lower()} " in said for quotation in _quotations(error))


def _quotations(error: str) -> list[str]:
    if error.startswith("FAILED "):
        return _WORD.findall(failures.name_of_test(error))[-1:]
    words = _WORD.findall(error)
    starts = range(max(1, len(words) - _WORDS_IN_A_QUOTATION + 1))
    runs = [" ".join(words[start : start + _WORDS_IN_A_QUOTATION]) for start in starts]
    return [*runs, *filter(_ERROR_CODE.fullmatch, words)]
