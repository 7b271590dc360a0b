"""Frontmatter and other YAML as people write it: finding it, and reading it with every scalar as text."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.memory.model import LIST_KEYS

MAX_DEPTH = 20
MAX_ALIASES = 50
MAX_EXPANDED_NODES = 100_000

_TOO_DEEP = f"its YAML nests deeper than the limit of {MAX_DEPTH} levels; flatten it"
_OPENING = re.compile(r"(?:\s*^|\ufeff+)---[ \t\xa0]*(?:\r\n|\n|\r)", re.MULTILINE)
_CLOSING = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t\xa0]*(?:\r\n|\n|\r|\Z)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")
_KEY = re.compile(r"""([ \t\xa0]*+)("[^"]*"|'[^']*'|[\w$@][\w .$@/-]{0,80}?)[ \t\xa0]*:(?!//)[ \t\xa0]*""")
_CURLY_QUOTED = re.compile(r'(?m)^[ \t]*+(?:- |[\w.-]{1,80}+: ++)\[?(?:“[^“”"\\\r\n]*+”,? *+)++\]?(?=\r|$)')
_DASH = re.compile(r"\s*(?:-|[*+•–] )")
_FLOW_ITEM = re.compile(r""" *+((?:"[^"]*+"|'[^']*+')(?= *+(?:,|$))|(?:\{[^{}]*+\}|[^,])++)""")
_SYNONYMS = {
    "tag": "tags",
    "date": "created",
    "created_at": "created",
    "updated_at": "updated",
    "modified": "updated",
    "related_ids": "related",
}
_TRUE, _FALSE = {"true", "yes", "on", "y", "1", "sí", "si"}, {"false", "no", "off", "n", "0"}


class Parts(NamedTuple):
    """A file's text in four pieces, which join to the whole. The first three are empty without frontmatter."""

    opening: str
    header: str
    closing: str
    body: str


class Entry(NamedTuple):
    """One key of a block mapping, with the lines [start, end) that it takes."""

    key: str
    start: int
    end: int
    lead: str
    """The first line, up to its value."""


def lines_of(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end a line."""
    return _LINE.findall(text)


def line_end(text: str) -> str:
    found = re.search(r"\r\n|\n|\r", text)
    return found.group() if found else "\n"


def split(text: str) -> Parts:
    opening = _OPENING.match(text)
    if opening:
        closing = _CLOSING.search(text, opening.end())
        header = text[opening.end() : closing.start() if closing else None]
        first = next((line for line in lines_of(header) if line.strip()[:1] not in ("", "#")), "")
        if closing and (not first or first.startswith("{") or _KEY.match(first)):
            return Parts(opening.group(), header, closing.group(), text[closing.end() :])
        if _KEY.match(header):
            raise KcpgitError("its frontmatter is never closed; add a line of --- after the last key")
    return Parts("", "", "", text)


def normal_key(key: str) -> str:
    key = re.sub(r"[ -]", "_", key.strip("\"' ").lower())
    return _SYNONYMS.get(key, key)


def entries(lines: list[str]) -> list[Entry]:
    """The outermost keys among `lines`."""
    found: list[Entry] = []
    indent = None
    for number, line in enumerate(lines):
        key = _KEY.match(line)
        if key and (indent is None or len(key[1]) <= indent):
            indent = len(key[1])
            found.append(Entry(key[2].strip("\"'"), number, number + 1, key.group()))
        elif found and line.strip() and not line.startswith("#"):
            found[-1] = found[-1]._replace(end=number + 1)
    return found


def load(text: str) -> dict[str, Any]:
    """A YAML mapping. Where it is not valid, a one-line value that YAML refuses is taken as the text it is."""
    text = _straightened(text)
    try:
        whole = _strict(text)
    except ValueError:
        whole = None
    if isinstance(whole, dict):
        return whole
    lines = lines_of(text)
    found = entries(lines)
    for number, line in enumerate(lines[: found[0].start] if found else lines, 1):
        if line.strip()[:1] not in ("", "#") and line.strip() != "---":
            raise KcpgitError(f"line {number} of its YAML is not `key: value`; correct that line")
    return _loose_mapping(lines, 0, 1)


def as_bool(value: object) -> bool | None:
    word = str(value).strip().lower()
    return True if word in _TRUE else False if word in _FALSE else None


def _straightened(text: str) -> str:
    """Undo what a web page or a word processor does to YAML: no-break spaces, and curly quotes around a value."""
    if "“" in text:
        text = _CURLY_QUOTED.sub(lambda line: re.sub("[“”]", '"', line.group()), text.replace("\xa0", " "))
    return text.replace("\xa0", " ")


def _mapping(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key adds to its list or mapping, where YAML would silently drop the earlier one."""
    values: dict[str, list[Any]] = {}
    for key, value in pairs:
        values.setdefault(key, []).append(value)
    return {key: _joined(key, given) if len(given) > 1 else given[0] for key, given in values.items()}


def _joined(key: str, values: list[Any]) -> Any:
    values = [value for value in values if value != ""] or [""]
    if all(isinstance(value, dict) for value in values):
        return _mapping(pair for value in values for pair in value.items())
    if all(isinstance(value, list) for value in values) or normal_key(key) in LIST_KEYS:
        items = (item for value in values for item in (value if isinstance(value, list) else [value]))
        return list({repr(item): item for item in items}.values())
    return values[-1]


def _loose_mapping(lines: list[str], offset: int, depth: int) -> dict[str, Any]:
    if depth > MAX_DEPTH:
        raise KcpgitError(_TOO_DEEP)
    return _mapping((entry.key, _loose_value(entry, lines, offset, depth)) for entry in entries(lines))


def _loose_value(entry: Entry, lines: list[str], offset: int, depth: int) -> Any:
    first = lines[entry.start][len(entry.lead) :].strip()
    below = [line.expandtabs(2).rstrip() for line in lines[entry.start + 1 : entry.end]]
    try:
        return _strict("\n".join([f"key: {first}", *below]))["key"]
    except ValueError:
        rest = [line for line in below if line.strip()[:1] not in ("", "#")]
    opens = not first or first.startswith("# ")
    if opens and all(map(_DASH.match, rest)):
        return [_loose_scalar(line.lstrip()[1:].strip()) for line in rest]
    if opens and _KEY.match(rest[0]):
        return _loose_mapping(below, offset + entry.start + 1, depth + 1)
    if first and all(line.startswith(" ") for line in rest):
        value = " ".join([first, *map(str.strip, rest)])
        if re.fullmatch(r"\[[^\[\]]*\]", value):
            return [_loose_scalar(item.strip()) for item in _FLOW_ITEM.findall(value[1:-1])]
        return _loose_scalar(value)
    line = offset + entry.start + 1
    raise KcpgitError(f"the YAML under `{entry.key}` (line {line}) is not valid; correct those lines")


def _loose_scalar(text: str) -> str:
    """Quotes go when they hold the whole value, as in "C:\\Users" and 'it's'."""
    quoted = re.fullmatch(r"\"[^\"]*\"|'(?:[^']|\b'\b)*+'", text)
    return text[1:-1] if quoted else text


@cache
def _handler() -> Any:
    from frontmatter.default_handlers import YAMLHandler

    return YAMLHandler()


@cache
def _loader() -> Any:
    import yaml

    def construct_mapping(loader: Any, node: Any, deep: bool = False) -> dict[str, Any]:
        pairs = loader.construct_pairs(node, deep)
        if not all(isinstance(key, str) for key, _ in pairs):
            raise yaml.YAMLError("a key is not text")
        return _mapping(pairs)

    return type("Loader", (getattr(yaml, "CBaseLoader", yaml.BaseLoader),), {"construct_mapping": construct_mapping})


def _strict(text: str) -> Any:
    import yaml

    loader = _loader()
    try:
        _check_limits(yaml.parse(text, Loader=loader))
        return _handler().load(text, Loader=loader)
    except yaml.YAMLError as error:
        if re.search(rf"(?:[\[{{] ?){{{MAX_DEPTH + 1}}}", text):  # LibYAML gives up on this before it reports an event.
            raise KcpgitError(_TOO_DEEP) from None
        raise ValueError(str(error)) from error


def _check_limits(events: Any) -> None:
    """Count what the document would expand to, before anything is built."""
    open_nodes: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    aliases = nodes = 0
    for event in events:
        name = type(event).__name__
        if name == "ScalarEvent" and (event.tag or "").startswith("!"):
            raise ValueError("`!important` is a word that YAML would drop as a tag")
        if name == "AliasEvent":
            aliases += 1
            nodes += sizes.get(event.anchor, MAX_EXPANDED_NODES if event.anchor in dict(open_nodes) else 1)
        elif name in ("SequenceStartEvent", "MappingStartEvent"):
            open_nodes.append((event.anchor, nodes))
        elif name in ("SequenceEndEvent", "MappingEndEvent"):
            anchor, before = open_nodes.pop()
            sizes[anchor] = nodes - before + 1
        nodes += 1
        if len(open_nodes) > MAX_DEPTH:
            raise KcpgitError(_TOO_DEEP)
        if aliases > MAX_ALIASES or (aliases and nodes > MAX_EXPANDED_NODES):
            raise KcpgitError(f"its YAML aliases are over the limit ({MAX_ALIASES}, none large); write the values out")
