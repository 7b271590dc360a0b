"""Reading a request's query and body. Bad input raises, and `app.py` turns that into a 4xx with the reason."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request

from kcpgit.errors import KcpgitError

MAX_BODY = 4 * 1024 * 1024
"""Room for the largest memory, with JSON's escapes or with the version that it was edited from."""

_LARGEST_NUMBER = 10**9
_TEXT_FILTERS = ("project", "category", "agent", "kind", "since", "before", "trust")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_TYPE_NAMES = {str: "text", list: "a list of texts", bool: "true or false", dict: "an object"}


@dataclass
class ApiCall:
    """What a route needs of one request."""

    name: str
    """The id or name in the path, if the route has one."""
    query: QueryParams
    body: dict[str, Any]

    def text(self, key: str) -> str:
        return self.query.get(key, "").strip()

    def number(self, key: str, default: int, least: int = 1, most: int = _LARGEST_NUMBER) -> int:
        value = self.text(key) or str(default)
        is_number = value.isdecimal() and len(value) <= len(str(_LARGEST_NUMBER))
        if not is_number or not least <= int(value) <= most:
            raise KcpgitError(f"{key} cannot be {value[:40]!r}; give a whole number from {least} to {most}.")
        return int(value)

    def flag(self, key: str) -> bool | None:
        value = self.text(key).lower()
        if value and value not in _TRUTHS:
            raise KcpgitError(f"{key} cannot be {value[:40]!r}; give true or false.")
        return _TRUTHS.get(value)

    def filters(self) -> dict[str, Any]:
        """The query's filters, as `Store.search` takes them."""
        filters: dict[str, Any] = {key: self.text(key) for key in _TEXT_FILTERS}
        filters["tags"] = self.query.getlist("tags") + self.query.getlist("tag")
        filters["superseded"] = bool(self.flag("superseded"))
        filters["stale"] = self.text("stale")
        if filters["stale"] not in ("stale", "changed"):
            filters["stale"] = self.flag("stale")
        return filters

    def fields(self, types: dict[str, type], ignored: Collection[str] = ()) -> dict[str, Any]:
        """The body's fields. It may have no others than those in `types` and `ignored`."""
        if unknown := self.body.keys() - types.keys() - set(ignored):
            raise KcpgitError(f"There is no field {min(unknown)[:40]!r}; use {', '.join(types)}.")
        return typed_fields(self.body, types)


async def read_call(request: Request) -> ApiCall:
    body = _parsed(await _limited_body(request))
    return ApiCall(request.path_params.get("name", ""), request.query_params, body)


def typed_fields(given: dict[str, Any], types: dict[str, type]) -> dict[str, Any]:
    """Those of `given` that `types` names, each checked against its type. A null counts as not given."""
    fields = {key: given[key] for key in types if given.get(key) is not None}
    for key, value in fields.items():
        if not _has_type(value, types[key]):
            raise KcpgitError(f"{key} has the wrong type; give {_TYPE_NAMES[types[key]]}.")
    return fields


def _has_type(value: object, wanted: type) -> bool:
    if wanted is not list:
        return isinstance(value, wanted)
    if isinstance(value, list):
        return all(isinstance(entry, str) for entry in value)
    return isinstance(value, str)  # The store reads "a, b" as a list.


async def _limited_body(request: Request) -> bytes:
    too_large = HTTPException(413, f"The body is over the limit of {MAX_BODY // 1024**2} MiB; send less.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():  # A chunked body declares no length.
        body += chunk
        if len(body) > MAX_BODY:
            raise too_large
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
