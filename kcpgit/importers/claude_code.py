"""Claude Code's memory: a MEMORY.md that lists topic files, for each agent and for the project as a whole."""

import os
import re
from dataclasses import replace
from pathlib import Path

from kcpgit import hosts
from kcpgit.importers.notes import FILE_LINK, MarkdownNote
from kcpgit.importers.source import ImportPage, ImportSource
from kcpgit.memory import export_format, layout
from kcpgit.places import STORE

KIND = "Claude Code memory"
AGENT_FOLDERS = ("agent-memory", "agent-memory-local")
INDEX = "MEMORY.md"


def auto_memory_of(project: Path) -> Path:
    """Where it keeps this user's own notes on a project."""
    slug = re.sub(r"[^A-Za-z0-9]", "-", os.fspath(project))
    return Path(hosts.load("claude-code").user_folder(), "projects", slug, "memory")


def take_pages(notes: list[MarkdownNote], root: Path, source: ImportSource) -> list[MarkdownNote]:
    """Give `source` each agent's page, and return the other notes, with what the pages say of them."""
    by_stem = {note.stem: note for note in notes}
    indexed = {note.origin.file.parent for note in notes if note.origin.file.name == INDEX}
    topics = []
    for note in notes:
        file = note.origin.file
        folder = _agent_folder(file, root, indexed)
        rest = _describe_topics(note, by_stem) if file.name == INDEX else note.body
        with source.reading(note.position):
            if folder is None:
                note.body = rest
                if rest or file.name != INDEX:
                    topics.append(note)
            elif file == folder / INDEX:
                source.pages.append(
                    ImportPage(layout.page_path(folder.name), export_format.read_capped(file), note.origin)
                )
            else:
                topics.append(_as_topic_of_agent(note, folder))
    return topics


def _agent_folder(file: Path, root: Path, indexed: set[Path]) -> Path | None:
    """The agent's folder that holds `file`. The auto-memory is in a folder `memory`, and is nobody's own."""
    for folder in file.parents:
        is_in_place = folder.parent.name in AGENT_FOLDERS and folder.name not in layout.RESERVED_FOLDERS
        is_a_copy = folder.parent == root and folder in indexed and folder.name != "memory"
        if is_in_place or is_a_copy:
            return folder
    return None


def _as_topic_of_agent(note: MarkdownNote, folder: Path) -> MarkdownNote:
    """It goes beside the agent's page under its own name, where the page's links and mentions find it."""
    layout.page_path(folder.name)  # Refuses a name that no agent can have.
    note.keys["agent"] = folder.name
    origin = replace(note.origin, name=note.origin.file.relative_to(folder).as_posix())
    note.origin, note.folder_in_store = origin, f"{STORE}/{folder.name}"
    return note


def _describe_topics(index: MarkdownNote, by_stem: dict[str, MarkdownNote]) -> str:
    """Give each topic the title and hook of its `- [Title](file.md) — hook`, and return what else the index says."""
    rest = []
    for line in index.body.split("\n"):
        link = FILE_LINK.match(line.lstrip("-*+ "))
        topic = by_stem.get(index.linked_note(link)) if link else None
        if link and topic and topic.origin.file.parent == index.origin.file.parent:
            _describe(topic, link["label"], link.string[link.end() :].strip(" —–-:"))
        else:
            rest.append(line)
    says_something = any(line.strip() and not line.lstrip().startswith("#") for line in rest)
    return "\n".join(rest) if says_something else ""


def _describe(topic: MarkdownNote, label: str, hook: str) -> None:
    keys = topic.keys
    if not keys.get("title") and not label.endswith(".md"):
        keys["title"] = label
    description = keys.get("gist") or keys.get("description")
    if not description:
        keys["gist"] = hook
    elif hook != description:
        keys.setdefault("summary", hook)
