"""Where the work on this branch stopped, from the digests of its last sessions."""

from kcpgit.context import listing, wording
from kcpgit.context.listing import Listing, ListItem
from kcpgit.git.ref_names import USUAL_DEFAULTS
from kcpgit.history.digests import reading
from kcpgit.memory.model import Memory
from kcpgit.places import Checkout
from kcpgit.store import Store

_HEADING = "## Where work on this branch stopped"
_SESSIONS = 5
_AGE_ON_A_DEFAULT_BRANCH = "7d"
"""Work on any other branch is unfinished however old it is."""
_LONGEST_SUMMARY = 800
_LONGEST_FINISHED_SUMMARY = 300
_LONGEST_LINE = 200
_MOST_TODOS = 5


def section(store: Store) -> Listing:
    """The last session, what it left failing, and the TODOs of the last few that are still in the code."""
    checkout = store.checkout
    branch = checkout.branch if checkout else ""
    if checkout is None or not branch:
        return Listing(_HEADING, [])
    is_default = branch in USUAL_DEFAULTS
    if is_default:  # It has the TODOs of every branch that was merged.
        digests = store.recent(_SESSIONS, kind="session", since=_AGE_ON_A_DEFAULT_BRANCH)
    else:
        digests = store.recent(_SESSIONS, kind="session", branch=branch)

    digests = list(filter(store.applies_here, digests))
    last = next((digest for digest in digests if digest.branch == branch), None)
    failures = reading.unresolved_failures(last) if last else []
    loose_ends = [*failures, *_todos(checkout, digests)]
    items = [listing.plain(wording.flattened(line, _LONGEST_LINE)) for line in loose_ends]
    if last:
        items.insert(0, _last_session(last, is_finished=is_default and not loose_ends))
    return Listing(_HEADING, items)


def _last_session(digest: Memory, *, is_finished: bool) -> ListItem:
    """Finished work seldom bears on the next task, so a long account of it gives way to its title.

    The first prompt is likely to be about unfinished work, and must not bring the same account again.
    """
    day = digest.created[:10]
    account = reading.summary_of(digest)
    summary = reading.shortened(account, _LONGEST_SUMMARY)
    brief = wording.bullet(digest, f"{day}: {wording.flattened(digest.title, _LONGEST_LINE)}")
    if not summary or (is_finished and len(summary) > _LONGEST_FINISHED_SUMMARY):
        return ListItem(brief, id=digest.id)
    full = wording.bullet(digest, f"{day}: {wording.flattened(summary, _LONGEST_SUMMARY)}")
    if is_finished or summary.split() != reading.about_anything(digest).split():
        return ListItem(full, brief, digest.id)
    return ListItem(full, brief, digest.id, reading.key_of(digest, account))


def _todos(checkout: Checkout, digests: list[Memory]) -> list[str]:
    todos = [str(todo) for digest in digests for todo in reading.remaining_todos(checkout, digest)]
    return list(dict.fromkeys(todos))[:_MOST_TODOS]
