"""A brief map of what else is known. A few memories are listed, and more are summed up."""

from collections.abc import Collection

from kcpgit.context import listing, wording
from kcpgit.context.fitting import Context
from kcpgit.context.listing import Listing, ListItem
from kcpgit.search.overview import Overview
from kcpgit.store import Store

_MOST_CATEGORIES = 4
_MOST_SUBJECTS = 15
_MOST_FOLDERS = 6
_LONGEST_NAME = 50


class MapSection:
    def __init__(self, store: Store, leaving_out: Collection[str]) -> None:
        overviews = store.overview(leaving_out)
        digests = store.count(kind="session")
        self._size = sum(overview.size for overview in overviews.values())
        items = [item for label, overview in overviews.items() for item in _overview_items(overview, _noun(label))]
        if not store.is_indexed():  # In a large store's fresh clone, the counts would be far too low.
            items = [listing.plain("More memories, which are still being indexed")]
        elif digests > 1:
            items.append(listing.plain(f"{digests:,} digests of earlier sessions"))
        self._listing = Listing("## Also known; ask `memory_search` or `kcpgit search`", items)

    def within(self, room: int) -> Context:
        shown = self._listing.within(room)
        return shown._replace(omitted=self._size - len(shown.ids))


def _noun(store_label: str) -> str:
    if store_label == "personal":
        return "personal memories"
    return f"memories in the {store_label}" if store_label else "memories"


def _overview_items(overview: Overview, noun: str) -> list[ListItem]:
    if overview.memories or not overview.size:
        return [listing.by_gist(memory) for memory in overview.memories]
    count = f"{overview.size:,} {noun}"
    line = count
    if len(overview.categories) > 1:
        line += f" ({_names([f'{name} {number}' for name, number in overview.categories], _MOST_CATEGORIES)})"
    if overview.subjects:
        line += f", on: {_names(overview.subjects, _MOST_SUBJECTS)}"
    if overview.folders:
        line += f"; about files in: {_names(overview.folders, _MOST_FOLDERS)}"
    return [ListItem(f"- {line}", brief=f"- {count}")]


def _names(names: list[str], most: int) -> str:
    return ", ".join(wording.flattened(name, _LONGEST_NAME) for name in names[:most])
