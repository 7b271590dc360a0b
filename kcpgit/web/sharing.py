"""Routes for what git knows and does: versions, restore, sync and export."""

from dataclasses import asdict
from typing import Any

from starlette.responses import Response

from kcpgit.memory.dates import now
from kcpgit.store import Store
from kcpgit.web.inputs import Call
from kcpgit.web.memories import as_json
from kcpgit.web.paging import Page
from kcpgit.web.replies import Json


def versions(store: Store, call: Call) -> Response:
    """The commits that changed a memory, newest first, each with its diff."""
    page = Page.asked(call, default=10)
    entries = store.versions(call.name, page.needed)
    shown = []
    for entry in page.cut(entries):
        actions = [change["action"] for change in entry.changes]
        shown.append(asdict(entry) | {"action": actions[0] if len(actions) == 1 else "moved"})
    return page.reply(shown, len(entries))


def restore(store: Store, call: Call) -> dict[str, Any]:
    return as_json(store.restore(call.name, call.fields({"at": str}).get("at")))


def sync(store: Store, call: Call) -> dict[str, Any]:
    report = store.sync()
    return report.to_json() | {"lines": report.lines()}


def export(store: Store, call: Call) -> Response:
    name = f"kcpgit-export-{now()[:10]}.json"
    document = store.export(call.text("project") or None)
    return Json(document, headers={"Content-Disposition": f'attachment; filename="{name}"'})
