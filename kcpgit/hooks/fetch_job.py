"""`python -m kcpgit.hooks.fetch_job`: the background fetch that a session's start sets off."""

import os

from kcpgit import places
from kcpgit.hooks import fail_open
from kcpgit.operations import sync
from kcpgit.operations.workspace import Options, Workspace

if __name__ == "__main__":
    with fail_open():
        sync.fetch(Workspace(places.enclosing(os.getcwd()), Options()))
