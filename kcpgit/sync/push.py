"""Publishing memory: on the branch itself where that carries nothing else, and otherwise on its memory ref."""

import dataclasses
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.git import history_rule, records, refs
from kcpgit.git.item_state import NEVER_SEEN, WHOLE_FILE
from kcpgit.git.log_reader import LoggedCommit
from kcpgit.git.memory_history import MemoryHistory
from kcpgit.git.messages import Message
from kcpgit.git.ref_names import BRANCH_REFS, HEADS, STAND_IN_BRANCHES
from kcpgit.git.trees import Files, changes_between, differences, with_changes
from kcpgit.memory.commit_checks import held_because, screen
from kcpgit.memory.redact import find_secrets
from kcpgit.places import STORE
from kcpgit.problems import Problem
from kcpgit.sync import branch_rules, forges, report
from kcpgit.sync.merge_commits import MergedMemory
from kcpgit.sync.pull import Pulled
from kcpgit.sync.remote import PushOutcome
from kcpgit.sync.report import Detour, Note
from kcpgit.sync.state import SyncState


class Route(NamedTuple):
    """Why the memory goes by its memory ref, if it does."""

    detour: Detour | None = None
    refusal: str = ""
    """What the remote or the hook said, if it refused the branch."""


_NEEDS_REVIEW = (Detour.REFUSED, Detour.PROTECTED, Detour.PRE_PUSH, Detour.PUSH_URL)


def publish(state: SyncState, pulled: Pulled) -> None:
    head = pulled.head
    if head is None:
        return
    route = _push_branch(state, head, pulled)
    if state.options.dry_run and state.report.sent:
        return
    had_stand_in = state.memory_ref.startswith(STAND_IN_BRANCHES)
    if route.detour or state.memory:
        if state.names.is_feature:
            _push_feature_memory(state, head, route)
        else:
            _push_memory_branch(state, head, route)
    if not state.options.dry_run:
        _drop_landed_refs(state)
        if had_stand_in and not state.options.background:
            _retire_stand_in(state)
        _set_upstream(state)


def _push_branch(state: SyncState, head: str, pulled: Pulled) -> Route:
    upstream = state.upstream
    there = state.trees.files(upstream)
    if head == upstream and pulled.files == there:
        return Route()
    if detour := _reason_not_to_push(state, head, pulled):
        return Route(detour)
    if state.options.dry_run:
        # Whether the remote would refuse cannot be known. What is on the memory ref has been sent either way.
        there = state.merge([upstream, state.memory]).files
    else:
        pushed = state.remote.push_branch(head, state.names.upstream)
        if pushed.outcome is PushOutcome.REFUSED:
            return Route(Detour.REFUSED, pushed.said)
        if pushed.outcome is PushOutcome.STOPPED:
            return Route(Detour.PRE_PUSH, pushed.said)
        if pushed.outcome is PushOutcome.BYPASSED:
            branch_rules.mark_protected(state, pushed.said)
        _record_push(state, head, state.names.upstream)
    _report_sent(state, report.describe(state.repo, there, pulled.files), state.names.upstream)
    return Route()


def _reason_not_to_push(state: SyncState, head: str, pulled: Pulled) -> Detour | None:
    if state.names.upstream != HEADS + state.names.branch:
        return Detour.NOT_TRACKING
    if state.upstream is None and not state.on_default:
        return Detour.GONE_THERE
    # An empty remote that has a memory branch is waiting for someone's code, which our commits would block.
    if state.upstream is None and state.memory:
        return Detour.NO_DEFAULT_THERE
    if state.options.review and state.on_default:
        return Detour.REVIEW
    if detour := branch_rules.reason_to_leave_alone(state):
        return detour
    if state.is_rewritten(head):
        return Detour.REWRITTEN
    if not pulled.has_upstream:
        return Detour.BEHIND
    commits = state.memory_only(head, state.upstream)
    if commits is None:
        return Detour.UNPUSHED_CODE
    if not all(_is_safe_to_push(state, logged) for logged in commits):
        return Detour.UNSAFE_COMMIT
    return None


def _is_safe_to_push(state: SyncState, logged: LoggedCommit) -> bool:
    """If not, the report says why."""
    if find_secrets(logged.message):
        state.note(Note.SECRET_IN_MESSAGE, commit=logged.commit)
        return False
    for file in logged.files:
        if file.new and (problem := _new_problem(state, file.path, file.new)):
            state.note(Note.UNSAFE_IN_COMMIT, commit=logged.commit, path=file.path, problem=held_because(problem))
            return False
        if state.withdrawn.bars(state.cache, file.path, file.old, file.new):
            state.note(Note.WITHDRAWN_IN_COMMIT, commit=logged.commit)
            return False
    return True


def _new_problem(state: SyncState, path: str, blob: str) -> Problem | None:
    """What this version would put on the remote that must not be there, and is not there already."""
    remote_files = [state.trees.files(tip) for tip in (state.upstream, state.memory, state.default)]
    known = [files[path].oid for files in remote_files if path in files]
    if blob in known:
        return None
    problems = screen(path, state.repo.read(blob), map(state.repo.read, known)).problems
    return problems[0] if problems else None


def _push_memory_branch(state: SyncState, head: str, route: Route) -> None:
    """The default branch's code with the merged memory, descending from its own old tip and the default's."""
    old, default = state.memory, state.default
    there = state.merge([old, default]).files
    outgoing = _outgoing(state, [head, old, state.upstream, default], there)
    # Catching up with code alone would start CI each time, so a background sync leaves that out.
    is_behind = old and default and not state.options.background and not state.repo.is_ancestor(default, old)
    if is_behind or outgoing.files != state.trees.files(old or default):
        _push_memory_ref(state, outgoing, there, route, code_from=default, ancestors=[old, default])
    if default and (state.options.review or route.detour in _NEEDS_REVIEW):
        if outgoing.files != state.trees.files(default):
            advice = forges.how_to_land(state.remote.url, route.refusal, state.names.memory_branch, state.names.default)
            state.note(Note.OPEN_PULL_REQUEST, advice=advice)
        elif state.trees.files(head) == outgoing.files and _has_only_spare_commits(state, head, default):
            state.note(Note.ALL_LANDED, commit=default)


def _has_only_spare_commits(state: SyncState, head: str, default: str) -> bool:
    """After a squash, a rebase replays an addition and its later edit, so the branch would stay ahead for good."""
    return state.trees.code(head) == state.trees.code(default) and bool(state.memory_only(head, default))


def _push_feature_memory(state: SyncState, head: str, route: Route) -> None:
    """A feature branch's memory, without code and without digests."""
    old = state.memory
    fork = _fork_of(state, head, state.upstream or state.default)
    there = state.merge([old, state.upstream or fork]).files
    outgoing = _outgoing(state, [head, old, state.upstream], there)
    outgoing.files = _without_digests(outgoing.files)
    there = _without_digests(there)
    if outgoing.files == state.trees.files(old):
        return
    if old is None and (outgoing.files == there or not _adds_to(state, head, [state.default, state.upstream])):
        return
    inherited = None if state.options.dry_run else _commit_inherited(state, fork)
    _push_memory_ref(state, outgoing, there, route, code_from=None, ancestors=[old, inherited], head=head)


def _outgoing(state: SyncState, tips: list[str | None], there: Files) -> MergedMemory:
    """The merged memory, less what was withdrawn, and with the remote's own version of a file that holds a secret."""
    merged = state.merge(tips)
    withheld = state.withdrawn.left_out(state.cache, merged.files, there)
    state.report.withheld = [path for path in withheld if not records.is_record(path)]
    kept_back = dict(withheld)
    for path, (old, new) in differences(there, with_changes(merged.files, withheld)).items():
        if new and (problem := _new_problem(state, path, new.oid)):
            kept_back[path] = old
            state.note(Note.NOT_SENT, path=path, problem=held_because(problem))
    if kept_back:
        return dataclasses.replace(merged, files=with_changes(merged.files, kept_back), merged_blobs=[])
    return merged


def _push_memory_ref(
    state: SyncState,
    outgoing: MergedMemory,
    there: Files,
    route: Route,
    *,
    code_from: str | None,
    ancestors: list[str | None],
    head: str = "",
) -> None:
    """`head` is given for a feature branch, whose ref must say which branch it belongs to."""
    names, ref = state.names, state.memory_ref
    sent = report.describe(state.repo, there, outgoing.files)
    refusal = ""
    if not state.options.dry_run:
        message = report.message_for("share", sent, names.branch) if sent else Message("catch up")
        message = message._replace(marks=outgoing.marks, merged=outgoing.merged_blobs)
        if head:
            message = message._replace(branch_commits=[head, *filter(None, [_fork_of(state, head, state.upstream)])])
        refusal = _push_memory(state, _commit_files(state, outgoing.files, code_from, ancestors, message))
        ref = state.memory_ref
    if refusal and sent:
        advice = f"allow that ref on the remote, or push {names.branch} yourself; the memory is committed here"
        raise KcpgitError(f"{names.remote} refused the memory ref {ref} ({refusal}); {advice}.")
    if refusal:
        state.note(Note.NOT_UPDATED, ref=ref, refusal=refusal)
        return
    _report_sent(state, sent, ref)
    if state.options.staged:
        _report_merge(state, outgoing, there)
    if sent and route.detour:
        state.note(Note.DETOUR, ref=ref.removeprefix(HEADS), **route._asdict())


def _report_merge(state: SyncState, outgoing: MergedMemory, there: Files) -> None:
    """Where nothing is taken in, the two sides meet only on the memory ref. What was there already is no news."""
    sent = {path: new for path, (_, new) in differences(there, outgoing.files).items() if new}
    for path in dict.fromkeys(conflict.path for conflict in outgoing.conflicts if conflict.path in sent):
        state.report.conflicts.append(path)
        state.note(Note.CONFLICT_ON_REF, path=path, ref=state.memory_ref.removeprefix(HEADS))
    if any(map(records.is_record, sent)):
        state.report.undeleted += outgoing.undeleted
    else:
        state.report.undeleted += [path for path in outgoing.undeleted if path in sent]


def _commit_files(
    state: SyncState, files: Files, code_from: str | None, ancestors: list[str | None], message: Message
) -> str:
    """A commit that descends from `ancestors`, or the one of them that is just that already."""
    tips = list(dict.fromkeys(filter(None, ancestors)))
    parents = [tip for tip in tips if not any(tip != other and state.repo.is_ancestor(tip, other) for other in tips)]
    has_the_files = len(parents) == 1 and state.trees.files(parents[0]) == files
    if has_the_files and state.trees.code(parents[0]) == state.trees.code(code_from):
        return parents[0]
    tree = state.trees.write(code_from, changes_between(state.trees.files(code_from), files))
    return state.commit(tree, parents, message)


def _commit_inherited(state: SyncState, fork: str | None) -> str | None:
    """The memory that the branch inherited, as a commit without code. Without it, a deletion could not travel."""
    files = _without_digests(state.trees.files(fork))
    published = state.cache.for_tips(state.memory)
    changes = changes_between(state.trees.files(state.memory), files)
    if all(entry is None or entry.oid in published.versions(path) for path, entry in changes.items()):
        return None
    return _commit_files(state, files, None, [], Message(f"what {state.names.branch} inherited"))


def _fork_of(state: SyncState, head: str, other: str | None) -> str | None:
    return other and state.repo.merge_base(head, other)


def _adds_to(state: SyncState, tip: str, others: list[str | None]) -> bool:
    """Whether `tip` has memory, digests aside, that `others` lack."""
    return _without_digests(state.merge([*others, tip]).files) != _without_digests(state.merge(others).files)


def _without_digests(files: Files) -> Files:
    return {path: entry for path, entry in files.items() if not path.startswith(f"{STORE}/sessions/")}


def _push_memory(state: SyncState, commit: str) -> str:
    """Returns the remote's reason if it refuses both the memory ref and the branch that stands in for it."""
    refusal = state.remote.push(commit, state.memory_ref)
    if refusal and state.memory_ref.startswith(BRANCH_REFS):
        stand_in = refs.stand_in(state.memory_ref)
        if stand_in not in state.tips and not state.remote.push(commit, stand_in):
            _note_stand_in(state, state.memory_ref, refusal)
            state.memory_ref = stand_in
            refusal = ""
    if not refusal:
        _record_push(state, commit, state.memory_ref)
        state.cache.load(commit)  # From here on this memory travels by two routes, which later commits must know.
    return refusal


def _retire_stand_in(state: SyncState) -> None:
    """It clutters everyone's list of branches, and the remote may refuse only some pushers, such as a cloud agent."""
    ref, tip = refs.stood_in_for(state.memory_ref), state.memory
    if tip is None or (ref in state.tips and not state.repo.is_ancestor(state.tips[ref], tip)):
        return
    if refusal := state.remote.push(tip, ref):
        _note_stand_in(state, ref, refusal)
        return
    _record_push(state, tip, ref)
    _delete(state, state.memory_ref)


def _note_stand_in(state: SyncState, ref: str, refusal: str) -> None:
    state.note(Note.STAND_IN, ref=ref, refusal=refusal, stand_in=refs.stand_in(ref).removeprefix(HEADS))


def _delete(state: SyncState, ref: str) -> None:
    if state.remote.delete(ref, state.tips[ref]):
        del state.tips[ref]
        state.withdrawn.pushed(ref, None)


def _record_push(state: SyncState, commit: str, ref: str) -> None:
    state.repo.ask("update-ref", refs.fetched_ref(state.names.remote, ref), commit)
    state.tips[ref] = commit
    state.withdrawn.pushed(ref, commit)


def _report_sent(state: SyncState, sent: list[report.Moved], ref: str) -> None:
    if sent and not state.report.sent:
        state.report.sent = sent
        state.report.sent_to = ref


def _drop_landed_refs(state: SyncState) -> None:
    """Delete each feature branch's memory ref that has nothing left to add to the default branch."""
    tips = {ref: tip for ref, tip in state.tips.items() if refs.is_feature_memory(ref)}
    if not tips or not state.default:
        return
    state.cache.load(state.default, *tips.values())
    for ref, tip in tips.items():
        if not _has_news_on_top(state, tip) and not _adds_to(state, tip, [state.default]):
            _delete(state, ref)


def _has_news_on_top(state: SyncState, tip: str) -> bool:
    """Whether the commit adds something that the default branch has never heard of. It saves most refs a merge."""
    landed = state.cache.for_tips(state.default)
    for change in state.cache.db.changes_in(tip):
        file = MemoryHistory(landed, change.path)
        added = file.known.added_by(change) if change.old else {WHOLE_FILE}
        if any(history_rule.state_of(file, item) == NEVER_SEEN for item in added):
            return True
    return False


def _set_upstream(state: SyncState) -> None:
    """After the first push of a repository that is only a store, let plain git know its upstream too."""
    key = f"branch.{state.names.branch}"
    if state.names.upstream and state.upstream and f"{key}.merge" not in state.config:
        state.repo.ask("config", f"{key}.remote", state.names.remote)
        state.repo.ask("config", f"{key}.merge", state.names.upstream)
