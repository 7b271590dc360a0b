"""`python -m kcpgit.hooks.last_turn SESSION`: finish a session whose host is about to exit without saying so.

It waits a few seconds at most. If the host is still there then, the next session writes the digest.
"""

import os
import sys
import time

from kcpgit import places
from kcpgit.history import ended_sessions
from kcpgit.hooks import fail_open
from kcpgit.hooks.on_end import finish
from kcpgit.store import Store

_PATIENCE_SECONDS = 10


def main(session: str) -> None:
    checkout = places.enclosing(os.getcwd())
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while checkout and time.monotonic() < deadline:
        if session in ended_sessions.sessions(checkout):
            finish(Store(checkout), checkout, session)
            return
        time.sleep(0.2)


if __name__ == "__main__":
    with fail_open():
        main(sys.argv[1])
