import pytest

from kcpgit import places, settings
from kcpgit.filter.filtering import Filtering
from kcpgit.shell.commands import simple_commands
from tests.world import write


class Bench:
    """A repository, with ways to give it manifests and programs and to filter output there."""

    def __init__(self, world):
        self.world = world
        self.root = world.repository()
        self.checkout = places.enclosing(str(self.root))
        self.env = {"PATH": f"{world.root / 'bin'}:{world.env['PATH']}"}

    @property
    def settings(self):
        return settings.load(self.checkout)

    def manifest(self, text, name="tool.yaml"):
        return write(self.root / "agent-memory/manifests" / name, text)

    def configure(self, text):
        write(self.world.home / ".config/kcpgit/config.yaml", text)

    def program(self, name, script):
        write(self.world.root / "bin" / name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def filtering(self, line):
        return Filtering(simple_commands(line), self.checkout, self.settings)

    def filter(self, line, output, exit_code=0):
        text = output if isinstance(output, str) else "".join(f"{one}\n" for one in output)
        return Filtering(simple_commands(line), self.checkout, self.settings).of_text(text, exit_code)


@pytest.fixture
def bench(world):
    return Bench(world)
