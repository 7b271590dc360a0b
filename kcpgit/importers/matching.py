"""Which stored memory each record is, if any. Distinct records never overwrite each other, and a rerun adds nothing."""

import dataclasses
import posixpath
import unicodedata
from collections import defaultdict
from enum import Enum, auto
from typing import NamedTuple

from kcpgit.importers import drafts
from kcpgit.importers.drafts import Draft
from kcpgit.importers.source import ELSEWHERE, ImportRecord, Origin
from kcpgit.memory import layout, parse
from kcpgit.memory.model import LINK_KEYS, Memory
from kcpgit.memory.similarity import fingerprint, similarity

_SAME_NOTE = 0.7
"""How similar two texts of one file name must be to count as versions of one note."""


class Outcome(Enum):
    WRITE = auto()
    """Write the record's own file."""
    JOIN = auto()
    """Add its tags and links to the stored memory."""
    KEEP = auto()
    """Leave the stored memory as it is."""


class RecordMatch(NamedTuple):
    record: ImportRecord
    draft: Draft
    id: str
    path: str
    outcome: Outcome = Outcome.WRITE
    stored: Memory | None = None


class Imprint(NamedTuple):
    """What an earlier import wrote into a memory's frontmatter."""

    hash: str
    origin: str


class Matcher:
    def __init__(
        self,
        records: list[ImportRecord],
        held: dict[str, bytes],
        stored: list[Memory],
        known_files: dict[str, str],
        replace: bool,
    ) -> None:
        """`held` has every file whose path is taken, and `stored` the memories among them.

        `known_files` has the id that each file got when this clone last imported it.
        """
        self._replace = replace
        self._known_files = known_files
        self._wanted_ids = {folded(record.id) for record in records}
        self._taken_paths = set(map(folded, held))
        self.stored = {folded(memory.id): memory for memory in stored}
        self.matches: dict[str, RecordMatch] = {}
        self._imprints = {memory.id: _imprint(held[memory.path]) for memory in stored}
        self._is_known_folder = _are_mostly_unchanged(records, self.stored)
        self._by_text: dict[str, list[Memory]] = defaultdict(list)
        self._imported_by_name: dict[str, list[Memory]] = defaultdict(list)
        for memory in stored:
            self._by_text[fingerprint(memory.content)].append(memory)
            imprint = self._imprints[memory.id]
            if imprint.hash:  # Release 0.1 recorded no origin, so the title has to do.
                self._imported_by_name[posixpath.basename(imprint.origin) or memory.title].append(memory)

    def match(self, record: ImportRecord) -> RecordMatch:
        """Raises KcpgitError for a bad record. An exact repeat of an earlier record gets that one's match."""
        draft = drafts.draft(record)
        match = self._as_earlier_note(record, draft) or self._first_fit(record, draft)
        self._taken_paths.add(folded(match.path))
        return self.matches.setdefault(folded(match.id), match)

    def _as_earlier_note(self, record: ImportRecord, draft: Draft) -> RecordMatch | None:
        """The memory that an earlier import made of this file, unless both have been edited since."""
        if record.origin is None:
            return None
        for stored in self._earlier_imports(record.origin, draft.memory):
            if folded(stored.id) in self.matches:
                continue
            if outcome := self._as_version_of(record, draft.memory, stored):
                return RecordMatch(record, draft, stored.id, stored.path, outcome, stored)
        return None

    def _earlier_imports(self, origin: Origin, new: Memory) -> list[Memory]:
        """The surest first. Elsewhere than in this project, two notes can share a name, so their texts must agree."""
        id_from_release_0_1 = layout.derived_id("note", str(origin.file))
        ids = [self._known_files.get(str(origin.file), ""), id_from_release_0_1]
        sure = [self.stored[folded(id)] for id in ids if folded(id) in self.stored]
        likely = []
        for name in dict.fromkeys([posixpath.basename(origin.name), new.title, origin.file.name]):
            for stored in self._imported_by_name.get(name, ()):
                if self._is_from_same_file(origin, new, stored):
                    sure.append(stored)
                elif self._reads_as_same_note(origin, new, stored):
                    likely.append(stored)
        return sure + likely

    def _is_from_same_file(self, origin: Origin, new: Memory, stored: Memory) -> bool:
        if stored.agent != new.agent or self._imprints[stored.id].origin != origin.label:
            return False
        return origin.is_in_project or self._is_known_folder

    def _reads_as_same_note(self, origin: Origin, new: Memory, stored: Memory) -> bool:
        imprint = self._imprints[stored.id]
        is_anothers = stored.id != new.id and folded(stored.id) in self._wanted_ids
        if is_anothers or stored.agent != new.agent:
            return False
        if imprint.hash == drafts.hash_of(new):
            return True
        if origin.is_in_project and imprint.origin and not imprint.origin.startswith(ELSEWHERE):
            return False  # It came from another file of this project.
        return new.content.startswith(stored.content) or similarity(stored.content, new.content) >= _SAME_NOTE

    def _first_fit(self, record: ImportRecord, draft: Draft) -> RecordMatch:
        """Try the record's own id, then ids made from what it says, until one is free or is this same memory."""
        id = record.id
        new = draft.memory
        while folded(id) in self.matches or folded(id) in self.stored:
            earlier = self.matches.get(folded(id))
            if earlier and _is_repeat(record, new, earlier):
                return earlier
            if not earlier and not record.origin:
                stored = self.stored[folded(id)]
                if outcome := self._as_version_of(record, new, stored):
                    return RecordMatch(record, draft, stored.id, stored.path, outcome, stored)
            id = layout.derived_id(id, drafts.hash_of(new, with_paths=False))
        if twin := self._twin(record, new):
            return RecordMatch(record, draft, twin.id, twin.path, Outcome.JOIN, twin)
        return RecordMatch(record, draft, id, self._free_path(id, new))

    def _as_version_of(self, record: ImportRecord, new: Memory, stored: Memory) -> Outcome | None:
        """What to do with the stored version of a record. None if it is another memory, or if both have changed."""
        if self._replace:
            return Outcome.WRITE
        if _are_alike(record, new, stored):
            return Outcome.JOIN
        if record.is_followed and self._imprints[stored.id].hash:
            return self._by_side_that_changed(record, new, stored)
        if record.fields.get("created") and new.created == stored.created and _age(new) != _age(stored):
            return Outcome.WRITE if _age(new) > _age(stored) else Outcome.KEEP
        if (new.title, new.content) == (stored.title, stored.content):
            return Outcome.KEEP
        return None

    def _by_side_that_changed(self, record: ImportRecord, new: Memory, stored: Memory) -> Outcome | None:
        imported = self._imprints[stored.id].hash
        changed_here = imported not in (drafts.hash_of(stored), drafts.hash_of(stored, with_paths=False))
        changed_there = imported != drafts.hash_of(new)
        if changed_here and changed_there:
            return None
        if changed_here:
            return Outcome.KEEP
        if not changed_there:
            return Outcome.JOIN
        is_older = record.has_uuid and stored.updated and _age(new) < _age(stored)
        return Outcome.KEEP if is_older else Outcome.WRITE

    def _twin(self, record: ImportRecord, new: Memory) -> Memory | None:
        """A stored memory that says the same under another id, and that no other record stands for."""
        for stored in self._by_text.get(fingerprint(new.content), []):
            is_anothers = stored.id != record.id and folded(stored.id) in self._wanted_ids
            if is_anothers or folded(stored.id) in self.matches:
                continue
            own_titles = {fingerprint(memory.title) for memory in (stored, new) if _has_own_title(memory)}
            if len(own_titles) < 2 and (stored.kind, stored.project) == (new.kind, new.project):
                return stored
        return None

    def _free_path(self, id: str, memory: Memory) -> str:
        path = memory.path
        while folded(path) in self._taken_paths:
            path = layout.new_path(id, memory.title, memory.created or "undated", memory.kind)
            id = layout.derived_id(id)
        return path


def folded(name: str) -> str:
    """Some file systems tell neither case nor the forms of an accent apart."""
    return unicodedata.normalize("NFC", name).casefold()


def _are_mostly_unchanged(records: list[ImportRecord], stored: dict[str, Memory]) -> bool:
    """Whether these are notes that were imported before, from a folder that has moved or is a teammate's copy."""
    namesakes = [record for record in records if folded(record.id) in stored]
    unchanged = [record for record in namesakes if record.content == stored[folded(record.id)].content]
    return 2 * len(unchanged) > len(namesakes)


def _imprint(data: bytes) -> Imprint:
    if drafts.HASH_KEY.encode() not in data:
        return Imprint("", "")
    fields = parse.raw_fields(parse.parts_of(data).header)
    return Imprint(str(fields.get(drafts.HASH_KEY, "")), str(fields.get(drafts.ORIGIN_KEY, "")))


def _has_own_title(memory: Memory) -> bool:
    return memory.title != parse.derive_title(memory.content)


def _is_repeat(record: ImportRecord, new: Memory, earlier: RecordMatch) -> bool:
    return _are_alike(record, new, earlier.draft.memory) and record.path in ("", earlier.record.path)


def _are_alike(record: ImportRecord, new: Memory, other: Memory) -> bool:
    """Whether two versions agree, their links aside. A date counts only if the record gave it."""
    aside = ["id", "path", "version", *LINK_KEYS]
    if not record.fields.get("created"):
        aside += ["created", "updated"]
    if set(new.tags) == set(other.tags):
        aside.append("tags")
    return dataclasses.replace(new, **{key: getattr(other, key) for key in aside}) == other


def _age(memory: Memory) -> tuple[str, bool]:
    """An update made in the second of the memory's creation is still the newer."""
    return memory.updated or memory.created, bool(memory.updated)
