"""`run`, `filter` and `output`."""

import re
import shlex
import sys
from collections.abc import Iterator
from itertools import islice

import click

from kcpgit import settings
from kcpgit.cli.common import find_checkout, json_option, show, show_json, store_options, tell
from kcpgit.filter import raw_outputs
from kcpgit.filter.filtering import CHUNK, Filtering
from kcpgit.filter.lines import cleaned
from kcpgit.hooks import runner
from kcpgit.shell.commands import simple_commands


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@click.pass_context
def run_command(ctx: click.Context, command: tuple[str, ...]) -> None:
    """Run COMMAND and filter its output, keeping its exit code, stdin and signals.

    \b
    Example:
      kcpgit run -- pytest -v
    """
    runner.from_command_line(list(command), ctx.meta.get("store"))


@click.command()
@click.option("--command", "line", default="", metavar="CMD", help="The command line that printed the output.")
@click.option("--exit-code", type=int, metavar="N", help="Its exit code.")
@json_option
@store_options
def filter_command(line: str, exit_code: int | None, as_json: bool) -> None:
    """Filter a command's output, from stdin to stdout.

    \b
    Example:
      kcpgit filter --command "mvn test" --exit-code 1 < build.log
    """
    checkout = find_checkout()
    filtering = Filtering(simple_commands(line), checkout, settings.load(checkout))
    chunks = iter(lambda: sys.stdin.buffer.read(CHUNK), b"")
    pieces = filtering.of_chunks(chunks, exit_code)
    if as_json:
        text = b"".join(pieces).decode("utf-8", "replace")
        report = filtering.report()
        show_json({"text": text, "changed": report.changed, **report.facts})
    else:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
    tell(*(f"kcpgit: {problem.sentence}" for problem in filtering.rules.catalogue.problems))


def _line_range(ctx: click.Context, option: click.Parameter, value: str | None) -> slice:
    if value is None:
        return slice(None)
    found = re.fullmatch(r"(?P<first>\d{1,15})?(?:(?P<to>-|:|,|\.\.)(?P<last>\d{1,15})?)?", value.strip())
    if found and (found["first"] or found["last"]):
        start = max(1, int(found["first"] or 1)) - 1
        if not found["to"]:
            return slice(start, start + 1)
        if not found["last"]:
            return slice(start, None)
        if int(found["last"]) > start:
            return slice(start, int(found["last"]))
    raise click.BadParameter("give the first and the last line, as in 40-80, 40- or -80.")


@click.command()
@click.argument("ref")
@click.option("--search", "--grep", metavar="PATTERN", help="Only lines with this text or regular expression.")
@click.option("--context", "-C", type=click.IntRange(0), default=0, metavar="N", help="Lines around each one found.")
@click.option("--lines", callback=_line_range, metavar="A-B", help="Only these lines, counted from 1.")
@json_option
@store_options
def output_command(ref: str, search: str | None, context: int, lines: slice, as_json: bool) -> None:
    """Print the raw output of a filtered command. Its closing line gives REF.

    \b
    Example:
      kcpgit output 3fa8c21d --search "timeout|refused" -C 2
      kcpgit output 3fa8c21d --lines 120-180
    """
    with open(raw_outputs.path_of(ref, find_checkout()), "rb") as file:
        chosen: Iterator[tuple[int, bytes]] = islice(enumerate(file, 1), lines.start, lines.stop)
        if search is not None:
            chosen = raw_outputs.searched(chosen, search, context)
        if as_json:
            show_json({"ref": ref, "lines": [{"line": number, "text": _text(data)} for number, data in chosen]})
        elif search is None:
            sys.stdout.buffer.writelines(data for _, data in chosen)
            sys.stdout.buffer.flush()
        else:
            _show_found(chosen, search)


def _show_found(found: Iterator[tuple[int, bytes]], search: str) -> None:
    number = 0
    for number, data in found:
        show(f"{number}: {_text(data)}")
    if not number:
        tell(f"No line matches {shlex.quote(search)}.")


def _text(data: bytes) -> str:
    return cleaned(data).removesuffix("\n")
