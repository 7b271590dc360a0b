"""Running `kcpgit` in a process forked from a server that has already imported it.

Start-up and imports are most of a command's time. A forked command is still a process of its own, with its own
folder, environment, pipes and exit code. The forkserver of `multiprocessing` would not do: it skips exit handlers,
and it can lose an exit code when several threads start processes.
"""

import atexit
import contextlib
import gc
import importlib
import os
import selectors
import signal
import socket
import subprocess
import sys
import threading
import time
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

SCRIPT = str(Path(sys.executable).parent / "kcpgit")

# What kcpgit imports only at the place of use.
_LIBRARIES = ("charset_normalizer", "dateutil.parser", "filelock", "frontmatter", "git", "whoosh.index", "yaml")
# Modules with one of these in their name take seconds to import, and few commands need them.
_NOT_PRELOADED = {"mcp", "web", "semantic", "embedding", "vectors"}


class ForkServer:
    """The tests' end of the server. Several threads may call `run` at once."""

    def __init__(self, env):
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__],
                env=env,
                stdin=theirs,
                # Python looks once at what its streams are, so they must be pipes here as in each command.
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )

    def close(self):
        self._socket.close()
        self._process.communicate()

    def run(self, arguments, cwd, env, stdin):
        """Run `kcpgit ARGUMENTS`, as `subprocess.run` would with `input` and `capture_output`."""
        argv = [SCRIPT, *arguments]
        their_stdin, our_stdin = os.pipe()
        our_stdout, their_stdout = os.pipe()
        our_stderr, their_stderr = os.pipe()
        control, their_control = Pipe()
        streams = [their_stdin, their_stdout, their_stderr]
        with their_control:
            socket.send_fds(self._socket, [b"."], [their_control.fileno(), *streams])
        for stream in streams:
            os.close(stream)

        with control:
            control.send((argv, os.path.abspath(cwd), env))
            pid = control.recv()
            try:
                threading.Thread(target=_feed, args=(our_stdin, stdin), daemon=True).start()
                stdout, stderr = _read_to_end(our_stdout, our_stderr)
                return subprocess.CompletedProcess(argv, control.recv(), stdout, stderr)
            except BaseException:  # The test's time limit, or Ctrl-C.
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
                raise
            finally:
                os.close(our_stdout)
                os.close(our_stderr)


def _feed(pipe, data):
    with contextlib.suppress(BrokenPipeError), open(pipe, "wb") as stream:
        stream.write(data)


def _read_to_end(*pipes):
    received = {pipe: bytearray() for pipe in pipes}
    with selectors.DefaultSelector() as selector:
        for pipe in pipes:
            selector.register(pipe, selectors.EVENT_READ)
        while selector.get_map():
            for ready, _ in selector.select():
                chunk = os.read(ready.fd, 65536)
                received[ready.fd] += chunk
                if not chunk:
                    selector.unregister(ready.fd)
    return [bytes(received[pipe]) for pipe in pipes]


def _preload():
    package = Path(importlib.import_module("kcpgit").__file__).parent
    names = []
    for path in sorted(package.rglob("*.py")):
        parts = path.relative_to(package.parent).with_suffix("").parts
        if _NOT_PRELOADED.isdisjoint(parts):
            names.append(".".join(parts).removesuffix(".__init__"))
    for name in [*names, *_LIBRARIES]:
        with contextlib.suppress(Exception):  # The command that needs a broken module will report it.
            importlib.import_module(name)
    gc.freeze()  # A collection in a fork would copy every page that holds an object.


def _serve():
    """Fork for each request. Returns only in a process that is ready to run one command."""
    requests = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Finished children are reaped for us.
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, 1, 4)
        if not message:
            sys.exit()
        if os.fork() == 0:
            requests.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _supervise(Connection(descriptors[0]), descriptors[1:])
            return
        for descriptor in descriptors:
            os.close(descriptor)


def _supervise(control, streams):
    """Fork the command, and report its id and then its exit code. Returns only in the command's process."""
    argv, cwd, env = control.recv()
    pid = os.fork()
    if pid == 0:
        control.close()
        _become_command(argv, cwd, env, streams)
        return
    for stream in streams:
        os.close(stream)
    with contextlib.suppress(BrokenPipeError):
        control.send(pid)
        _, status = os.waitpid(pid, 0)
        control.send(os.waitstatus_to_exitcode(status))
    os._exit(0)


def _become_command(argv, cwd, env, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv = argv
    sys.orig_argv = [sys.executable, *argv]


def _run_command():
    """Run the real entry point. Python then ends as usual, up to its exit handlers, but frees no objects."""
    from kcpgit.__main__ import main

    exit_code = 1

    @atexit.register  # Before any of the command's own handlers, so that it runs after them.
    def leave():
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(OSError, ValueError):
                stream.flush()
        os._exit(exit_code)

    try:
        main()
    except SystemExit as stop:
        if not isinstance(stop.code, str):
            exit_code = stop.code or 0
        raise
    exit_code = 0


if __name__ == "__main__":
    _preload()
    _serve()
    _run_command()
