"""What `kcpgit run` and the shell functions start: run a command, filter its output, and log the call.

Whatever goes wrong here, the command runs exactly once and its exit code is kept.
"""

import contextlib
import os
import shlex
from typing import NoReturn

from kcpgit import hosts, places, settings
from kcpgit.filter import runner
from kcpgit.filter.filtering import Filtering
from kcpgit.filter.fit import DEFAULT_ROOM, Room
from kcpgit.filter.relay import STDERR, STDOUT, Relay
from kcpgit.history.capture import Capture


def from_shell_function(mode: str, argv: list[str]) -> NoReturn:
    """`mode` is `filter` when the output goes to the agent, and `plain` when it is redirected."""
    if mode != "filter":
        runner.run_plain(argv, ends_with_parent=True)
    run(argv, take_stderr=runner.is_same_file(STDOUT, STDERR), ends_with_parent=True)


def run(argv: list[str], *, take_stderr: bool, store: str | None = None, ends_with_parent: bool = False) -> NoReturn:
    line = shlex.join(argv)
    host = hosts.running_this_command()
    try:
        checkout = places.locate(os.getcwd(), store)
        in_force = settings.load(checkout)
        filtering = Filtering(line, checkout, in_force)
    except Exception:
        _record_crash()
        runner.run_plain(argv, ends_with_parent=ends_with_parent)
    relay = Relay(filtering, *_rooms(host))
    code = runner.run(argv, relay, take_stderr=take_stderr, ends_with_parent=ends_with_parent)
    try:
        if relay.crash:
            raise relay.crash
        report = filtering.report()
        if report.log:
            session = os.environ.get(host.session_variable, "") if host else ""
            capture = Capture(checkout, in_force, session=session, host=host.name if host else "", cwd=os.getcwd())
            output = filtering.end.decode("utf-8", "replace")
            capture.command(line, output, code if code >= 0 else 128 - code, via="run", **report.facts)
    except Exception:
        _record_crash()
    runner.exit_as(code)


def _rooms(host: hosts.Host | None) -> tuple[Room, Room]:
    """For a command that passes and for one that fails: somewhat less than the host would show the model uncut."""
    if not (host and host.shown_output):
        return DEFAULT_ROOM, DEFAULT_ROOM
    passing, failing = host.shown_output
    return (
        Room(passing - 10_000, passing - 4_000, passing - 4_000),
        Room(failing - 2_000, failing - 1_000, failing - 1_000),
    )


def _record_crash() -> None:
    with contextlib.suppress(Exception):
        from kcpgit import crashes

        crashes.record()
