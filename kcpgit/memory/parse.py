"""From a file's bytes to memories. A file as people really save it reads the same as a clean one."""

import contextlib
import posixpath
import re
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError, UnreadableError
from kcpgit.memory import frontmatter, layout
from kcpgit.memory.blocks import BOTH_KEPT_NOTE, Block, split_blocks
from kcpgit.memory.dates import parse_date
from kcpgit.memory.lines import with_lf
from kcpgit.memory.model import (
    DATE_KEYS,
    DEFAULT_CATEGORY,
    LIST_KEYS,
    MAX_BYTES,
    RULE_KEYS,
    TEXT_KEYS,
    TOO_LARGE,
    Memory,
    normal_tag,
)
from kcpgit.memory.unicode import normalized
from kcpgit.places import text_of

TITLE_LENGTH = 80
GIST_LENGTH = 200
EMPTY_VALUES = ("", "~", "null", "Null", "NULL")

_PHRASE_LISTS = ("triggers", *RULE_KEYS)
"""Lists whose entries may hold commas, so that a text is one entry."""
_LIST_SEPARATOR = re.compile(r"[,;，、](?![^{}]{0,200}+\})|\s(?=#)|(?:^|\s)[–•]\s")
_FENCE_OR_HEADING = re.compile(r"^```(?s:.*?)(?:^```|\Z)|^#{1,6}[ \t].*", re.MULTILINE)
_DONE = ("done", "closed", "complete", "completed", "hecho")
_TOPIC_FILE_KEYS = {"title": "name", "gist": "description", "category": "type"}
"""What Claude Code's topic files call these fields."""


def read_all(path: str, data: bytes) -> list[Memory]:
    """The memories in a file: one, or a MEMORY.md's bullets."""
    if layout.kind_of(path) == "page":
        return bullets(path, data)
    return [parse(path, data)]


def read_redacted(path: str, data: bytes) -> list[Memory]:
    """`read_all` without the secrets that a hand edit can bring. Ids and versions still name what is in the file."""
    from kcpgit.memory.redact import redact

    memories = read_all(path, data)
    text, kinds = redact(files.decode(data).text, keep_harmless=True)
    if not kinds:
        return memories
    masked = read_all(path, text.encode("utf-8", "replace"))
    for memory, original in zip(masked, memories, strict=False):
        memory.version = original.version
        if len(masked) == len(memories):
            memory.id = original.id
    return masked


def parse(path: str, data: bytes) -> Memory:
    """A memory or a session's digest. Raises UnreadableError."""
    parts = parts_of(data)
    fields = read_fields(parts.numbered_header)
    content = tidy(parts.body)
    kind = "memory"
    if layout.kind_of(path) == "session":
        kind = "session"
        fields.setdefault("category", "session_summary")
        fields.setdefault("gist", derive_gist(content.partition("\n## ")[0]))
    file_name = posixpath.splitext(posixpath.basename(text_of(path)))[0]
    fields.setdefault("id", layout.derived_id(path))
    fields.setdefault("title", derive_title(content) or file_name)
    fields.setdefault("gist", derive_gist(content))
    fields.setdefault("agent", layout.agent_of(path))
    if fields.get("category") == "todo":
        fields.setdefault("status", "open")
    return Memory(path=path, content=content, kind=kind, version=layout.version_of(data), **fields)


def bullets(path: str, data: bytes) -> list[Memory]:
    """Each bullet and paragraph of a MEMORY.md, with its heading as its category. Raises UnreadableError."""
    parts = parts_of(data)
    fields = read_fields(parts.numbered_header)
    version = layout.version_of(data)
    return [
        Memory(
            id=layout.derived_id(path, block.key),
            path=path,
            title=derive_title(block.words),
            gist=derive_gist(block.words),
            content=block.words,
            kind="bullet",
            category=block.heading.lower() or DEFAULT_CATEGORY,
            agent=layout.agent_of(path),
            created=fields.get("created", ""),
            updated=fields.get("updated", ""),
            version=version,
        )
        for block in split_blocks(tidy(parts.body))
        if states_something(block)
    ]


def block_ids(path: str, data: bytes) -> list[str]:
    """The ids of a MEMORY.md's bullets, and ids of the same kind for its headings and comments."""
    return [layout.derived_id(path, block.key) for block in split_blocks(tidy(parts_of(data).body))]


def title_of(path: str, data: bytes) -> str:
    """What to call a file in a report, even one that cannot be read."""
    with contextlib.suppress(KcpgitError):
        if layout.kind_of(path) in ("memory", "session"):
            return parse(path, data).title
    return text_of(path).partition("/")[2]


def parts_of(data: bytes) -> frontmatter.Parts:
    if len(data) > MAX_BYTES:
        raise UnreadableError(TOO_LARGE)
    return frontmatter.split(files.decode(data).text)


def read_fields(header: str) -> dict[str, Any]:
    """The known keys of a frontmatter that are not empty, each in its own type."""
    raw = raw_fields(header)
    fields: dict[str, Any] = {key: _as_text(raw.get(key)) for key in ("id", *TEXT_KEYS)}
    for key, other_name in _TOPIC_FILE_KEYS.items():
        fields[key] = fields[key] or _topic_file_value(raw, other_name)
    for key in raw.keys() & LIST_KEYS:
        fields[key] = as_list(key, raw[key])
    for key in raw.keys() & DATE_KEYS:
        with contextlib.suppress(KcpgitError):  # `check` names a date that cannot be read.
            fields[key] = parse_date(_as_text(raw[key]))
    fields["pinned"] = frontmatter.as_bool(raw.get("pinned"))
    fields["category"] = fields["category"].lower()
    fields["status"] = fields["status"].lower()
    if fields["status"] in _DONE:
        fields["status"] = "done"
    return {key: value for key, value in fields.items() if value}


def raw_fields(header: str) -> dict[str, Any]:
    """Every key of a frontmatter, under its usual name."""
    if not header.strip():
        return {}
    loaded = frontmatter.load_header(normalized("NFC", header))
    raw = {frontmatter.normal_key(key): value for key, value in loaded.items()}
    for key in raw.keys() & loaded.keys():  # `created` goes before its synonym `date`.
        raw[key] = loaded[key]
    return raw


def as_list(key: str, value: object) -> list[str]:
    """The entries of the list `key`, from a list, a comma string or a JSON string."""
    if isinstance(value, str):
        value = _split_list(key, value.strip())
    values = value if isinstance(value, list | tuple | set) else [value]
    items = [_as_text(item) for item in values]
    if key == "tags":
        items = [normal_tag(item) for item in items]
    return [item for item in dict.fromkeys(items) if item]


def tidy(body: str) -> str:
    """A body with LF line ends, and no blank lines around it."""
    text = with_lf(body).rstrip().removesuffix("\x1a").rstrip()  # DOS programs end a file with Ctrl-Z.
    first_letter = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, first_letter) + 1 :]


def derive_title(content: str) -> str:
    """The first heading or line."""
    lines = (line.strip() for line in content[:4000].split("\n"))
    first = next((line for line in lines if re.search(r"\w", line) and not line.startswith(("```", "<!--"))), "")
    return shorten(re.sub(r"^(?:#{1,6}|[-*+>])\s+", "", first or content[:200]), TITLE_LENGTH)


def derive_gist(content: str) -> str:
    """The opening sentences, on one line. A long document gives its prose, without its code and headings."""
    opening = BOTH_KEPT_NOTE.sub("Two versions, not yet settled:", content[:4000])
    below_headings = re.sub(r"\A(?:#{1,6}\s.*\n\s*)+", "", opening).strip() or opening
    text = " ".join(below_headings.split())
    if len(text) > GIST_LENGTH:
        text = " ".join(_FENCE_OR_HEADING.sub("", below_headings).split()) or text
    if len(text) <= GIST_LENGTH:
        return text
    last_stop = max(text.rfind(stop, 0, GIST_LENGTH) for stop in (". ", "? ", "! ", "。"))
    if last_stop > GIST_LENGTH // 2:
        return text[: last_stop + 1]
    return shorten(text, GIST_LENGTH)


def shorten(text: str, length: int) -> str:
    """`text` on one line of at most `length` characters, cut between words."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    space = text.rfind(" ", length // 2, length)
    cut = space if space > 0 else length - 1
    return text[:cut].rstrip(",;:") + "…"


def states_something(block: Block) -> bool:
    return block.kind not in ("heading", "comment") and bool(re.search(r"\w", block.words))


def _topic_file_value(raw: dict[str, Any], key: str) -> str:
    """Newer topic files keep their `type` under `metadata`."""
    metadata = raw.get("metadata")
    if key not in raw and isinstance(metadata, dict):
        return _as_text(metadata.get(key))
    return _as_text(raw.get(key))


def _split_list(key: str, text: str) -> object:
    if text.startswith("[") and text.endswith("]"):
        listed = frontmatter.load(f"key: {' '.join(text.split())}").get("key")
        if isinstance(listed, list) or key in _PHRASE_LISTS:
            return listed
        text = text[1:-1]
    if key in _PHRASE_LISTS:
        return text
    return [item.strip(" \"'“”‘’") for item in _LIST_SEPARATOR.split(text)]


def _as_text(value: object) -> str:
    """Text with a colon or brackets can load as a mapping or a list. This spells it out again."""
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_as_text(item)}".removesuffix(": ") for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    if value is None or str(value).strip() in EMPTY_VALUES:
        return ""
    return str(value).strip()
