"""Where the store stands with its remote, sync, and export."""

from dataclasses import asdict
from typing import Any

from starlette.responses import Response

from kcpgit.memory.dates import now
from kcpgit.sync import last_sync
from kcpgit.web.backend import Backend, SyncAttempt
from kcpgit.web.inputs import ApiCall
from kcpgit.web.replies import JsonReply, reason_for


def status(backend: Backend, call: ApiCall) -> dict[str, Any]:
    """As `kcpgit status --json`. `sync` is the viewer's last attempt, unless another has succeeded since."""
    found = backend.slow_store.status()
    attempt = backend.last_sync
    if attempt and (attempt.is_running or attempt.last_success == found["last_sync"]):
        return found | {"sync": asdict(attempt)}
    return found | {"sync": None}


def sync(backend: Backend, call: ApiCall) -> dict[str, Any]:
    attempt = backend.last_sync = SyncAttempt(is_running=True)
    try:
        report = backend.slow_store.sync()
        attempt.report = report.to_json() | {"lines": report.lines()}
        return attempt.report
    except Exception as error:
        attempt.error = reason_for(error)
        raise
    finally:
        attempt.last_success = last_sync.load(backend.checkout).at
        attempt.is_running = False


def export(backend: Backend, call: ApiCall) -> Response:
    name = f"kcpgit-export-{now()[:10]}.json"
    document = backend.slow_store.export(call.text("project") or None)
    return JsonReply(document, headers={"Content-Disposition": f'attachment; filename="{name}"'})
