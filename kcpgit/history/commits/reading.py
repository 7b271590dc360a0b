"""Turning commits into what the index stores.

Redacting the messages takes longer than git takes to read them, so a long history is shared out among helper
processes, which run this module. They end when their output is closed, and so cannot outlive a scan that is killed.
"""

import contextlib
import marshal
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import IO, NamedTuple

from kcpgit import background
from kcpgit.git import code_history
from kcpgit.git.code_history import LoggedCommit
from kcpgit.git.repo import GitError, Repo
from kcpgit.history.commits import messages
from kcpgit.history.commits.noise import noise_of
from kcpgit.history.index.database import storable
from kcpgit.memory.redact import redact
from kcpgit.places import STORE, Checkout

_BATCH = 1000
_HELPERS = 2
_MOST_FILES = 1000
"""Of a commit with more, only the renames are kept."""
_LATEST_TIME = 2**33
_LONGEST_MESSAGE = 20_000
_LONGEST_BODY = 4000
_NAME_OR_LINK = re.compile(
    r"\n *(?:[\w-]+-(?:[Bb]y|Id)|C[Cc]|git-svn-id): .*|\n[\w -]{1,20}:? https://[\w./#?=-]+(?=\n)"
)
_WHOLE_HASH = re.compile(r"(ommit [0-9a-f]{12})[0-9a-f]{28,52}\b")


class CommitRecord(NamedTuple):
    id: str
    time: int
    file_count: int
    files: list[tuple[str, str]]
    """Each path, with the one that it was renamed from, if any."""
    noise: str
    author: str
    subject: str
    body: str


def batches(repo: Repo, commits: list[str]) -> Iterator[list[CommitRecord]]:
    """The records of these commits, in their order."""
    parts = [commits[start : start + _BATCH] for start in range(0, len(commits), _BATCH)]
    if len(parts) <= _HELPERS:
        yield from (_records(repo, part) for part in parts)
        return
    with contextlib.ExitStack() as stack:
        outputs = [stack.enter_context(_helper(repo.checkout, parts[first::_HELPERS])) for first in range(_HELPERS)]
        for position, part in enumerate(parts):
            try:
                yield [CommitRecord(*fields) for fields in marshal.loads(marshal.load(outputs[position % _HELPERS]))]
            except EOFError:  # The helper failed. Here the error can be reported.
                yield _records(repo, part)


@contextlib.contextmanager
def _helper(checkout: Checkout, parts: list[list[str]]) -> Iterator[IO[bytes]]:
    command = background.command(__name__, checkout.root, checkout.git_dir)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as helper:
        assert helper.stdin and helper.stdout
        with contextlib.suppress(BrokenPipeError), helper.stdin:
            helper.stdin.write(marshal.dumps(parts))
        yield helper.stdout


def _records(repo: Repo, commits: list[str]) -> list[CommitRecord]:
    """If git has lost an object, the commits that need it are singled out, and stored without their files."""
    try:
        return [_record(commit) for commit in code_history.read(repo, commits)]
    except GitError:
        if len(commits) == 1:
            return [_record(_without_files(repo, commits[0]))]
    half = len(commits) // 2
    return _records(repo, commits[:half]) + _records(repo, commits[half:])


def _without_files(repo: Repo, commit: str) -> LoggedCommit:
    arguments = ("rev-list", "-1", "--no-commit-header", "--format=%at%n%an%n%B", commit, "--")
    time, author, message = f"{repo.run(*arguments, env=code_history.OFFLINE)}\n\n".split("\n", 2)
    subject, _, body = message.strip().partition("\n")
    return LoggedCommit(commit, int(time or 0), author, subject.strip(), body, [])


def _record(commit: LoggedCommit) -> CommitRecord:
    """Of noise, the body is not kept."""
    changed = [file for file in commit.files if not file.path.startswith(f"{STORE}/")]
    noise = noise_of(commit)
    kept = changed
    if len(changed) > _MOST_FILES and not noise:
        kept = [file for file in changed if file.old_path]
    files = [(storable(file.path), storable(file.old_path)) for file in kept]
    time = min(max(commit.time, 0), _LATEST_TIME)
    subject, body = _redacted(commit.subject, "" if noise else commit.body)
    author = storable(commit.author)
    return CommitRecord(commit.id, time, len(changed), files, str(noise or ""), author, subject, body)


def _redacted(subject: str, body: str) -> tuple[str, str]:
    """The subject and the body without secrets, and without the lines that only name a person or a link."""
    text = storable(f"{subject}\n{body}"[:_LONGEST_MESSAGE]) + "\n"
    text = _WHOLE_HASH.sub(r"\1", _NAME_OR_LINK.sub("", text))
    subject, _, body = redact(text).text.partition("\n")
    return subject[: messages.LONGEST_SUBJECT], body.strip("\n")[:_LONGEST_BODY]


def _help(root: str, git_dir: str) -> None:
    repo = Repo(Checkout(root, git_dir))
    for part in marshal.loads(sys.stdin.buffer.read()):
        data = marshal.dumps([tuple(record) for record in _records(repo, part)])
        marshal.dump(data, sys.stdout.buffer)  # As one value: `marshal.load` reads a file in many small steps.
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _help(*sys.argv[1:])
