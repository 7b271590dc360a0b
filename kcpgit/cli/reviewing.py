"""review and check."""

import sys

import click

from kcpgit.cli.common import counted, json_option, open_store, show, show_json, store_options, tell


@click.command("review")
@click.argument("base", required=False)
@json_option
@store_options
def review_command(base: str | None, as_json: bool) -> None:
    """Print markdown for a pull request: what this branch does to the memory, and which memories its code makes stale.

    BASE is the branch to compare with; by default, the default branch.

    \b
    Example:
      kcpgit review origin/main
    """
    review = open_store().review(base)
    if as_json:
        show_json(review.to_json())
    else:
        show(review.markdown())


@click.command("check")
@click.option("--github", is_flag=True, help="Print each problem as a GitHub annotation.")
@json_option
@store_options
def check_command(github: bool, as_json: bool) -> None:
    """Exit 1 on a broken file, duplicate id, dangling link, conflict marker, secret, hidden character or long page.

    \b
    Example:
      kcpgit check
    """
    problems = open_store().check()
    if as_json:
        show_json([problem._asdict() for problem in problems])
    for path, line, kind, message in [] if as_json else problems:
        annotation = f"::error file={_escaped(path, '%,:')},line={line},title={kind}::{_escaped(message, '%')}"
        show(annotation if github else f"{path}:{line}: {message}")
    tell(f"{counted(len(problems), 'problem')} found." if problems else "No problems found.")
    sys.exit(bool(problems))


def _escaped(text: str, signs: str) -> str:
    return "".join(f"%{ord(sign):02X}" if sign in signs + "\r\n" else sign for sign in text)
