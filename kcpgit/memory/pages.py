"""An agent's MEMORY.md: starting one, and changing its bullets."""

import hashlib
from pathlib import Path

from kcpgit import files, places
from kcpgit.errors import ChangedError
from kcpgit.memory import frontmatter, layout, similarity
from kcpgit.memory.blocks import BULLET, Block, split_blocks
from kcpgit.memory.lines import line_end, lines_of

MAX_LINES = 200
MAX_BYTES = 25_000

SECTIONS = {
    "conventions": ("Project conventions", "Convenciones del proyecto"),
    "patterns": ("Discovered patterns", "Patrones descubiertos"),
    "bugs": ("Recurring bugs", "Bugs recurrentes"),
    "decisions": ("Architecture decisions", "Decisiones de arquitectura"),
}


def blank_page(agent: str, lang: str) -> bytes:
    template = Path(places.bundled("templates"), f"MEMORY.{lang}.md").read_text(encoding="utf-8")
    return template.replace("{agent}", agent).encode()


def cleared(data: bytes) -> bytes:
    """The page with its frontmatter and headings, and nothing under them."""
    source = files.decode(data)
    *front, body = frontmatter.split(source.text)
    newline = line_end(source.text)
    headings = [block.raw.rstrip("\r\n") + newline for block in split_blocks(body) if block.kind == "heading"]
    return source.encode("".join(front) + newline.join(headings))


def with_bullet(data: bytes, text: str, section: str | None) -> bytes:
    """The page with one more bullet, unless it says that already. Every other line stays as it is."""
    source = files.decode(data)
    *front, body = frontmatter.split(source.text)
    newline, blocks, lines = line_end(source.text), split_blocks(body), lines_of(body)
    if similarity.fingerprint(text) in (similarity.fingerprint(b.words) for b in blocks if b.kind == "bullet"):
        return data
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += newline
    heading = _heading(blocks, section)
    if heading is None and section:
        lines += [newline] * bool(lines) + [f"## {' '.join(SECTIONS.get(section, [section])[0].split())}{newline}"]
    at, mark, spaced = _slot(blocks, heading, text) if heading or not section else (len(lines), "-", False)
    # On one line, the text cannot start a heading or a bullet of its own.
    lines[at:at] = [newline] * spaced + [f"{mark} {' '.join(text.strip().removeprefix('- ').split())}{newline}"]
    return source.encode("".join(front + lines))


def with_block_replaced(path: str, data: bytes, id: str, text: str | None) -> bytes:
    """The page with the bullet or paragraph `id` reworded, or taken out for None."""
    source = files.decode(data)
    *front, body = frontmatter.split(source.text)
    block = next((block for block in split_blocks(body) if layout.derived_id(path, block.key) == id), None)
    if block is None:
        raise ChangedError(f"{path} has just changed; read it again.")
    mark, lines = BULLET.match(block.raw), lines_of(body)
    new = [(mark.group() if mark else "") + " ".join(text.split()) + line_end(source.text)] if text else []
    lines[block.line - 1 : block.line - 1 + len(lines_of(block.raw))] = new
    return source.encode("".join(front + lines))


def _heading(blocks: list[Block], section: str | None) -> Block | None:
    headings = [block for block in blocks if block.kind == "heading"]
    wanted = (section or "patterns").strip("# ").lower()
    spellings = ([key, *map(str.lower, titles)] for key, titles in SECTIONS.items())
    names = next((names for names in spellings if wanted in names), [wanted])
    exact = (block for block in headings if block.words.lower() in names)
    partial = (block for block in headings if wanted in block.words.lower() and section)
    return next(exact, None) or next(partial, None) or (headings[-1] if headings and not section else None)


def _slot(blocks: list[Block], heading: Block | None, text: str) -> tuple[int, str, bool]:
    """The line to insert at, the bullet's mark, and whether a blank line must come first.

    GitHub runs no merge driver, and two branches that both append conflict there. So the text's hash picks one of
    the places between the section's bullets.
    """
    after = blocks[blocks.index(heading) + 1 :] if heading else blocks
    section = after[: next((at for at, block in enumerate(after) if block.kind == "heading"), len(after))]
    bullets = [block for block in section if block.kind == "bullet" and block.raw[0] in "-*+"]
    last = section[-1] if section else heading
    end = last.line - 1 + len(lines_of(last.raw)) if last else 0
    spaced = last is not None and last.kind not in ("bullet", "heading")
    slots = [block.line - 1 for block in bullets] + ([] if bullets and spaced else [end])
    choice = int.from_bytes(hashlib.sha256(text.encode("utf-8", "replace")).digest()[:4]) % len(slots)
    return slots[choice], bullets[0].raw[0] if bullets else "-", spaced and not bullets
