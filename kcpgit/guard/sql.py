"""Destructive SQL, and under `guard.sql: read-only` any SQL but reads."""

from typing import NamedTuple

from kcpgit.guard import statements
from kcpgit.guard.context import GuardContext
from kcpgit.guard.decision import Decision, deny, quoted
from kcpgit.guard.edits import text_of
from kcpgit.shell import paths
from kcpgit.shell.commands import Command
from kcpgit.shell.options import GivenOptions
from kcpgit.shell.prefilter import flatten


class _Client(NamedTuple):
    """A client's options: those that take SQL, those that take a file of SQL, and those that take any other value."""

    inline: str = ""
    from_file: str = ""
    other: str = ""


_POSTGRES = _Client("-c --command", "-f --file", "-d -h -p -U -v -o -F -P -R -L")
_MYSQL = _Client("-e --execute --init-command", "", "-u -h -P -D -S")
_SQLITE = _Client("-cmd -c -s", "-init -f", "-separator -newline -nullvalue -vfs")
_CLICKHOUSE = _Client("-q --query", "-f --queries-file", "-h -u -d")
_CLIENTS = {
    **dict.fromkeys(("psql", "pgcli", "usql"), _POSTGRES),
    **dict.fromkeys(("mysql", "mariadb", "mycli", "mysqlsh"), _MYSQL),
    **dict.fromkeys(("sqlite3", "sqlite", "duckdb"), _SQLITE),
    **dict.fromkeys(("clickhouse", "clickhouse-client", "snowsql"), _CLICKHOUSE),
    **dict.fromkeys(("cockroach", "cqlsh", "trino"), _Client("-e --execute", "-f --file", "-u -d")),
    "sqlcmd": _Client("-Q -q", "-i", "-S -U -P -d"),
    "sqlplus": _Client(),
    "bq": _Client(other="--project_id --location --format"),
}
# Subcommands of other programs that open a client.
_OPEN_A_CLIENT = ("dbshell", "dbconsole", "pg:psql")
_WRITERS = ("createdb", "createuser", "dropuser", "pg_restore", "mysqlimport")
# Programs that empty a database when an argument holds one of these.
_ERASERS = {
    "dropdb": ("",),
    "mysqladmin": ("drop",),
    "redis-cli": ("flushall", "flushdb"),
    **dict.fromkeys(("mongosh", "mongo"), (".dropdatabase(", ".drop(", ".deletemany({})")),
}
_SHOWN_TOKENS = 8

PROGRAMS = (*_CLIENTS, *_WRITERS, *_ERASERS)
TRIGGERS = tuple(map(flatten, (*PROGRAMS, *_OPEN_A_CLIENT)))


def check(command: Command, context: GuardContext) -> Decision | None:
    command = _opened_client(command)
    if command.program not in PROGRAMS or "--help" in command.argv or "--version" in command.argv:
        return None
    level = context.settings["guard.sql"]
    read_only = level == "read-only" or context.agent in context.settings["guard.read_only_agents"]
    if level == "off" and not read_only:
        return None
    if command.program in _CLIENTS:
        return _check_client(command, read_only)
    if _erases(command):
        return _destructive(" ".join(command.argv))
    only_lists = command.program == "pg_restore" and GivenOptions(command.argv[1:]).has("-l --list")
    if read_only and command.program in _WRITERS and not only_lists:
        return _not_a_read(quoted(command.program))
    return None


def _erases(command: Command) -> bool:
    marks = _ERASERS.get(command.program, ())
    return any(mark in word.lower() for mark in marks for word in command.argv[1:])


def _opened_client(command: Command) -> Command:
    """`manage.py dbshell` and its like are judged as psql."""
    if not command.program.startswith(("python", "manage", "django", "rails", "heroku")):
        return command
    for index, word in enumerate(command.argv[:3]):
        if word in _OPEN_A_CLIENT:
            client = command.copy()
            client.argv = ["psql", *(argument for argument in command.argv[index + 1 :] if argument != "--")]
            return client
    return command


def _check_client(command: Command, read_only: bool) -> Decision | None:
    is_mysql = _CLIENTS[command.program] is _MYSQL
    for script in _scripts(command):
        if script is None and read_only:
            return _not_a_read("this SQL, which cannot be seen beforehand,")
        for tokens in statements.split(script or "", is_mysql=is_mysql):
            if read_only and not statements.is_read(tokens):
                return _not_a_read(quoted(_beginning(tokens)))
            if statements.is_destructive(tokens):
                return _destructive(_beginning(tokens))
    return None


def _beginning(tokens: list[str]) -> str:
    if len(tokens) > _SHOWN_TOKENS:
        tokens = [*tokens[:_SHOWN_TOKENS], "…"]
    return " ".join(tokens)


def _scripts(command: Command) -> list[str | None]:
    """All the SQL that a client is given; None for a part that cannot be read."""
    client = _CLIENTS[command.program]
    options = _options(client, command.argv[1:])
    scripts: list[str | None] = [*options.values(client.inline)]
    is_bq_query = command.program == "bq" and options.operands[:1] == ["query"]
    if client is _SQLITE or is_bq_query:
        scripts += options.operands[1:]
    scripts += [_read(name, command) for name in options.values(client.from_file) if name != "-"]
    if command.stdin is not None:
        return [*scripts, command.stdin]
    if command.fed and not scripts:
        return [_read(name, command) for name in command.stdin_files] or [None]
    return scripts


def _options(client: _Client, arguments: list[str]) -> GivenOptions:
    valued = " ".join(client)
    kept = []
    for word in arguments:
        if client is _MYSQL and word.startswith("-p"):  # A password follows, whose letters are no options.
            continue
        if client is _SQLITE and word.startswith("-") and word not in valued.split():  # Its long options have one dash.
            word = f"-{word}"
        kept.append(word)
    return GivenOptions(kept, valued)


def _read(name: str, command: Command) -> str | None:
    return text_of(paths.resolve(name, command.cwd)) or None


def _destructive(statement: str) -> Decision:
    reason = f"{quoted(statement)} destroys data, which the database cannot bring back."
    return deny("sql", f"{reason} Narrow it with WHERE, put it in a migration, or ask the user to run it.")


def _not_a_read(what: str) -> Decision:
    reason = f"Only reads of a database are allowed here, and {what} is not known to be one."
    return deny("sql", f"{reason} Use SELECT, SHOW or EXPLAIN, or ask the user to run it.")
