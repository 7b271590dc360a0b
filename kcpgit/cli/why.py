"""why, and how a commit is printed."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kcpgit.cli.common import counted, json_option, limit_option, open_store, show, show_json, store_options, tell
from kcpgit.context.wording import marks, redacted_line
from kcpgit.history.commits.database import SHORT_ID
from kcpgit.memory.model import Memory

if TYPE_CHECKING:
    from kcpgit.store import Store

_WIDTH = 96


@click.command()
@click.argument("target", metavar="FILE[:START[-END]]")
@limit_option()
@json_option
@store_options
def why_command(target: str, limit: int, as_json: bool) -> None:
    """Show the memories, digests and commits behind a file, a folder, or some lines.

    It follows renames, and looks past commits that only reformat.

    \b
    Example:
      kcpgit why src/upload.py:40-55
    """
    store = open_store(max_age=float("inf"))
    found = store.why(from_here(target, store), limit)
    tell(*found.notices)
    if as_json:
        show_json(found.to_json())
        return
    sections = {
        "Memories": list(map(_memory_entry, found.memories)),
        "Sessions": list(map(_memory_entry, found.digests)),
        "Commits": list(map(commit_entry, found.commits)),
    }
    blocks = ["\n".join([f"{heading}:", *entries]) for heading, entries in sections.items() if entries]
    if blocks:
        show("\n\n".join(blocks))
    else:
        tell(f"No memory and no commit explains {target}.")
    if found.more_commits:
        tell(f"\n{counted(found.more_commits, 'more commit')}; --limit shows more.")


def from_here(path: str, store: "Store") -> str:
    """A path as typed in the current folder. With `--store` from elsewhere, it is taken from the repository's root."""
    here = Path.cwd().resolve()
    return str(here / path) if here.is_relative_to(store.root) else path


def commit_entry(commit: dict[str, Any]) -> str:
    heading = f"{commit['id'][:SHORT_ID]}  {commit['ts'][:10]}  {commit['title']}"
    if commit.get("lines"):
        heading += f"  ({counted(commit['lines'], 'line')})"
    paragraphs = [commit["snippet"]]
    if commit["reverts"]:
        paragraphs.append(f"Takes back {', '.join(target[:SHORT_ID] for target in commit['reverts'])}.")
    if revert := commit["reverted_by"]:
        outcome = f"Tried and taken back: reverted by {revert['id'][:SHORT_ID]} on {revert['ts'][:10]}."
        paragraphs.append(f"{outcome} {revert['reason']}")
    return "\n".join([heading, *map(indented, filter(None, paragraphs))])


def indented(paragraph: str) -> str:
    lines = textwrap.wrap(paragraph, _WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n".join(f"    {line}" for line in lines)


def _memory_entry(memory: Memory) -> str:
    heading = f"{memory.id}  {memory.created[:10]}  {redacted_line(memory.title, 120)}  ({', '.join(marks(memory))})"
    if memory.gist.replace("`", "").rstrip(".") == memory.title.rstrip("."):
        return heading
    return f"{heading}\n{indented(redacted_line(memory.gist, 300))}"
