"""Running a sync in a process that dies at a chosen step, with no chance to clean up."""

import os
import sys
import traceback

from kcpgit import Store

_KILLED = 9
_CHANGES_FILES = ("os.rename", "os.remove", "os.link")
_CHANGES_GIT = {"fast-import", "update-ref", "fetch", "push"}


def sync_killed_at(root, step):
    """Die just before the `step`th change to a file, a ref or the remote. Returns False if the sync had fewer."""
    child = os.fork()
    if child == 0:
        try:
            sys.addaudithook(_countdown(step))
            Store.open(root).sync()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, _KILLED)
    return code == _KILLED


def _countdown(steps):
    def hook(event, arguments):
        nonlocal steps
        is_scratch = event == "os.remove" and arguments[1] not in (None, -1)  # As `rmtree` calls it.
        changes_a_file = event in _CHANGES_FILES and not is_scratch
        if changes_a_file or (event == "subprocess.Popen" and _CHANGES_GIT.intersection(arguments[1])):
            steps -= 1
            if steps == 0:
                os._exit(_KILLED)

    return hook
