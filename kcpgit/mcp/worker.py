"""The thread on which tools run, so that the server goes on reading messages meanwhile."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

from kcpgit import crashes
from kcpgit.errors import KcpgitError, explain
from kcpgit.mcp.arguments import Json
from kcpgit.mcp.toolbox import Tool
from kcpgit.places import Checkout

if TYPE_CHECKING:
    from kcpgit.store import Store

_SECONDS_BEHIND_HAND_EDITS = 0.5
_MOST_OPEN_STORES = 3


class ToolAnswer(NamedTuple):
    text: str
    is_error: bool = False


class Worker:
    """It keeps the stores of the last few checkouts open. Once it is cancelled, it is not used again."""

    def __init__(self, *, personal: bool) -> None:
        self._personal = personal
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._cancelled = threading.Event()
        self._stores: dict[str | None, Store] = {}

    def call(self, tool: Tool, arguments: Json, checkout: Checkout | None) -> Future[ToolAnswer]:
        return self._thread.submit(self._call, tool, arguments, checkout)

    def start_sync(self, checkout: Checkout | None) -> None:
        """This also opens the store, before a call needs it."""
        self._thread.submit(lambda: self._store(checkout).sync_in_background())

    def cancel(self) -> None:
        """A sync stops talking to its remote. Any other call runs to its end, so that no write is cut short."""
        self._cancelled.set()
        self._thread.shutdown(wait=False, cancel_futures=True)

    def join(self) -> None:
        self._thread.shutdown()

    def _call(self, tool: Tool, arguments: Json, checkout: Checkout | None) -> ToolAnswer:
        try:
            return ToolAnswer(tool.run(self._store(checkout), arguments))
        except KcpgitError as error:
            message = str(error)
        except OSError as error:
            message = explain(error)
        except Exception as error:
            message = f"An unexpected {type(error).__name__} stopped {tool.name}; it is logged in {crashes.record()}."
        finally:
            if self._cancelled.is_set():
                self._stores.clear()
        return ToolAnswer(message, is_error=True)

    def _store(self, checkout: Checkout | None) -> "Store":
        root = checkout.root if checkout else None
        store = self._stores.pop(root, None) or self._open(checkout)
        self._stores[root] = store
        if len(self._stores) > _MOST_OPEN_STORES:
            least_recently_used = next(iter(self._stores))
            del self._stores[least_recently_used]
        return store

    def _open(self, checkout: Checkout | None) -> "Store":
        from kcpgit.store import Store

        if self._personal:
            return Store.personal(max_age=_SECONDS_BEHIND_HAND_EDITS, cancelled=self._cancelled)
        return Store(checkout, max_age=_SECONDS_BEHIND_HAND_EDITS, cancelled=self._cancelled)
