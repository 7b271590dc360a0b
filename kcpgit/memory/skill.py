"""Memories as a SKILL.md, in the Agent Skills format that the hosts share."""

import re
import unicodedata
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.memory.blocks import split_blocks
from kcpgit.memory.frontmatter import scalar
from kcpgit.memory.model import Memory
from kcpgit.memory.parse import shorten
from kcpgit.memory.redact import redact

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
    name = name or (folder if _NAME.fullmatch(folder) else _name_from(titles[0]))
    # Hosts refuse a description with angle brackets.
    description = re.sub("[<>]", "", redact(description).text if description else _description(memories, titles))
    description = shorten(description, _DESCRIPTION_LENGTH)
    sections = "\n\n".join(map(_section, memories, titles))
    return Skill(
        name, description, f"---\nname: {scalar(name)}\ndescription: {scalar(description)}\n---\n\n{sections}\n"
    )


def _name_from(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode("ascii").lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain)[:6])[:64].strip("-") or "project-notes"


def _description(memories: list[Memory], titles: list[str]) -> str:
    """A host chooses a skill by its description alone, so it says when the skill applies."""
    topics = dict.fromkeys(word for memory in memories for word in memory.tags + memory.paths + memory.triggers)
    about = "; ".join(title.rstrip(".") for title in titles)
    return redact(f"{about}. Use when a task involves {', '.join(topics) or 'any of this'}.").text


def _section(memory: Memory, title: str) -> str:
    blocks = split_blocks(redact(memory.content).text)
    if blocks and blocks[0].words == title:
        del blocks[0]
    nested = [
        block.gap + ("#" if block.kind == "heading" and block.raw[0] == "#" else "") + block.raw for block in blocks
    ]
    facts = [f"- {label}: {', '.join(f'`{item}`' for item in items)}" for label, items in _facts(memory) if items]
    return "\n\n".join(
        filter(None, [f"# {' '.join(title.split())}", "".join(nested).strip("\n"), redact("\n".join(facts)).text])
    )


def _facts(memory: Memory) -> list[tuple[str, list[str]]]:
    return [("Files", memory.paths), ("Errors that it explains", memory.triggers), ("From the memory", [memory.id])]
