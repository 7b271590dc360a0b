"""Reading a request's query and body. Bad input raises, and `app.py` turns that into a 4xx with the reason."""

import json
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request

from kcpgit.errors import KcpgitError

MAX_BODY = 4 * 1024 * 1024
"""Room for the largest memory, which JSON's escapes can make three times as long."""

_TEXT_FILTERS = ("project", "category", "agent", "kind", "since", "before", "trust")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_TYPE_NAMES = {str: "text", list: "a list of texts", bool: "true or false"}


@dataclass
class Call:
    """What a route needs of one request."""

    name: str
    """The id or name in the path, if the route has one."""
    query: QueryParams
    body: dict[str, Any]

    def text(self, key: str) -> str:
        return self.query.get(key, "").strip()

    def number(self, key: str, default: int, least: int, most: int) -> int:
        value = self.text(key) or str(default)
        if not (value.isdecimal() and len(value) < 12 and least <= int(value) <= most):
            raise KcpgitError(f"{key} cannot be {value[:40]!r}; give a whole number from {least} to {most}.")
        return int(value)

    def flag(self, key: str) -> bool | None:
        value = self.text(key).lower()
        if value and value not in _TRUTHS:
            raise KcpgitError(f"{key} cannot be {value[:40]!r}; give true or false.")
        return _TRUTHS.get(value)

    def filters(self) -> dict[str, Any]:
        """The query's filters, as `Store.search` takes them."""
        return {key: self.text(key) for key in _TEXT_FILTERS} | {
            "tags": [*self.query.getlist("tags"), *self.query.getlist("tag")],
            "stale": self.text("stale") if self.text("stale") in ("stale", "changed") else self.flag("stale"),
            "superseded": bool(self.flag("superseded")),
        }

    def fields(self, types: dict[str, type], ignored: frozenset[str] = frozenset()) -> dict[str, Any]:
        """The body's fields, each checked against its type. A null counts as not given."""
        if unknown := self.body.keys() - types.keys() - ignored:
            raise KcpgitError(f"There is no field {min(unknown)[:40]!r}; use {', '.join(types)}.")
        return {key: _typed(key, self.body[key], types[key]) for key in types if self.body.get(key) is not None}


async def read_call(request: Request) -> Call:
    return Call(request.path_params.get("name", ""), request.query_params, _parsed(await _limited_body(request)))


async def _limited_body(request: Request) -> bytes:
    """Counted as it arrives, since a chunked body declares no length."""
    body = bytearray()
    declared = int(request.headers.get("content-length", 0))
    if declared <= MAX_BODY:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                break
    if max(declared, len(body)) > MAX_BODY:
        raise HTTPException(413, f"The body is over the limit of {MAX_BODY // 1024**2} MiB; send less.")
    return bytes(body)


def _parsed(data: bytes) -> dict[str, Any]:
    try:
        body = json.loads(data or b"{}")
        json.dumps(body, ensure_ascii=False).encode("utf-8")  # Half of a surrogate pair could not be saved.
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise KcpgitError('The body is not a JSON object in UTF-8; send one such as {"content": "text"}.')
    return body


def _typed(key: str, value: object, wanted: type) -> object:
    if wanted is list and isinstance(value, str):
        return value  # The store reads "a, b" as a list.
    if not isinstance(value, wanted) or (isinstance(value, list) and not all(isinstance(v, str) for v in value)):
        raise KcpgitError(f"{key} has the wrong type; give {_TYPE_NAMES[wanted]}.")
    return value
