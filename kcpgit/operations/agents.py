"""Each agent's own page, its MEMORY.md."""

import contextlib
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.git import worktree
from kcpgit.git.messages import Message, about
from kcpgit.git.outcomes import Committed
from kcpgit.memory import layout, pages, parse
from kcpgit.memory.fields import Cleaner
from kcpgit.memory.hidden_text import masked_as_in
from kcpgit.memory.model import MAX_BYTES
from kcpgit.operations import commit, init
from kcpgit.operations.workspace import Workspace
from kcpgit.staleness import leaving


def list_agents(workspace: Workspace) -> list[dict[str, Any]]:
    paths = set(_newer_pages(workspace))
    if workspace.exists or not paths:
        workspace.require_store()
        paths.update(layout.page_paths(workspace.root))
    return [_describe(workspace, path) for path in sorted(paths - workspace.fetched.deleted)]


def page_text(workspace: Workspace, name: str) -> str:
    path = layout.find_page(workspace.root, name)
    if path not in _newer_pages(workspace):
        _existing_page(workspace, name)
    if path in workspace.fetched.deleted:
        raise NotFoundError(f"The page of {name!r} has been deleted; `kcpgit restore {name}` brings it back.")
    return files.decode(_page_as_read(workspace, path)).text


def start_page(workspace: Workspace, name: str, lang: str | None) -> Committed:
    init.start_on_older_branch(workspace)
    with commit.writing(workspace):
        path = _page_path(workspace, name)
        if _page_bytes(workspace, path) is not None:
            return Committed()
        page = pages.blank_page(name, lang or workspace.settings["lang"])
        return commit.save(workspace, {path: page}, Message(f"start a page for {name}", agent=name))


def note(workspace: Workspace, name: str, text: str, section: str | None) -> Committed:
    cleaner = Cleaner()
    text = cleaner.content(text)
    section = cleaner.content(section) if section else None
    init.start_on_older_branch(workspace)
    with commit.writing(workspace):
        path = _page_path(workspace, name)
        lang = workspace.settings["lang"]
        before = _readable_page(workspace, path) or pages.blank_page(name, lang)
        page = pages.with_bullet(before, text, section, lang)
        bullet = pages.new_bullet(path, before, page)
        settled = leaving.settlement_for(workspace.repo, bullet) if bullet else {}
        message = Message(about(f"note for {name}", masked_as_in(page, text)), agent=name)
        committed = commit.save(workspace, {path: page, **settled}, message, fresh=settled)
    committed.remarks += cleaner.notices
    if notice := pages.fill_notice(path, page):
        committed.remarks.append(notice)
    return committed


def clear_page(workspace: Workspace, name: str) -> Committed:
    with commit.writing(workspace):
        path, page = _existing_page(workspace, name)
        return commit.save(workspace, {path: pages.cleared(page)}, Message(f"clear the page of {name}"))


def _describe(workspace: Workspace, path: str) -> dict[str, Any]:
    page = b""
    bullets = []
    with contextlib.suppress(KcpgitError, OSError):
        page = _page_as_read(workspace, path)
        bullets = parse.bullets(path, page)
    return {"name": layout.agent_of(path), "path": path, "bullets": len(bullets), "bytes": len(page)}


def _newer_pages(workspace: Workspace) -> dict[str, str]:
    """The blob of each page that a read takes in place of the checkout's, as from the default branch."""
    if workspace.label and not workspace.exists:
        return {}
    whole = [file for file in workspace.fetched.files if not (file.branch or file.bullets)]
    return {file.path: file.blob for file in whole if layout.kind_of(file.path) == "page"}


def _page_as_read(workspace: Workspace, path: str) -> bytes:
    """As a search and the context have it, which may be newer than the file."""
    blob = _newer_pages(workspace).get(path)
    page = workspace.repo.read(blob) if blob else _page_bytes(workspace, path)
    return pages.without_bullets(path, page or b"", workspace.fetched.deleted)


def _page_path(workspace: Workspace, name: str) -> str:
    workspace.require_store()
    return layout.find_page(workspace.root, name)


def _existing_page(workspace: Workspace, name: str) -> tuple[str, bytes]:
    path = _page_path(workspace, name)
    page = _readable_page(workspace, path)
    if page is None:
        for linked in workspace.links():
            if linked.exists and layout.existing_page(linked.root, name):
                advice = f"start the command with `kcpgit --link {linked.link}`"
                raise NotFoundError(f"Only the {linked.label} has a page for {name!r}; {advice}.")
        raise NotFoundError(f"There is no agent {name!r}; start one with `kcpgit agent new {name}`.")
    return path, page


def _readable_page(workspace: Workspace, path: str) -> bytes | None:
    page = _page_bytes(workspace, path)
    try:
        parse.bullets(path, page or b"")
    except KcpgitError as error:
        raise KcpgitError(f"{path} cannot be read: {error}.") from None
    return page


def _page_bytes(workspace: Workspace, path: str) -> bytes | None:
    return worktree.read(workspace.repo, path, MAX_BYTES + 1)
