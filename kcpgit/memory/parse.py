"""From a file's bytes to memories. A file as people really save it reads the same as a clean one."""

import contextlib
import re
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.memory import header, layout
from kcpgit.memory.blocks import split_blocks
from kcpgit.memory.dates import parse_date
from kcpgit.memory.model import DATE_KEYS, DEFAULT_CATEGORY, LIST_KEYS, MAX_BYTES, TEXT_KEYS, Memory, normal_tag
from kcpgit.memory.similarity import normalized

TITLE_LENGTH = 80
GIST_LENGTH = 200

_NOTHING = ("", "~", "null", "Null", "NULL")
_PHRASE_LISTS = ("triggers", "deny")
_SEPARATOR = re.compile(r"[,;，、](?![^{}]{0,200}+\})|\s(?=#)|(?:^|\s)[–•]\s")
_BOTH_KEPT = re.compile(r"<!-- kcpgit: two versions were kept \([0-9a-f ]*\); settle them, and delete this line\. -->")
_DONE = ("done", "closed", "complete", "completed", "hecho")


def read_all(path: str, data: bytes) -> list[Memory]:
    """The memories in a file: one, or a MEMORY.md's bullets."""
    return bullets(path, data) if layout.kind_of(path) == "page" else [parse(path, data)]


def read_redacted(path: str, data: bytes) -> list[Memory]:
    """`read_all` without the secrets that a hand edit can bring. Ids and versions still name what is in the file."""
    from kcpgit.memory.redact import redact

    memories = read_all(path, data)
    text, kinds = redact(files.decode(data).text)
    if not kinds:
        return memories
    masked = read_all(path, text.encode("utf-8", "replace"))
    for memory, original in zip(masked, memories, strict=False):
        memory.id = original.id if len(masked) == len(memories) else memory.id
        memory.version = original.version
    return masked


def parse(path: str, data: bytes) -> Memory:
    """Raises KcpgitError, with the reason as a clause, for a file that cannot be read."""
    parts = parts_of(data)
    fields = read_fields(parts.header)
    content = tidy(parts.body)
    session = layout.kind_of(path) == "session"
    fields.setdefault("id", layout.derived_id(path))
    fields.setdefault("title", derive_title(content) or path.rpartition("/")[2].rpartition(".")[0])
    fields.setdefault("gist", derive_gist(content.partition("\n## ")[0] if session else content))
    fields.setdefault("category", "session_summary" if session else DEFAULT_CATEGORY)
    fields.setdefault("agent", layout.agent_of(path))
    fields.setdefault("status", "open" if fields["category"] == "todo" else "")
    kind = "session" if session else "memory"
    return Memory(path=path, content=content, kind=kind, version=layout.version_of(data), **fields)


def bullets(path: str, data: bytes) -> list[Memory]:
    """Each bullet and paragraph of a MEMORY.md, with its heading as its category."""
    parts = parts_of(data)
    fields, version = read_fields(parts.header), layout.version_of(data)
    return [
        Memory(
            id=layout.derived_id(path, block.key),
            path=path,
            title=derive_title(words),
            gist=derive_gist(words),
            content=words,
            kind="bullet",
            category=block.heading.lower() or DEFAULT_CATEGORY,
            agent=layout.agent_of(path),
            created=fields.get("created", ""),
            updated=fields.get("updated", ""),
            version=version,
        )
        for block in split_blocks(tidy(parts.body))
        if block.kind not in ("heading", "comment") and re.search(r"\w", words := block.words)
    ]


def title_of(path: str, data: bytes) -> str:
    """What to call a file in a report, even one that cannot be read."""
    with contextlib.suppress(KcpgitError):
        if layout.kind_of(path) in ("memory", "session"):
            return parse(path, data).title
    return path.partition("/")[2]


def parts_of(data: bytes) -> header.Parts:
    if len(data) > MAX_BYTES:
        raise KcpgitError("it is over the limit of 1 MiB; shorten it, or split it")
    return header.split(files.decode(data).text)


def read_fields(yaml_text: str) -> dict[str, Any]:
    """The known keys of a frontmatter that are not empty, each in its own type."""
    raw = raw_fields(yaml_text)
    fields: dict[str, Any] = {key: _as_text(raw[key]) for key in ("id", *TEXT_KEYS) if key in raw}
    fields.update({key: as_list(key, raw[key]) for key in LIST_KEYS if key in raw})
    for key in DATE_KEYS:
        with contextlib.suppress(KeyError, KcpgitError):  # `check` names a date that cannot be read.
            fields[key] = parse_date(_as_text(raw[key]))
    fields["pinned"] = header.as_bool(raw.get("pinned"))
    fields["category"] = fields.get("category", "").lower()
    status = fields.get("status", "").lower()
    fields["status"] = "done" if status in _DONE else status
    return {key: value for key, value in fields.items() if value}


def raw_fields(yaml_text: str) -> dict[str, Any]:
    """Every key of a frontmatter, under its usual name."""
    if not yaml_text.strip():
        return {}
    yaml_text = normalized("NFC", yaml_text)
    loaded = header.load(yaml_text)
    raw = {header.normal_key(key): value for key, value in loaded.items()}
    raw.update({key: value for key, value in loaded.items() if key in raw})  # `created` beats `date`.
    if re.search(r"#|(?i:title|gist) *: *[\[{&]", yaml_text):
        raw.update(_as_meant(header.lines_of(yaml_text)))
    return raw


def _as_meant(lines: list[str]) -> dict[str, Any]:
    """YAML sees a comment in `title: Fix #12` and `tags: #docker`, and a list in `title: [WIP]`; people do not."""
    meant: dict[str, Any] = {}
    for entry in header.entries(lines):
        key = header.normal_key(entry.key)
        value = re.split(r"(?:^|\s)#\s", lines[entry.start][len(entry.lead) :])[0].strip()
        rest = [line.strip() for line in lines[entry.start + 1 : entry.end]]
        hashed = re.search(r"(^|\s)#\w", value) and value[0] not in ("\"'“[" if key in _PHRASE_LISTS else "\"'“")
        marked = key in ("title", "gist") and value.startswith(("[", "{", "&"))
        if not rest and (marked or (hashed and key in ("title", "gist", "tags", *_PHRASE_LISTS))):
            meant[key] = value
        elif key == "tags" and any(line.startswith("- #") for line in rest):
            meant[key] = [line[2:].split(" # ")[0].strip("\"'") for line in rest if line.startswith("- ")]
    return meant


def as_list(key: str, value: object) -> list[str]:
    """A list, from a list, a comma string or a JSON string."""
    if isinstance(value, str) and value.strip().startswith("[") and value.strip().endswith("]"):
        listed = header.load(f"key: {' '.join(value.split())}").get("key")
        value = listed if isinstance(listed, list) or key in _PHRASE_LISTS else value.strip()[1:-1]
    if isinstance(value, str) and key not in _PHRASE_LISTS:
        value = [item.strip(" \"'“”‘’") for item in _SEPARATOR.split(value)]
    items = [_as_text(item) for item in (value if isinstance(value, list | tuple | set) else [value])]
    return list(dict.fromkeys(filter(None, map(normal_tag, items) if key == "tags" else items)))


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_as_text(item)}".removesuffix(": ") for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    text = "" if value is None else str(value).strip()
    return "" if text in _NOTHING else text


def tidy(body: str) -> str:
    """A body with LF line ends, and no blank lines around it."""
    text = body.replace("\r\n", "\n").replace("\r", "\n").rstrip().removesuffix("\x1a")
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :].rstrip()


def derive_title(content: str) -> str:
    """The first heading or line."""
    lines = (line.strip() for line in content[:4000].split("\n"))
    first = next((line for line in lines if re.search(r"\w", line) and not line.startswith(("```", "<!--"))), "")
    return shorten(re.sub(r"^(?:#{1,6}|[-*+>])\s+", "", first or content[:200]), TITLE_LENGTH)


def derive_gist(content: str) -> str:
    """The opening sentences, on one line."""
    start = _BOTH_KEPT.sub("Two versions, not yet settled:", content[:4000])
    text = " ".join((re.sub(r"\A#{1,6}\s.*\n", "", start).strip() or start).split())
    if len(text) <= GIST_LENGTH:
        return text
    end = max(text.rfind(stop, 0, GIST_LENGTH) for stop in (". ", "? ", "! ", "。"))
    return text[: end + 1] if end > GIST_LENGTH // 2 else shorten(text, GIST_LENGTH)


def shorten(text: str, length: int) -> str:
    """`text` on one line of at most `length` characters, cut between words."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    space = text.rfind(" ", length // 2, length)
    return text[: space if space > 0 else length - 1].rstrip(",;:") + "…"
