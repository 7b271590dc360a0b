"""`python -m kcpgit.hooks.read_rules`: finish reading the rules of a store too large for a hook to wait for."""

import os

from kcpgit import places
from kcpgit.hooks import cache, fail_open

if __name__ == "__main__":
    with fail_open():
        cache.with_every_rule(places.enclosing(os.getcwd()), only_if_cheap=False)
