import pytest

from kcpgit import Store
from tests.world import write


class Clone:
    """One person's checkout."""

    def __init__(self, world, path):
        self.world, self.path, self.store = world, path, Store.open(path)

    def git(self, *argv, **options):
        return self.world.git(self.path, *argv, **options)

    def kcp(self, *argv, **options):
        return self.world.kcp(self.path, *argv, **options)

    def write(self, name, text):
        return write(self.path / "agent-memory" / name, text)

    def read(self, name):
        return (self.path / "agent-memory" / name).read_text()

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def has(self, name):
        return (self.path / "agent-memory" / name).exists()

    def code(self, name="feature.py", text="pass\n"):
        self.git("add", write(self.path / name, text))
        self.git("commit", "-qm", f"Change {name}")

    def sync(self, **options):
        before = self.world.code_state(self.path)
        report = self.store.sync(**options)
        assert self.world.code_state(self.path) == before
        return report

    def found(self, query, **filters):
        return [(memory.trust, memory.unmerged) for memory in self.store.search(query, **filters)]


class Remote:
    def __init__(self, world, path):
        self.world, self.path = world, path

    def git(self, *argv, **options):
        return self.world.git(self.path, *argv, **options)

    def refs(self):
        return self.git("for-each-ref", "--format=%(refname)").split()

    def text(self, ref):
        return self.git("grep", "-h", "", ref)

    def everything(self):
        return self.git("log", "--all", "-p", "-m")

    def clone(self, name, *options):
        return Clone(self.world, self.world.clone(f"file://{self.path}", name, *options))


@pytest.fixture
def team(world):
    """A bare remote and two clones."""
    remote, clones = world.team(2)
    return Remote(world, remote), *(Clone(world, clone) for clone in clones)


@pytest.fixture
def solo(world, store):
    """One checkout with no remote."""
    return Clone(world, store.root)
