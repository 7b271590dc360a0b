"""When a turn, an agent or a session ends: log it, and start one of the `end_jobs`.

The hook waits a little for the job, so that as a rule git is tidy by the time the user has the prompt back.
"""

from kcpgit import background, hosts
from kcpgit.git.repo import Repo
from kcpgit.history.digests import ended_sessions
from kcpgit.hooks.call import Call
from kcpgit.places import Checkout

_PATIENCE_SECONDS = 5.0


def turn_end(call: Call) -> None:
    call.capture.turn_end(call.event.text, call.event.transcript)
    _close_turn(call)


def turn_failed(call: Call) -> None:
    call.capture.failed_turn(call.event.text)
    _close_turn(call)


def agent_stop(call: Call) -> None:
    call.capture.subagent_stop(call.event.text)
    _start(call, "turn", _PATIENCE_SECONDS)


def end(call: Call) -> None:
    call.capture.session_end(call.event.source)
    _start(call, "session", min(_PATIENCE_SECONDS, hosts.load(call.host).seconds_to_end() / 2))


def catch_up(call: Call) -> None:
    """At a session's start: the digests of those that never said they had ended, and the team's news."""
    if not (call.checkout and call.has_store):
        return
    if ended_sessions.owed_a_digest(call.checkout, call.event.session):
        _start(call, "earlier_sessions", _PATIENCE_SECONDS)
    else:
        call.store.sync_in_background()


def edit_in_worktree(call: Call, worktree: Checkout) -> None:
    """A linked worktree may be removed before any turn ends in it."""
    _start_in(worktree, call, "edit_in_worktree", _PATIENCE_SECONDS)


def _close_turn(call: Call) -> None:
    _start(call, "turn", _PATIENCE_SECONDS)
    if call.event.is_last and call.pid:
        _start(call, "session_once_the_host_exits", 0)


def _start(call: Call, job: str, patience: float) -> None:
    if call.checkout and call.has_store:
        _start_in(call.checkout, call, job, patience)


def _start_in(checkout: Checkout, call: Call, job: str, patience: float) -> None:
    if Repo(checkout).ask("config", "--bool", "commit.gpgsign") == "true":
        patience = 0  # The signer may be waiting for a person.
    arguments = (job, call.event.session, call.event.agent)
    background.start("kcpgit.hooks.end_jobs", *arguments, cwd=checkout.root, patience=patience)
