"""`mcp`."""

import click

from kcpgit.cli.common import find_checkout, store_options, wants_personal


@click.command("mcp")
@store_options
def mcp_command() -> None:
    """Serve memory to an agent over MCP, on stdin and stdout. `install` registers it with each host.

    \b
    Example:
      claude mcp add kcpgit -- kcpgit mcp
    """
    from kcpgit.mcp.server import serve

    serve(find_checkout(), personal=wants_personal())
