"""What a list shows of a memory: its title and an excerpt, cut where they match the query."""

import itertools
import re
from collections.abc import Callable, Sequence

from kcpgit.memory.blocks import BOTH_KEPT_NOTE
from kcpgit.memory.model import Memory

Spans = Sequence[tuple[int, int]]

_SEARCHED_LENGTH = 20_000
_EXCERPT_LENGTH = 220
_BEFORE_A_MATCH = 50
_MARKUP = re.compile(r"^ {0,3}(?:#{1,6} |[-*+] (?:\[[ xX]\] )?|> |```.*|[-|: ]{4,}$)|\*\*|`", re.MULTILINE)


def highlights(memory: Memory, matches: Callable[[str], Spans]) -> dict[str, list[str]]:
    """Each text as pieces that alternate between plain and matched, so that no client has to count characters."""
    title = _plain(memory.title)
    text = _without_title(memory.content[:_SEARCHED_LENGTH], title)
    return {"title": _pieces(title, matches(title), 0, len(title)), "excerpt": _excerpt(text, matches(text))}


def _plain(markdown: str) -> str:
    words = _MARKUP.sub("", BOTH_KEPT_NOTE.sub("", markdown)).split()
    return " ".join(words) or markdown.strip()


def _without_title(content: str, title: str) -> str:
    """A title is often the first line of the content, or the start of it."""
    text = _plain(content)
    start_of_text = title.removesuffix("…")
    if title != start_of_text and text.startswith(start_of_text):
        return "…" + text.removeprefix(start_of_text).lstrip(" ,;:")
    if _plain(content.partition("\n")[0]) == title:
        return text.removeprefix(title).lstrip()
    return text


def _excerpt(text: str, spans: Spans) -> list[str]:
    start = _start_of_excerpt(text, spans)
    end = min(len(text), start + _EXCERPT_LENGTH)
    pieces = _pieces(text, spans, start, end)
    if start > 0:
        pieces[0] = "…" + pieces[0]
    if end < len(text):
        pieces[-1] += "…"
    return pieces


def _start_of_excerpt(text: str, spans: Spans) -> int:
    """A few words before the first match, unless that is near the start."""
    if not spans or spans[0][0] <= 2 * _BEFORE_A_MATCH:
        return 0
    first_match = spans[0][0]
    earliest = first_match - _BEFORE_A_MATCH
    return max(earliest, text.find(" ", earliest, first_match) + 1)


def _pieces(text: str, spans: Spans, start: int, end: int) -> list[str]:
    cuts = [start]
    for match_start, match_end in spans:
        if start <= match_start < end:
            cuts += [match_start, min(match_end, end)]
    cuts.append(end)
    return [text[left:right] for left, right in itertools.pairwise(cuts)]
