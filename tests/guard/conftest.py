import pytest

from kcpgit import places, settings
from kcpgit.shell.guard import decide, triggers
from kcpgit.shell.lean import may_matter
from tests.world import write


class Checkout:
    """A real repository with team settings, and the guards' view of it."""

    def __init__(self, root):
        self.root = root
        self.config = write(root / "agent-memory/config.yaml", "format: 1\n")
        self.place = places.enclosing(str(root))
        self.rules = []

    def configure(self, text, *, accept=False):
        write(self.config, f"format: 1\n{text}\n")
        if accept:
            settings.accept(self.place, list(settings.SETTINGS))

    def decide(self, line, **options):
        """The decision, having seen that the hook's quick test would not have skipped an objection."""
        in_force = settings.load(self.place)
        decision = decide(line, str(self.root), self.place, in_force, rules=self.rules, **options)
        assert decision.decision == "allow" or may_matter(line, triggers(in_force, self.rules))
        return decision

    def blocked(self, *lines):
        return [line for line in lines if self.decide(line).decision == "deny"]


@pytest.fixture
def checkout(world):
    return Checkout(world.repository())
