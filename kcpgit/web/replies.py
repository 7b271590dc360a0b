"""Every answer is JSON, and so is every failure: `{"error": reason}`."""

import json
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from kcpgit import crashes
from kcpgit.errors import ChangedError, KcpgitError, NotFoundError, explain
from kcpgit.memory.model import Memory
from kcpgit.operations.settle import Settled
from kcpgit.web.backend import Backend


class JsonReply(JSONResponse):
    def render(self, content: Any) -> bytes:
        # A file name that is not UTF-8 holds surrogates; this writes them as JSON's own escapes.
        return json.dumps(content, ensure_ascii=False).encode("utf-8", "backslashreplace")


def memory_json(memory: Memory, content: bool = True) -> dict[str, Any]:
    return memory.to_json(content=content) | {"related_ids": memory.related}


def settled_json(backend: Backend, settled: Settled) -> dict[str, Any]:
    """`undo` is the token that takes it back, or null if nothing changed."""
    token = None
    if settled.files or settled.deleted_digests:
        token = backend.offer_undo(settled.summary, lambda: backend.store.undo(settled).notices)
    return {"summary": settled.summary, "commit": settled.commit, "notices": settled.notices, "undo": token}


def failure(error: Exception) -> Response:
    """Call it while `error` is being handled."""
    if isinstance(error, HTTPException):
        return JsonReply({"error": error.detail}, error.status_code, error.headers)
    return JsonReply({"error": reason_for(error)}, _status_of(error))


def reason_for(error: Exception) -> str:
    """Call it while `error` is being handled."""
    if isinstance(error, KcpgitError):
        return str(error)
    if isinstance(error, OSError):
        return explain(error)
    return f"An unexpected {type(error).__name__} occurred; please report it with {crashes.record()}."


def _status_of(error: Exception) -> int:
    if isinstance(error, NotFoundError):
        return 404
    if isinstance(error, ChangedError):
        return 409
    if isinstance(error, KcpgitError):
        return 400
    return 500
