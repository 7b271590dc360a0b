"""The folders that a client says it works in, and which checkout those mean."""

import os
from collections.abc import Sequence
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import types

from kcpgit import places, settings
from kcpgit.places import Checkout


def folders_in(answer: object) -> list[str]:
    """The local folders in a client's answer to `roots/list`."""
    if not isinstance(answer, types.ListRootsResult):
        return []
    addresses = [urlsplit(str(root.uri)) for root in answer.roots]
    paths = [url2pathname(address.path) for address in addresses if address.netloc in ("", "localhost")]
    return [os.path.realpath(path) for path in map(places.os_path, paths) if os.path.isdir(path)]


def choose(folders: Sequence[str], home: Checkout | None) -> Checkout | None:
    """The checkout to serve. `home` is the one that the server was started for.

    A root in another worktree of that repository is where the agent has moved to. Otherwise a checkout with a store
    goes before one without.
    """
    checkouts = list(filter(None, map(places.enclosing, folders)))
    if home is None:
        candidates = checkouts
    elif worktrees := [checkout for checkout in checkouts if checkout.common_dir == home.common_dir]:
        return worktrees[0]
    elif any(places.is_within(home.root, folder) for folder in folders):
        candidates = [home, *checkouts]
    else:
        candidates = [*checkouts, home]
    with_store = [checkout for checkout in candidates if checkout.has_store or settings.load(checkout)["links"]]
    return next(iter(with_store or candidates), None)
