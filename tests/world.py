"""Scratch homes and real git repositories, driven as a user would drive them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


class World:
    """A scratch HOME, and an environment that owes nothing to the real one."""

    def __init__(self, root):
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
            "LANG": "C.UTF-8",
            "GIT_EDITOR": "true",
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def run(self, cwd, *argv, stdin="", check=True, env=None):
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=cwd,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )
        assert not (check and done.returncode), f"{argv} exited {done.returncode}:\n{done.stdout}{done.stderr}"
        return done

    def git(self, cwd, *argv, **options):
        return self.run(cwd, "git", *argv, **options).stdout.strip()

    def kcp(self, cwd, *argv, **options):
        done = self.run(cwd, "kcpgit", *argv, **options)
        assert "kcpgit: an unexpected" not in done.stderr, self.error_log()
        return done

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
        path = self.repository(name)
        self.kcp(path, "init")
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
