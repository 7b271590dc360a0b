"""Scratch stores for the search benchmarks, filled through the shipped code."""

import contextlib
import os
import random
import re
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from kcpgit import Store, files
from kcpgit.memory import dates, layout, write
from tests.world import World


@contextlib.contextmanager
def scratch_world() -> Iterator[World]:
    """A scratch HOME, in this process too. Downloaded models stay where the user keeps them."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "XDG_", "KCPGIT_"))}
    kept.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        world = World(folder)
        with mock.patch.dict(os.environ, kept | world.env, clear=True):
            yield world


def filled_store(world: World, name: str, memories: Iterable[dict[str, Any]], model: str = "") -> Store:
    """A new store with these memories, each a `text` and frontmatter fields, saved in order as one commit."""
    root = world.repository(name)
    store = Store.open(root)
    store.init()
    if model:
        store.configure("search.model", model, "local")
    for memory in memories:
        fields = {key: value for key, value in memory.items() if key != "text"}
        path = layout.new_path(fields["id"], fields.get("title") or memory["text"], fields["created"])
        files.replace(root / path, write.render(fields, memory["text"]), durable=False)
    store.commit()
    return Store.open(root)


class Prose:
    """Technical English that every machine has: lines from the comments and docstrings of Python's own library."""

    def __init__(self) -> None:
        sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
        text = "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in sources)
        self._lines = sorted(set(re.findall(r"^[ #]*([A-Za-z]+(?:[,.]? [\w()'-]+){6,}\.?)$", text, re.MULTILINE)))
        self._random = random.Random(0)

    def question(self) -> str:
        return " ".join(self._random.choice(self._lines).split()[:10]) + "?"

    def text(self) -> str:
        return " ".join(self._random.sample(self._lines, self._random.randint(2, 8)))

    def memories(self, count: int) -> Iterator[dict[str, Any]]:
        """Spread evenly over two years."""
        for number in range(count):
            yield {
                "id": layout.derived_id(str(number)),
                "category": self._random.choice(["decision", "bugfix", "convention", "note"]),
                "tags": [f"area{self._random.randrange(40)}"],
                "created": dates.from_unix(1_700_000_000 + number * 63_000_000 // count),
                "text": self.text(),
            }
