"""Descriptions of the project's files. A search lists them only in the room that memories leave."""

from typing import Any

from kcpgit.errors import NotFoundError
from kcpgit.memory.model import Memory
from kcpgit.search.project_files import CATEGORY, ProjectFiles
from kcpgit.store.reading import Reading

_MOST_AFTER_MEMORIES = 5


class ProjectIndex(Reading):
    def index_project(self) -> dict[str, int]:
        """Bring the descriptions up to date. Counts the `files` described, and those `read`, `unchanged`, `removed`."""
        self._require_store()
        tracked = self.repo.tracked_files()
        ignored = self.repo.ignored(tracked)
        return ProjectFiles(self._checkout_).update([path for path in tracked if path not in ignored], self.progress)

    def search(self, query: str, limit: int | None = 10, **filters: Any) -> list[Memory]:
        """Memories, then files. Any filter leaves files out, except the category `file`."""
        found = super().search(query, limit, **filters)
        used = {name: value for name, value in filters.items() if value and name != "superseded"}
        if self.checkout is None or limit is None or len(found) >= limit or used not in ({}, {"category": CATEGORY}):
            return found
        room = limit - len(found)
        return found + ProjectFiles(self.checkout).search(query, room if used else min(room, _MOST_AFTER_MEMORIES))

    def get(self, id: str) -> Memory:
        try:
            return super().get(id)
        except NotFoundError:
            if self.checkout and (described := ProjectFiles(self.checkout).get(id)):
                return described
            raise
