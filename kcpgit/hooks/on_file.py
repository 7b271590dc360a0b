"""Around the file tools: a guard before a write; the log, a syntax check and the file's memories after it.

Most calls are decided from the cache alone. Each heavier step is imported only when the cache says that it may matter.
"""

import os

from kcpgit.hooks import fail_open
from kcpgit.hooks.call import Call
from kcpgit.places import STORE, enclosing, os_path
from kcpgit.shell.prefilter import flatten


def before_file(call: Call) -> None:
    if not _is_write(call):
        return
    for path in _paths(call):
        is_guarded = any(trigger in flatten(path) for trigger in call.cached.path_triggers)
        if is_guarded:
            call.look_for_new_rules(only_if_cheap=False)
        makes_a_folder = not os.path.isdir(os.path.dirname(path))
        if is_guarded or makes_a_folder:
            from kcpgit.hooks import guarding

            guarding.write(call, path)
        if call.reply.decision:
            return


def after_file(call: Call) -> None:
    _log(call)
    if _is_write(call):
        call.session.check_made_folders()
    for path in _paths(call):
        if _is_write(call):
            with fail_open():
                _after_write(call, path)
        name = _name_in_checkout(call, path)
        if name and call.has_store and call.triggers.may_be_cited(name):
            call.recall(call.store.covering(name), f"About {name}", why="file", about=name)
        if name and call.has_store and _is_write(call):
            from kcpgit.hooks import precedents

            with fail_open():
                precedents.about_edit(call, name)


def after_tool(call: Call) -> None:
    call.capture.tool(call.event.tool)


def _is_write(call: Call) -> bool:
    return call.event.new is not None or bool(call.event.patch)


def _paths(call: Call) -> list[str]:
    names = [call.event.path]
    if call.event.patch:
        from kcpgit.history.changes import split_patch

        names = list(split_patch(call.event.patch))
    return [os.path.realpath(os.path.join(call.cwd, os_path(name))) for name in names if name]


def _name_in_checkout(call: Call, path: str) -> str:
    """The path from the checkout's root, with forward slashes; "" for a file outside it."""
    if call.checkout is None or not path.startswith(call.checkout.root + os.sep):
        return ""
    return path.removeprefix(call.checkout.root + os.sep).replace(os.sep, "/")


def _log(call: Call) -> None:
    event = call.event
    if event.patch:
        call.capture.patch(event.patch, event.tool)
    elif event.new is not None:
        call.capture.file_change(event.path, event.old, event.new, event.tool)
    else:
        call.capture.tool(event.tool, event.path)


def _after_write(call: Call, path: str) -> None:
    from kcpgit.hooks import syntax_check

    if STORE in path.split(os.sep):
        call.look_for_new_rules(only_if_cheap=False)
        with fail_open():
            _keep_if_in_worktree(call, path)
    if problem := syntax_check.after_write(path, _name_in_checkout(call, path) or path, call.search_path):
        call.tell(f"kcpgit: {problem}")


def _keep_if_in_worktree(call: Call, path: str) -> None:
    holder = enclosing(os.path.dirname(path))
    if holder and call.checkout and holder.git_dir != holder.common_dir == call.checkout.common_dir:
        from kcpgit.hooks import on_end

        on_end.edit_in_worktree(call, holder)
