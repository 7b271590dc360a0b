"""What the commands share: options, choosing a store, reading text, and printing."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import click

from kcpgit import files, places
from kcpgit.errors import KcpgitError

if TYPE_CHECKING:
    from kcpgit.store import Store

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LONG_JOB = 500

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


class AnyText(click.Command):
    """Takes an argument such as "-rf deleted my files" as text. A lone `--word` is still a mistyped option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        options = args[: args.index("--")] if "--" in args else args
        if not any(re.fullmatch(r"--[a-z][\w-]*|-[a-z]", arg) and arg not in known for arg in options):
            ctx.ignore_unknown_options = True
        # click would find its -h inside such a text, so a space goes before it.
        return super().parse_args(ctx, [f" {arg}" if re.match(r"-[^-].", arg) else arg for arg in args])


def option_group(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    """One decorator for several options, which `--help` lists in this order."""

    def add_options(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return add_options


def limit_option(default: int = 10) -> Callable[[F], F]:
    count = click.IntRange(min=0)
    return click.option(
        "--limit", type=count, default=default, show_default=True, metavar="N", help="At most this many."
    )


def store_options(command: F) -> F:
    """Accept `--store` and `--global` after the command's name too."""

    def keep(ctx: click.Context, option: click.Parameter, value: object) -> None:
        if value:
            ctx.meta[str(option.name)] = value

    quiet: dict[str, Any] = {"expose_value": False, "callback": keep}
    command = click.option("--global", "personal", is_flag=True, help="Use the personal store.", **quiet)(command)
    return click.option("--store", type=click.Path(readable=False), help="Use this store.", **quiet)(command)


def wants_personal() -> bool:
    return bool(click.get_current_context().meta.get("personal"))


def names_a_store() -> bool:
    return bool(click.get_current_context().meta.get("store") or os.environ.get("KCPGIT_STORE"))


def find_checkout() -> places.Checkout | None:
    """The checkout that this command is about, for commands that also work without a store."""
    return places.locate(os.getcwd(), click.get_current_context().meta.get("store"))


def open_store(**options: Any) -> "Store":
    """The store that this command is about. `options` are those of `Store`."""
    from kcpgit.store import Store

    if wants_personal():
        return Store.personal(progress=progress, **options)
    store = Store(find_checkout(), progress=progress, **options)
    link = click.get_current_context().meta.get("link")
    return store.linked(link) if link else store


def text_argument(value: str, limit: int) -> str:
    """An argument's text, or stdin's for `-`, whatever the console's encoding."""
    data = sys.stdin.buffer.read(4 * limit + 1) if value == "-" else value.encode("utf-8", "surrogateescape")
    if len(data) > 4 * limit:
        raise KcpgitError(f"That text is over the limit of {limit // 1024**2} MiB; save a summary, or split it.")
    try:
        return files.decode(data).text
    except KcpgitError as error:
        raise KcpgitError(f"The input cannot be used: {error}.") from None


def show(text: str = "") -> None:
    """Print a result. Stored text cannot steer the terminal."""
    click.echo(_CONTROLS.sub("\ufffd", places.text_of(text).replace("\r\n", "\n")))


def show_json(value: object) -> None:
    import json

    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def tell(*messages: str) -> None:
    """Print messages for the user, apart from the results."""
    for message in messages:
        click.echo(_CONTROLS.sub("\ufffd", message), err=True)


def to_the_minute(date: str) -> str:
    return date[:16].replace("T", " ")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def progress(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Pass `items` through, with a bar on a terminal when the job is long."""
    with click.progressbar(
        items,
        total,
        label,
        file=sys.stderr,
        hidden=total < _LONG_JOB or not sys.stderr.isatty(),
        update_min_steps=max(1, total // 200),
    ) as bar:
        yield from bar
