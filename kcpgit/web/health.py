"""The route that the page polls, to learn that something has changed."""

import hashlib
from pathlib import Path
from typing import Any

from kcpgit import __version__, settings
from kcpgit.cache import stamp_of
from kcpgit.history import event_log
from kcpgit.store import Store
from kcpgit.web.inputs import Call


def health(store: Store, call: Call) -> dict[str, Any]:
    """`revision` changes with any memory, commit, fetch, push or setting; `activity` with each logged event."""
    checkout = store.checkout
    assert checkout is not None
    branch_tips = Path(checkout.common_dir).glob(f"refs/remotes/*/{checkout.branch or 'HEAD'}")
    watched = [Path(checkout.git_dir, name) for name in ("HEAD", "logs/HEAD", "FETCH_HEAD")]
    watched += [*branch_tips, *map(Path, settings.sources(checkout))]
    return {
        "status": "ok",
        "version": __version__,
        "name": store.root.name,
        "branch": checkout.branch,
        "revision": _digest([store.revision(), [stamp_of(path) for path in watched]]),
        "activity": _digest(stamp_of(Path(event_log.folder(checkout), event_log.LOG))),
    }


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
