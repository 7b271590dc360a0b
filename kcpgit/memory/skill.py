"""Memories as a SKILL.md, in the Agent Skills format that the hosts share."""

import re
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.memory import frontmatter
from kcpgit.memory.blocks import split_blocks
from kcpgit.memory.model import Memory
from kcpgit.memory.parse import shorten
from kcpgit.memory.redact import redact
from kcpgit.memory.unicode import ascii_words

_NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*")
_DESCRIPTION_LENGTH = 1024


class Skill(NamedTuple):
    name: str
    description: str
    text: str


def skill_from(
    memories: list[Memory], name: str | None = None, description: str | None = None, folder: str = ""
) -> Skill:
    """Some hosts load a skill only if it is named after its folder, so `folder` is the default name."""
    if name is not None and not _NAME.fullmatch(name):
        raise KcpgitError(f"{name!r} cannot name a skill; use up to 64 lower-case letters, digits and single hyphens.")
    titles = [redact(memory.title).text for memory in memories]
    if not name:
        name = folder if _NAME.fullmatch(folder) else _name_from(titles[0])
    description = redact(description or _description(memories, titles)).text
    description = re.sub("[<>]", "", description)  # Hosts refuse a description with angle brackets.
    description = shorten(description, _DESCRIPTION_LENGTH)
    header = frontmatter.dump({"name": name, "description": description})
    sections = "\n\n".join(map(_section, memories, titles))
    return Skill(name, description, f"---\n{header}---\n\n{sections}\n")


def _name_from(title: str) -> str:
    return "-".join(ascii_words(title)[:6])[:64].strip("-") or "project-notes"


def _description(memories: list[Memory], titles: list[str]) -> str:
    """A host chooses a skill by its description alone, so it says when the skill applies."""
    topics = dict.fromkeys(word for memory in memories for word in memory.tags + memory.paths + memory.triggers)
    about = "; ".join(title.rstrip(".") for title in titles)
    return f"{about}. Use when a task involves {', '.join(topics) or 'any of this'}."


def _section(memory: Memory, title: str) -> str:
    parts = [f"# {' '.join(title.split())}", _text_under(title, redact(memory.content).text), _facts(memory)]
    return "\n\n".join(part for part in parts if part)


def _text_under(title: str, content: str) -> str:
    """The memory's text without a repeat of its title, and with its headings one level down."""
    blocks = split_blocks(content)
    if blocks and blocks[0].words == title:
        del blocks[0]
    text = ""
    for block in blocks:
        text += block.gap
        if block.kind == "heading" and block.raw.startswith("#"):
            text += "#"
        text += block.raw
    return text.strip("\n")


def _facts(memory: Memory) -> str:
    facts = {"Files": memory.paths, "Errors that it explains": memory.triggers, "From the memory": [memory.id]}
    lines = []
    for label, values in facts.items():
        if values:
            lines.append(f"- {label}: " + ", ".join(f"`{value}`" for value in values))
    return redact("\n".join(lines)).text
