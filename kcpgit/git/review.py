"""What a branch does to the store, as data and as markdown for a pull request."""

import contextlib
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git import records
from kcpgit.git.repo import split_nul
from kcpgit.git.trees import Entry, Trees
from kcpgit.memory import layout, parse
from kcpgit.memory.model import Memory
from kcpgit.memory.redact import redact
from kcpgit.places import STORE

_LISTED = 100
_MARKS = {"stale": "stale", "changed": "about code that has changed since"}


@dataclass
class Review:
    base: str
    added: list[Memory] = field(default_factory=list)
    changed: list[Memory] = field(default_factory=list)
    superseded: list[Memory] = field(default_factory=list)
    deleted: list[Memory] = field(default_factory=list)
    stale: list[Memory] = field(default_factory=list)
    near_duplicates: list[tuple[Memory, Memory]] = field(default_factory=list)
    guards: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    """The diff of each changed file that is not a memory: settings, manifests, attributes."""
    unreadable: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        memories = {key: [m.to_json() for m in getattr(self, key)] for key in (*_ACTIONS, "stale")}
        pairs = [[memory.to_json() for memory in pair] for pair in self.near_duplicates]
        return vars(self) | memories | {"near_duplicates": pairs}

    def markdown(self) -> str:
        sections = {
            "Made stale by this change": [
                f"- {_name(m)} is {_MARKS[m.stale]}: {_text(m.stale_reason)}" for m in self.stale
            ],
            "Guards and settings": [
                *(f"- {_text(line)}" for line in self.guards),
                *map(_diff_block, self.settings.items()),
            ],
            **{action.capitalize(): list(_by_agent(getattr(self, action))) for action in _ACTIONS},
            "Near-duplicates": [f"- {_name(new)} looks like {_name(old)}" for new, old in self.near_duplicates],
            "Cannot be read": [f"- {_text(path)}" for path in self.unreadable],
        }
        counts = [f"{len(getattr(self, key))} {key}" for key in (*_ACTIONS, "stale") if getattr(self, key)]
        parts = [f"### {heading}\n\n" + "\n".join(lines) for heading, lines in sections.items() if lines]
        summary = ", ".join(counts) + "." if counts else "No memory is changed or made stale."
        return "\n\n".join(["## Memory review", summary, *parts])


_ACTIONS = ("added", "changed", "superseded", "deleted")


def compare(trees: Trees, base: str, head: str | None) -> Review:
    """The changes to the store's own files. Memories are matched by id, so a renamed file is no change."""
    review, before, after = Review(base), dict[str, Memory](), dict[str, Memory]()
    for path, entries in trees.diff(base, head).items():
        if not layout.kind_of(path):
            if path != f"{STORE}/README.md" and not records.is_record(path):
                review.settings[path] = _unified(*(_lines(trees, entry) for entry in entries))
            continue
        for side, entry in zip((before, after), entries, strict=True):
            try:
                side.update({m.id: m for m in parse.read_all(path, trees.repo.read(entry.oid))} if entry else {})
            except KcpgitError:
                review.unreadable += [path] if side is after else []
    review.added = [memory for id, memory in after.items() if id not in before]
    review.deleted = [
        memory for id, memory in before.items() if id not in after and memory.path not in review.unreadable
    ]
    review.changed = [
        m for id, m in after.items() if id in before and m.kind != "bullet" and m.version != before[id].version
    ]
    for id in before | after:
        old, new = (side[id].deny if id in side else [] for side in (before, after))
        title = (after.get(id) or before[id]).title
        review.guards += [f'New guard in {id} "{title}": deny {pattern}' for pattern in new if pattern not in old]
        review.guards += [f'Guard removed from {id} "{title}": deny {pattern}' for pattern in old if pattern not in new]
    for memory in after.values():
        earlier = before[memory.id].supersedes if memory.id in before else []
        review.superseded += [
            Memory(id, "", superseded_by=[memory.id]) for id in memory.supersedes if id not in earlier
        ]
    return review


def changed_code(trees: Trees, base: str) -> list[str]:
    """The files outside the store that were edited, deleted or renamed since `base`, in the working tree too."""
    paths = split_nul(trees.repo.run("diff", "--name-only", "--no-renames", "--diff-filter=MDT", "-z", base, "--"))
    return [path for path in paths if not path.startswith(STORE + "/")]


def _lines(trees: Trees, entry: Entry | None) -> list[str]:
    with contextlib.suppress(KcpgitError):
        return files.decode(trees.repo.read(entry.oid)).text.splitlines() if entry else []
    return ["(not text)"]


def _unified(old: list[str], new: list[str]) -> str:
    return redact("\n".join(list(difflib.unified_diff(old, new, lineterm=""))[2:])).text


def _diff_block(change: tuple[str, str]) -> str:
    path, diff = change
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", diff))])
    return f"\n{_text(path)}:\n\n{fence}diff\n{diff}\n{fence}"


def _by_agent(memories: list[Memory]) -> Iterator[str]:
    agents = sorted({memory.agent for memory in memories})
    for agent in agents:
        group = [memory for memory in memories if memory.agent == agent]
        if agent:
            yield f"{chr(10) * (agent != agents[0])}**{_text(agent)}**\n"
        for memory in sorted(group, key=lambda memory: memory.kind == "session")[:_LISTED]:
            successor = f", by `{_code(memory.superseded_by[0])}`" if memory.superseded_by else ""
            gist = "" if _opens_with_title(memory) else f": {_text(memory.gist)}"
            yield f"- {_name(memory)}{successor}{gist}"
        if len(group) > _LISTED:
            yield f"- and {len(group) - _LISTED} more"


def _opens_with_title(memory: Memory) -> bool:
    return memory.gist.startswith(memory.title.removesuffix("…"))


def _name(memory: Memory) -> str:
    title = _text(memory.gist if _opens_with_title(memory) else memory.title)
    return (
        f"{title} (MEMORY.md)"
        if memory.kind == "bullet"
        else f"`{_code(memory.id)}` {title} ({_text(memory.category)})"
    )


def _code(text: str) -> str:
    return " ".join(text.replace("`", "'").split())


def _text(text: str) -> str:
    """Text that stays text on GitHub: no markup, link, image or mention."""
    text = " ".join(redact(text).text.split()).replace("&", "&amp;").replace("<", "&lt;")
    text = re.sub(r"([\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)
    return re.sub(r"(?<!\w)@[\w/-]+", lambda mention: f"`{mention.group()}`", text)
