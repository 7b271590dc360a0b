"""Each agent's own MEMORY.md."""

import contextlib
from typing import TYPE_CHECKING, Any

from kcpgit import files
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.memory import layout
from kcpgit.memory.model import MAX_BYTES
from kcpgit.places import STORE
from kcpgit.store.writing import Writing

if TYPE_CHECKING:
    from kcpgit.git.commit import Committed


class Agents(Writing):
    def agents(self) -> list[dict[str, Any]]:
        """Each agent that has a page: its `name`, `path`, number of `bullets`, and size in `bytes`."""
        from kcpgit.memory import parse

        self._require_store()
        found = []
        for file in sorted(self.root.glob(f"{STORE}/*/*")):
            path = file.relative_to(self.root).as_posix()
            if layout.kind_of(path) == "page" and not file.is_symlink() and not file.parent.is_symlink():
                count = 0
                with contextlib.suppress(KcpgitError, OSError):
                    count = len(parse.bullets(path, self._page_bytes(path) or b""))
                found.append({"name": file.parent.name, "path": path, "bullets": count, "bytes": file.stat().st_size})
        return found

    def agent_page(self, name: str) -> str:
        return files.decode(self._existing_page(name)[1]).text

    def new_agent(self, name: str, lang: str | None = None) -> "Committed":
        """Give an agent a page, unless it has one."""
        from kcpgit.git.commit import Committed
        from kcpgit.git.messages import Message
        from kcpgit.memory.pages import blank_page

        with self._writing():
            path = self._page_path(name)
            if self._page_bytes(path) is not None:
                return Committed()
            page = blank_page(name, lang or self.settings["lang"])
            return self._save({path: page}, Message(f"start a page for {name}", agent=name))

    def note(self, name: str, text: str, section: str | None = None) -> "Committed":
        """Add a bullet to an agent's page, which is started if need be. `section` is a heading, or part of one."""
        from kcpgit.git.messages import Message, about
        from kcpgit.memory import pages
        from kcpgit.memory.fields import Cleaner

        cleaner = Cleaner()
        text, section = cleaner.content(text), cleaner.content(section) if section else None
        with self._writing():
            path = self._page_path(name)
            page = self._readable(path) or pages.blank_page(name, self.settings["lang"])
            message = Message(about(f"note for {name}", text), agent=name)
            committed = self._save({path: pages.with_bullet(page, text, section)}, message)
        committed.remarks += cleaner.notices
        return committed

    def clear_agent(self, name: str) -> "Committed":
        """Empty an agent's page down to its headings. `restore NAME` brings the rest back."""
        from kcpgit.git.messages import Message
        from kcpgit.memory.pages import cleared

        with self._writing():
            path, page = self._existing_page(name)
            return self._save({path: cleared(page)}, Message(f"clear the page of {name}"))

    def _page_path(self, name: str) -> str:
        """An existing page wins whatever its case, since some file systems cannot hold both."""
        wanted = layout.page_path(name)
        pages = [agent["path"] for agent in self.agents()]
        return wanted if wanted in pages else next((path for path in pages if path.lower() == wanted.lower()), wanted)

    def _existing_page(self, name: str) -> tuple[str, bytes]:
        path = self._page_path(name)
        if (page := self._readable(path)) is None:
            raise NotFoundError(f"There is no agent {name!r}; start one with `kcpgit agent new {name}`.")
        return path, page

    def _readable(self, path: str) -> bytes | None:
        from kcpgit.memory import parse

        page = self._page_bytes(path)
        try:
            parse.bullets(path, page or b"")
        except KcpgitError as error:
            raise KcpgitError(f"{path} cannot be read: {error}.") from None
        return page

    def _page_bytes(self, path: str) -> bytes | None:
        from kcpgit.git import worktree

        return worktree.read(self.repo, path, MAX_BYTES + 1)
