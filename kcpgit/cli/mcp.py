"""`kcpgit mcp`: choosing the project to serve, and starting the server."""

import os

import click

from kcpgit import hosts, places
from kcpgit.cli.common import find_checkout, names_a_store, store_options, wants_personal


@click.command("mcp")
@click.option("--cwd", type=click.Path(), metavar="FOLDER", help="Serve as if started there.")
@click.option("--only-in", metavar="FILE", help="Offer tools only in the repositories that this file lists.")
@click.option(
    "--unless-installed",
    type=click.Choice(hosts.NAMES),
    metavar="HOST",
    help="For a plugin: offer no tools where `install` has given HOST a server of its own.",
)
@store_options
def mcp_command(cwd: str | None, only_in: str | None, unless_installed: str | None) -> None:
    """Serve memory to an agent over MCP, on stdin and stdout. `install` registers it with each host.

    \b
    Example:
      claude mcp add kcpgit -- kcpgit mcp
    """
    folder = _project_folder(cwd)
    if folder:
        os.chdir(folder)
    if _is_wanted(only_in, unless_installed):
        from kcpgit.mcp.server import serve

        serve(find_checkout(), personal=wants_personal(), is_fixed=names_a_store())
    else:
        from kcpgit.mcp.stdio import serve_nothing

        serve_nothing()


def _project_folder(given: str | None) -> str | None:
    """An editor with no folder open has none to give. A relative `--store` is meant from where the server starts."""
    if given and os.path.isdir(given):
        return given
    folder = os.environ.get("CLAUDE_PROJECT_DIR", "")
    project = places.enclosing(folder) if os.path.isdir(folder) else None
    if project is None or names_a_store():
        return None
    here = places.enclosing(os.getcwd())
    is_in_a_worktree_of_it = here is not None and here.common_dir == project.common_dir
    return None if is_in_a_worktree_of_it else folder


def _is_wanted(only_in: str | None, unless_installed: str | None) -> bool:
    checkout = places.enclosing(os.getcwd())
    if only_in and not hosts.is_listed(only_in, checkout, for_hooks=False):
        return False
    if unless_installed:
        from kcpgit.install import launchers

        return not launchers.has_server(hosts.load(unless_installed), checkout)
    return True
