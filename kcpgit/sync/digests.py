"""Sending this clone's digests. Those of others come with any fetch, and are read from where it puts them."""

import contextlib
import os

from kcpgit import files
from kcpgit.git import digest_ref, kept_digests
from kcpgit.git.digest_ref import Revision, Revisions
from kcpgit.git.messages import Message
from kcpgit.sync.remote import LostRaceError
from kcpgit.sync.report import Note
from kcpgit.sync.state import SyncState


def send(state: SyncState, *, only_deletions: bool) -> None:
    """The push holds all that was fetched. If another clone got in first, it raises LostRaceError."""
    repo, remote = state.repo, state.remote.name
    refs = list(digest_ref.REMOTE_REFS)
    own, *tips = repo.lookup([digest_ref.OWN_REF, *(digest_ref.tracking_ref(remote, ref) for ref in refs)])
    if own is None:
        return
    there = digest_ref.newest(revision for tip in tips for revision in digest_ref.revisions_in(repo, tip))
    kept = kept_digests.ids(repo.checkout)
    ours = [
        revision for revision in digest_ref.revisions_in(repo, own) if revision.is_deleted or revision.id not in kept
    ]
    if only_deletions:
        ours = [revision for revision in ours if revision.is_deleted and revision.id in there]
    shared = files.load_json(_shared_path(state))
    withdrawn = set(shared.get(remote, [])) - there.keys()
    if not state.options.republish:
        ours = [revision for revision in ours if revision.id not in withdrawn or revision.is_deleted]
    merged = digest_ref.newest([*there.values(), *ours])
    news = [revision for revision in merged.values() if revision != there.get(revision.id)]
    if news and not state.options.dry_run:
        tip_of = dict(zip(refs, tips, strict=True))
        if refusal := _push_to_either(state, tip_of, merged, news):
            state.note(Note.DIGESTS_REFUSED, refusal=refusal)
            return
    state.report.digests_sent = len(news)
    ids = sorted(withdrawn.union(revision.id for revision in ours))
    if ids != shared.get(remote) and not state.options.dry_run:
        files.save_json(_shared_path(state), shared | {remote: ids})


def _shared_path(state: SyncState) -> str:
    """For each remote, the ids of this clone's digests that it has had. What is taken off it stays off."""
    return os.path.join(state.repo.checkout.state, "shared-digests.json")


def _push_to_either(state: SyncState, tip_of: dict[str, str | None], merged: Revisions, news: list[Revision]) -> str:
    """First to a ref that the remote has already. Returns its reason if it refuses both."""
    tree = state.trees.write(None, digest_ref.as_files(merged))
    takes_text_out = any(revision.is_deliberate for revision in news)
    refusal = ""
    for ref in sorted(tip_of, key=lambda ref: tip_of[ref] is None):
        tip = tip_of[ref]
        # Only with a new history does deleted or corrected text leave the remote. Not every remote allows that.
        with contextlib.suppress(LostRaceError):  # Such a refusal looks like a race, which the next push would meet.
            if tip and takes_text_out and not _push(state, tree, ref, replacing=tip):
                return ""
        refusal = _push(state, tree, ref, parent=tip)
        if not refusal:
            break
    return refusal


def _push(state: SyncState, tree: str, ref: str, *, parent: str | None = None, replacing: str = "") -> str:
    commit = state.commit(tree, [parent], Message("share digests"))
    if refusal := state.remote.push(commit, ref, replacing=replacing):
        return str(refusal)
    state.repo.ask("update-ref", digest_ref.tracking_ref(state.remote.name, ref), commit)
    return ""
