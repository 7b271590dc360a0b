"""`kcpgit skill`: memories as a SKILL.md."""

from pathlib import Path

import click

from kcpgit import files
from kcpgit.cli.common import json_option, open_store, show, show_json, store_options, tell
from kcpgit.errors import KcpgitError
from kcpgit.memory.skill import skill_from


@click.command("skill")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--name", help="The skill's name. By default, its folder's, or one made from the first title.")
@click.option("--description", help="When an agent should use the skill.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write to this .md file, or into this folder.")
@click.option("--force", is_flag=True, help="Replace a file that is already there.")
@json_option
@store_options
def skill_command(
    ids: tuple[str, ...], name: str | None, description: str | None, output: Path | None, force: bool, as_json: bool
) -> None:
    """Turn memories into a SKILL.md, and print it or write it.

    \b
    Example:
      kcpgit skill k3f9x2ab 7hq2m4cd --output .claude/skills/local-database
    """
    store = open_store()
    memories = list({memory.id: memory for memory in map(store.get, ids)}.values())
    for memory in memories:
        if memory.superseded_by or memory.stale:
            tell(f"{memory.id} is {'superseded' if memory.superseded_by else memory.stale}; check that it still holds.")
    if output and output.suffix.lower() != ".md":
        output /= "SKILL.md"
    skill = skill_from(memories, name, description, folder=output.absolute().parent.name if output else "")
    if output:
        if output.exists() and not force:
            raise KcpgitError(f"{output} is already there; add --force to replace it.")
        files.replace(output, skill.text.encode("utf-8", "replace"))
    if as_json:
        show_json(skill._asdict() | {"path": str(output or ""), "ids": [memory.id for memory in memories]})
    else:
        show(str(output) if output else skill.text.rstrip("\n"))
