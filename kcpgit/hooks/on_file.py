"""Around the file tools: a guard before a write; the log, a syntax check and the file's memories after it."""

import os

from kcpgit.hooks import compiled, fail_open
from kcpgit.hooks.call import Call
from kcpgit.places import STORE


def before_file(call: Call) -> None:
    if call.event.new is None and not call.event.patch:
        return
    from kcpgit.guard import decide_write

    for path in _paths(call):
        call.enforce(
            decide_write(path, _text_after(call, path), call.checkout, call.rules), f"{call.event.tool} {path}"
        )
        if call.reply.decision:
            return


def after_file(call: Call) -> None:
    event = call.event
    if event.patch:
        call.capture.patch(event.patch, event.tool)
    elif event.new is not None:
        call.capture.file_change(event.path, event.old, event.new, event.tool)
    else:
        call.capture.tool(event.tool, event.path)
    for path in _paths(call):
        if event.patch or event.new is not None:
            with fail_open():
                _check(call, path)
        name = _in_checkout(call, path)
        if name and call.has_store and call.cues.may_be_cited(name):
            call.recall(call.store.covering(name), f"About {name}")


def after_tool(call: Call) -> None:
    call.capture.tool(call.event.tool)


def _paths(call: Call) -> list[str]:
    names = [call.event.path]
    if call.event.patch:
        from kcpgit.history.changes import split_patch

        names = list(split_patch(call.event.patch))
    return [os.path.realpath(os.path.join(call.cwd, name)) for name in names if name]


def _in_checkout(call: Call, path: str) -> str:
    inside = os.path.join(call.checkout.root, "") if call.checkout else ""
    return path.removeprefix(inside).replace(os.sep, "/") if inside and path.startswith(inside) else ""


def _text_after(call: Call, path: str) -> str | None:
    """The whole file after this write, if that can be told."""
    from kcpgit.guard.edits import text_of

    old, new = call.event.old, call.event.new
    if not old or new is None:
        return new
    text = text_of(path).replace("\r\n", "\n")
    return text.replace(old, new) if old in text else None


def _check(call: Call, path: str) -> None:
    from kcpgit.hooks.syntax_check import after_write

    if problem := after_write(path, call.checkout):
        call.tell(f"kcpgit: {problem}")
    if _in_checkout(call, path).startswith(f"{STORE}/"):
        compiled.discard(call.checkout, "cues")
