"""`kcpgit review` and `check`, the two commands for a pull request."""

import sys

import click

from kcpgit.cli.common import counted, json_option, open_store, show, show_json, store_options, tell
from kcpgit.problems import Problem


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
    elif github:
        for problem in problems:
            show(_annotation(problem))
    else:
        for problem in problems:
            show(f"{problem.path}:{problem.line}: {problem.message}")
    tell(f"{counted(len(problems), 'problem')} found." if problems else "No problems found.")
    sys.exit(1 if problems else 0)


def _annotation(problem: Problem) -> str:
    """The workflow command that makes GitHub show a problem beside its line."""
    file = _escaped(problem.path, "%,:\r\n")
    message = _escaped(problem.message, "%\r\n")
    return f"::error file={file},line={problem.line},title={problem.kind}::{message}"


def _escaped(text: str, signs: str) -> str:
    return text.translate({ord(sign): f"%{ord(sign):02X}" for sign in signs})
