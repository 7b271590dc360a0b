"""Memory files written by hand, which is also the quickest way to fill a store."""

import json

from tests.world import write


def note(store, id, text, folder="memories", **fields):
    header = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in {"id": id, **fields}.items())
    return write(store.root / "agent-memory" / folder / f"{id}.md", f"---\n{header}---\n{text}\n")


def fill(store, count, start=0):
    for number in range(start, start + count):
        note(store, f"filler{number}", f"Routine entry {number} about widget{number}.", created="2025-01-01")


def ids(memories):
    return [memory.id for memory in memories]
