"""`Store`: the one door to memory/, git/ and search/. Each kind of operation is a layer in a file of its own."""

from kcpgit.store.exchange import Exchange
from kcpgit.store.project_index import ProjectIndex
from kcpgit.store.reviewing import Reviewing
from kcpgit.store.setup import Setup
from kcpgit.store.sharing import Sharing
from kcpgit.store.versions import Versions


class Store(Setup, Versions, Sharing, Reviewing, Exchange, ProjectIndex):
    """A repository's memory. Open one with `Store.open(path)`, or the personal one with `Store.personal()`."""
