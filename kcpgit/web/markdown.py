"""Markdown as HTML that is safe to show, whoever wrote it: markup stays text, and nothing is fetched."""

import re
from collections.abc import Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from kcpgit.memory.blocks import BOTH_KEPT_NOTE
from kcpgit.memory.model import Memory

MAX_RENDERED = 200_000
"""Longer text is shown as it is, since parsing takes seconds."""

_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_TASK_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}


def to_html(text: str) -> str:
    if len(text) > MAX_RENDERED:
        return f"<pre>{escape(text)}</pre>"
    # Pasted text often has a no-break space after a bullet, which markdown would take for prose.
    text = text.replace("\xa0", " ")
    return str(_PARSER.render(BOTH_KEPT_NOTE.sub("\n*Two versions, not yet settled:*\n", text)))


def below_title(memory: Memory) -> str:
    """Its content as HTML, less a heading that repeats its title."""
    first_line, _, rest = memory.content.partition("\n")
    if first_line.startswith("#") and first_line.lstrip("#").strip() == memory.title:
        return to_html(rest)
    return to_html(memory.content)


class _SafeMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Any other link stays as its source text, in full view. A relative one would point into the API."""
        return bool(_SAFE_LINK.match(url))


def _image_as_link(renderer: RendererHTML, tokens: Sequence[Token], index: int, *_: object) -> str:
    """Loading an image would tell its host who read the memory, and when."""
    image = tokens[index]
    address = escape(str(image.attrs["src"]))
    label = escape(image.content) or address
    return f'<a class="image" href="{address}" target="_blank" rel="noopener noreferrer">Image: {label}</a>'


def _adjust(state: StateCore) -> None:
    """Align cells by class, open links in a new tab, and draw the boxes of a task list."""
    for index, token in enumerate(state.tokens):
        if style := token.attrs.pop("style", None):  # The content security policy allows no inline style.
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs.update(target="_blank", rel="noopener noreferrer")
        if token.children and state.tokens[index - 2].type == "list_item_open":
            _draw_task_box(token.children[0])


def _draw_task_box(first: Token) -> None:
    if first.type == "text" and first.content[:4] in _TASK_BOXES:
        first.content = _TASK_BOXES[first.content[:4]] + first.content[4:]


_PARSER = _SafeMarkdown("js-default", {"html": False})
_PARSER.add_render_rule("image", _image_as_link)
_PARSER.core.ruler.push("adjust", _adjust)
