import shlex

import pytest

from kcpgit import Store
from tests.world import write


class Project:
    """A checkout whose code and memory a test changes."""

    def __init__(self, world, root):
        self.world, self.root, self.store = world, root, Store.open(root)

    def git(self, *argv, **options):
        return self.world.git(self.root, *argv, **options)

    def kcp(self, *argv, **options):
        return self.world.kcp(self.root, *argv, **options)

    def commit(self, files, subject="Work", **options):
        """Write these files (None deletes one), commit them, and return the commit."""
        for name, text in files.items():
            if text is None:
                (self.root / name).unlink()
            else:
                write(self.root / name, text)
        self.git("add", "-A")
        self.git("commit", "-qm", subject, **options)
        return self.git("rev-parse", "HEAD")

    def add(self, text, **fields):
        return self.store.add(text, **fields).id

    def reason(self, id):
        """Why the memory is stale; empty if it is not."""
        memory = self.store.get(id)
        return memory.stale_reason if memory.stale == "stale" else ""

    def listed(self):
        return [(concern.kind, concern.ids) for concern in self.store.tidy()]

    def run(self, action):
        """An action's command, as a user would paste it."""
        return self.kcp(*shlex.split(action.command)[1:])

    def clone(self, name, *options):
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")
        return Project(self.world, self.world.clone(f"file://{self.root}", name, *options))


@pytest.fixture
def shop(world):
    return Project(world, world.project())
