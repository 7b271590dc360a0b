"""`suggest`: what looks worth remembering, and is neither kept nor dismissed."""

import contextlib
import os

from kcpgit import operations, places
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.history import statement_subjects, triggers
from kcpgit.history.commits import messages, scanning
from kcpgit.history.index.scanning import scan
from kcpgit.history.suggestions import from_commits, from_sessions
from kcpgit.history.suggestions.suggestion import Suggestion, SuggestionKind
from kcpgit.memory.model import Memory
from kcpgit.operations.workspace import Workspace


def suggestions(workspace: Workspace, limit: int | None, *, dismissed: bool) -> list[Suggestion]:
    """What has come up most often in sessions is first, and dead ends, which are many, are last. Else newest first."""
    found = [item for item in _everything(workspace) if os.path.exists(_dismissal(workspace, item)) == dismissed]
    memories = _chosen_memories(workspace)
    cited = {commit for memory in memories for commit in messages.cited_hashes(memory.content)}
    found = [item for item in found if not _is_kept(workspace, item, memories, cited)]
    found.sort(
        key=lambda item: (_times_it_came_up(item), item.kind is not SuggestionKind.DEAD_END, item.ts), reverse=True
    )
    return found[:limit]


def named(workspace: Workspace, id: str) -> Suggestion:
    found = [item for item in _everything(workspace) if id and item.id.startswith(id)]
    if not found:
        raise NotFoundError(f"No suggestion has the id {id!r}; `kcpgit suggest` lists them.")
    if len(found) > 1:
        raise KcpgitError(f"Several suggestions have an id that starts with {id!r}; give more of it.")
    return found[0]


def dismiss(workspace: Workspace, id: str, *, undo: bool) -> Suggestion:
    suggestion = named(workspace, id)
    path = _dismissal(workspace, suggestion)
    if undo:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
    else:
        places.private_file(path)
    return suggestion


def _times_it_came_up(suggestion: Suggestion) -> int:
    return 1 if suggestion.commits else len(suggestion.evidence)


def _everything(workspace: Workspace) -> list[Suggestion]:
    """An error that recurs is not listed again for the session that got past it."""
    checkout, progress = workspace.checkout, workspace.options.progress
    scan(checkout, progress=progress)
    with scanning.current(checkout, workspace.settings, progress) as index:
        found = [*from_sessions.suggestions(checkout), *from_commits.suggestions(index, checkout.root)]
    distinct: dict[object, Suggestion] = {}
    for item in found:
        distinct.setdefault(tuple(item.triggers) or item.id, item)
    return list(distinct.values())


def _dismissal(workspace: Workspace, suggestion: Suggestion) -> str:
    """An empty file for each, so that no lock is needed."""
    return os.path.join(workspace.checkout.state, "dismissed-suggestions", suggestion.id)


def _chosen_memories(workspace: Workspace) -> list[Memory]:
    """Nobody chose to keep what a digest says."""
    if not workspace.has_memory:
        return []
    memories = operations.read.recent(workspace, None, 0, {"superseded": True})
    return [memory for memory in memories if memory.kind != "session"]


def _is_kept(workspace: Workspace, suggestion: Suggestion, memories: list[Memory], cited: set[str]) -> bool:
    """A memory cites its last commit, has its error, or says the same in most of the same words."""
    if suggestion.commits and suggestion.commits[-1][: messages.CITED_LENGTH] in cited:
        return True
    for error in suggestion.triggers:
        if any(_has_error(memory, error) for memory in memories):
            return True
    if not workspace.has_memory:
        return False
    alike = operations.read.search(workspace, suggestion.summary, 5, {})
    return any(statement_subjects.is_said_by(memory, suggestion.summary) for memory in alike)


def _has_error(memory: Memory, error: str) -> bool:
    if triggers.occurs_in(error, memory.content):
        return True
    return any(triggers.occurs_in(trigger, error) or triggers.occurs_in(error, trigger) for trigger in memory.triggers)
