"""Which stored memory each record is, if any. Distinct records never overwrite each other, and a rerun adds nothing."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from kcpgit.importers import drafts
from kcpgit.importers.drafts import Draft
from kcpgit.importers.source import LINK_KEYS, Record
from kcpgit.memory import layout, parse
from kcpgit.memory.model import Memory
from kcpgit.memory.similarity import fingerprint

How = Literal["write", "join", "keep"]
"""Write the record's own file, join its tags and links to the stored memory, or keep that memory as it is."""


class Match(NamedTuple):
    record: Record
    draft: Draft
    id: str
    path: str
    how: How = "write"
    stored: Memory | None = None


class Matcher:
    def __init__(self, records: list[Record], held: dict[str, bytes], stored: Iterable[Memory], replace: bool) -> None:
        """`held` has every file whose path is taken, and `stored` the memories among them."""
        self._held, self._replace = held, replace
        self._wanted_ids = {folded(record.id) for record in records}
        self._paths = set(map(folded, held))
        self._by_text: dict[str, list[Memory]] = defaultdict(list)
        self.stored = {folded(memory.id): memory for memory in stored}
        self.matches: dict[str, Match] = {}

    def match(self, record: Record) -> Match:
        """Raises KcpgitError for a bad record. An exact repeat of an earlier record gets that one's match."""
        match = self._first_fit(record, drafts.draft(record))
        self._paths.add(folded(match.path))
        return self.matches.setdefault(folded(match.id), match)

    def _first_fit(self, record: Record, draft: Draft) -> Match:
        """Try the record's own id, then ids made from what it says, until one is free or is this same memory."""
        id, new = record.id, draft.memory
        while folded(id) in self.matches or folded(id) in self.stored:
            if earlier := self.matches.get(folded(id)):
                if _alike(record, new, earlier.draft.memory) and record.path in ("", earlier.record.path):
                    return earlier
            elif how := self._as_version_of(record, new, stored := self.stored[folded(id)]):
                return Match(record, draft, stored.id, stored.path, how, stored)
            id = layout.derived_id(id, drafts.said(new))
        if twin := self._twin(new):
            return Match(record, draft, twin.id, twin.path, "join", twin)
        return Match(record, draft, id, self._free_path(id, new))

    def _as_version_of(self, record: Record, new: Memory, stored: Memory) -> How | None:
        """What to do with the stored memory of the same id. None if it is another one, or if both have changed."""
        if self._replace:
            return "write"
        if _alike(record, new, stored):
            return "join"
        if imported := record.lasting and drafts.hash_in(self._held[stored.path]):
            edited_here = imported != drafts.said(stored)
            if imported == drafts.said(new):
                return "keep" if edited_here else "join"
            if edited_here:
                return None
            return "keep" if stored.updated and record.fields.get("created") and _age(new) < _age(stored) else "write"
        if record.fields.get("created") and new.created == stored.created and _age(new) != _age(stored):
            return "write" if _age(new) > _age(stored) else "keep"
        return "keep" if (new.title, new.content) == (stored.title, stored.content) else None

    def _twin(self, new: Memory) -> Memory | None:
        """A stored memory that says the same under another id, and that no other record stands for."""
        if not self.stored:
            return None
        if not self._by_text:
            for memory in self.stored.values():
                self._by_text[fingerprint(memory.content)].append(memory)
        for stored in self._by_text.get(fingerprint(new.content), []):
            taken = folded(stored.id) in self.matches or folded(stored.id) in self._wanted_ids
            titles = {fingerprint(m.title) for m in (stored, new) if m.title != parse.derive_title(m.content)}
            if not taken and len(titles) < 2 and (stored.kind, stored.project) == (new.kind, new.project):
                return stored
        return None

    def _free_path(self, id: str, memory: Memory) -> str:
        path, suffix = memory.path, id
        while folded(path) in self._paths:
            path = layout.new_path(suffix, memory.title, memory.created or "undated", memory.kind)
            suffix = layout.derived_id(suffix)
        return path


def folded(name: str) -> str:
    """Some file systems tell neither case nor the forms of an accent apart."""
    return unicodedata.normalize("NFC", name).casefold()


def _alike(record: Record, first: Memory, second: Memory) -> bool:
    """Whether two versions agree, their links aside. A date counts only if the record gave it."""
    aside = ["id", "path", "version", *LINK_KEYS, *([] if record.fields.get("created") else ["created", "updated"])]

    def compared(memory: Memory) -> dict[str, Any]:
        return {key: value for key, value in vars(memory).items() if key not in aside} | {"tags": set(memory.tags)}

    return compared(first) == compared(second)


def _age(memory: Memory) -> tuple[str, bool]:
    """An update made in the second of the memory's creation is still the newer."""
    return memory.updated or memory.created, bool(memory.updated)
