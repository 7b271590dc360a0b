"""Committing memory files, and nothing else, whatever is staged or dirty around them."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from kcpgit.git import (
    backup_ref,
    checkout,
    conventions,
    driver,
    locks,
    records,
    staged,
    uncommitted_writes,
    worktree,
    worktree_refs,
)
from kcpgit.git.commit_mode import CommitMode, is_inside_git_commit
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.intent import Intent, edits_to, intent_of
from kcpgit.git.messages import LISTED, Message, about
from kcpgit.git.outcomes import Cause, Committed, Obstacle, ObstacleError, RaceError, announce_refused_message
from kcpgit.git.repo import GitError, Position, Repo, store_pathspec
from kcpgit.git.screening import Screening, screen_files
from kcpgit.git.trees import FILE, Changes, Entry, Files, Trees, fast_import, parse_raw_diff
from kcpgit.memory import layout
from kcpgit.memory.frontmatter import as_bool
from kcpgit.memory.parse import title_of
from kcpgit.places import STORE

_SIGNING_SECONDS = 60
_UNATTENDED_SIGNING_SECONDS = 10
"""Other writers and an agent's turn wait meanwhile, and nobody may be there to touch the key."""
_ATTEMPTS = 5


@dataclass
class CommitRequest:
    paths: Sequence[str]
    """They are committed as they are on disk."""
    message: Message | None = None
    """None for edits made by hand, which describe themselves."""
    agent: str = ""
    """Who made those edits."""
    mode: CommitMode = CommitMode.ON
    fresh: Collection[str] = ()
    """Paths that no commit can have held, so that history need not be asked about them."""
    restored: Collection[str] = ()
    carried: Collection[str] = ()
    """For both, see `intent_of`."""


def obstacle_at(position: Position) -> Obstacle | None:
    if position.operation:
        return Obstacle(Cause.OPERATION, position.operation)
    if not position.branch:
        return Obstacle(Cause.DETACHED)
    return None


def commit_paths(trees: Trees, request: CommitRequest) -> Committed:
    """The caller holds `locks.writing`. An obstacle is no error: the files are saved, and can be committed later."""
    for _ in range(_ATTEMPTS):
        attempt = _Attempt(trees, request)
        try:
            attempt.run()
        except RaceError as error:
            attempt.result.obstacle = error.obstacle
            continue
        except ObstacleError as error:
            attempt.result.obstacle = error.obstacle
        except GitError as error:
            attempt.result.obstacle = Obstacle(Cause.GIT_FAILED, error.reason)
        break
    return attempt.result


def create(
    repo: Repo,
    tree: str,
    parents: Sequence[str | None],
    message: Message,
    config: Mapping[str, str],
    remarks: list[str],
) -> str:
    """A commit by the user's own identity and the repository's conventions, signed if theirs are. It moves no ref.

    What the user should know of it is added to `remarks`.
    """
    options = []
    for parent in dict.fromkeys(filter(None, parents)):
        options += ["-p", parent]
    if as_bool(config.get("commit.gpgsign")):  # commit-tree itself ignores this setting.
        options.append("-S")
    text, refusal = conventions.final_message(repo, message, config)
    if refusal and announce_refused_message(refusal) not in remarks:
        remarks.append(announce_refused_message(refusal))
    is_at_a_terminal = os.isatty(0) or os.isatty(1)  # An agent's shell and its MCP server have none.
    patience = _SIGNING_SECONDS if is_at_a_terminal and not repo.is_unattended else _UNATTENDED_SIGNING_SECONDS
    try:
        return repo.run("commit-tree", tree, *options, stdin=text.encode("utf-8", "replace"), timeout=patience)
    except GitError as error:
        if "auto-detect" in error.reason or "empty ident" in error.reason:
            raise ObstacleError(Cause.NO_IDENTITY) from None
        raise


def back_up(repo: Repo, position: Position, changes: Changes, message: Message) -> None:
    if commands := _backup_commands(repo, position, changes, message, is_committed=False):
        fast_import(repo, commands)


def _backup_commands(
    repo: Repo, position: Position, changes: Changes, message: Message, *, is_committed: bool
) -> bytes:
    text = message.text()
    for_siblings = worktree_refs.import_commands(repo, position, changes, text, is_committed=is_committed)
    return backup_ref.import_commands(position.backup, changes, text) + for_siblings


class _Attempt:
    def __init__(self, trees: Trees, request: CommitRequest) -> None:
        self.trees = trees
        self.repo = trees.repo
        self.request = request
        self.result = Committed()

    def run(self) -> None:
        request = self.request
        position = self.repo.position()
        mode, obstacle = self._mode_at(position)
        earlier = [path for path in request.paths if path not in request.fresh]
        committed = self.trees.some_files(position.head, earlier)
        seen = worktree.stamps(self.repo, [path for path in request.paths if not records.is_record(path)])
        screening = screen_files(self.repo, request.paths, committed)
        screening.hold_ignored(
            self.repo, [path for path in earlier if path in screening.ready and path not in committed]
        )
        self.result.held_back = screening.held_back
        self.result.masked = screening.masked
        if not screening.ready:
            return
        message = request.message or self._describe(screening, committed)
        intent = Intent()
        if earlier and (mode is not CommitMode.OFF or request.message):
            intent = self._write_down_intent(position.head, screening, committed)
            message = message._replace(marks={**message.marks, **intent.marks})
        with self.repo.scratch() as folder:
            index = locks.IndexCopy(self.repo, folder)
            changes = self._stage(index, screening, position.head)
            if worktree.stamps(self.repo, seen) != seen:  # What was screened must be what is committed.
                raise RaceError
            if mode is CommitMode.ON and changes:
                self._commit(position, index, changes, message)
                return
            if mode is not CommitMode.ON:
                gone = {path: None for path, data in screening.ready.items() if data is None}  # HEAD may lack them.
                back_up(self.repo, position, self._not_backed_up(position, {**gone, **changes}), message)
                uncommitted_writes.note(self.trees, position.head, {**gone, **changes}, intent.marks_by_path)
                self.result.obstacle = obstacle if screening.ready else None
            if mode is CommitMode.STAGED:
                driver.set_up(self.repo, self.repo.config())
            if mode is not CommitMode.OFF:
                index.install()

    def _mode_at(self, position: Position) -> tuple[CommitMode, Obstacle | None]:
        """How far the write can go just now, and why no further."""
        wanted = self.request.mode
        if wanted is CommitMode.OFF or (wanted is CommitMode.STAGED and not position.operation):
            return wanted, None
        if obstacle := obstacle_at(position):
            return CommitMode.OFF, obstacle
        if is_inside_git_commit(self.repo.checkout):
            return CommitMode.STAGED, Obstacle(Cause.IN_GIT_COMMIT)
        return wanted, None

    def _write_down_intent(self, head: str | None, screening: Screening, committed: Files) -> Intent:
        """Write the records and add them to what is ready. The marks are left to the caller."""
        if head and self.request.mode is CommitMode.STAGED:  # A sync may have shared what is only staged.
            added = {path: data for path, data in screening.ready.items() if data and path not in committed}
            staged.remember_moves(self.trees, head, added)
            head = staged.as_commit(self.trees, head, staged.own_changes(self.trees, head))
            committed = self.trees.some_files(head, list(screening.ready))
        with HistoryCache(self.repo) as cache:
            edits = edits_to(committed, screening.ready)
            intent = intent_of(cache, head, edits, self.request.restored, self.request.carried)
        for path, data in intent.records.items():
            worktree.put(self.repo, path, data, durable=False)
        screening.ready |= intent.records
        return intent

    def _stage(self, index: locks.IndexCopy, screening: Screening, head: str | None) -> Changes:
        """Returns what then differs from `head`."""
        for path in [path for path in screening.ready if path in self.request.fresh]:
            # This one command both stages the file and heeds the ignore rules.
            try:
                self.repo.run("add", "--sparse", "--", path, env=index.env)
            except GitError:
                screening.hold_ignored(self.repo, [path])
                if path in screening.ready:
                    raise
        masked = {problem.path for problem in screening.masked}
        index.add([path for path in screening.ready if path not in masked and path not in self.request.fresh])
        index.set({path: Entry(FILE, self.repo.write_blob(screening.ready[path] or b"", path)) for path in masked})
        return self._staged_changes(index, list(screening.ready), head)

    def _staged_changes(self, index: locks.IndexCopy, paths: list[str], head: str | None) -> Changes:
        if not paths:
            return {}
        base = head or self.repo.run("mktree")
        # Where case is ignored, git spells a new file's folder as the index has it already.
        pathspec = [f":(icase,literal){path}" for path in store_pathspec(paths)]
        env = index.env | {"GIT_LITERAL_PATHSPECS": "0"}
        output = self.repo.run("diff-index", "--cached", "-z", "--no-renames", base, "--", *pathspec, env=env)
        differing = parse_raw_diff(output)
        respelled = {path.casefold() for path in paths if path not in differing}
        wanted = set(paths)
        return {
            path: new
            for path, (old, new) in differing.items()
            if path in wanted or (old is None and path.casefold() in respelled)
        }

    def _not_backed_up(self, position: Position, changes: Changes) -> Changes:
        """Files that stay uncommitted come by at the end of every turn."""
        if self.request.message:
            return changes
        last = self.trees.files(position.backup)
        if all(entry is None or last.get(path) == entry or records.is_record(path) for path, entry in changes.items()):
            return {}
        return changes

    def _commit(self, position: Position, index: locks.IndexCopy, changes: Changes, message: Message) -> None:
        config = self.repo.config()
        driver.set_up(self.repo, config)
        backup = _backup_commands(self.repo, position, changes, message, is_committed=True)
        tree = self.trees.write(position.head, changes, also=backup)
        commit = create(self.repo, tree, [position.head], message, config, self.result.remarks)
        if self.repo.branch() != position.branch:
            raise RaceError
        checkout.advance_to_commit(self.repo, position, commit, index)
        self.result.commit = commit
        self.result.paths = [path for path in changes if not records.is_record(path)] or list(changes)
        if None in changes.values() and len(self.result.paths) > 1:
            with HistoryCache(self.repo) as cache:  # It may hold a rename, which must stay known after a squash.
                cache.load(commit)

    def _describe(self, screening: Screening, committed: Files) -> Message:
        paths = [path for path in screening.ready if not records.is_record(path)]
        if not paths:
            return Message("record a deletion", agent=self.request.agent)
        lines = [self._describe_edit(path, screening.ready[path], committed.get(path)) for path in paths[:LISTED]]
        lines += paths[LISTED:]
        if len(lines) == 1:
            return Message(lines[0], agent=self.request.agent)
        return Message(f"{lines[0]} and {len(lines) - 1} more", lines, agent=self.request.agent)

    def _describe_edit(self, path: str, data: bytes | None, old: Entry | None) -> str:
        verb = "update" if old else "add"
        if data is None:
            verb = "delete"
            data = self.repo.read(old.oid) if old else b""
        if layout.kind_of(path) in ("memory", "session"):
            return about(verb, title_of(path, data))
        return f"{verb} {path.removeprefix(STORE + '/')}"
