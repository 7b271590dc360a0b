"""Everything that a handler works with. What is costly is loaded when it is first asked for."""

import os

from kcpgit import hosts, places
from kcpgit.errors import KcpgitError
from kcpgit.hooks import cache
from kcpgit.hooks.session import Session
from kcpgit.hosts.event import Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kcpgit.context.fitting import Context
    from kcpgit.history.capture import Capture
    from kcpgit.memory.model import Memory
    from kcpgit.settings import Settings
    from kcpgit.store import Store


class Call:
    """One event from a host, and the reply that its handler builds up."""

    def __init__(self, host: str, event: Event, options: dict[str, str]) -> None:
        """`options` are those of `kcpgit hook`."""
        self.host = host
        self.event = event
        self.options = options
        self.cwd = os.path.abspath(event.cwd or ".")
        self.checkout = _locate(self.cwd)
        self.session = Session(self.checkout, event.session, event.agent_id)
        self.search_path = os.environ.get("PATH", "")
        """The PATH as the host gave it, with any folders of the checkout."""
        self.reply = Reply()
        self.notes: list[str] = []
        """Texts for the model."""
        self.is_echo = False
        """Whether another installation's hook has this event too. Then only the guards run."""
        self._cached: cache.CommandCache | None = None
        self._store: Store | None = None

    @property
    def has_store(self) -> bool:
        """Its own, or a linked one."""
        if self.checkout is None:
            return False
        if self.checkout.has_store or self._capture_settings()["links"]:
            return True
        return cache.default_branch_has_store(self.checkout)

    @property
    def pid(self) -> int | None:
        """The host's process."""
        given = self.options.get("--pid", "")
        return int(given) if given.isdecimal() else None

    @property
    def cached(self) -> cache.CommandCache:
        if self._cached is None:
            self._cached = cache.commands(self.checkout)
        return self._cached

    @property
    def triggers(self) -> cache.MemoryTriggers:
        return cache.triggers(self.checkout, self.cached)

    def look_for_new_rules(self, *, only_if_cheap: bool) -> None:
        self._cached = cache.with_every_rule(self.checkout, only_if_cheap=only_if_cheap)

    @property
    def store(self) -> "Store":
        if self._store is None:
            from kcpgit.store import Store

            self._store = Store(self.checkout, wait=False, max_age=float("inf"))  # One look serves a whole call.
        return self._store

    @property
    def capture(self) -> "Capture":
        from kcpgit.history.capture import Capture

        event = self.event
        origin = {"session": event.session, "agent": event.agent, "agent_id": event.agent_id}
        return Capture(self.checkout, self._capture_settings(), host=self.host, cwd=self.cwd, **origin)

    def _capture_settings(self) -> "Settings | dict[str, object]":
        """A tool call has the cache at hand. Any other event would have to build it for nothing else."""
        if self.event.kind.startswith(("before_", "after_")):
            return self.cached.switches
        from kcpgit import settings

        return settings.load(self.checkout)

    def is_wanted(self) -> bool:
        """A hook in the user's own settings passes a file that lists the repositories to serve."""
        only_in = self.options.get("--only-in")
        return not only_in or hosts.is_listed(only_in, self.checkout, for_hooks=True)

    def check_for_echo(self) -> None:
        """Find out whether another installation's hook serves this session."""
        if scope := self.options.get("--scope"):
            self.is_echo = not self.session.is_served_by(scope)

    def tell(self, text: str) -> None:
        if text:
            self.notes.append(text)

    def tell_once(self, key: str, text: str) -> None:
        if text and key not in self.session.shown:
            self.session.mark_shown([key])
            self.tell(text)

    def recall(self, memories: "Iterable[Memory]", heading: str, why: str, about: str = "") -> None:
        """Show those of `memories` that this conversation has not seen. `why` and `about` are as in `Capture.given`."""
        from kcpgit.context import notes

        self.give(notes.build(self.store, memories, heading, why, about, self.session.shown), why, about)

    def give(self, context: "Context", why: str, about: str = "") -> None:
        """Tell memories, log that, and remember which of them this conversation has had in full."""
        self.tell(context.text)
        self.session.mark_shown(list(context.told))
        self.capture.given(list(context.ids), why, about)


def _locate(cwd: str) -> places.Checkout | None:
    """A KCPGIT_STORE that names no store must not turn the guards off."""
    try:
        return places.locate(cwd)
    except KcpgitError:
        return places.enclosing(cwd)
