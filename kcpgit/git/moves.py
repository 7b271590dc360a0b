"""Telling which of the files that one commit adds are files that it deletes, under new names."""

from collections.abc import Mapping

from kcpgit.git.records import written_id
from kcpgit.memory.similarity import similarity

_MOST_COMPARED = 20
_SAME_TEXT = 0.8


def find_moves(deleted: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, str]:
    """For each added path that is a move, its earlier path. The id decides, then the bytes, then likeness."""
    by_id = {written_id(path, data): path for path, data in deleted.items()}
    by_content = {data: path for path, data in deleted.items()}
    compare_texts = len(deleted) + len(added) <= _MOST_COMPARED
    moves = {}
    for path, data in added.items():
        id = written_id(path, data)
        if id and id in by_id:
            moves[path] = by_id[id]
        elif data in by_content:
            moves[path] = by_content[data]
        elif compare_texts and not id and (source := _alike(data, deleted)):
            moves[path] = source
    return moves


def _alike(data: bytes, deleted: Mapping[str, bytes]) -> str | None:
    text = data.decode("utf-8", "replace")
    for path, old in deleted.items():
        if not written_id(path, old) and similarity(old.decode("utf-8", "replace"), text) >= _SAME_TEXT:
            return path
    return None
