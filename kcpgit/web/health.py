"""The route that the page polls, to learn that something has changed."""

import hashlib
from pathlib import Path
from typing import Any

from kcpgit import __version__, files, settings
from kcpgit.activity import events
from kcpgit.store import Store
from kcpgit.web.inputs import Call


def health(store: Store, call: Call) -> dict[str, Any]:
    """`revision` changes with any memory, commit, fetch, push or setting; `activity` with each logged event."""
    place = store.place
    assert place is not None
    branch_tips = Path(place.common_dir).glob(f"refs/remotes/*/{place.branch or 'HEAD'}")
    watched = [Path(place.git_dir, name) for name in ("HEAD", "logs/HEAD", "FETCH_HEAD")]
    watched += [*branch_tips, *map(Path, settings.sources(place))]
    return {
        "status": "ok",
        "version": __version__,
        "name": store.root.name,
        "branch": place.branch,
        "revision": _digest([store.revision(), [files.stamp(path) for path in watched]]),
        "activity": _digest(files.stamp(Path(events.folder(place), events.LOG))),
    }


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
