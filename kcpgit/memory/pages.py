"""An agent's MEMORY.md: starting one, and changing its bullets. Every other line stays as it is."""

import contextlib
import enum
import hashlib
import re
from collections.abc import Callable, Collection
from pathlib import Path

from kcpgit import files, places
from kcpgit.errors import ChangedError, KcpgitError
from kcpgit.memory import frontmatter, layout, matching, parse
from kcpgit.memory.blocks import split_blocks, split_fences
from kcpgit.memory.items import body_without, notes_about
from kcpgit.memory.lines import ended, line_end, lines_of
from kcpgit.memory.model import Memory
from kcpgit.memory.similarity import fingerprint
from kcpgit.memory.tree import BodyTree, Node

MAX_LINES = 200
MAX_BYTES = 25_000
HOST_CAP = 10_000
"""The characters that a host takes from a hook, for the page and all other context together."""

SECTIONS = {
    "conventions": {"en": "Project conventions", "es": "Convenciones del proyecto"},
    "patterns": {"en": "Discovered patterns", "es": "Patrones descubiertos"},
    "bugs": {"en": "Recurring bugs", "es": "Bugs recurrentes"},
    "decisions": {"en": "Architecture decisions", "es": "Decisiones de arquitectura"},
}

_DEFAULT_SECTION = "patterns"
_NEARLY_FULL = 0.8
_NEGATION = re.compile(r"\b(?:no|not|never|don['’]t|avoid|nunca|evitar)\b")


class Fullness(enum.Enum):
    ROOMY = "roomy"
    FILLING_UP = "filling up"
    NEARLY_FULL = "nearly full"
    OVERSIZED = "oversized"


def blank_page(agent: str, lang: str) -> bytes:
    template = Path(places.bundled("templates"), f"MEMORY.{lang}.md").read_text(encoding="utf-8")
    return template.replace("{agent}", agent).encode()


def cleared(data: bytes) -> bytes:
    """The page with its frontmatter and headings, and nothing under them."""

    def headings_only(body: str, newline: str) -> str:
        return newline.join(ended(block.raw, newline) for block in split_blocks(body) if block.kind == "heading")

    return _with_body(data, headings_only)


def with_bullet(data: bytes, text: str, section: str | None, lang: str = "en") -> bytes:
    """The page with one more bullet, unless its section says that already. A missing section is started in `lang`."""
    text = text.strip().removeprefix("- ")

    def add(body: str, newline: str) -> str:
        tree = BodyTree(body)
        heading = _find_section(tree, section)
        if _says_already(_sections_to_compare(tree, heading, section), text):
            return body
        if heading:
            return _inserted(ended(body, newline), heading, text, newline)
        return ended(body, newline) + (_new_heading(tree, section, lang) + _bullet("- ", text)).replace("\n", newline)

    return _with_body(data, add)


def with_block_replaced(path: str, data: bytes, id: str, text: str | None) -> bytes:
    """The page with the bullet or paragraph `id` reworded, or taken out for None.

    A bullet's sub-bullets go with it: left behind, they would belong to the bullet before.
    """

    def replace(body: str, newline: str) -> str:
        tree = BodyTree(body)
        node = next((node for node in tree.nodes if layout.derived_id(path, node.blocks[0].key) == id), None)
        if node is None:
            raise ChangedError(f"{path} has just changed; read it again.")
        if not text:
            gone = [node, *node.descendants()] if node.kind == "bullet" else [node]
            blocks = [member.blocks[0] for member in gone]
            return body_without(body, blocks + notes_about(tree, blocks))
        lines = lines_of(body)
        lines[node.blocks[0].lines] = [_bullet(node.lead, text).replace("\n", newline)]
        return "".join(lines)

    return _with_body(data, replace)


def without_bullets(path: str, data: bytes, ids: Collection[str]) -> bytes:
    """The page less those of `ids` that it has. One that cannot be read stays as it is."""
    if not ids:
        return data
    with contextlib.suppress(KcpgitError):
        for id in reversed(parse.block_ids(path, data)):  # A sub-bullet before its parent, which would take it along.
            if id in ids:
                data = with_block_replaced(path, data, id, None)
    return data


def successor_of(path: str, id: str, old_page: bytes, new_page: bytes) -> str | None:
    """The id in `new_page` of the note `id` of `old_page`, which may have been reworded or moved. None if it went."""
    old, new = (BodyTree(parse.tidy(parse.parts_of(page).body)) for page in (old_page, new_page))
    partners = matching.match(old, new)
    partners |= matching.replacements(old, partners)
    for node in old.nodes:
        if node in partners and layout.derived_id(path, node.blocks[0].key) == id:
            return layout.derived_id(path, partners[node].blocks[0].key)
    return None


def new_bullet(path: str, before: bytes, after: bytes) -> Memory | None:
    """The bullet that an edit of a page has added or reworded."""
    old_ids = {bullet.id for bullet in parse.read_redacted(path, before)}
    return next((bullet for bullet in parse.read_redacted(path, after) if bullet.id not in old_ids), None)


def is_oversized(data: bytes) -> bool:
    return _line_count(data) > MAX_LINES or len(data) > MAX_BYTES


def size_against_limits(data: bytes) -> str:
    return f"{_line_count(data)} of {MAX_LINES} lines and {len(data)} of {MAX_BYTES} bytes"


def fullness(data: bytes) -> Fullness:
    if is_oversized(data):
        return Fullness.OVERSIZED
    if _line_count(data) >= _NEARLY_FULL * MAX_LINES or len(data) >= _NEARLY_FULL * MAX_BYTES:
        return Fullness.NEARLY_FULL
    if len(files.decode(data).text) >= _NEARLY_FULL * HOST_CAP:
        return Fullness.FILLING_UP
    return Fullness.ROOMY


def describe_fullness(data: bytes) -> str:
    """The rest of a sentence about a page that is not roomy."""
    stage = fullness(data)
    if stage is Fullness.OVERSIZED:
        return f"is oversized, at {size_against_limits(data)}, and fails `kcpgit check`"
    if stage is Fullness.NEARLY_FULL:
        return f"is nearly full, at {size_against_limits(data)}"
    return f"is filling up: it has {len(files.decode(data).text)} characters, and an agent is given at most {HOST_CAP}"


def fill_notice(path: str, data: bytes) -> str:
    """What to tell whoever writes to a page that is filling up; empty while it has room."""
    if fullness(data) is Fullness.ROOMY:
        return ""
    return f"{path} {describe_fullness(data)}; delete what no longer holds, and move details into memories."


def _line_count(data: bytes) -> int:
    return len(lines_of(files.decode(data).text))


def _with_body(data: bytes, edit: Callable[[str, str], str]) -> bytes:
    """`edit` is given the body and the page's line end."""
    source = files.decode(data)
    opening, header, closing, body = frontmatter.split(source.text)
    newline = line_end(source.text)
    new_body = edit(body, newline)
    if new_body == body:
        return data
    return source.encode(opening + header + ended(closing, newline) + new_body)


def _headings(tree: BodyTree) -> list[Node]:
    return [node for node in tree.nodes if node.kind == "heading"]


def _title(heading: Node) -> str:
    return heading.wording.lower().strip(" *:")


def standard_section(title: str) -> str | None:
    for name, titles in SECTIONS.items():
        if title in (name, *map(str.lower, titles.values())):
            return name
    return None


def _find_section(tree: BodyTree, section: str | None) -> Node | None:
    """The heading that `section` names, in either language or in part. A page without headings is one section."""
    headings = _headings(tree)
    if not section and not headings:
        return tree.root
    wanted = " ".join((section or _DEFAULT_SECTION).lower().split()).strip("# *:")
    standard = standard_section(wanted)
    for heading in headings:
        if _title(heading) == wanted or (standard and standard_section(_title(heading)) == standard):
            return heading
    if not section:
        return None
    return next((heading for heading in headings if _is_part_of(wanted, _title(heading))), None)


def _is_part_of(wanted: str, title: str) -> bool:
    """`do` names neither "Docker" nor "Do not"."""
    word_end = r"(?!\w)" if len(wanted) < 4 and wanted.isascii() else ""
    word_start = r"(?<!\w)" if wanted.isascii() else ""
    if not re.search(word_start + re.escape(wanted) + word_end, title):
        return False
    return bool(_NEGATION.search(wanted)) == bool(_NEGATION.search(title))


def _sections_to_compare(tree: BodyTree, heading: Node | None, section: str | None) -> list[Node]:
    """The same note under another heading is another fact. One with no section could be in any of the usual four."""
    sections = [heading] if heading else []
    if not section:
        sections += [other for other in _headings(tree) if standard_section(_title(other))]
    return sections


def _says_already(sections: list[Node], text: str) -> bool:
    bullets = [node for section in sections for node in section.children if node.kind == "bullet"]
    return fingerprint(text) in (fingerprint(bullet.blocks[0].words) for bullet in bullets)


def _new_heading(tree: BodyTree, section: str | None, lang: str) -> str:
    titles = [_title(heading) for heading in _headings(tree)]
    for language in ("es", "en"):
        if any(spellings[language].lower() in titles for spellings in SECTIONS.values()):
            lang = language
    title = " ".join((section or _DEFAULT_SECTION).split()).lstrip("# ")
    if title in SECTIONS:
        title = SECTIONS[title][lang]
    top_level = [heading for heading in _headings(tree) if heading.blocks[0].level == 1]
    mark = "#" if len(top_level) > 1 else "##"  # As a subsection it would join the last of them.
    gap = "\n" if tree.nodes and not tree.tail else ""
    return f"{gap}{mark} {title}\n"


def _inserted(body: str, heading: Node, text: str, newline: str) -> str:
    """`body` with a new bullet directly under `heading`.

    GitHub runs no merge driver, and two branches that both append conflict there. So the text's hash picks one of
    the places between the section's bullets.
    """
    own = [node for node in heading.children if node.kind != "heading"]
    bullets = [node for node in own if node.lead.startswith(("-", "*", "+"))]
    bullet = _bullet(bullets[0].lead[0] + " " if bullets else "- ", text)
    slots = [(node.blocks[0].lines.start, bullet) for node in bullets]
    if not own:
        slots.append((_end_of(heading), bullet))
    elif own[-1].kind == "bullet":
        slots.append((_end_with_children(own[-1]), bullet))
    elif not bullets and any(node.is_lead_in for node in own):  # After "Never:", it would be one more thing not to do.
        slots.append((own[0].blocks[0].lines.start, bullet + "\n"))
    elif not bullets:
        slots.append((_end_with_children(own[-1]), "\n" + bullet))
    digest = hashlib.sha256(text.encode("utf-8", "replace")).digest()
    line, added = slots[int.from_bytes(digest[:4]) % len(slots)]
    lines = lines_of(body)
    lines.insert(line, added.replace("\n", newline))
    return "".join(lines)


def _end_of(node: Node) -> int:
    return node.blocks[-1].lines.stop if node.parent else 0


def _end_with_children(node: Node) -> int:
    *_, last = node, *node.descendants()
    return _end_of(last)


def _bullet(lead: str, text: str) -> str:
    """`text` as one block, which can start no heading or bullet of its own. Only fenced code keeps its lines."""
    lines = []
    for run, is_code in split_fences(text):
        if is_code:
            lines += [line.rstrip() for line in run]
        elif words := "".join(run).split():
            lines.append(" ".join(words))
    block = lead + ("\n" + " " * len(lead)).join(lines) + "\n"
    if len(split_blocks(block)) == 1 and len(split_blocks(block + "- next")) == 2:
        return block
    one_line = " ".join(text.split())
    escape = "\\" if one_line.startswith(("```", "~~~")) else ""  # Unclosed code would take the rest of the page.
    return f"{lead}{escape}{one_line}\n"
