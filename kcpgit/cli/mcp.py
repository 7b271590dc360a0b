"""`mcp`."""

import os

import click

from kcpgit import hosts, places
from kcpgit.cli.common import find_checkout, store_options, wants_personal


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
    from kcpgit.mcp.server import serve, serve_nothing

    if cwd and os.path.isdir(cwd):  # An editor with no folder open has none to give.
        os.chdir(cwd)
    if _is_wanted(only_in, unless_installed):
        serve(find_checkout(), personal=wants_personal())
    else:
        serve_nothing()


def _is_wanted(only_in: str | None, unless_installed: str | None) -> bool:
    checkout = places.enclosing(os.getcwd())
    if only_in and not hosts.is_listed(only_in, checkout, for_hooks=False):
        return False
    if unless_installed:
        from kcpgit.install import launchers

        return not launchers.has_server(hosts.load(unless_installed), checkout)
    return True
