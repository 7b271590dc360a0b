"""Every answer is JSON, and so is every failure: `{"error": reason}`."""

import json
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from kcpgit.errors import ChangedError, KcpgitError, NotFoundError, explain

_STATUSES = {NotFoundError: 404, ChangedError: 409}


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        # A file name that is not UTF-8 holds surrogates; this writes them as JSON's own escapes.
        return json.dumps(content, ensure_ascii=False).encode("utf-8", "backslashreplace")


def failure(error: Exception) -> Response:
    """Call it while `error` is being handled."""
    if isinstance(error, HTTPException):
        return Json({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, KcpgitError):
        return Json({"error": str(error)}, _STATUSES.get(type(error), 400))
    if isinstance(error, OSError):
        return Json({"error": explain(error)}, 500)
    from kcpgit.crashes import record

    return Json({"error": f"An unexpected {type(error).__name__} occurred; please report it with {record()}."}, 500)
