"""Every list is paged the same way: `limit` and `offset` in, a JSON array out, and the rest in headers."""

from collections.abc import Sequence
from typing import TypeVar
from urllib.parse import urlencode

from starlette.responses import Response

from kcpgit.web.inputs import ApiCall
from kcpgit.web.replies import JsonReply

T = TypeVar("T")

_MAX_LIMIT = 1000


class Paging:
    def __init__(self, call: ApiCall, default_limit: int = 50) -> None:
        self._call = call
        self.offset = call.number("offset", 0, least=0)
        self.limit = min(call.number("limit", default_limit), _MAX_LIMIT)

    @property
    def needed(self) -> int:
        """How many items to fetch from the start: one beyond this page shows that another follows."""
        return self.offset + self.limit + 1

    def cut(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.offset : self.offset + self.limit]

    def reply(self, items: Sequence[object], known: int, *, exact: bool = False) -> Response:
        """`known` is how many the whole list has at least, or with `exact`, how many it has."""
        has_next = known >= self.needed
        headers = {}
        if exact or not has_next:
            headers["X-Total-Count"] = str(known)
        if has_next:
            headers["Link"] = f'<?{self._next_query()}>; rel="next"'
        return JsonReply(items, headers=headers)

    def _next_query(self) -> str:
        kept = [(key, value) for key, value in self._call.query.multi_items() if key not in ("offset", "token")]
        return urlencode([*kept, ("offset", self.offset + self.limit)])
