"""Judging the entries of a memory's `paths`. These count as gone even before the removal is committed."""

import hashlib
import re
from typing import TYPE_CHECKING

from kcpgit.memory import citations
from kcpgit.memory.model import Memory
from kcpgit.places import text_of
from kcpgit.staleness import mentions, words
from kcpgit.staleness.code import Code
from kcpgit.staleness.verdict import Edited, Gone, Moved

if TYPE_CHECKING:
    from kcpgit.git.code_changes import CodeReader


def findings(code: Code, memory: Memory, citation: str) -> list[Gone | Edited | Moved]:
    path, symbol = citations.split_citation(citation)
    path = text_of(path)
    place = _place_of(code, path)
    if not isinstance(place, str):
        return [place] if place else []
    found: list[Gone | Edited | Moved] = [] if place == path else [Moved(path, place)]
    data = code.read(place) if symbol else None
    if data is None:
        return found
    if words.holds(data, symbol):
        found += filter(None, [_edited_symbol(code, memory, citation, data)])
    else:
        found += filter(None, [_gone_symbol(code, symbol, place, path)])
    return found


def _place_of(code: Code, path: str) -> str | Gone | None:
    """Where a file or folder is now, or that it is gone. None for one that never existed."""
    if code.has_file(path) or any(map(code.is_on_disk, code.index.paths_cited_by(path))):
        return path
    if any(code.index.paths_cited_by(path)):
        return _place_while_uncommitted(code, path)
    removals = list(code.index.path_removals(path))
    if not removals:
        return None
    last_steps = [code.index.last_step(removal) for removal in removals if removal.commit == removals[0].commit]
    last = next((step for step in last_steps if step.new_path), last_steps[0])
    if not last.new_path:
        return Gone(path, path, last.commit, last.subject)
    if code.is_on_disk(last.new_path):
        return last.new_path
    return _place_while_uncommitted(code, last.new_path)


def _place_while_uncommitted(code: Code, path: str) -> str | Gone:
    """HEAD has it and the disk does not. A sparse checkout looks like that too."""
    new_paths = [new for old, new in code.uncommitted.items() if citations.covers(path, old)]
    if not new_paths:
        return path
    return max(new_paths) or Gone(path, path)


def _gone_symbol(code: Code, symbol: str, path: str, cited_path: str) -> Gone | None:
    word = words.word_of(symbol)

    def is_committed(git: "CodeReader") -> bool:
        return words.holds(git.file_at(f"{code.head}:{path}") or b"", symbol)

    if code.answer(f"{word} in {code.head}:{path}", is_committed):
        return Gone(symbol, path)
    removal = code.index.word_removal(word, path) or code.index.word_removal(word, cited_path)
    if removal is None:
        return None

    def has_moved(git: "CodeReader") -> bool:
        added = (line[1:] for line in git.patch(f"{removal.commit}^", removal.commit).split("\n") if line[:1] == "+")
        return any(citations.defines(line, symbol) for line in added if word in line)

    if code.index.has_word(word) and code.answer(f"{word} moved in {removal.commit}", has_moved):
        return None
    return Gone(symbol, path, removal.commit, removal.subject)


def _edited_symbol(code: Code, memory: Memory, citation: str, data: bytes) -> Edited | None:
    writings = [code.index.writing_of(key) for line in mentions.lines_of(memory) if (key := mentions.line_key(line))]
    if not writings or None in writings:
        return None
    commit = max(filter(None, writings)).commit
    path, symbol = citations.split_citation(citation)

    def definitions_seen(git: "CodeReader") -> list[str]:
        """A commit of ours names the files as the writer saw them, since a fix is often committed after its memory."""
        names = git.cited_versions(commit) or [f"{commit}:{path}"]
        return list(filter(None, (_fingerprint(git.file_at(name) or b"", symbol) for name in names)))

    present = _fingerprint(data, symbol)
    question = f"{citation} at {commit}"
    # What the writer saw may not be committed yet, so an empty answer holds only until HEAD moves.
    seen = code.answer(question, definitions_seen) or code.answer(f"{question}, from {code.head}", definitions_seen)
    return Edited(citation, present) if seen and present not in seen else None


def _fingerprint(source: bytes, symbol: str) -> str:
    """Of a definition, without what a formatter changes: spacing, quotes, brackets, commas and comments."""
    definition = citations.definition(source.decode("utf-8", "replace"), symbol)
    if definition is None:
        return ""
    kept = re.sub(rb"""[\s'"`(){},;\\]+""", b"", words.without_comments(definition.encode()))
    return hashlib.blake2b(kept, digest_size=6).hexdigest()
