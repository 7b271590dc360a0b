"""Judging what a memory's text names."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator

from kcpgit.memory import dates
from kcpgit.memory.model import Memory
from kcpgit.places import STORE
from kcpgit.staleness import mentions
from kcpgit.staleness.code import Code
from kcpgit.staleness.code_index import Removal
from kcpgit.staleness.mentions import Mention
from kcpgit.staleness.verdict import Gone


def gone_names(code: Code, memory: Memory) -> Iterator[Gone]:
    """A note that was written after a removal, or that tells of it, is not outdated by it."""
    for name, named in _suspects(code, memory).items():
        removal = _removal(code, named[0])
        if removal is None or any(map(mentions.says_it_is_gone, named)):
            continue
        if all(mention.is_vague for mention in named) and not code.index.was_defined(named[0].word):
            continue
        if not any(_was_written_after(code, memory, mention.line, removal) for mention in named):
            yield Gone(name, removal.path, removal.commit, removal.subject)


def _suspects(code: Code, memory: Memory) -> dict[str, list[Mention]]:
    """The names that may be gone, each with all its mentions."""
    found = list(mentions.mentions_in(memory))
    words = code.index.gone_words({mention.word for mention in found if mention.word})
    files = code.index.removed_names({posixpath.basename(mention.name) for mention in found if not mention.word})
    suspects = defaultdict(list)
    for mention in found:
        if mention.word in words or (not mention.word and posixpath.basename(mention.name) in files):
            suspects[mention.name].append(mention)
    return suspects


def _removal(code: Code, mention: Mention) -> Removal | None:
    if mention.word:
        return None if code.index.lacks_contents() else code.index.word_removal(mention.word)
    if code.index.has_path_ending(mention.name):
        return None
    removal = next(code.index.path_removals(mention.name, ending=True), None)
    if removal is None or STORE in removal.path:
        return None
    last = code.index.last_step(removal)
    if last.new_path or code.has_file(last.path):  # It was renamed, or it is only ignored now.
        return None
    return last._replace(path=removal.path)


def _was_written_after(code: Code, memory: Memory, line: str, removal: Removal) -> bool:
    """By ancestry, since a branch may land long after its commits; and by time, since a rebase changes ancestry."""
    if memory.link:  # Its lines are in another repository's history.
        date = memory.updated or memory.created
        return not date or dates.to_unix(date) >= removal.time
    writing = code.index.writing_of(mentions.line_key(line))
    if writing is None:  # It is not committed yet.
        return int(os.path.getmtime(os.path.join(code.root, memory.path))) > removal.time
    if writing.commit == removal.commit:
        return True
    return writing.time >= removal.time and code.contains(writing.commit, removal.commit)
