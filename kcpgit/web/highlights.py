"""What a list shows of a memory: its title and an excerpt, cut where they match the query."""

import re
from collections.abc import Callable, Sequence

from kcpgit.memory.model import Memory

Spans = Sequence[tuple[int, int]]

_SEARCHED = 20_000
_LENGTH = 220
_LEAD = 50
_MARKUP = re.compile(r"^ {0,3}(?:#{1,6} |[-*+] (?:\[[ xX]\] )?|> |```.*|[-|: ]{4,}$)|\*\*|`", re.MULTILINE)


def highlights(memory: Memory, matches: Callable[[str], Spans]) -> dict[str, list[str]]:
    """Each text as pieces that alternate between plain and matched, so that no client has to count characters."""
    title, text = _plain(memory.title), _plain(memory.content[:_SEARCHED])
    if title.endswith("…") and text.startswith(title[:-1]):
        text = "…" + text[len(title) - 1 :].lstrip(" ,;:")
    elif text.startswith(title) and _plain(memory.content.partition("\n")[0][:_SEARCHED]) == title:
        text = text[len(title) :].lstrip()
    return {"title": _pieces(title, matches(title), 0, len(title)), "excerpt": _excerpt(text, matches(text))}


def _plain(markdown: str) -> str:
    return " ".join(_MARKUP.sub("", markdown).split()) or markdown.strip()


def _excerpt(text: str, spans: Spans) -> list[str]:
    first = spans[0][0] if spans else 0
    start = max(first - _LEAD, text.find(" ", first - _LEAD, first) + 1) if first > 2 * _LEAD else 0
    end = min(len(text), start + _LENGTH)
    pieces = _pieces(text, spans, start, end)
    pieces[0] = "…" * (start > 0) + pieces[0]
    pieces[-1] += "…" * (end < len(text))
    return pieces


def _pieces(text: str, spans: Spans, start: int, end: int) -> list[str]:
    cuts = [start, *(min(edge, end) for span in spans if start <= span[0] < end for edge in span), end]
    return [text[cuts[index] : cuts[index + 1]] for index in range(len(cuts) - 1)]
