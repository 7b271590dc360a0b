"""Writing memory: add, update, edit and delete."""

import os
from typing import Any

import click

from kcpgit.cli.common import (
    json_option,
    open_store,
    option_group,
    show,
    show_json,
    store_options,
    tell,
    text_argument,
)
from kcpgit.memory.model import MAX_BYTES, Saved
from kcpgit.places import Checkout

_field_options = option_group(
    click.option("--title", help="A short name. By default, the first line."),
    click.option("--category", "-c", help="Free text, such as decision, bugfix, architecture, convention or todo."),
    click.option("--tag", "--tags", "-t", "tags", multiple=True, help="Repeat it, or separate tags with commas."),
    click.option("--project", help="The project or component that it is about."),
    click.option("--agent", help="The agent that learned it."),
    click.option("--path", "paths", multiple=True, help="Code that it cites: a file, a glob, or file::symbol."),
    click.option("--trigger", "triggers", multiple=True, help="Text in a failing command's output that calls it up."),
    click.option("--related", multiple=True, metavar="ID", help="A memory that it relates to."),
    click.option("--supersedes", multiple=True, metavar="ID", help="A memory that it replaces."),
    click.option(
        "--deny", multiple=True, metavar="PATTERN", help="Block commands that match, with this as the reason."
    ),
    click.option(
        "--warn", multiple=True, metavar="PATTERN", help="Stop a command that matches once a session, to show this."
    ),
    click.option("--gist", help="A one-line summary. By default, the opening sentences."),
    click.option("--pin/--unpin", "--pinned/--no-pin", "pinned", default=None, help="Always give it to agents."),
    click.option("--status", type=click.Choice(["open", "done"]), help="For a todo."),
)


@click.command("add")
@click.argument("text")
@click.option("--to", metavar="NAME", help="Save it in this linked store.")
@_field_options
@json_option
@store_options
def add_command(text: str, to: str | None, as_json: bool, **options: Any) -> None:
    """Save TEXT (- reads stdin) as a memory, and commit it.

    Saving what is already there updates the earlier memory.

    \b
    Example:
      kcpgit add "Set POSTGRES_PORT=5433 in .env.test" --category bugfix --tag docker
    """
    store = open_store()
    home = store if to is None else store.linked(to)
    report(home.add(text_argument(text, MAX_BYTES), **_fields(options, store.checkout)), as_json)


@click.command("update")
@click.argument("id")
@click.option("--content", metavar="TEXT", help="The new text (- reads stdin).")
@click.option("--confirm", is_flag=True, help="It still holds: clear its stale mark, for the whole team.")
@_field_options
@json_option
@store_options
def update_command(id: str, content: str | None, confirm: bool, as_json: bool, **options: Any) -> None:
    """Change what the options name, and leave the rest. An empty value clears a field.

    \b
    Example:
      kcpgit update k3f9 --content "Set POSTGRES_PORT=5434" --tag docker,tests
    """
    store = open_store()
    fields = _fields(options, store.checkout)
    if content is None and not fields and not confirm:
        raise click.UsageError("Name what to change, such as --content TEXT or --tag NAME.")
    if content is not None:
        content = text_argument(content, MAX_BYTES)
    report(store.update(id, content, confirm=confirm, **fields), as_json)


@click.command("edit")
@click.argument("id")
@json_option
@store_options
def edit_command(id: str, as_json: bool) -> None:
    """Open a memory's file in $VISUAL or $EDITOR, and commit the result.

    \b
    Example:
      kcpgit edit k3f9
    """
    report(open_store().edit(id, lambda path: click.edit(filename=path)), as_json)


@click.command("delete")
@click.argument("id")
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
@json_option
@store_options
def delete_command(id: str, as_json: bool) -> None:
    """Delete a memory. `kcpgit restore ID` brings it back.

    \b
    Example:
      kcpgit delete k3f9
    """
    report(open_store().delete(id), as_json)


def report(saved: Saved, as_json: bool) -> None:
    if as_json:
        keys = ("id", "path", "action", "title", "related", "commit", "notices", "link")
        show_json({key: getattr(saved, key) for key in keys})
    else:
        where = f" ({saved.store_label})" if saved.link else ""
        name = saved.title if saved.kind == "session" else saved.path  # A digest has no file to open.
        show(f"{saved.action.capitalize()} {saved.id}  {name}{where}")
    tell(*saved.notices)


def _fields(options: dict[str, Any], checkout: Checkout | None) -> dict[str, Any]:
    """The options that were given, as `Store` takes them."""
    fields = {key: _decoded(value) for key, value in options.items() if value not in (None, ())}
    if checkout and "paths" in fields:
        fields["paths"] = [_from_root(path, checkout.root) for path in fields["paths"]]
    return fields


def _decoded(value: object) -> Any:
    """Only the content may come from stdin, so here `-` is just a dash."""
    if isinstance(value, tuple):
        return [_decoded(item) for item in value]
    if isinstance(value, str) and value != "-":
        return text_argument(value, MAX_BYTES)
    return value


def _from_root(citation: str, root: str) -> str:
    """A path typed in a subfolder is stored relative to the repository."""
    path, separator, symbol = citation.partition("::")
    if not os.path.exists(path):
        return citation
    relative = os.path.relpath(os.path.abspath(path), root)
    if relative.startswith(".."):
        return citation
    return relative + separator + symbol
