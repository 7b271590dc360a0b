"""The route that the page polls, to learn that something has changed."""

import hashlib
import os
from typing import Any

from kcpgit import __version__, settings
from kcpgit.cache import stamp_of
from kcpgit.git.trust import ref_files
from kcpgit.history import event_log
from kcpgit.sync import last_sync
from kcpgit.web.backend import Backend
from kcpgit.web.inputs import ApiCall


def health(backend: Backend, call: ApiCall) -> dict[str, Any]:
    """`revision` changes with any memory, commit, sync or setting; `activity` with each logged event."""
    store = backend.store
    checkout = backend.checkout
    stamps = [stamp_of(path) for path in [*ref_files(checkout), *settings.sources(checkout)]]
    return {
        "status": "ok",
        "version": __version__,
        "name": store.root.name,
        "branch": checkout.branch,
        "revision": _short_hash([store.revision(), stamps, last_sync.load(checkout), backend.last_sync]),
        "activity": _short_hash(stamp_of(os.path.join(event_log.folder(checkout), event_log.LOG))),
    }


def _short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
