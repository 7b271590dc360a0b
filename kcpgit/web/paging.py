"""Every list is paged the same way: `limit` and `offset` in, a JSON array out, and the rest in headers."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar
from urllib.parse import urlencode

from starlette.responses import Response

from kcpgit.web.inputs import Call
from kcpgit.web.replies import Json

T = TypeVar("T")

DEFAULT_LIMIT = 50
MAX_LIMIT = 1000
_MAX_OFFSET = 10**9


class Page(NamedTuple):
    call: Call
    offset: int
    limit: int

    @classmethod
    def asked(cls, call: Call, default: int = DEFAULT_LIMIT) -> "Page":
        limit = min(call.number("limit", default, 1, _MAX_OFFSET), MAX_LIMIT)
        return cls(call, call.number("offset", 0, 0, _MAX_OFFSET), limit)

    @property
    def needed(self) -> int:
        """How many items to fetch from the start: one beyond this page shows that another follows."""
        return self.offset + self.limit + 1

    def cut(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.offset : self.offset + self.limit]

    def reply(self, items: Sequence[object], known: int, *, exact: bool = False) -> Response:
        """`known` is how many the whole list has at least, or with `exact`, how many it has."""
        headers = {"X-Total-Count": str(known)} if exact or known < self.needed else {}
        if known >= self.needed:
            kept = [pair for pair in self.call.query.multi_items() if pair[0] not in ("offset", "token")]
            headers["Link"] = f'<?{urlencode([*kept, ("offset", self.offset + self.limit)])}>; rel="next"'
        return Json(items, headers=headers)
