"""Reading memory: get, search, recent, timeline, context and reindex."""

from typing import TYPE_CHECKING, Any

import click

from kcpgit.cli.common import (
    AnyText,
    json_option,
    limit_option,
    open_store,
    option_group,
    show,
    show_json,
    store_options,
    tell,
    text_argument,
    to_the_minute,
)
from kcpgit.context.wording import flattened, how_to_settle, marks
from kcpgit.memory.model import LIST_KEYS, MAX_BYTES, TRUSTS, Memory

if TYPE_CHECKING:
    from kcpgit.store import Store

filter_options = option_group(
    click.option("--category", metavar="NAME", help="Only this category."),
    click.option("--tag", "tags", metavar="TAG", multiple=True, help="Only with this tag; repeat to require several."),
    click.option("--project", metavar="NAME", help="Only this project."),
    click.option("--agent", metavar="NAME", help="Only this agent's."),
    click.option("--since", metavar="WHEN", help="Created at or after: 2026-12-25, or 30m, 1h, 7d, 2w, 3mo, 1y ago."),
    click.option("--before", metavar="WHEN", help="Created before this date or age."),
    click.option("--trust", type=click.Choice(TRUSTS), help="Only this level of trust."),
    click.option("--stale", is_flag=True, help="Only memories marked stale, or changed since."),
    click.option("--superseded", is_flag=True, help="Include memories that others have replaced."),
)
_FEW_RESULTS = 3
_DETAILS = ("category", "status", "pinned", "project", "agent", "author", "created", "updated", *LIST_KEYS, "path")


@click.command(cls=AnyText)
@click.argument("query", nargs=-1, required=True)
@limit_option()
@filter_options
@click.option("--at", "revision", metavar="REV", help="Answer from the memory of this commit.")
@json_option
@store_options
def search_command(query: tuple[str, ...], limit: int, revision: str | None, as_json: bool, **filters: Any) -> None:
    """Find memories with a question in plain words. Any text is a query, and - reads it from stdin.

    \b
    Example:
      kcpgit search "why do the tests need port 5433?" --since 3mo
    """
    store = _open()
    if revision:
        store = store.at(revision)
    text = " ".join(query)
    if text == "-" or not text.isprintable():  # Loading the decoder would add a tenth to every other search.
        text = text_argument(text, MAX_BYTES)
    found = store.search(text, limit, **filters)
    _list(found, as_json, "No memory matches.")
    is_narrowed = revision or store.is_personal or any(filters.values())
    if len(found) < min(limit, _FEW_RESULTS) and not (as_json or is_narrowed):
        from kcpgit.context import precedents  # Most searches do without the history.

        tell(*precedents.about_search(store, text, found))


@click.command()
@limit_option()
@filter_options
@json_option
@store_options
def recent_command(limit: int, as_json: bool, **filters: Any) -> None:
    """List the newest memories.

    \b
    Example:
      kcpgit recent --category decision --since 2w
    """
    _list(_open().recent(limit, **filters), as_json, "There are no such memories; save one with `kcpgit add`.")


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@json_option
@store_options
def get_command(ids: tuple[str, ...], as_json: bool) -> None:
    """Print memories whole. Any unique prefix of an id will do.

    \b
    Example:
      kcpgit get k3f9
    """
    store = _open()
    memories = [store.get(id) for id in ids]
    if as_json:
        show_json([memory.to_json(content=True) for memory in memories])
    else:
        show("\n\n".join(_whole(memory, store) for memory in memories))
        _tell_how_to_settle(memories)


@click.command()
@click.argument("id")
@click.option("--before", type=click.IntRange(min=0), default=3, show_default=True, metavar="N", help="Earlier ones.")
@click.option("--after", type=click.IntRange(min=0), default=3, show_default=True, metavar="N", help="Later ones.")
@json_option
@store_options
def timeline_command(id: str, before: int, after: int, as_json: bool) -> None:
    """List what was saved around a memory, oldest first.

    \b
    Example:
      kcpgit timeline k3f9 --before 5
    """
    store = _open()
    memories = store.timeline(id, before, after)
    anchor = store.get(id).id
    if as_json:
        show_json([memory.to_json() for memory in memories])
        return
    for memory in memories:
        when = to_the_minute(memory.created)
        pointer = ">" if memory.id == anchor else " "
        show(f"{pointer} {when}  {_headline(memory)} ({', '.join(marks(memory))})")


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--agent", metavar="NAME", help="Start with this agent's MEMORY.md.")
@click.option("--budget", type=click.IntRange(min=1), metavar="CHARS", help="The most characters to print.")
@click.option("--query", metavar="TEXT", help="The task at hand, to add the memories that bear on it.")
@json_option
@store_options
def context_command(words: tuple[str, ...], agent: str | None, budget: int | None, query: str, as_json: bool) -> None:
    """Print what an agent is told at its start: its MEMORY.md, pins, open todos, and a map of the rest.

    \b
    Example:
      kcpgit context --agent code-reviewer --budget 4000
    """
    from kcpgit.context import start

    built = start.build(_open(), agent, budget, query or " ".join(words))
    if as_json:
        show_json(built.to_json())
    elif built.text:
        show(built.text)
    else:
        tell("There is nothing to tell yet; `kcpgit suggest` lists what the history offers, and `kcpgit add` saves.")


@click.command()
@json_option
@store_options
def reindex_command(as_json: bool) -> None:
    """Build the search index again. It keeps itself current, so this is seldom needed.

    \b
    Example:
      kcpgit reindex
    """
    store = _open()
    count = store.reindex()
    problems = store.problems()
    tell(*(f"{path} was left out: {reason}." for path, reason in problems.items()))
    if as_json:
        show_json({"indexed": count, "problems": problems})
    else:
        show(f"Indexed {count} {'memory' if count == 1 else 'memories'}.")


def _open() -> "Store":
    return open_store(max_age=float("inf"))  # One look at the files serves a whole command.


def _list(memories: list[Memory], as_json: bool, if_none: str) -> None:
    if as_json:
        show_json([memory.to_json() for memory in memories])
    elif memories:
        show("\n".join(map(_entry, memories)))
        _tell_how_to_settle(memories)
    else:
        tell(if_none)


def _tell_how_to_settle(memories: list[Memory]) -> None:
    if any(memory.stale == "stale" for memory in memories):
        tell(f"Check a stale memory against the code: {how_to_settle('ID')}.")


def _headline(memory: Memory) -> str:
    return f"{memory.id}  {flattened(memory.title, 120)}"


def _entry(memory: Memory) -> str:
    """The id, the title unless the gist opens with it, the gist, and the facts about it."""
    agent = f"{memory.agent}/MEMORY.md" if memory.kind == "bullet" and memory.agent else memory.agent
    facts = [memory.category, agent, memory.created[:10], *marks(memory), " ".join(f"#{tag}" for tag in memory.tags)]
    said = [_headline(memory), flattened(memory.gist, 300)]
    if memory.gist_opens_with_title:
        said = [f"{memory.id}  {said[1]}"]
    return "\n    ".join(filter(None, [*said, flattened(" · ".join(filter(None, facts)), 300)]))


def _whole(memory: Memory, store: "Store") -> str:
    related = store.related(memory)
    values = {key: getattr(memory, key) for key in _DETAILS} | {"trust": marks(memory)}
    if memory.kind == "session" and not (store.root / memory.path).exists():  # It is on the digests' ref.
        del values["path"]
    values["related"] = [f"{other.id} ({flattened(other.title, 80)})" for other in related] or memory.related
    details = [f"{key}: {_spelt(value)}" for key, value in values.items() if value]
    return "\n".join([f"{memory.id}  {memory.title}", *details, "", memory.content])


def _spelt(value: list[str] | bool | str) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return "yes" if value is True else str(value)
