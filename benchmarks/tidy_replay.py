"""What `tidy` lists in real repositories that commit their agents' notes, at several points of their history.

    python -m benchmarks.tidy_replay GIT_DIR:NOTES_FOLDER[:REVISION]... [--items FILE]

The notes are copied into a store as they stood at each point. The unticked boxes in the repository's markdown at one
point become the todos of the next. `--items` writes each item with its evidence, to be read and labelled.
"""

import argparse
import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.stores import scratch_world
from kcpgit import Store, files
from kcpgit.memory import layout, write
from kcpgit.tidy.concerns import Concern, ConcernKind
from tests.world import World

POINTS = (1 / 3, 2 / 3, 1)
MOST_TODOS = 200
LARGE_MEDIA = ("pdf", "png", "jpg", "gif", "mp4", "zip", "jar")


def points_in(world: World, clone: Path, folder: str, revision: str) -> list[str]:
    """Commits spread over the time since the first note."""
    commits = world.git(clone, "rev-list", "--first-parent", "--reverse", revision).split()
    first = world.git(clone, "rev-list", "--first-parent", "--reverse", revision, "--", folder).split()[0]
    commits = commits[commits.index(first) :]
    return list(dict.fromkeys(commits[round(share * (len(commits) - 1))] for share in POINTS))


def unticked_boxes(world: World, clone: Path, commit: str) -> list[str]:
    lines = world.git(clone, "grep", "-hE", r"^- \[ \] .{20,200}$", commit, "--", "*.md", check=False).splitlines()
    boxes = {re.sub(r"^- \[ \] ", "", line).strip() for line in lines}
    return sorted(boxes, key=layout.derived_id)[:MOST_TODOS]


def store_at(world: World, clone: Path, commit: str, folder: str, todos: list[str]) -> Store:
    world.git(clone, "checkout", "-qf", "-B", "replay", commit)
    world.git(clone, "clean", "-qfdx")
    store = Store.open(clone)
    store.init()
    if (clone / folder).is_dir():
        shutil.copytree(clone / folder, clone / "agent-memory/" / within_the_store(folder), dirs_exist_ok=True)
    for text in todos:
        path = clone / f"agent-memory/memories/todos/{layout.derived_id(text)}.md"
        files.replace(path, write.render({"category": "todo"}, text), durable=False)
    world.git(clone, "add", "-f", "agent-memory")
    world.git(clone, "commit", "-qm", "Copy the notes", "--allow-empty")
    return Store.open(clone)


def within_the_store(folder: str) -> str:
    return "" if folder.endswith("agent-memory") else "memories/notes"


def replay(world: World, source: str) -> Iterator[tuple[str, Counter[str], list[Concern]]]:
    git_dir, folder, revision = f"{source}:HEAD".split(":")[:3]
    clone = world.root / "clone"
    world.git(world.root, "clone", "-q", "--shared", "--no-checkout", git_dir, clone)
    world.git(clone, "remote", "remove", "origin")
    world.git(clone, "sparse-checkout", "set", "--no-cone", "/*", *(f"!*.{ending}" for ending in LARGE_MEDIA))
    todos: list[str] = []
    for commit in points_in(world, clone, folder, world.git(git_dir, "rev-parse", revision)):
        store = store_at(world, clone, commit, folder, todos)
        concerns = [concern for concern in store.tidy() if not is_among_the_todos(concern)]
        counts = Counter(concern.kind.value for concern in concerns)
        counts["notes"] = store.count(kind="memory") + store.count(kind="bullet") - len(todos)
        counts["listed"] = len({id for concern in concerns if concern.kind != "todo" for id in concern.ids})
        counts["todos"] = len(todos)
        yield commit, counts, concerns
        todos = unticked_boxes(world, clone, commit)
    shutil.rmtree(clone)


def is_among_the_todos(concern: Concern) -> bool:
    """They are there only to be found done."""
    return concern.kind is not ConcernKind.TODO and any(memory.category == "todo" for memory in concern.memories)


def as_item(concern: Concern) -> dict[str, Any]:
    texts = [memory.content for memory in concern.memories]
    return concern.to_json() | {"memories": [memory.path for memory in concern.memories], "texts": texts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", metavar="GIT_DIR:NOTES_FOLDER[:REVISION]")
    parser.add_argument("--items", type=Path, metavar="FILE")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    items = []
    for source in options.sources:
        with scratch_world() as world:
            for commit, counts, concerns in replay(world, source):
                print(f"{source} at {commit[:8]}: {dict(+counts)}", flush=True)
                total += counts
                items += [as_item(concern) | {"source": source, "at": commit} for concern in concerns]
    print(f"In all: {dict(total)}; {total['listed'] / total['notes']:.0%} of the notes are listed")
    if options.items:
        options.items.write_text("".join(json.dumps(item) + "\n" for item in items), encoding="utf-8")


if __name__ == "__main__":
    main()
