"""A folder or a single note: which files are meant, and which tool's each one is."""

import os
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from kcpgit import places
from kcpgit.errors import KcpgitError
from kcpgit.importers import adr, claude_code, existing, kcpgit_export, kimi, notes, rules
from kcpgit.importers.notes import MarkdownNote
from kcpgit.importers.source import ImportSource, LeftOut, Origin
from kcpgit.places import STORE, Checkout


def read(path: Path, target: Checkout | None) -> ImportSource:
    """`target` is the checkout that imports it."""
    starts = _places_meant(path, target)
    if target and starts[0] == Path(target.store):
        source = ImportSource("kcpgit store")  # A store has nothing to learn from itself.
    elif kcpgit_export.is_store(starts[0]):
        source = kcpgit_export.read_store(starts[0])
    else:
        source = _read_markdown(starts, path if path.is_dir() else path.parent, target)
    if path not in starts:
        source.left_out |= {_position(entry, path): LeftOut.NOT_MEMORY for entry in sorted(path.iterdir())}
    for start in starts:
        if start != path:  # The folder that holds it was read, hidden or not.
            source.left_out.pop(start.relative_to(path).parts[0], None)
    source.left_out.pop(".git", None)
    return source


def _read_markdown(starts: list[Path], root: Path, target: Checkout | None) -> ImportSource:
    source = ImportSource("notes")
    found = [file for start in starts for file in _note_files(start, root, source)]
    found = list(dict.fromkeys(found))
    if not found:
        raise KcpgitError("it holds no markdown notes; name the folder that does")
    if memories := kimi.memories_in_folder(root, found):
        source.kind = "kimi-memory folder"
        source.left_out |= {_position(file, root): LeftOut.NOT_MEMORY for file in set(found) - set(memories)}
        found = memories
    _add_records(source, _read_notes(found, root, target, source), root)
    return source


def _places_meant(path: Path, target: Checkout | None) -> list[Path]:
    """Of a project, or its `.claude`, only the memory is meant: the rest is code and prompts."""
    if path.is_file() or kcpgit_export.is_store(path):
        return [path]
    project = path.parent if path.name == ".claude" else path
    known = [entry.path for entry in existing.in_project(project) if entry.path.is_relative_to(path)]
    if (path / ".obsidian").is_dir():
        return [path, *known]
    if any(place.name in claude_code.AGENT_FOLDERS for place in known):
        return known
    if known and (path.name == ".claude" or (target and path == Path(target.root))):
        return known
    if kcpgit_export.is_store(path / STORE):
        return [path / STORE]
    return [path, *known]


def _note_files(path: Path, root: Path, source: ImportSource) -> Iterator[Path]:
    """The notes at or under `path`, in a fixed order. Whatever else is there, `source` is told of."""
    if path.is_file():
        yield path
        return
    with source.reading(_position(path, root)):
        for entry in sorted(path.iterdir()):
            if reason := _reason_to_leave_out(entry):
                source.left_out[_position(entry, root)] = reason
            else:
                yield from _note_files(entry, root, source)


def _reason_to_leave_out(entry: Path) -> LeftOut | None:
    if entry.is_symlink():
        return LeftOut.SYMLINK
    if entry.name.startswith("."):
        return LeftOut.HIDDEN
    if entry.is_dir():
        return LeftOut.NOT_MEMORY if entry.name == "node_modules" or kcpgit_export.is_store(entry) else None
    return None if entry.is_file() and notes.is_note(entry) else LeftOut.NOT_MARKDOWN


def _read_notes(found: list[Path], root: Path, target: Checkout | None, source: ImportSource) -> list[MarkdownNote]:
    repository_of = cache(places.enclosing)
    read_notes = []
    for file in found:
        position = _position(file, root)
        repository = repository_of(os.fspath(file.parent))
        if repository:
            is_in_project = target is not None and repository.common_dir == target.common_dir
            origin = Origin(file, _position(file, Path(repository.root)), is_in_project)
        else:
            origin = Origin(file, position, is_in_project=False)
        with source.reading(position):
            note = notes.read(position, origin)
            if reason := _reason_it_is_no_memory(note):
                source.left_out[position] = reason
            else:
                read_notes.append(note)
    return read_notes


def _reason_it_is_no_memory(note: MarkdownNote) -> LeftOut | None:
    if rules.is_generated(note):
        return LeftOut.GENERATED
    if adr.is_template(note):
        return LeftOut.TEMPLATE
    if not note.body and ("uuid" in note.keys or not any(note.keys.values())):
        return LeftOut.EMPTY
    return None


def _add_records(source: ImportSource, found: list[MarkdownNote], root: Path) -> None:
    decisions = [note for note in found if adr.is_decision(note)]
    rule_notes = [note for note in found if rules.is_rule(note)]
    indexes = [note for note in found if note.origin.file.name == claude_code.INDEX]
    kinds = {claude_code.KIND: indexes, rules.KIND: rule_notes, adr.KIND: decisions}
    names = [kind for kind, its_notes in kinds.items() if its_notes]
    if not indexes and len(found) > 2 * (len(decisions) + len(rule_notes)):
        names.append(source.kind)
    source.kind = " and ".join(names) or source.kind
    adr.adapt(decisions)
    for note in rule_notes:
        rules.adapt(note)
    for note in claude_code.take_pages(found, root, source):
        with source.reading(note.position):
            source.records.append(notes.to_record(note))


def _position(file: Path, root: Path) -> str:
    """macOS spells an accent in a file's name as two characters."""
    return unicodedata.normalize("NFC", places.text_of(file.relative_to(root).as_posix()))
