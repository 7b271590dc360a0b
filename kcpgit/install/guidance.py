"""What an installation gives the model to read: the skills, and the instructions."""

import os
from pathlib import Path

from kcpgit import places
from kcpgit.config_edits.piece import INSTRUCTIONS, SKILL, Piece
from kcpgit.config_edits.text_pieces import MarkedSection, OwnFile, unmarked
from kcpgit.errors import KcpgitError
from kcpgit.hosts import Host
from kcpgit.hosts.installer import template
from kcpgit.hosts.target import PROJECT, Target
from kcpgit.install.edits import Edits


def skills(host: Host, target: Target) -> list[Piece]:
    """One for each `templates/skills/NAME/SKILL.md`."""
    folder = host.installer().skills_folder(target)
    found: list[Piece] = []
    for source in sorted(Path(places.bundled("templates"), "skills").glob("*/SKILL.md")):
        found.append(OwnFile(SKILL, folder / source.parent.name / source.name, source.read_text(encoding="utf-8")))
    return found


def instructions(host: Host, target: Target, edits: Edits) -> Piece | None:
    """A file of our own if the host takes one, or else a section in the rules file that it reads already.

    No AGENTS.md or CLAUDE.md is ever created, because in some hosts each hides the other. Without instructions, the
    MCP server and the skill still tell the model when to search and save.
    """
    if own := host.installer().own_rules(target):
        return own
    if target.scope == PROJECT:  # Rules files are the team's.
        return None
    return next((section for section in sections(host, target) if _has_rules(section.path, edits)), None)


def sections(host: Host, target: Target) -> list[Piece]:
    """Our section in each rules file where this release or an earlier one may have put it."""
    body = template("instructions.md")
    return [MarkedSection(INSTRUCTIONS, path, body) for path in host.installer().rules_files(target)]


def _has_rules(path: Path, edits: Edits) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        return bool(unmarked(edits.text(path)).strip())
    except KcpgitError:  # Adding the section will say what is wrong with it.
        return True
