"""What `kcpgit run` and the shell functions start: run a command, filter its output, and log the call.

Whatever goes wrong here, the command runs exactly once and its exit code is kept.
"""

import contextlib
import os
import shlex
from typing import NoReturn

from kcpgit import hosts, places, settings
from kcpgit.filter import process, streams
from kcpgit.filter.budget import DEFAULT_BUDGET, Budget
from kcpgit.filter.filtering import Filtering
from kcpgit.filter.relay import Relay
from kcpgit.history.capture import Capture
from kcpgit.shell.commands import simple_commands


def from_shell_function(agent_inode: int, argv: list[str]) -> NoReturn:
    """Filter only if stdout is still the file that the agent reads."""
    if streams.inode_of(streams.STDOUT) != agent_inode:
        process.run_plain(argv, ends_with_parent=True)
    run(argv, take_stderr=streams.are_merged(), ends_with_parent=True)


def from_command_line(argv: list[str], store: str | None) -> NoReturn:
    host = hosts.running_this_command()
    uses_a_file = host is not None and host.reads_output_from_a_file
    if streams.is_redirected(streams.STDOUT, host_uses_a_file=uses_a_file):
        process.run_plain(argv)
    take_stderr = streams.are_merged() or not streams.is_redirected(streams.STDERR, host_uses_a_file=False)
    run(argv, take_stderr=take_stderr, store=store)


def run(argv: list[str], *, take_stderr: bool, store: str | None = None, ends_with_parent: bool = False) -> NoReturn:
    line = shlex.join(argv)
    try:
        host = hosts.running_this_command()
        checkout = places.locate(os.getcwd(), store)
        in_force = settings.load(checkout)
        filtering = Filtering(simple_commands(line), checkout, in_force)
    except Exception:
        _record_crash()
        process.run_plain(argv, ends_with_parent=ends_with_parent)
    relay = Relay(filtering, *budgets(host))
    code = process.run(argv, relay, take_stderr=take_stderr, ends_with_parent=ends_with_parent)
    try:
        if relay.crash:
            raise relay.crash
        report = filtering.report()
        if report.log:
            origin = {"host": host.name, "session": os.environ.get(host.session_variable, "")} if host else {}
            capture = Capture(checkout, in_force, cwd=os.getcwd(), **origin)
            output = filtering.end.decode("utf-8", "replace")
            capture.command(line, output, process.shell_status(code), via="run", **report.facts)
    except Exception:
        _record_crash()
    process.exit_as(code)


def budgets(host: hosts.Host | None) -> tuple[Budget, Budget]:
    """For a command that passes and for one that fails: somewhat less than the host would show the model uncut."""
    if not (host and host.shown_output):
        return DEFAULT_BUDGET, DEFAULT_BUDGET
    passing, failing = host.shown_output
    return (
        Budget(passing - 10_000, passing - 4_000, passing - 4_000),
        Budget(failing - 2_000, failing - 1_000, failing - 1_000),
    )


def _record_crash() -> None:
    with contextlib.suppress(Exception):
        from kcpgit import crashes

        crashes.record()
