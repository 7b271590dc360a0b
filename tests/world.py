"""Scratch homes and real git repositories, driven as a user would drive them."""

import io
import json
import os
import shutil
import subprocess
import sys
from functools import cached_property
from pathlib import Path

from tests.fork_server import SCRIPT, ForkServer

# A prefix for a command that file permissions are to stop. Root may write anywhere until it gives up that power.
WITHOUT_ROOTS_POWERS = ["setpriv", "--bounding-set=-all", "--securebits=+noroot"] if os.geteuid() == 0 else []

_COVERAGE = "COVERAGE_PROCESS_CONFIG"  # Set by `coverage run`, so that each Python below it is measured.
_LOCALE = {"LANG": "C.UTF-8"}
# Python reads the variables that begin so when it starts, which is too early for a forked process.
_START_UP_VARIABLES = ("LANG", "LC_", "PYTHON")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def _start_up_variables(env):
    return {name: value for name, value in env.items() if name.startswith(_START_UP_VARIABLES)}


def _decode(output):
    return io.TextIOWrapper(io.BytesIO(output), encoding="utf-8", errors="replace").read()


def _as_text(done, check):
    """A finished process with its output decoded. With `check`, it must have succeeded."""
    done.stdout = _decode(done.stdout)
    done.stderr = _decode(done.stderr)
    assert not (check and done.returncode), f"{done.args} exited {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


class World:
    """A scratch HOME, and an environment that owes nothing to the real one.

    Without `shortcuts`, as in a benchmark, every command is a fresh process and every project is built anew.
    """

    def __init__(self, root, shortcuts=None):
        self._shortcuts = shortcuts
        self.root = Path(root).resolve()
        self.home = self.root / "home"
        write(
            self.home / ".gitconfig",
            "[user]\nname = Dev\nemail = dev@example.invalid\n[init]\ndefaultBranch = main\n",
        )
        folders = [Path(sys.executable).parent, Path(shutil.which("git")).parent, "/usr/bin", "/bin"]
        self.env = {
            "HOME": str(self.home),
            "PATH": ":".join(map(str, folders)),
            **_LOCALE,
            "GIT_EDITOR": "true",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        if _COVERAGE in os.environ:
            self.env[_COVERAGE] = os.environ[_COVERAGE]

    def run(self, cwd, *argv, stdin="", check=True, env=None):
        env = self.env | (env or {})
        if "importtime" in argv:  # Coverage's own imports would be taken for kcpgit's.
            env.pop(_COVERAGE, None)
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=cwd,
            env=env,
            input=stdin.encode(errors="replace"),
            capture_output=True,
            timeout=300,
        )
        return _as_text(done, check)

    def git(self, cwd, *argv, **options):
        return self.run(cwd, "git", *argv, **options).stdout.strip()

    def kcp(self, cwd, *argv, stdin="", check=True, env=None, fresh=False):
        """Run `kcpgit`, in a forked process unless it has to be `fresh`, as for a test of start-up or imports."""
        env = self.env | (env or {})
        if fresh or not self._can_fork(env):
            done = self.run(cwd, "kcpgit", *argv, stdin=stdin, check=check, env=env)
        else:
            arguments = [str(word) for word in argv]
            done = _as_text(self._shortcuts.fork_server.run(arguments, cwd, env, stdin.encode(errors="replace")), check)
        assert "kcpgit: an unexpected" not in done.stderr, self.error_log()
        return done

    def _can_fork(self, env):
        """Another locale, an option for Python or another kcpgit on the PATH takes a fresh process."""
        if self._shortcuts is None:
            return False
        return _start_up_variables(env) == _LOCALE and shutil.which("kcpgit", path=env["PATH"]) == SCRIPT

    def json(self, cwd, *argv, **options):
        return json.loads(self.kcp(cwd, *argv, "--json", **options).stdout)

    def error_log(self):
        log = self.home / ".local/state/kcpgit/errors.log"
        return log.read_text() if log.exists() else ""

    def commit_all(self, cwd, subject="Work"):
        self.git(cwd, "add", "-A")
        self.git(cwd, "commit", "-qm", subject)

    def repository(self, name="project"):
        """A code repository with one commit and no store."""
        path = write(self.root / name / "app.py", "print('hello')\n").parent
        self.git(path, "init", "-q")
        self.commit_all(path, "Start")
        return path

    def project(self, name="project"):
        """A code repository with a store."""
        if self._shortcuts is None:
            path = self.repository(name)
            self.kcp(path, "init")
        else:
            path = shutil.copytree(self._shortcuts.project, self.root / name, copy_function=shutil.copy)
            self.git(path, "update-index", "--refresh")  # Git would otherwise take every copied file for changed.
        return path

    def team(self, size=2):
        """A bare remote, and `size` clones of one project."""
        remote, first = self.root / "remote.git", self.project("clone0")
        self.git(self.root, "init", "-q", "--bare", remote)
        self.git(first, "remote", "add", "origin", remote)
        self.git(first, "push", "-qu", "origin", "main")
        return remote, [first, *(self.clone(remote, f"clone{n}") for n in range(1, size))]

    def clone(self, remote, name, *options):
        self.git(self.root, "clone", "-q", *options, remote, name)
        return self.root / name

    def protect(self, remote, pattern="refs/heads/main"):
        """Have the remote refuse pushes to the refs that match."""
        script = f'#!/bin/sh\ncase "$1" in {pattern}) echo "protected ref" >&2; exit 1;; esac\n'
        write(remote / "hooks/update", script).chmod(0o755)

    def code_state(self, clone):
        """Everything outside agent-memory/, which no memory operation may change."""
        outside = ("--", ".", ":!agent-memory")
        return (
            {path.name: path.read_bytes() for path in clone.glob("*.py")},
            self.git(clone, "ls-files", "-s", *outside),
            self.git(clone, "status", "--porcelain", *outside),
            self.git(clone, "stash", "list"),
            self.git(clone, "branch", "--show-current"),
        )


class Shortcuts:
    """What the tests of one worker share to save time. Each is made when a test first needs it."""

    def __init__(self, root):
        self._world = World(root)

    @cached_property
    def project(self):
        path = self._world.repository()
        self._world.run(path, sys.executable, "-m", "kcpgit", "init")
        for sample in path.glob(".git/hooks/*.sample"):  # A third of the files to copy.
            sample.unlink()
        return path

    @cached_property
    def fork_server(self):
        return ForkServer(self._world.env)

    def close(self):
        if "fork_server" in vars(self):
            self.fork_server.close()
