"""Each agent's own page, its MEMORY.md."""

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
from kcpgit.operations import commit
from kcpgit.operations.workspace import Workspace
from kcpgit.staleness import leaving


def list_agents(workspace: Workspace) -> list[dict[str, Any]]:
    workspace.require_store()
    return [_describe(workspace, path) for path in layout.page_paths(workspace.root)]


def page_text(workspace: Workspace, name: str) -> str:
    _, page = _existing_page(workspace, name)
    return files.decode(page).text


def start_page(workspace: Workspace, name: str, lang: str | None) -> Committed:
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
    file = workspace.root / path
    try:
        bullets = len(parse.bullets(path, _page_bytes(workspace, path) or b""))
    except (KcpgitError, OSError):
        bullets = 0
    return {"name": file.parent.name, "path": path, "bullets": bullets, "bytes": file.stat().st_size}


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
