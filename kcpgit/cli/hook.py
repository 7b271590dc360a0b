"""`kcpgit hook`. Only its help is normally served from here: `kcpgit.__main__` sends calls straight to the hook."""

import click

from kcpgit.hooks.entry import main


@click.command("hook")
@click.argument("host")
@click.option("--scope", default="", help="The installation that this hook belongs to; only one serves a session.")
@click.option("--only-in", default="", metavar="FILE", help="Act only in the repositories that this file lists.")
@click.option("--pid", default="", metavar="PID", help="The host's process, to tell when its session is over.")
def hook_command(host: str, scope: str, only_in: str, pid: str) -> None:
    """Handle one event from HOST: its JSON on stdin, the reply on stdout. It exits 0 whatever the payload.

    HOST is claude-code, opencode, kimi, codex, gemini, copilot or cursor. `kcpgit install` sets this up.

    \b
    Example:
      echo '{"hook_event_name": "SessionStart", "session_id": "1"}' | kcpgit hook claude-code
    """
    main([host, "--scope", scope, "--only-in", only_in, "--pid", pid])
