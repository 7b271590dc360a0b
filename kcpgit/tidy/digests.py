"""Old digests, on their own ref or in the store's `sessions/` folder."""

import itertools

from kcpgit.history.given import MemoryUse
from kcpgit.memory import losses
from kcpgit.memory.model import Memory
from kcpgit.memory.settlements import Settlement
from kcpgit.places import STORE
from kcpgit.search.catalog import Catalog
from kcpgit.tidy.concerns import Action, Concern, ConcernKind, Verb

FOLDER = f"{STORE}/sessions"


def older_than(catalog: Catalog, date: str, uses: dict[str, MemoryUse]) -> list[Memory]:
    """A digest stays if it is pinned, guards something, is linked to, or helped a later session."""
    ids, created = catalog.column("id"), catalog.column("created")
    linked = set(itertools.chain(*catalog.column("related"), *catalog.column("supersedes")))
    helpful = {id for id, use in uses.items() if use.sessions_it_bore_on}
    needed = linked | helpful
    old = [number for number in sorted(catalog.digests) if created[number] < date and ids[number] not in needed]
    return [digest for digest in map(catalog.memory, old) if not losses.lost_with(digest)]


def concern(old: list[Memory], day: str) -> Concern | None:
    """Keeping them holds until those of another year are old too."""
    if not old:
        return None
    newest = max(digest.created for digest in old)
    return Concern(
        ConcernKind.DIGESTS,
        f"Digests from before {day} that nothing links to: {len(old):,}.",
        [Action(Verb.PRUNE, (day,), "Delete them"), Action(Verb.KEEP, (FOLDER,), "Keep them")],
        ids=[digest.id for digest in old],
        path=FOLDER,
        settlement=Settlement((FOLDER,), {"digests up to": newest[:4]}),
    )
