"""`Store`: the Python API, and the way in for every front end. Each method calls one function in `operations`."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kcpgit import operations, places, settings
from kcpgit.errors import KcpgitError
from kcpgit.memory import layout
from kcpgit.memory.model import Memory, Saved
from kcpgit.operations.workspace import Options, Workspace, personal_checkout
from kcpgit.places import Checkout
from kcpgit.problems import Problem
from kcpgit.settings import Settings

if TYPE_CHECKING:
    from kcpgit.git.log import LogEntry
    from kcpgit.git.outcomes import Committed
    from kcpgit.git.review import Review
    from kcpgit.guard.memory_rules import MemoryRule
    from kcpgit.history.suggestions.suggestion import Suggestion
    from kcpgit.importers import Importable
    from kcpgit.importers.existing import ExistingNotes
    from kcpgit.importers.plan import Plan
    from kcpgit.memory.page_entries import AgentPage
    from kcpgit.operations.exchange import ImportReport
    from kcpgit.operations.guard_rules import RuleScan
    from kcpgit.operations.rule_files import RulesReport
    from kcpgit.operations.settle import Settled
    from kcpgit.operations.why import Background
    from kcpgit.search.overview import Overview
    from kcpgit.sync.report import SyncReport
    from kcpgit.tidy.concerns import Action, Concern


class Store:
    """A repository's memory. Open one with `Store.open(path)`, or the personal one with `Store.personal()`.

    `fields` are the keys of the file format: title, category, tags, project, paths, supersedes and so on.
    `filters` are those of `kcpgit.search.filters.Filters`: category, tags, project, agent, since, before, trust, stale.
    A superseded memory is left out of every list, unless the filter `superseded` is true.
    """

    def __init__(self, checkout: Checkout | None, *, personal: bool = False, **options: Any) -> None:
        """`options` are the fields of `Options`, such as `wait=False` for a caller that must answer at once."""
        self._workspace = Workspace(checkout, Options(**options), personal=personal)

    @classmethod
    def open(cls, path: str | os.PathLike[str] = ".", **options: Any) -> Store:
        """The store of the repository that holds `path`."""
        checkout = places.enclosing(os.fspath(path))
        if checkout is None:
            raise KcpgitError(f"{path} is not in a git repository; run `git init` and `kcpgit init` there.")
        store = cls(checkout, **options)
        store._workspace.require_known_format()
        return store

    @classmethod
    def personal(cls, **options: Any) -> Store:
        """The store for memory that spans projects. Its repository is made by the first write."""
        return cls(personal_checkout(settings.load(None)), personal=True, **options)

    def linked_personal(self) -> Store:
        """The personal store, sharing this one's indexes, so that a write to it is seen here at once."""
        return Store.personal(**vars(self._workspace.options))

    def linked(self, name: str) -> Store:
        """The linked store of this name, by itself. A write to it is seen here at once."""
        store = copy.copy(self)
        store._workspace = self._workspace.linked(name)
        return store

    def at(self, revision: str) -> Store:
        """The memory of one commit, to read and search."""
        commit = self._workspace.repo.commit_named(revision)
        return Store(self.checkout, personal=self.is_personal, at=commit, progress=self._workspace.options.progress)

    @property
    def checkout(self) -> Checkout | None:
        """None outside a repository."""
        return self._workspace.optional_checkout

    @property
    def root(self) -> Path:
        return self._workspace.root

    @property
    def exists(self) -> bool:
        return self._workspace.exists

    @property
    def has_memory(self) -> bool:
        """Whether there is a store here, or a link to one."""
        return self._workspace.has_memory

    @property
    def writes_to(self) -> str:
        """The name of the linked store that takes new memory in this one's place, if one does."""
        return self._workspace.for_writing().link

    @property
    def is_personal(self) -> bool:
        return self._workspace.is_personal

    @property
    def settings(self) -> Settings:
        return self._workspace.settings

    # Setting up

    def init(self, lang: str | None = None) -> Committed:
        """Start a store, or adopt a hand-made one: what is there stays as it is, and what is missing is added."""
        return operations.init.init(self._workspace, lang)

    def configure(self, key: str, value: object, scope: str | None = None) -> list[str]:
        """Set a setting, or unset it with None, and return what to tell the user.

        `scope` is `team`, `user` or `local`. A team value counts as accepted on this machine, so a caller that is not
        the user must not loosen a safeguard.
        """
        return operations.configure.configure(self._workspace, key, value, scope)

    def default_scope(self, key: str) -> str:
        """Where `configure` puts a setting: in the team's file where the team may set it, else in the user's."""
        return operations.configure.default_scope(self._workspace, key)

    def status(self) -> dict[str, Any]:
        """What the store holds, where it stands with the remote as last fetched, and what needs attention."""
        return operations.status.status(self._workspace)

    # Linked stores

    def link(self, name: str, url: str | None = None, *, team: bool = False, default: bool = False) -> list[str]:
        """Attach the store at `url`, or accept the team's link of this name. Returns what to tell the user."""
        return operations.links.link(self._workspace, name, url, team=team, default=default)

    def unlink(self, name: str, *, team: bool = False) -> list[str]:
        """Detach a linked store. Its clone stays. Returns what to tell the user."""
        return operations.links.unlink(self._workspace, name, team=team)

    def links(self) -> list[dict[str, Any]]:
        """Each link's `name` and `url`, what it holds, and where it stands with its remote as last fetched."""
        return operations.status.links(self._workspace)

    def former_links(self) -> list[str]:
        """What to tell the user of each store that is no longer linked, and holds memory that was never sent."""
        return operations.former_links.with_unsent_memory(self._workspace)

    # Writing

    def add(self, content: str, **fields: Any) -> Saved:
        """Save a memory. If the store says that already, the earlier memory is updated."""
        return operations.write.add(self._workspace.for_writing(), content, fields)

    def update(
        self,
        id: str,
        content: str | None = None,
        *,
        expect_version: str | None = None,
        base: Memory | None = None,
        confirm: bool = False,
        **fields: Any,
    ) -> Saved:
        """Change what is named, and leave the rest. With `expect_version`, refuse if the file has changed since.

        With `base`, the memory as it was read, the edit is merged with any change since, as in a sync. Where both
        changed the same text, nothing is saved, and `EditConflictError` has the two versions.

        `confirm` says that the memory still holds, which clears its stale mark for the whole team.
        """
        if base:
            return operations.concurrent_edits.update(self._workspace, id, content, fields, base, confirm=confirm)
        if confirm:
            return operations.settle.confirm(self._workspace, id, content, fields, expect_version)
        return operations.write.update(self._workspace, id, content, fields, expect_version)

    def edit(self, id: str, editor: Callable[[str], object]) -> Saved:
        """Call `editor` with the name of the memory's file, then commit what it left there."""
        return operations.write.edit(self._workspace, id, editor)

    def delete(self, id: str, *, expect_version: str | None = None) -> Saved:
        """Delete a memory, on whichever branch it is, and the links to it. `restore` brings both back."""
        return operations.write.delete(self._workspace, id, expect_version)

    def file_text(self, path: str) -> str:
        """The whole text of a memory file or a page, even of one that cannot be parsed, without its secrets."""
        return operations.file_texts.text_of(self._workspace, path)

    def save_file(self, path: str, text: str, base: str) -> Settled:
        """Save an edit of `base`, which `file_text` gave. It is merged as in `update`, and `undo` takes it back."""
        return operations.file_texts.save(self._workspace, path, text, base)

    def delete_file(self, path: str) -> Settled:
        """Delete a file that cannot be read, and so has no id. `undo` brings it back."""
        return operations.file_texts.delete(self._workspace, path)

    def save_digest(self, session: str, content: str, **fields: Any) -> Saved:
        """Write a session's one digest to the digests' ref, or update it unless someone has corrected or deleted it."""
        return operations.digests.save(self._workspace.for_writing(), session, content, fields)

    def commit(self, *, agent: str = "", automatic: bool = False) -> Committed:
        """Commit what was edited by hand, as one commit. An `automatic` commit follows the setting `commit`."""
        return operations.commit.commit(self._workspace.for_upkeep(), agent=agent, automatic=automatic)

    def show_to_siblings(self) -> None:
        """Let this clone's other worktrees find what was edited by hand here, without committing it."""
        operations.commit.show_to_siblings(self._workspace)

    # Reading

    def get(self, id: str) -> Memory:
        """The memory with this id, or this unique prefix of one, superseded or not."""
        return operations.read.get(self._workspace, id)

    def search(self, query: str, limit: int | None = 10, **filters: Any) -> list[Memory]:
        """The memories that best answer a question in plain words."""
        return operations.read.search(self._workspace, query, limit, filters)

    def relevant(self, prompt: str, limit: int = 3) -> list[Memory]:
        """Only what clearly bears on `prompt`, which is often nothing."""
        return operations.read.relevant(self._workspace, prompt, limit)

    def recent(self, limit: int | None = 10, offset: int = 0, **filters: Any) -> list[Memory]:
        """Newest first; a `limit` of None is all. The lines of a MEMORY.md are listed only for its `agent`."""
        return operations.read.recent(self._workspace, limit, offset, filters)

    def count(self, **filters: Any) -> int:
        """How many memories `recent` can list."""
        return operations.read.count(self._workspace, filters)

    def facets(self) -> dict[str, dict[str, int]]:
        """For each of category, tag, project and agent: its values with their counts, the commonest first."""
        return operations.read.facets(self._workspace)

    def timeline(self, id: str, before: int = 3, after: int = 3) -> list[Memory]:
        """A memory between those saved just before and just after it, oldest first."""
        return operations.read.timeline(self._workspace, id, before, after)

    def covering(self, file: str) -> list[Memory]:
        """The memories whose `paths` cite `file`, a path relative to the repository; the most specific first."""
        return operations.read.covering(self._workspace, file)

    def triggered_by(self, output: str) -> list[Memory]:
        """The memories with a trigger that occurs in `output`, case and spacing aside."""
        return operations.read.triggered_by(self._workspace, output)

    def rules(self, scan: RuleScan | None = None) -> list[MemoryRule]:
        """The memories with `deny` or `warn`. A caller that keeps what a `scan` found can start the next from it."""
        return operations.guard_rules.rules(self._workspace, scan)

    def paths_and_triggers(self) -> tuple[set[str], set[str]]:
        """Every entry of `paths`, and every trigger: what a hook looks out for."""
        return operations.read.paths_and_triggers(self._workspace)

    def referrers(self, id: str) -> list[Memory]:
        """The memories that relate to this one, or supersede it."""
        return operations.read.referrers(self._workspace, id)

    def related(self, memory: Memory) -> list[Memory]:
        """The memories that this one names under `related`, and those that name it."""
        return operations.read.related(self._workspace, memory)

    def overview(self, leaving_out: Collection[str] = ()) -> dict[str, Overview]:
        """What each store's memories are about, by `Memory.store_label`; pins, todos and digests aside."""
        return operations.read.overviews(self._workspace, leaving_out)

    def applies_here(self, memory: Memory) -> bool:
        """False for another store's memory whose `project` is another. A search finds it, and no agent is told it."""
        return not memory.store_label or operations.projects.is_this_project(self._workspace, memory.project)

    def same_as(self, content: str) -> list[Memory]:
        """The memories in this checkout that say what `content` says."""
        return operations.read.same_as(self._workspace.for_writing(), content)

    def near_duplicates(self) -> list[tuple[Memory, Memory]]:
        """Pairs of memories in this checkout that look alike, the older one first."""
        return operations.read.near_duplicates(self._workspace.for_upkeep())

    def matched_words(self, query: str, text: str) -> list[tuple[int, int]]:
        """The start and end of each stretch of `text` that a search for `query` matches."""
        return operations.read.matched_words(self._workspace, query, text)

    def problems(self) -> dict[str, str]:
        """Each file that cannot be read, and why."""
        return operations.read.unreadable(self._workspace.for_upkeep())

    def remote_counts(self) -> dict[str, int]:
        """For each fetched branch, how many of its memories this checkout lacks. The default branch is ""."""
        return operations.read.remote_counts(self._workspace)

    def is_indexed(self) -> bool:
        """Whether reads cover every file. With `wait=False` they may not, while a background job builds the index."""
        return operations.read.is_indexed(self._workspace)

    def revision(self) -> list[int]:
        """A value that changes, for this `Store` object, whenever a file that its reads cover does."""
        return operations.read.revision(self._workspace)

    def snapshot(self) -> AbstractContextManager[None]:
        """Look at the files and at git once for all the reads in a `with` block."""
        return operations.read.snapshot(self._workspace)

    def reindex(self) -> int:
        """Build every index again, and return the number of memories in them."""
        return operations.indexing.reindex(self._workspace)

    def index_project(self, project: str | None = None) -> dict[str, int]:
        """Describe each tracked file, for search. Counts the `files`, and those `read`, `unchanged` and `removed`.

        A search that is narrowed to `project`, by default the checkout's name, finds them too.
        """
        return operations.project_files.index(self._workspace, project)

    # Agents' pages

    def agents(self) -> list[dict[str, Any]]:
        """Each agent that has a page: its `name`, `path`, number of `bullets`, and size in `bytes`."""
        return operations.agents.list_agents(self._workspace.for_writing())

    def agent_page(self, name: str) -> str:
        """The text of an agent's MEMORY.md, with what the default branch has changed as far as a search has it."""
        return operations.agents.page_text(self._workspace.for_writing(), name)

    def page_items(self, agent: str) -> list[Memory]:
        """The bullets and paragraphs of an agent's MEMORY.md, in their order."""
        return operations.read.page_items(self._workspace, self._folder_of(agent))

    def incoming_page_items(self, agent: str) -> list[Memory]:
        """The bullets that fetched branches add to an agent's MEMORY.md."""
        return operations.read.incoming_page_items(self._workspace, self._folder_of(agent))

    def pages(self, agent: str) -> list[AgentPage]:
        """An agent's MEMORY.md as it may be shown, then its personal one. The agent "" has those that all share."""
        return operations.pages.read(self._workspace, self._folder_of(agent))

    def line_ages(self, page: AgentPage) -> dict[str, int]:
        """For each committed line of a page, stripped, a number that is higher the longer ago it was written."""
        return operations.pages.line_ages(self._workspace, page)

    def _folder_of(self, agent: str) -> str:
        return layout.agent_folder(self._workspace.for_upkeep().root, agent) if self.checkout else agent

    def new_agent(self, name: str, lang: str | None = None) -> Committed:
        """Give an agent a page, unless it has one."""
        return operations.agents.start_page(self._workspace.for_writing(), name, lang)

    def note(self, name: str, text: str, section: str | None = None) -> Committed:
        """Add a bullet to an agent's page, which is started if need be. `section` is a heading, or part of one."""
        return operations.agents.note(self._workspace.for_writing(), name, text, section)

    def clear_agent(self, name: str) -> Committed:
        """Empty an agent's page down to its headings. `restore(name)` brings the rest back."""
        return operations.agents.clear_page(self._workspace.for_writing(), name)

    # History and the team

    def log(self, id: str | None = None, limit: int = 20, *, diffs: bool = False) -> list[LogEntry]:
        """The commits that changed one memory, even a deleted or renamed one, or any memory; newest first."""
        return operations.restore.log(self._workspace, id, limit, diffs)

    def versions(self, id: str, limit: int = 50) -> list[LogEntry]:
        """As `log`, with each commit's diff. `restore(id, at=commit)` returns to one."""
        return self.log(id, limit, diffs=True)

    def uncommitted_versions(self, id: str) -> list[dict[str, Any]]:
        """A memory's hand edit, then what only this clone has kept. `restore` takes a `version` as `at`."""
        return operations.restore.list_uncommitted(self._workspace, id)

    def authors(self, paths: Sequence[str]) -> dict[str, str]:
        """For each of these files that git has, who first committed it."""
        return operations.restore.authors(self._workspace.for_upkeep(), paths)

    def restore(self, id: str, at: str | None = None) -> Saved:
        """Bring back a deleted memory, or copy one from another branch into this checkout.

        One that is here returns to its version before the last. With `at`, any returns to that commit's version.
        """
        return operations.restore.restore(self._workspace, id, at)

    def lost(self) -> list[dict[str, Any]]:
        """What was saved or typed here and is on no branch, newest first. `restore` takes its `version` as an id."""
        return operations.restore.list_lost(self._workspace.for_upkeep())

    def sync(self, *, dry_run: bool = False, background: bool = False, republish: bool = False) -> SyncReport:
        """Commit pending memory, pull the remote's and push ours, in each link too. Code is never moved.

        A `background` sync never moves a code branch. `republish` also sends what was taken off the remote.
        """
        return operations.link_sync.sync_all(
            self._workspace, dry_run=dry_run, background=background, republish=republish
        )

    def sync_in_background(self) -> None:
        """Start a detached sync of each store that reads cover, where `sync.auto` is on. It never fails."""
        operations.auto_sync.start(self._workspace)

    def fetch_in_background(self) -> None:
        """Start a detached fetch, where `sync.fetch` is on and one is due. It never fails."""
        operations.auto_sync.start_fetch(self._workspace)

    def review(self, base: str | None = None) -> Review:
        """What the commits since HEAD parted from `base` (by default, the default branch) do to the memory."""
        return operations.review.review(self._workspace, base)

    def check(self) -> list[Problem]:
        """Everything that is wrong with the store's files as they are on disk."""
        return operations.check.check(self._workspace.for_upkeep())

    def write_workflow(self) -> str:
        """Write the GitHub workflow, unless one is there, and return what to tell the user. It is not committed."""
        return operations.review.write_workflow(self._workspace)

    # Upkeep

    def tidy(self) -> list[Concern]:
        """What needs upkeep, the worst first. Each concern has the actions that settle it. Nothing is changed."""
        return operations.tidy.concerns(self._workspace.for_upkeep())

    def conflicts(self, path: str) -> list[Concern]:
        """The unsettled conflicts in one file, as `tidy` lists them."""
        return operations.tidy.conflicts_in(self._workspace.for_upkeep(), path)

    def settle(self, action: Action, content: str | None = None) -> Settled:
        """Do one of a concern's actions, as one commit. `content` is the text for a merged memory."""
        return operations.settle.settle(self._workspace.for_upkeep(), action, content)

    def undo(self, settled: Settled) -> Settled:
        """Take back what `settle` did, or what `undo` did. Raises ChangedError if a later edit is in the way."""
        return operations.settle.undo(self._workspace.for_upkeep(), settled)

    # The project's own history

    def search_commits(
        self, query: str, limit: int = 10, *, paths: Sequence[str] = (), **filters: Any
    ) -> list[dict[str, Any]]:
        """Commits by their words, their share of `paths`, and their age. The filters are `since` and `before`."""
        return operations.code_history.search_commits(self._workspace, query, paths, limit, filters)

    def commit_details(self, id: str) -> dict[str, Any]:
        """As a search gives the commit whose hash starts with `id`, with the `text` of its message."""
        return operations.code_history.commit_details(self._workspace, id)

    def commit_as_memory(self, id: str) -> tuple[str, dict[str, Any]]:
        """The content and the fields with which `add` would keep what a commit says."""
        return operations.code_history.commit_as_memory(self._workspace, id)

    def scan_in_background(self) -> None:
        """Have the commits and the transcripts indexed, where `history.auto_scan` is on. It does not wait."""
        operations.code_history.scan_in_background(self._workspace)

    def why(self, target: str, limit: int = 10) -> Background:
        """The memories, digests and commits behind `FILE[:START[-END]]`, a path from the repository's root."""
        return operations.why.why(self._workspace, target, limit)

    def suggestions(self, limit: int | None = 10, *, dismissed: bool = False) -> list[Suggestion]:
        """What looks worth remembering and is not yet kept; or with `dismissed`, what has been turned down."""
        return operations.suggest.suggestions(self._workspace, limit, dismissed=dismissed)

    def suggestion(self, id: str) -> Suggestion:
        """The one with this id, or this unique prefix of one. `add(it.content, **it.fields)` keeps it."""
        return operations.suggest.named(self._workspace, id)

    def dismiss(self, id: str, *, undo: bool = False) -> Suggestion:
        """Stop listing a suggestion in this clone; or with `undo`, list it again."""
        return operations.suggest.dismiss(self._workspace, id, undo=undo)

    # Export and import

    def export(self, project: str | None = None) -> dict[str, Any]:
        """This checkout's memories, digests, pages and manifests, less secrets and what has been deleted elsewhere."""
        return operations.exchange.export(self._workspace.for_upkeep(), project)

    def export_rules(self, host: str) -> RulesReport:
        """Write the reviewed memory as rule files of `claude-code`, `cursor` or `copilot`. They are not committed."""
        return operations.rule_files.export(self._workspace, host)

    def existing_notes(self) -> list[ExistingNotes]:
        """What other tools remember about this project, and `import_from` can bring in."""
        return operations.exchange.existing_notes(self._workspace)

    def import_from(
        self,
        what: Importable,
        mode: str = "merge",
        dry_run: bool = False,
        *,
        check: Callable[[Plan], None] | None = None,
    ) -> ImportReport:
        """Bring in a file, a folder or JSON, as one commit. `check` sees the plan first, and can raise to refuse it."""
        return operations.exchange.import_from(self._workspace.for_writing(), what, mode, dry_run, check)
