"""Publishing memory: on the branch itself where that carries nothing else, and otherwise on its memory ref."""

import os
from collections.abc import Iterable

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git import refs
from kcpgit.git.history_cache import Logged
from kcpgit.git.messages import Message
from kcpgit.git.trees import Entry
from kcpgit.memory.commit_checks import hazards
from kcpgit.memory.model import MAX_BYTES
from kcpgit.memory.redact import find_secrets
from kcpgit.sync import report
from kcpgit.sync.merge_commits import combine
from kcpgit.sync.state import Round


def publish(sync: Round, head: str | None) -> None:
    sync.past.learn(head)
    reason = _push_branch(sync, head) if head and head != sync.upstream else ""
    if sync.report.dry_run and sync.report.sent_to:
        return
    if head and (reason or sync.memory):
        is_feature = sync.names.memory_ref.startswith(refs.BRANCH_REFS)
        (_push_feature_memory if is_feature else _push_memory_branch)(sync, head, reason)
    if not sync.report.dry_run:
        _drop_landed(sync)


def _push_branch(sync: Round, head: str) -> str:
    """Returns why the branch cannot carry its memory, or "" if it does."""
    known, upstream, ref = sync.names, sync.upstream, sync.names.upstream
    if ref != f"refs/heads/{known.branch}":
        return f"{known.branch} does not track {known.remote}/{known.branch}"
    # An empty remote that has a memory branch is waiting for someone's code, which our commits would block.
    if not (upstream or (sync.on_default and not sync.memory)):
        rescue = " (if it was merged, run `kcpgit restore ID` on your next branch to bring a memory along)"
        return f"{known.remote} has no branch {known.branch}" + ("" if sync.on_default else rescue)
    if sync.review and sync.on_default:
        return "sync.review is on"
    if sync.is_rewritten(head):
        return f"{known.branch} holds commits that were rewritten on {known.remote} (`{sync.pull_command}` drops them)"
    if upstream and not sync.repo.is_ancestor(upstream, head):
        return f"{known.branch} is behind {known.remote} (`{sync.pull_command}` catches up)"
    commits = sync.memory_only(head, upstream)
    if commits is None:
        return f"{known.branch} has code that is not pushed"
    if objection := next(filter(None, (_objection(sync, logged) for logged in commits)), ""):
        sync.say(f"{known.branch} was not pushed: {objection}.")
        return f"{known.branch} holds a commit that must not be pushed"
    if refusal := _send(sync, head, ref, sync.trees.of(upstream)):
        return f"{known.remote} refused {known.branch} ({refusal})"
    return ""


def _objection(sync: Round, logged: Logged) -> str:
    commit = f"commit {logged.commit[:8]}"
    if find_secrets(logged.message):
        return f"the message of {commit} holds a secret; reword that commit"
    for path, _, oids in logged.rows:
        if oids[-1] and (hazard := _new_hazard(sync, path, oids[-1])):
            return f"in {path} at {commit}, {hazard}, in that commit too"
    if sync.withdrawn.items and any(
        sync.withdrawn.is_in(sync.past, c) for c in sync.past.ledger.changes_in(logged.commit)
    ):
        return f"{commit} holds something that was taken off the remote"
    return ""


def _new_hazard(sync: Round, path: str, oid: str) -> str:
    """What this version would put on the remote that must not be there, and is not there already."""
    repo, trees = sync.repo, sync.trees
    if repo.size(oid) <= MAX_BYTES and not hazards(repo.read(oid)):
        return ""
    there = [entry for tip in (sync.upstream, sync.memory, sync.default) if (entry := trees.find(trees.of(tip), path))]
    known = {(hazard.kind, hazard.text) for entry in there for hazard in hazards(repo.read(entry.oid)) if hazard.text}
    new = [hazard.reason for hazard in hazards(repo.read(oid)) if (hazard.kind, hazard.text) not in known]
    return new[0] if new and oid not in [entry.oid for entry in there] else ""


def _push_memory_branch(sync: Round, head: str, reason: str) -> None:
    """The default branch's code with the merged memory, descending from its own old tip and the default's."""
    trees, old, default = sync.trees, sync.memory, sync.default
    there = _merged(sync, [old, default])
    memory, marks = _outgoing(sync, head, [old, sync.upstream, default], there)
    tree = trees.graft(trees.of(default), memory)
    # Catching up with code alone would start CI each time, so a background sync leaves that out.
    behind = bool(old and default and not sync.background and not sync.repo.is_ancestor(default, old))
    if behind or trees.diff(trees.of(old or default), tree):
        _push_memory_ref(sync, tree, [old, default], marks, there, reason)
    _suggest_pull_request(sync, head, tree, reason)


def _push_feature_memory(sync: Round, head: str, reason: str) -> None:
    """A feature branch's memory, without code and without digests."""
    old = sync.memory
    there = _merged(sync, [old, sync.upstream or _fork(sync, head)])
    memory, marks = _outgoing(sync, head, [old, sync.upstream], there)
    tree, there = _bare(sync, memory), _bare(sync, there)
    if tree != sync.trees.of(old) and (old or (tree != there and _adds_to(sync, head, [sync.default, sync.upstream]))):
        _push_memory_ref(sync, tree, [old, _base_commit(sync, head, old)], marks, there, reason)


def _outgoing(sync: Round, head: str, others: list[str | None], there: str | None) -> tuple[str, dict[str, int]]:
    combined = combine(sync.past, sync.trees, [head, *filter(None, others)])
    return _fit_to_send(sync, sync.trees.edit(sync.trees.of(head), combined.changes), there), combined.marks


def _push_memory_ref(
    sync: Round, tree: str, ancestors: list[str | None], marks: dict[str, int], there: str | None, reason: str
) -> None:
    known, parents = sync.names, _independent(sync, ancestors)
    sent = report.describe(sync.repo, sync.trees.diff(there, tree))
    summary = f"share {report.counted(sent)} from {known.branch}" if sent else "catch up"
    message = Message(summary, [f"{item.action} {report.named(item)}" for item in sent])
    unchanged = len(parents) == 1 and tree == sync.trees.of(parents[0])
    refusal = _send(
        sync, parents[0] if unchanged else sync.commit(tree, parents, message, marks), known.memory_ref, there
    )
    if refusal and sent:
        advice = f"allow that ref on the remote, or push {known.branch} yourself; the memory is committed here"
        raise KcpgitError(f"{known.remote} refused the memory ref {known.memory_ref} ({refusal}); {advice}.")
    if refusal:
        sync.say(f"{known.remote} refused to bring {known.memory_ref} up to date ({refusal}).")
    elif sent and reason:
        sync.say(f"The memory goes by {known.memory_ref.removeprefix('refs/heads/')} because {reason}.")


def _suggest_pull_request(sync: Round, head: str, tree: str, reason: str) -> None:
    known = sync.names
    if not (sync.default and (sync.review or " refused " in reason)):
        return
    if sync.trees.diff(sync.trees.of(sync.default), tree):
        command = f"gh pr create --base {known.default} --head {known.memory_branch} --fill"
        then = f"Once it is merged, run: {sync.pull_command}"
        sync.say(f"To land it, open a pull request from {known.memory_branch} (if none is open): {command}\n{then}")
    elif sync.trees.of(head) == sync.trees.of(sync.default) and sync.memory_only(head, sync.default):
        # After a squash, a rebase replays an addition and its later edit, so the branch would stay ahead.
        command = f"git reset --soft {known.remote}/{known.default}"
        sync.say(f"All the memory has landed. To drop the spare commits here, which changes no file: {command}")


def _fit_to_send(sync: Round, tree: str, there: str | None) -> str:
    """`tree` without what was withdrawn, and with the remote's own version of any file that holds a secret."""
    trees = sync.trees
    withheld = sync.withdrawn.left_out(sync.past, trees, tree, there)
    sync.report.withheld = list(withheld)
    tree = trees.edit(tree, withheld)
    unsafe: dict[str, Entry | None] = {}
    for path, (old, new) in trees.diff(there, tree).items():
        if new and (hazard := _new_hazard(sync, path, new.oid)):
            unsafe[path] = old
            sync.say(f"{path} was not sent: {hazard}.")
    return trees.edit(tree, unsafe)


def _merged(sync: Round, tips: Iterable[str | None]) -> str | None:
    """The tree that holds the merged memory of `tips`."""
    present = list(filter(None, tips))
    if len(present) < 2:
        return sync.trees.of(present[0]) if present else None
    return sync.trees.edit(sync.trees.of(present[0]), combine(sync.past, sync.trees, present).changes)


def _adds_to(sync: Round, tip: str, others: list[str | None]) -> bool:
    """Whether `tip` has memory, digests aside, that `others` lack."""
    return _bare(sync, _merged(sync, [*others, tip])) != _bare(sync, _merged(sync, others))


def _bare(sync: Round, tree: str | None) -> str:
    """A feature branch's memory ref holds no code and no digests."""
    return sync.trees.only_memory(tree, without="sessions")


def _fork(sync: Round, head: str) -> str | None:
    return sync.default and sync.repo.merge_base(head, sync.default)


def _base_commit(sync: Round, head: str, old: str | None) -> str | None:
    """The memory that the branch inherited, as a commit without code. Without it, a deletion could not travel."""
    base = sync.repo.merge_base(head, sync.upstream) if sync.upstream else _fork(sync, head)
    tree, history = _bare(sync, sync.trees.of(base)), sync.past.of(old)
    new = (
        entry.oid not in history.versions(p)
        for p, (_, entry) in sync.trees.diff(sync.trees.of(old), tree).items()
        if entry
    )
    if not any(new):
        return None
    return sync.commit(tree, [], Message(f"what {sync.names.branch} inherited"), {})


def _independent(sync: Round, tips: list[str | None]) -> list[str]:
    present = list(dict.fromkeys(filter(None, tips)))
    return [tip for tip in present if not any(tip != other and sync.repo.is_ancestor(tip, other) for other in present)]


def _send(sync: Round, commit: str, ref: str, there: str | None) -> str:
    """Returns the remote's reason if it refuses."""
    if not sync.report.dry_run:
        if refusal := sync.remote.push(commit, ref):
            return refusal
        sync.tips[ref] = commit
        sync.withdrawn.pushed(ref, commit)
    sent = report.describe(sync.repo, sync.trees.diff(there, sync.trees.of(commit)))
    if sent and not sync.report.sent:
        sync.report.sent, sync.report.sent_to = sent, ref
    return ""


def _drop_landed(sync: Round) -> None:
    """Delete each feature branch's memory ref whose memory is all on the default branch."""
    candidates = {ref: tip for ref, tip in sync.tips.items() if ref.startswith(refs.BRANCH_REFS)}
    if not candidates or not sync.default:
        return
    path = os.path.join(sync.repo.checkout.state, "not-landed.cache")
    landed_memory = sync.trees.memory(sync.trees.of(sync.default))
    pending = files.load_cache(path, landed_memory) or []
    unknown = {ref: tip for ref, tip in candidates.items() if tip not in pending}
    sync.past.learn(sync.default, *unknown.values())
    for ref, tip in unknown.items():
        if _adds_to(sync, tip, [sync.default]):
            pending.append(tip)
        elif sync.remote.delete(ref, tip):
            sync.withdrawn.pushed(ref, None)
    files.save_cache(path, landed_memory, pending)
