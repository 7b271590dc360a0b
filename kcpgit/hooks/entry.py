"""One hook call: a payload on stdin, a reply on stdout, and exit 0 whatever the payload.

This runs twice for every shell command. Its everyday path loads only the modules that tests/hooks/test_lean.py lists.
"""

import os
import sys

from kcpgit import hosts, lean_json
from kcpgit.hooks import fail_open
from kcpgit.hooks.call import Call
from kcpgit.hosts.event import CONTEXT_CAP, PROBE, Reply
from kcpgit.places import NO_LAZY_FETCH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from kcpgit.places import Checkout

# Each kind of event is handled by the function of that name in this module of the package.
_HANDLERS = {
    **dict.fromkeys(("before_shell", "after_shell"), "on_shell"),
    **dict.fromkeys(("before_file", "after_file", "after_tool"), "on_file"),
    **dict.fromkeys(("start", "agent_start", "compacted"), "on_start"),
    "before_mcp": "on_mcp",
    "prompt": "on_prompt",
    **dict.fromkeys(("turn_end", "turn_failed", "agent_stop", "end"), "on_end"),
}
_GUARDED = ("before_shell", "before_file")


def main(argv: list[str]) -> "NoReturn":
    """`argv` is HOST, then options with their values. Exits without Python's clean-up, which costs a millisecond."""
    if not argv or argv[0] not in hosts.NAMES:
        sys.exit(f"kcpgit: the hook needs a host; name one of {', '.join(hosts.NAMES)}.")
    with fail_open():
        options = dict(zip(argv[1::2], argv[2::2], strict=False))
        reply = answer(argv[0], sys.stdin.buffer.read(), options)
        sys.stdout.buffer.write(reply.encode("ascii"))
        sys.stdout.buffer.flush()
    os._exit(0)


def answer(host_name: str, data: bytes, options: dict[str, str]) -> str:
    """The text for the host. The options are those of `kcpgit hook`."""
    host = hosts.load(host_name)
    hook = host.hook()
    payload = lean_json.loads(data.decode("utf-8", "replace"))
    if not (payload and isinstance(payload, dict)):
        return ""
    if PROBE in payload:
        __import__("kcpgit.context.start")  # It fails if the environment lacks a library.
        return PROBE
    event = hook.read(payload)
    if event is None:
        return ""
    call = Call(host_name, event, options)
    if not call.is_wanted():
        return ""
    os.environ[NO_LAZY_FETCH] = "1"  # No hook waits for the network.
    host.note_firing(call.checkout, event.name)
    call.check_for_echo()
    if call.is_echo and event.kind not in _GUARDED:
        return ""
    if call.checkout:
        _keep_out_code_of(call.checkout)
    for missed in event.missed:
        if call.session.claim(missed.call_id, str(os.getpid())):
            _handle(Call(host_name, missed, options))
    if not _claim(call):
        return ""
    return hook.write(event, _handle(call))


def _claim(call: Call) -> bool:
    """Whether this hook is the one to handle a call that the host may report twice."""
    if not call.event.call_id:
        return True
    if call.pid:
        _leave_process_group()
    return call.session.claim(call.event.call_id, "its own hook")


def _leave_process_group() -> None:
    """A host that may report a call twice kills this hook when the turn ends, which could be just after its claim."""
    try:
        os.setsid()
    except (AttributeError, OSError):  # Windows has no such call, and a group's leader cannot leave.
        return


def _keep_out_code_of(checkout: "Checkout") -> None:
    """What lies in a checkout may have come through git, so no program or module is looked for there."""
    roots = {checkout.root, checkout.common_dir.removesuffix(os.sep + ".git")}  # A worktree's, and the main one's.
    roots.discard(os.path.expanduser("~"))  # A home that is kept in git still holds the user's own programs.
    inside = tuple(root + os.sep for root in roots)

    def is_outside(folder: str) -> bool:
        return os.path.isabs(folder) and not (os.path.realpath(folder) + os.sep).startswith(inside)

    os.environ["PATH"] = os.pathsep.join(filter(is_outside, os.environ.get("PATH", os.defpath).split(os.pathsep)))
    if os.name == "nt":
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    if not sys.flags.ignore_environment:  # PYTHONPATH has been read. Our own environment may be in the checkout too.
        sys.path[:] = [folder for folder in sys.path if folder.startswith(sys.prefix) or is_outside(folder)]


def _handle(call: Call) -> Reply:
    event = call.event
    reply = call.reply
    with fail_open():
        handler = __import__(f"{__package__}.{_HANDLERS[event.kind]}", fromlist=[event.kind])
        getattr(handler, event.kind)(call)
    if reply.decision or call.is_echo:
        return reply
    if not event.can_tell:
        call.session.postpone(call.notes)
        return reply
    if notes := [*call.notes, *call.session.take_postponed()]:
        reply.context = _within_cap(notes)
        with fail_open():
            call.capture.injected(reply.context, event.kind)
    return reply


def _within_cap(notes: list[str]) -> str:
    """Hosts count in UTF-16 units of two bytes, as JavaScript does."""
    text = "\n\n".join(dict.fromkeys(notes))
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * CONTEXT_CAP:
        return text
    return units[: 2 * (CONTEXT_CAP - 1)].decode("utf-16-le", "ignore") + "…"
