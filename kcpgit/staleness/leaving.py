"""What the writer of a memory can see of the code, and git cannot yet.

An agent saves what it learned before it commits its work. That commit must not make the lesson stale.
"""

import contextlib

from kcpgit.git.code_changes import CodeReader
from kcpgit.git.repo import GitError, Repo
from kcpgit.memory import citations, layout
from kcpgit.memory.model import Memory
from kcpgit.memory.settlements import Settlement
from kcpgit.places import Checkout
from kcpgit.staleness import mentions, words
from kcpgit.staleness.code import read_inside


def cited_versions(checkout: Checkout, paths: list[str]) -> list[str]:
    """The present version of each cited file."""
    contents = (read_inside(checkout, citations.split_citation(citation)[0]) for citation in paths)
    return [layout.version_of(data) for data in contents if data is not None]


def settlement_for(repo: Repo, memory: Memory) -> dict[str, bytes]:
    """The file to save with a new text, if it names something that uncommitted work has taken out of the code."""
    with contextlib.suppress(GitError):  # As before the first commit.
        if names := _names_leaving(repo, memory):
            return Settlement((memory.id,), dict.fromkeys(names, "")).as_new_file()
    return {}


def _names_leaving(repo: Repo, memory: Memory) -> list[str]:
    named = {mention.name: mention.word for mention in mentions.mentions_in(memory)}
    if not named:
        return []
    git = CodeReader(repo, may_fetch=False)
    removed = "\n".join(line for line in git.patch("HEAD").split("\n") if line.startswith("-"))
    leaving = []
    for name, word in named.items():
        last_word = (word or name).rpartition(" ")[2]
        if last_word not in removed:
            continue
        if _has_left(git, repo.checkout, word, last_word) if word else _was_deleted(git, name):
            leaving.append(name)
    return leaving


def _has_left(git: CodeReader, checkout: Checkout, word: str, last_word: str) -> bool:
    holders = filter(words.is_code, git.files_with_word(last_word))
    return not any(word.encode() in words.words_in(path, read_inside(checkout, path) or b"") for path in holders)


def _was_deleted(git: CodeReader, ending: str) -> bool:
    return any(f"/{ending}/" in f"/{path}/" for path, new_path in git.uncommitted_removals().items() if not new_path)
