import pytest

from kcpgit import places, settings
from kcpgit.guard import GuardContext, decide, triggers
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

    def context(self, **options):
        return GuardContext(str(self.root), self.checkout, settings.load(self.checkout), self.rules, **options)

    def decide(self, line, dialect="posix", **options):
        """The decision, having seen that the hook's quick test would not have skipped an objection."""
        context = self.context(**options)
        decision = decide(line, context, dialect)
        assert decision.verdict == "allow" or may_matter(line, triggers(context.settings, self.rules), dialect)
        return decision

    def blocked(self, *lines, **options):
        return [line for line in lines if self.decide(line, **options).verdict == "deny"]


@pytest.fixture
def guarded(world):
    return GuardedProject(world.repository())
