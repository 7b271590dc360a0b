"""From the bytes of a MEMORY.md to the entries that a reader is shown."""

from kcpgit import files
from kcpgit.memory import frontmatter, layout, parse
from kcpgit.memory.blocks import Block
from kcpgit.memory.page_entries import PageEntry
from kcpgit.memory.redact import redact
from kcpgit.memory.tree import BodyTree, Node


def entries(path: str, data: bytes) -> list[PageEntry]:
    """A note has the id that a search gives it. Raises UnreadableError."""
    text, secrets = redact(files.decode(data).text, keep_harmless=True)
    tree = BodyTree(parse.tidy(frontmatter.split(text).body))
    ids = _ids_of_notes(path, data, tree) if secrets else {}
    by_node: dict[Node | None, PageEntry] = {}
    merge_notes = list(tree.notes)
    for node in tree.nodes:
        block = node.blocks[0]
        id = ids.get(block.line) or layout.derived_id(path, block.key)
        gap = "\n" if node.gap else ""
        entry = PageEntry(id, node.kind, gap, node.text, parse.states_something(block), by_node.get(node.parent))
        while merge_notes and merge_notes[0].line < block.line:
            entry.text = merge_notes.pop(0).raw + entry.text
        if entry.parent:
            entry.parent.children.append(entry)
        by_node[node] = entry
    return list(by_node.values())


def _ids_of_notes(path: str, data: bytes, masked: BodyTree) -> dict[int, str]:
    """By line. A bullet's id is made from its text before a secret is masked."""
    blocks: list[Block] = [block for node in masked.nodes for block in node.blocks if parse.states_something(block)]
    return {block.line: memory.id for block, memory in zip(blocks, parse.read_redacted(path, data), strict=False)}
