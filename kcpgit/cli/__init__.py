"""The command line: a table of commands, each imported only when it is called, and the one error boundary."""

import codecs
import importlib
import io
import sys

import click

from kcpgit import __version__
from kcpgit.errors import KcpgitError, explain
from kcpgit.places import text_of

# Area -> command -> (module of this package, summary). The module defines `<command>_command`.
AREAS = {
    "Set up": {
        "init": ("setup", "Start a store in this repository."),
        "install": ("install", "Connect coding agents to kcpgit."),
        "uninstall": ("install", "Remove what install added."),
        "doctor": ("install", "Check each piece of the installation."),
        "config": ("setup", "Show or change settings."),
        "link": ("links", "Attach a store that several repositories share."),
        "unlink": ("links", "Detach a linked store."),
        "status": ("setup", "Show the store's state and what needs attention."),
    },
    "Memories": {
        "add": ("writing", "Save a memory."),
        "get": ("reading", "Print memories whole."),
        "update": ("writing", "Change a memory's text or fields."),
        "edit": ("writing", "Open a memory in your editor."),
        "delete": ("writing", "Delete a memory."),
        "tidy": ("tidy", "List what needs upkeep, and settle it."),
        "recent": ("reading", "List the newest memories."),
        "timeline": ("reading", "List what was saved around a memory."),
    },
    "Finding": {
        "search": ("reading", "Find memories with a question in plain words."),
        "why": ("why", "Show the memories and commits behind a file or its lines."),
        "context": ("reading", "Print what an agent should know."),
        "reindex": ("reading", "Build the search index again."),
    },
    "Git": {
        "commit": ("sharing", "Commit memory that was edited by hand."),
        "sync": ("sharing", "Exchange memory with the remote."),
        "log": ("sharing", "Show who changed which memory, and when."),
        "restore": ("sharing", "Bring back a deleted or earlier version."),
        "review": ("reviewing", "Describe this branch's memory for a pull request."),
        "check": ("reviewing", "Find broken files, dangling links and secrets."),
    },
    "Agents": {
        "agent": ("agents", "Manage each agent's own MEMORY.md."),
        "skill": ("skill", "Turn memories into a SKILL.md."),
    },
    "Shell": {
        "run": ("output", "Run a command and filter its output."),
        "filter": ("output", "Filter a command's output from stdin."),
        "guard": ("guard", "Say whether a command would be blocked, and why."),
        "output": ("output", "Read the raw output of a filtered command."),
        "manifests": ("manifests", "List, validate and explain command manifests."),
    },
    "Activity": {
        "scan": ("scan", "Index commits and the transcripts of coding agents."),
        "history": ("history", "Search and read past sessions and commits."),
        "events": ("events", "List or follow captured events."),
        "suggest": ("suggest", "List what looks worth remembering."),
        "promote": ("events", "Turn a suggestion, a commit or an event into a memory."),
        "stats": ("stats", "Count memories, sessions and filtered output."),
        "analyze": ("stats", "Show how well each manifest serves."),
    },
    "Exchange": {
        "export": ("exchange", "Write the whole store as JSON."),
        "import": ("exchange", "Bring in an export, notes or another tool's memory."),
        "index-project": ("exchange", "Describe each tracked file, for search."),
    },
    "Servers": {
        "mcp": ("mcp", "Serve memory to an agent over MCP."),
        "web": ("web", "Browse and edit memory in a browser."),
        "hook": ("hook", "Handle one event from a host."),
    },
}
_MODULES = {name: module for area in AREAS.values() for name, (module, _) in area.items()}


class _Text(click.types.StringParamType):
    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return text_of(super().convert(value, param, ctx))


def _take_text_as_utf8(command: click.Command) -> None:
    """Make text arguments the same under every locale. Those of type `click.Path` stay as the system spells them."""
    for param in command.params:
        if param.type is click.STRING:
            param.type = _Text()
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _take_text_as_utf8(subcommand)


def _spell_undecoded(error: UnicodeError) -> tuple[bytes, int]:
    """Print the bytes of a file name that the locale could not decode: as they are if UTF-8, and else as escapes."""
    assert isinstance(error, UnicodeEncodeError)
    return text_of(error.object[error.start : error.end]).encode("utf-8", "backslashreplace"), error.end


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"kcpgit.cli.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        _take_text_as_utf8(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, area in AREAS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(13), summary) for name, (_, summary) in area.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="kcpgit %(version)s")
@click.option("--store", type=click.Path(readable=False), help="Use this store, not the enclosing repository's.")
@click.option("--global", "personal", is_flag=True, help="Use the personal store.")
@click.option("--link", metavar="NAME", help="Use only this linked store.")
@click.pass_context
def kcpgit(ctx: click.Context, store: str | None, personal: bool, link: str | None) -> None:
    """Memory for coding agents: markdown files in git."""
    ctx.meta.update(store=store, personal=personal, link=link)


def run() -> None:
    """Run one command. No traceback reaches the user."""
    codecs.register_error("spell-undecoded", _spell_undecoded)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="spell-undecoded")
    try:
        kcpgit(prog_name="kcpgit")
    except KcpgitError as error:
        sys.exit(f"kcpgit: {error}")
    except OSError as error:
        sys.exit(f"kcpgit: {explain(error)}")
    except Exception as error:
        from kcpgit.crashes import record

        sys.exit(f"kcpgit: an unexpected {type(error).__name__} stopped the command; please report it with {record()}.")
