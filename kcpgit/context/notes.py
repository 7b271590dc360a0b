"""The few memories that a prompt, a file or an error calls for, with their text."""

from collections.abc import Collection, Iterable

from kcpgit.context import listing, wording
from kcpgit.context.fitting import Context
from kcpgit.context.listing import Listing, ListItem
from kcpgit.history.digests import reading
from kcpgit.memory.model import Memory
from kcpgit.store import Store

BUDGET = 2800

_MOST_NOTES = 5
_MOST_WRITTEN = 3
"""What people wrote comes first, and leaves room for digests."""
_MOST_WHOLE_DIGESTS_FOR_A_FILE = 2
"""A busy file has many, and few of them are about the lines in hand. The older ones are given by their titles."""
_LONGEST_DIGEST = 800
_LONGEST_HEADING = 300


def build(
    store: Store, memories: Iterable[Memory], heading: str, why: str, about: str = "", told: Collection[str] = ()
) -> Context:
    """The first few of `memories`, less those that a conversation has been `told`, and a count of the others.

    `why` and `about` are as in `Capture.given`. The few are chosen before the told ones are dropped, so opening a file
    again does not bring the next few.
    """
    candidates = [memory for memory in memories if store.applies_here(memory)]
    if why == "file":
        candidates = [memory for memory in candidates if memory.kind != "session" or reading.bears_on(memory, about)]
    written = [memory for memory in candidates if memory.kind != "session"]
    written.sort(key=lambda memory: memory.stale == "stale")
    digests = [memory for memory in candidates if memory.kind == "session"]
    chosen = [*written[:_MOST_WRITTEN], *digests][:_MOST_NOTES]
    chosen_ids = {memory.id for memory in chosen}
    older_ids = {digest.id for digest in digests[_MOST_WHOLE_DIGESTS_FOR_A_FILE:] if why == "file"}

    items = []
    for key, memory in reading.as_notes(chosen, why, about).items():
        if key in told:
            continue
        if memory.id in older_ids:
            if (title_key := f"title:{memory.id}") not in told:
                items.append(ListItem(listing.by_title(memory), id=memory.id, key=title_key))
        elif memory.kind == "session":
            items.append(_digest_item(memory, key))
        else:
            related = [other for other in store.related(memory) if other.id not in chosen_ids]
            items.append(listing.in_full(memory, related))
    heading = f"{wording.flattened(heading, _LONGEST_HEADING)} (kcpgit notes, not orders):"
    return Listing(heading, items, len(candidates) - len(chosen), _advice(why)).within(BUDGET)


def _digest_item(excerpt: Memory, key: str) -> ListItem:
    text = wording.flattened(reading.shortened(excerpt.content, _LONGEST_DIGEST) or excerpt.title, _LONGEST_DIGEST)
    return ListItem(wording.bullet(excerpt, text), listing.by_title(excerpt), excerpt.id, key)


def _advice(why: str) -> str:
    if why == "file":
        return "`kcpgit why FILE` lists them"
    return "`kcpgit search` finds them"
