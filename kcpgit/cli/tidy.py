"""tidy, and the commands that settle what it lists."""

import itertools
from collections.abc import Iterator

import click

from kcpgit.cli.common import counted, json_option, open_store, show, show_json, store_options, tell, text_argument
from kcpgit.context.wording import flattened
from kcpgit.memory.model import MAX_BYTES, Memory
from kcpgit.tidy.concerns import HEADINGS, Action, Concern, Verb

_MOST_OF_A_KIND = 20


@click.group("tidy", invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help=f"List more than {_MOST_OF_A_KIND} of a kind, as --json does.")
@json_option
@store_options
@click.pass_context
def tidy_command(ctx: click.Context, everything: bool, as_json: bool) -> None:
    """List what needs upkeep, the worst first, each with its reason and the commands that settle it.

    It changes nothing. Each command below is one commit.

    \b
    Example:
      kcpgit tidy
    """
    if ctx.invoked_subcommand:
        return
    store = open_store(max_age=float("inf"))
    concerns = store.tidy()
    tell(*(f"{path} was not checked: {reason}." for path, reason in store.problems().items()))
    if as_json:
        show_json([concern.to_json() for concern in concerns])
    elif concerns:
        show("\n".join(_listing(concerns, None if everything else _MOST_OF_A_KIND)))
        tell(f"{counted(len(concerns), 'item')} to settle. To correct a memory: kcpgit update ID --content TEXT")
    else:
        show("All clear.")


@tidy_command.command("keep")
@click.argument("targets", metavar="ID ID | PAGE", nargs=-1, required=True)
@json_option
@store_options
def keep_command(targets: tuple[str, ...], as_json: bool) -> None:
    """Keep both of two memories, or a full page, or old digests. Tidy leaves them out until they change.

    \b
    Example:
      kcpgit tidy keep k3f9 p7c2
    """
    _settle(Action(Verb.KEEP, targets), as_json)


@tidy_command.command("supersede")
@click.argument("id")
@click.option("--by", "successor", metavar="ID", required=True, help="The memory that replaces it.")
@json_option
@store_options
def supersede_command(id: str, successor: str, as_json: bool) -> None:
    """Retire a memory in favour of another. Its file stays, and `get` still shows it.

    \b
    Example:
      kcpgit tidy supersede k3f9 --by p7c2
    """
    _settle(Action(Verb.SUPERSEDE, (id, successor)), as_json)


@tidy_command.command("merge")
@click.argument("id")
@click.option("--into", "kept", metavar="ID", required=True, help="The memory that stays.")
@click.option("--content", metavar="TEXT", help="Its new text (- reads stdin). By default, all that either says.")
@json_option
@store_options
def merge_command(id: str, kept: str, content: str | None, as_json: bool) -> None:
    """Make one memory of two, with the tags, paths, triggers, rules, pin and links of both.

    \b
    Example:
      kcpgit tidy merge k3f9 --into p7c2
    """
    _settle(Action(Verb.MERGE, (id, kept)), as_json, content and text_argument(content, MAX_BYTES))


@tidy_command.command("move")
@click.argument("targets", metavar="ID... | PAGE", nargs=-1, required=True)
@json_option
@store_options
def move_command(targets: tuple[str, ...], as_json: bool) -> None:
    """Move bullets from a page into memories. Given the page or its agent, move the longest until it has room.

    \b
    Example:
      kcpgit tidy move code-reviewer
    """
    _settle(Action(Verb.MOVE, targets), as_json)


@tidy_command.command("resolve")
@click.argument("path")
@click.argument("conflict")
@click.option("--keep", "side", type=click.Choice(["first", "second", "both"]), required=True, help="Which version.")
@json_option
@store_options
def resolve_command(path: str, conflict: str, side: str, as_json: bool) -> None:
    """Choose between two versions that a merge kept. `kcpgit tidy` gives the PATH and the name of the CONFLICT.

    \b
    Example:
      kcpgit tidy resolve agent-memory/code-reviewer/MEMORY.md 5c1e07aa --keep second
    """
    _settle(Action(Verb.RESOLVE, (path, conflict, side)), as_json)


@tidy_command.command("prune")
@click.option("--before", metavar="DATE", required=True, help="A date, or an age such as 6mo.")
@json_option
@store_options
def prune_command(before: str, as_json: bool) -> None:
    """Delete old digests. One stays if it is pinned, linked to, or has helped.

    \b
    Example:
      kcpgit tidy prune --before 1y
    """
    _settle(Action(Verb.PRUNE, (before,)), as_json)


def _settle(action: Action, as_json: bool, content: str | None = None) -> None:
    settled = open_store().settle(action, content)
    if as_json:
        facts = {"summary": settled.summary, "paths": list(settled.files), "commit": settled.commit}
        show_json(facts | {"notices": settled.notices})
    else:
        show(settled.summary)
    tell(*settled.notices)


def _listing(concerns: list[Concern], most: int | None) -> Iterator[str]:
    for kind, group in itertools.groupby(concerns, key=lambda concern: concern.kind):
        of_this_kind = list(group)
        yield f"{HEADINGS[kind]} ({len(of_this_kind):,})"
        for concern in of_this_kind[:most]:
            yield from _entry(concern)
        if most and len(of_this_kind) > most:
            yield f"  and {len(of_this_kind) - most:,} more (--all lists them)\n"


def _entry(concern: Concern) -> Iterator[str]:
    for subject in list(map(_headline, concern.memories)) or [concern.path]:
        yield f"  {flattened(subject, 110)}"
    yield f"    {flattened(concern.reason, 400)}"
    width = max(len(action.label) for action in concern.actions) + 1
    for action in concern.actions:
        loss = f"  # loses {flattened(action.loses, 300)}" if action.loses else ""
        yield f"    {action.label + ':':{width}} {action.command}{loss}"
    yield ""


def _headline(memory: Memory) -> str:
    page = f"({memory.path.partition('/')[2]}) " if memory.kind == "bullet" else ""
    return f"{memory.id}  {page}{memory.title}"
