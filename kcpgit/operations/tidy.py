"""`tidy`: what needs upkeep in this checkout's store, the worst first. It changes nothing."""

import contextlib
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

from kcpgit.errors import KcpgitError
from kcpgit.git import worktree
from kcpgit.history import given
from kcpgit.memory import citations, conflicts, layout
from kcpgit.memory.model import MAX_BYTES, Memory
from kcpgit.memory.settlements import Settlements
from kcpgit.operations import indexing, projects, read
from kcpgit.operations.digests import is_on_a_ref
from kcpgit.operations.workspace import Workspace
from kcpgit.search import query
from kcpgit.search.catalog import Catalog
from kcpgit.search.filters import Filters
from kcpgit.staleness.allowance import AllowanceSpentError
from kcpgit.staleness.code import Code
from kcpgit.staleness.code_index import PARTLY_READ
from kcpgit.staleness.verdict import Verdict
from kcpgit.tidy import conflicts as choices
from kcpgit.tidy import digests, full_pages, pairs, singles, survey, todos
from kcpgit.tidy.concerns import Concern, ConcernKind

T = TypeVar("T")

_MOST_READ_FOR_A_COUNT = 1000


def concerns(workspace: Workspace) -> list[Concern]:
    def answer(inspection: Inspection) -> list[Concern]:
        code = inspection.catch_up()
        if code.head and (code.index.lacks_contents() or code.index.count_commits(PARTLY_READ)):
            workspace.options.notify("This damaged or partial clone lacks some objects, so stale memory may be missed.")
        elif code.head and workspace.repo.is_shallow():
            workspace.options.notify("What left the code before this shallow clone's first commit cannot be seen.")
        return inspection.concerns()

    def stale_in_link(inspection: Inspection) -> list[Concern]:
        inspection.catch_up()
        return inspection.stale_here()

    found = inspect(workspace, answer)
    return sorted(found + _in_links(workspace, stale_in_link), key=_gravity)


def count(workspace: Workspace) -> int | None:
    """How many concerns `tidy` would list; None if it would take more than a moment to find out."""

    def answer(inspection: Inspection) -> int | None:
        with contextlib.suppress(AllowanceSpentError):
            if inspection.is_quick():
                return len(inspection.concerns())
        return None

    own = inspect(workspace, answer)
    with contextlib.suppress(AllowanceSpentError):
        if own is not None:
            return own + len(_in_links(workspace, Inspection.stale_here))
    return None


def _in_links(workspace: Workspace, answer: "Callable[[Inspection], list[Concern]]") -> list[Concern]:
    found = []
    for linked in workspace.links():
        with contextlib.suppress(KcpgitError, OSError):  # `status` says what is wrong with it.
            found += inspect(linked, answer)
    return found


def conflicts_in(workspace: Workspace, path: str) -> list[Concern]:
    return list(choices.concerns(path, worktree.read(workspace.repo, path, MAX_BYTES + 1) or b""))


def inspect(workspace: Workspace, answer: "Callable[[Inspection], T]") -> T:
    workspace.require_store()
    read.is_indexed(workspace)  # A reader's view saves the index, and knows what other branches have deleted.
    return indexing.with_local_catalog(workspace, lambda catalog: answer(Inspection(workspace, catalog)))


class Inspection:
    """One look at the store. Of a large one, only the memories that something points to are loaded."""

    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.catalog = catalog
        self._workspace = workspace
        self._judge = workspace.source.judge
        self._settlements = Settlements(workspace.checkout)
        self._loaded: dict[str, Memory] = {}

    def catch_up(self) -> Code:
        if self._bound:
            self._workspace.code_judge.catch_up(may_fetch=True)
        return self._judge.catch_up(may_fetch=True)

    def is_quick(self) -> bool:
        if survey.unsurveyed(self._workspace.checkout, self.catalog, self._numbers) > _MOST_READ_FOR_A_COUNT:
            return False
        if self._bound and self._workspace.code_judge.code().is_behind:
            return False
        return not self._judge.code().is_behind

    def concerns(self) -> list[Concern]:
        suspects = self._suspects(self._judge.code()) | self._bound_suspects()
        found = [concern for id in sorted(suspects) for concern in self.about(self._load(id))]
        found += self._conflicts()
        in_conflict = [set(concern.ids) for concern in found if concern.kind is ConcernKind.CONFLICT]
        found += [pair for pair in pairs.concerns(self._survey, self._load) if set(pair.ids) not in in_conflict]
        found += self._full_pages()
        found += filter(None, [self.old_digests()])
        return sorted(filter(self._is_open, found), key=_gravity)

    def stale_here(self) -> list[Concern]:
        """A linked store's memories that are bound to its project, and that the project's code has outgrown."""
        found = [concern for id in sorted(self._bound_suspects()) for concern in self.about(self._load(id))]
        return [concern for concern in found if concern.kind is ConcernKind.STALE]

    def about(self, memory: Memory) -> list[Concern]:
        """The open concerns about one memory alone. A todo that looks done is not called stale as well."""
        found = []
        verdict = self.verdict(memory)
        if todos.is_open(memory) and (evidence := todos.evidence_for(self._judge.code(), memory, verdict)):
            found.append(singles.done_todo(memory, evidence))
        if verdict.gone and not any(map(self._is_open, found)):
            found.append(singles.stale(memory, verdict))
        use = self.uses.get(memory.id)
        if use and singles.never_helps(use):
            found += filter(None, [singles.unused(memory, use)])
        return list(filter(self._is_open, found))

    def verdict(self, memory: Memory) -> Verdict:
        return self._workspace.source.verdict(memory)

    def old_digests(self) -> Concern | None:
        day = query.old_digests_end()[:10]
        return digests.concern(self.digests_before(day), day)

    def digests_before(self, date: str) -> list[Memory]:
        """Those that could go: in the checkout, and on the digests' refs."""
        workspace = self._workspace

        def on_refs(catalog: Catalog) -> list[Memory]:
            return [old for old in digests.older_than(catalog, date, self.uses) if is_on_a_ref(workspace, old.path)]

        found = digests.older_than(self.catalog, date, self.uses)
        if workspace.digests.alive:
            found += indexing.with_catalog(workspace, on_refs)
        return found

    @cached_property
    def uses(self) -> dict[str, given.MemoryUse]:
        return given.use_by_memory(self._workspace.checkout)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """By id: the memories and bullets that still count."""
        ids, paths, kinds, statuses = map(self.catalog.column, ("id", "path", "kind", "status"))
        hidden = self._workspace.source.hidden
        numbers = {}
        for number in self.catalog.current(self.catalog.everything, Filters()):
            is_past = kinds[number] == "session" or statuses[number] == "done"
            if not is_past and ids[number] not in hidden and paths[number] not in hidden:
                numbers[ids[number]] = number
        return numbers

    @cached_property
    def _bound(self) -> set[str]:
        """In a linked store, the ids of the memories that are about its project alone."""
        project = self._workspace.project
        if project is None:
            return set()
        named = self.catalog.column("project")
        here = {name for name in set(named) if projects.is_bound_to(project, name)}
        return {id for id, number in self._numbers.items() if named[number] in here}

    @cached_property
    def _survey(self) -> survey.Survey:
        return survey.take(self._workspace.checkout, self.catalog, self._numbers, self._workspace.options.progress)

    def _load(self, id: str) -> Memory:
        if id not in self._loaded:
            self._loaded[id] = self.catalog.labelled(self._numbers[id])
        return self._loaded[id]

    def _is_open(self, concern: Concern) -> bool:
        """The judge has left out what was confirmed of a stale memory."""
        if concern.kind is ConcernKind.STALE or concern.settlement is None:
            return True
        return not self._settlements.hold(concern.settlement)

    def _bound_suspects(self) -> set[str]:
        if not self._bound:
            return set()
        return self._bound & self._suspects(self._workspace.code_judge.code())

    def _suspects(self, code: Code) -> set[str]:
        """The ids of the memories about which there may be a concern."""
        all_traits = self._survey.traits
        gone_words = code.index.gone_words({word for traits in all_traits.values() for word in traits.words})
        gone_files = code.index.removed_names({name for traits in all_traits.values() for name in traits.file_names})
        statuses, cited = self.catalog.column("status"), self.catalog.column("paths")
        suspects = {id for id, use in self.uses.items() if id in self._numbers and singles.never_helps(use)}
        for id, number in self._numbers.items():
            traits = all_traits[id]
            names_what_is_gone = not (gone_words.isdisjoint(traits.words) and gone_files.isdisjoint(traits.file_names))
            cites_what_is_gone = any(_may_be_gone(code, citation) for citation in cited[number])
            if names_what_is_gone or cites_what_is_gone or traits.is_checkbox or statuses[number] == "open":
                suspects.add(id)
        return suspects

    def _conflicts(self) -> Iterator[Concern]:
        repo = self._workspace.repo
        copies = filter(conflicts.is_rival_copy, worktree.all_files(repo))
        for path in sorted({*worktree.files_holding(repo, choices.SIGNS), *copies}):
            for concern in choices.concerns(path, self._read(path)):
                if layout.kind_of(path) != "page":
                    concern.memories = list(self.catalog.select(self.catalog.where("path", path)))
                    concern.ids = [memory.id for memory in concern.memories]
                yield concern

    def _full_pages(self) -> Iterator[Concern]:
        paths = self.catalog.column("path")
        for path in sorted({paths[number] for number in self.catalog.where("kind", "bullet")}):
            if concern := full_pages.concern(path, self._read(path)):
                yield concern

    def _read(self, path: str) -> bytes:
        with contextlib.suppress(KcpgitError, OSError):
            return worktree.read(self._workspace.repo, path, MAX_BYTES + 1) or b""
        return b""


def _may_be_gone(code: Code, citation: str) -> bool:
    path, symbol = citations.split_citation(citation)
    return not code.has_file(path) or bool(symbol and not code.file_holds(path, symbol))


def _gravity(concern: Concern) -> tuple[int, bool, int]:
    """Within a kind, first what every agent is given or what guards something, then what has lost the most."""
    is_binding = any(memory.pinned or memory.deny or memory.warn for memory in concern.memories)
    return list(ConcernKind).index(concern.kind), not is_binding, -len(concern.gone)
