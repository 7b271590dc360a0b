"""Keeping git repositories, and the files around them, as text that a reviewer can read and any machine can restore.

A frozen folder holds `repositories/`, a `git fast-export` stream for each, and `files/`, all that those leave out.
In a file's name `dot-` stands for a leading dot, so that neither git nor a coding agent acts on it here. A SQLite
database is kept as its dump. Paths are placeholders in a text file, and are blanked in a binary one.
"""

import contextlib
import re
import sqlite3
import subprocess

from tests.world import write

REPOSITORIES = {"clone": "clone/.git", "remote": "remote.git", "personal": "home/.local/share/kcpgit/personal/.git"}

# What a stream leaves out of a git directory, as glob patterns.
_KEPT_OF_GIT = ("HEAD", "config", "info/exclude", "info/attributes", "logs/**/*", "refs/remotes/*/HEAD", "kcpgit/**/*")
_TOO_LARGE = "manifests-bundled.cache"  # A compiled copy of what the release ships.
_REFLOG_ONLY = "refs/reflog-only"  # A stream holds a commit only under some ref.
_DUMP = ".dump"


def freeze(world, folder, placeholders, repositories=REPOSITORIES):
    """Save the repositories and the home of `world`. `placeholders` maps each placeholder to the path it stands for."""
    for name, git_dir in repositories.items():
        for commit in _git(world, git_dir, "rev-list", "--reflog", "--not", "--all").decode().split():
            _git(world, git_dir, "update-ref", f"{_REFLOG_ONLY}/{commit}", commit)
        stream = _git(world, git_dir, "fast-export", "--all")
        write(folder / "repositories" / f"{name}.fast-export", stream)

    for path in _files_outside_history(world, repositories):
        name = re.sub(r"(^|/)\.", r"\1dot-", path.relative_to(world.root).as_posix())
        data = path.read_bytes()
        if data.startswith(b"SQLite format 3"):
            name += _DUMP
            data = _dump(path).encode()
        for placeholder, value in placeholders.items():
            # A binary file holds the lengths of its strings, so they must not change.
            replacement = "/".ljust(len(value), "x") if _is_binary(data) else placeholder
            data = data.replace(value.encode(), replacement.encode())
        write(folder / "files" / name, data)


def thaw(folder, world, placeholders, repositories=REPOSITORIES):
    """Lay out in `world` what `freeze` saved."""
    for name, git_dir in repositories.items():
        world.git(world.root, "init", "-q", "--bare", git_dir)
        stream = (folder / "repositories" / f"{name}.fast-export").read_bytes()
        _git(world, git_dir, "fast-import", "--quiet", stdin=stream)
        deletions = _git(world, git_dir, "for-each-ref", "--format=delete %(refname)", _REFLOG_ONLY)
        _git(world, git_dir, "update-ref", "--stdin", stdin=deletions)
        if git_dir.endswith("/.git"):
            work_tree = (world.root / git_dir).parent
            world.git(work_tree, "--work-tree=.", "read-tree", "-u", "--reset", "main")

    for frozen in (folder / "files").rglob("*"):
        if frozen.is_dir():
            continue
        path = world.root / re.sub(r"(^|/)dot-", r"\1.", frozen.relative_to(folder / "files").as_posix())
        data = frozen.read_bytes()
        if not _is_binary(data):
            for placeholder, value in placeholders.items():
                data = data.replace(placeholder.encode(), value.encode())
        if path.suffix == _DUMP:
            _load(data.decode(), path.with_suffix(""))
        else:
            write(path, data)


def _git(world, git_dir, *arguments, stdin=b""):
    """Unlike `World.git` it leaves the bytes of a stream as they are."""
    argv = ["git", "--git-dir", world.root / git_dir, *arguments]
    return subprocess.run(argv, env=world.env, input=stdin, capture_output=True, check=True).stdout


def _files_outside_history(world, repositories):
    found = set(world.home.rglob("*"))
    for name in repositories.values():
        git_dir = world.root / name
        if git_dir.name == ".git":
            work_tree = git_dir.parent
            found -= set(work_tree.rglob("*"))
            for path in world.git(work_tree, "ls-files", "--others", "--modified").splitlines():
                found.add(work_tree / path)
        for pattern in _KEPT_OF_GIT:
            found.update(git_dir.glob(pattern))
    return sorted(path for path in found if path.is_file() and path.name != _TOO_LARGE)


def _is_binary(data):
    return b"\0" in data


def _dump(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        # The rows of a full-text table are in its shadow tables, which are dumped too.
        rows = database.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%'")
        repeated = tuple(f'INSERT INTO "{name}" ' for (name,) in rows)
        lines = [line for line in database.iterdump() if not line.startswith(repeated)]
        for pragma in ("user_version", "journal_mode"):
            (value,) = database.execute(f"PRAGMA {pragma}").fetchone()
            lines.append(f"PRAGMA {pragma} = {value};")
    return "\n".join(lines) + "\n"


def _load(dump, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(f"PRAGMA synchronous = OFF;\n{dump}")
