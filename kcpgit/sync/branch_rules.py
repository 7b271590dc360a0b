"""Branches that sync must not push, whatever they hold."""

import os

from kcpgit.memory.frontmatter import as_bool
from kcpgit.places import STORE
from kcpgit.sync.report import Detour, Note
from kcpgit.sync.state import SyncState


def reason_to_leave_alone(state: SyncState) -> Detour | None:
    if state.options.staged:
        return Detour.STAGED
    if state.options.spares_branch:
        return Detour.BACKGROUND
    # Even a hook that is not tracked may run what is, as husky's and pre-commit's do.
    if state.options.background and state.remote.has_pre_push_hook:
        return Detour.BACKGROUND
    # Git sets this for its hooks. If that hook is pre-push, the user's push would fail on a branch that had moved.
    if "GIT_PREFIX" in os.environ and state.remote.has_pre_push_hook:
        return Detour.IN_HOOK
    if as_bool(state.config.get(_protected_setting(state))):
        return Detour.PROTECTED
    if state.remote.separate_push_url:
        return Detour.PUSH_URL
    if state.names.is_feature and _is_someone_elses(state):
        return Detour.TEAMMATES
    return None


def mark_protected(state: SyncState, warning: str) -> None:
    """The forge let this user past a rule, so it will never refuse the branch."""
    state.repo.ask("config", _protected_setting(state), "true")
    state.note(Note.BYPASSED, said=warning, setting=_protected_setting(state))


def _protected_setting(state: SyncState) -> str:
    return f"branch.{state.names.branch}.kcpgitprotected"


def _is_someone_elses(state: SyncState) -> bool:
    """Whether the branch's pushed code is all other people's work, as when it is checked out for a review."""
    if not state.upstream or not state.default:
        return False
    user = state.config.get("author.email") or state.config.get("user.email") or os.environ.get("EMAIL", "")
    user = os.environ.get("GIT_AUTHOR_EMAIL", user).casefold()
    on_branch = [state.upstream, f"^{state.default}"]
    if _authors(state, on_branch) <= {user}:
        return False
    # A teammate's branch may be stacked on one of the user's own.
    return user not in _authors(state, [*on_branch, "--not", f"--exclude={state.names.branch}", "--branches"])


def _authors(state: SyncState, revisions: list[str]) -> set[str]:
    outside_store = ("--", ".", f":(exclude){STORE}")
    listing = state.repo.run(
        "log", "--no-merges", "--format=%ae", *revisions, *outside_store, env={"GIT_LITERAL_PATHSPECS": "0"}
    )
    return set(listing.casefold().splitlines())
