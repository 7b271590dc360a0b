"""The repository's rules for commit messages: the `message.*` settings, its `commit-msg` hook, and its habits."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kcpgit import settings
from kcpgit.git import messages
from kcpgit.git.messages import Message
from kcpgit.git.provenance import hook_came_through_git, hook_path
from kcpgit.git.repo import GitError, Repo, split_nul

_SIGN_OFF = "Signed-off-by"
_CONVENTIONAL = re.compile(r"(?:feat|fix|chore|docs|style|refactor|perf|test|build|ci|revert)(?:\([^)]+\))?!?: ")
_CONVENTIONAL_PREFIX = "chore(memory):"
_COMMITS_FOR_A_HABIT = 50
_HOOK_SECONDS = 20


class FinalMessage(NamedTuple):
    text: str
    refusal: str = ""
    """Why the `commit-msg` hook did not accept it. The commit is made all the same."""


def final_message(repo: Repo, message: Message, config: Mapping[str, str]) -> FinalMessage:
    in_force = settings.load(repo.checkout)
    trailers = [_filled_in(repo, trailer) for trailer in in_force["message.trailers"]]
    text = message.text(in_force["message.prefix"], trailers)
    refusal = ""
    if hook := _commit_msg_hook(repo, config):
        try:
            text = _edited_by(repo, hook, text)
        except GitError as error:
            refusal = error.reason
    return FinalMessage(message.with_prefix_named(text), refusal)


def habits(repo: Repo) -> dict[str, Any]:
    """The `message.*` settings under which our commits look like most of the recent ones."""
    log = repo.ask("log", "-z", "--no-merges", "--format=%B", f"--max-count={_COMMITS_FOR_A_HABIT}", "HEAD", "--")
    recent = [text for text in split_nul(log or "") if not messages.is_signed_by_us(text)]
    found: dict[str, Any] = {}
    if _is_a_habit([bool(_CONVENTIONAL.match(text)) for text in recent]):
        found["message.prefix"] = _CONVENTIONAL_PREFIX
    if _is_a_habit([f"\n{_SIGN_OFF}: " in text for text in recent]):
        found["message.trailers"] = [_SIGN_OFF]
    return found


def _is_a_habit(followed: list[bool]) -> bool:
    return followed.count(True) > followed.count(False)


def _filled_in(repo: Repo, trailer: object) -> str:
    """A sign-off without a value is the user's own, as with `git commit --signoff`."""
    if isinstance(trailer, dict):  # So YAML reads `- Key: value`.
        return ", ".join(f"{key}: {value}" for key, value in trailer.items())
    if str(trailer).rstrip(": ").lower() != _SIGN_OFF.lower():
        return str(trailer)
    identity = repo.ask("var", "GIT_COMMITTER_IDENT") or ""
    return f"{_SIGN_OFF}: {identity.rpartition('>')[0]}>"


def _commit_msg_hook(repo: Repo, config: Mapping[str, str]) -> str | None:
    hook = hook_path(repo, config, "commit-msg")
    if not (os.path.isfile(hook) and os.access(hook, os.X_OK)):
        return None
    if repo.is_unattended and hook_came_through_git(repo, hook):
        return None
    return hook


def _edited_by(repo: Repo, hook: str, text: str) -> str:
    """Merging relies on our trailers, so the text stays as it was if the hook drops one."""
    with repo.scratch() as folder:
        file = Path(folder, "COMMIT_EDITMSG")
        file.write_bytes(text.encode("utf-8", "replace"))
        command = ("-c", f"core.hooksPath={os.path.dirname(hook)}", "hook", "run", "commit-msg", "--", str(file))
        repo.run(*command, env={"GIT_LITERAL_PATHSPECS": "0", "GIT_EDITOR": ":"}, timeout=_HOOK_SECONDS)
        edited = file.read_text("utf-8", "replace")
    if set(messages.own_trailers_in(text)) <= set(messages.own_trailers_in(edited)):
        return edited
    return text
