"""From the bytes of a MEMORY.md to the entries that a reader is shown."""

from kcpgit import files
from kcpgit.memory import frontmatter, layout, parse
from kcpgit.memory.page_entries import ParsedEntry
from kcpgit.memory.redact import redact
from kcpgit.memory.tree import BodyTree, Node


def entries(path: str, data: bytes) -> list[ParsedEntry]:
    """A note has the id that a search gives it. Raises UnreadableError."""
    masked, secrets = redact(files.decode(data).text, keep_harmless=True)
    tree = BodyTree(parse.tidy(frontmatter.split(masked).body))
    unmasked_ids = _ids_of_notes(path, data, tree) if secrets else {}
    ids: dict[Node | None, str] = {tree.root: ""}
    merge_notes = list(tree.notes)
    found = []
    for node in tree.nodes:
        block = node.blocks[0]
        ids[node] = unmasked_ids.get(block.line) or layout.derived_id(path, block.key)
        text = node.text
        while merge_notes and merge_notes[0].line < block.line:
            text = merge_notes.pop(0).raw + text
        gap = "\n" if node.gap else ""
        is_note = parse.states_something(block)
        found.append(ParsedEntry(ids[node], node.kind == "heading", is_note, gap, text, ids[node.parent]))
    return found


def _ids_of_notes(path: str, data: bytes, masked: BodyTree) -> dict[int, str]:
    """By line. A bullet's id is made from its text before a secret is masked."""
    blocks = [block for node in masked.nodes for block in node.blocks if parse.states_something(block)]
    return {block.line: memory.id for block, memory in zip(blocks, parse.read_redacted(path, data), strict=False)}
