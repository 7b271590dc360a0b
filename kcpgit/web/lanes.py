"""Sharing a store between requests."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from kcpgit.store import Store

T = TypeVar("T")


class Lane:
    """A `Store` with a thread of its own, since a store is not thread-safe.

    Jobs in one lane take turns; a slow job never holds up another lane.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._thread = ThreadPoolExecutor(max_workers=1)

    async def run(self, job: Callable[[Store], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(job, self._store))
