import pytest

from kcpgit import places, settings
from kcpgit.guard import decide, triggers
from kcpgit.shell.prefilter import may_matter
from tests.world import write


class GuardedProject:
    """A real repository with team settings, and the guards' view of it."""

    def __init__(self, root):
        self.root = root
        self.config = write(root / "agent-memory/config.yaml", "format: 1\n")
        self.checkout = places.enclosing(str(root))
        self.rules = []

    def configure(self, text, *, accept=False):
        write(self.config, f"format: 1\n{text}\n")
        if accept:
            settings.accept(self.checkout, list(settings.SETTINGS))

    def decide(self, line, **options):
        """The decision, having seen that the hook's quick test would not have skipped an objection."""
        in_force = settings.load(self.checkout)
        decision = decide(line, str(self.root), self.checkout, in_force, rules=self.rules, **options)
        assert decision.decision == "allow" or may_matter(line, triggers(in_force, self.rules))
        return decision

    def blocked(self, *lines):
        return [line for line in lines if self.decide(line).decision == "deny"]


@pytest.fixture
def guarded(world):
    return GuardedProject(world.repository())
