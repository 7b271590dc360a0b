"""Write docs/commands.md from each command's real `--help`: `python -m scripts.command_reference`."""

from collections.abc import Iterator
from pathlib import Path

import click

from kcpgit.cli import AREAS, kcpgit

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"

_INTRODUCTION = """\
# Commands

<!-- Written by `python -m scripts.command_reference`. To change it, change the command's help. -->

Results go to stdout and messages to stderr. The exit code is 0 for success, 1 for an expected failure, and 2 for wrong
usage. `--store PATH` and `--global` can also come before the command's name.
"""


def commands(parent: click.Context | None = None) -> Iterator[click.Context]:
    """A context for each command and subcommand, in the order of `kcpgit --help`."""
    parent = parent or click.Context(kcpgit, info_name="kcpgit", terminal_width=100, **kcpgit.context_settings)
    if isinstance(parent.command, click.Group):
        for name in parent.command.list_commands(parent):
            context = click.Context(parent.command.get_command(parent, name), parent, name)
            yield context
            yield from commands(context)


def reference() -> str:
    table = ["| Area | Commands |", "|---|---|"]
    sections = []
    contexts = list(commands())
    for area, names in AREAS.items():
        table.append(f"| {area} | {', '.join(f'[`{name}`](#kcpgit-{name})' for name in names)} |")
        sections.append(f"## {area}")
        sections += [_section(context) for context in contexts if context.command_path.split()[1] in names]
    return "\n\n".join([_INTRODUCTION.rstrip(), "\n".join(table), *sections]) + "\n"


def _section(context: click.Context) -> str:
    return f"### {context.command_path}\n\n```text\n{context.get_help()}\n```"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
