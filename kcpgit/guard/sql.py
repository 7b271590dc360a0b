"""Destructive SQL, and under `guard.sql: read-only` any SQL but reads."""

from kcpgit.guard.decision import Decision, Scene, quoted
from kcpgit.guard.edits import text_of
from kcpgit.shell.commands import Command
from kcpgit.shell.expansion import resolve
from kcpgit.shell.options import Options
from kcpgit.shell.prefilter import flatten

_POSTGRES = ("-c --command", "-f --file", "-d -h -p -U -v -o -F -P -R -L")
_MYSQL = ("-e --execute --init-command", "", "-u -h -P -D -S")
_SQLITE = ("-cmd -c -s", "-init -f", "-separator -newline -nullvalue -vfs")

# Client -> its options that take SQL, that take a file of SQL, and that take any other value.
_CLIENTS = {
    **dict.fromkeys(("psql", "pgcli", "usql"), _POSTGRES),
    **dict.fromkeys(("mysql", "mariadb", "mycli", "mysqlsh"), _MYSQL),
    **dict.fromkeys(("sqlite3", "sqlite", "duckdb"), _SQLITE),
    **dict.fromkeys(("clickhouse", "clickhouse-client", "snowsql"), ("-q --query", "-f --queries-file", "-h -u -d")),
    **dict.fromkeys(("cockroach", "cqlsh", "trino"), ("-e --execute", "-f --file", "-u -d")),
    "sqlcmd": ("-Q -q", "-i", "-S -U -P -d"),
    "sqlplus": ("", "", ""),
    "bq": ("", "", "--project_id --location --format"),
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

PROGRAMS = (*_CLIENTS, *_WRITERS, *_ERASERS)
TRIGGERS = tuple(map(flatten, (*PROGRAMS, *_OPEN_A_CLIENT)))


def check(command: Command, scene: Scene) -> Decision | None:
    command = _opened_client(command)
    if command.program not in PROGRAMS or {"--help", "--version"} & {*command.argv}:
        return None
    read_only = scene.settings["guard.sql"] == "read-only" or scene.agent in scene.settings["guard.read_only_agents"]
    if not read_only and scene.settings["guard.sql"] == "off":
        return None
    if command.program in _CLIENTS:
        return _check_client(command, read_only)
    words = [word.lower() for word in command.argv[1:]]
    if any(mark in word for mark in _ERASERS.get(command.program, ()) for word in words):
        return _destructive(" ".join(command.argv))
    listing = command.program == "pg_restore" and Options(command.argv[1:]).has("-l --list")
    return _not_a_read(quoted(command.program)) if read_only and command.program in _WRITERS and not listing else None


def _opened_client(command: Command) -> Command:
    for at, word in enumerate(command.argv[1:3], 2):
        if word in _OPEN_A_CLIENT and command.program.startswith(("python", "manage", "django", "rails", "heroku")):
            return command.running(["psql", *(word for word in command.argv[at:] if word != "--")])
    return command


def _check_client(command: Command, read_only: bool) -> Decision | None:
    from kcpgit.guard import statements

    dialect = "mysql" if _CLIENTS[command.program] is _MYSQL else "standard"
    for script in _scripts(command):
        if script is None and read_only:
            return _not_a_read("this SQL, which cannot be seen beforehand,")
        for tokens in statements.split(script or "", dialect):
            shown = " ".join(tokens[:8]) + (" …" if tokens[8:] else "")
            if read_only and not statements.is_read(tokens):
                return _not_a_read(quoted(shown))
            if statements.is_destructive(tokens):
                return _destructive(shown)
    return None


def _scripts(command: Command) -> list[str | None]:
    """All the SQL that a client is given; None for a part that cannot be read."""
    client = inline, from_file, _ = _CLIENTS[command.program]
    arguments = command.argv[1:]
    if client is _MYSQL:  # A password is joined to its -p, and its letters are no options.
        arguments = [word for word in arguments if not word.startswith("-p")]
    elif client is _SQLITE:  # Its long options have one dash.
        arguments = [
            f"-{word}" if word[:1] == "-" and word not in " ".join(client).split() else word for word in arguments
        ]
    options = Options(arguments, " ".join(client))
    takes_operands = client is _SQLITE or (command.program == "bq" and options.operands[:1] == ["query"])
    given = options.values(inline) + (options.operands[1:] if takes_operands else [])
    names = [name for name in options.values(from_file) if name != "-"]
    scripts = [*given, *(_read(name, command) for name in names)]
    if command.stdin is not None:
        return [*scripts, command.stdin]
    if command.fed and not scripts:
        return [_read(name, command) for name in command.stdin_files] or [None]
    return scripts


def _read(name: str, command: Command) -> str | None:
    return text_of(resolve(name, command.cwd)) or None


def _destructive(statement: str) -> Decision:
    reason = f"{quoted(statement)} destroys data, which the database cannot bring back."
    return Decision("deny", f"{reason} Narrow it with WHERE, put it in a migration, or ask the user to run it.", "sql")


def _not_a_read(what: str) -> Decision:
    reason = f"Only reads of a database are allowed here, and {what} is not known to be one."
    return Decision("deny", f"{reason} Use SELECT, SHOW or EXPLAIN, or ask the user to run it.", "sql")
