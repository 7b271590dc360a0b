"""Splitting, loading, writing and editing frontmatter and other YAML, with python-frontmatter and PyYAML.

Every scalar loads as text, so `no`, `1.10` and dates stay as they were written. An edit replaces the lines that
YAML's marks point to, and leaves every other byte alone.
"""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import yaml
from frontmatter.default_handlers import YAMLHandler
from yaml.composer import Composer
from yaml.scanner import ScannerError

from kcpgit.errors import UnreadableError
from kcpgit.memory.lines import ended, indent_of, lines_of
from kcpgit.memory.model import LIST_KEYS, RULE_KEYS
from kcpgit.memory.yaml_quoting import DASH, KEY, is_blank_or_comment, quote_refused_values, without_comment

MAX_DEPTH = 20
MAX_ALIASES = 50
MAX_EXPANDED_NODES = 100_000

_T = TypeVar("_T")

# The library's own boundary knows neither CR line ends nor `...`, and takes the blank lines after it along.
_BOUNDARY = re.compile(r"(?:(?<![^\r\n])---|(?<=[\r\n])\.\.\.(?:[ \t]+#[^\r\n]*)?)[ \t\xa0]*(?:\r\n|\n|\r|\Z)")
_HANDLER = YAMLHandler(fm_boundary=_BOUNDARY)
_BEFORE_OPENING = re.compile(r"\ufeff*(?:\s*[\r\n])?")

_NESTING = re.compile(r"[\[{]|[-?:](?!\S)")
_ALIAS_OR_TAG = re.compile(r"(?<![^\s\[{,:])[*&!]")

_SYNONYMS = {
    "tag": "tags",
    "date": "created",
    "created_at": "created",
    "updated_at": "updated",
    "modified": "updated",
    "related_ids": "related",
}
_TRUE = ("true", "yes", "on", "y", "1", "sí", "si")
_FALSE = ("false", "no", "off", "n", "0")

_PROSE_KEYS = ("title", "gist", "name", "description", "summary")
_KEYWORD_KEYS = ("id", "status", "pinned", "created", "updated", "related", "supersedes")
_HASHTAG = re.compile(r"(?:^|\s)#\w")
_ISSUE_NUMBER = re.compile(r"(?:^|\s)#\d")
_MAY_BE_MISREAD = re.compile(rf"#|(?i:{'|'.join(_PROSE_KEYS)}) *: *[\[{{&]")
_CURLY_QUOTED = re.compile(r'(?m)^[ \t]*+(?:- |[\w.-]{1,80}+: ++)\[?(?:“[^“”"\\\r\n]*+”,? *+)++\]?(?=\r|$)')

_SAFE_UNQUOTED = re.compile(r"(?!(?i:true|false|yes|no|on|off|null|y|n)\Z)[^\W\d_][\w .,/()'+=<>@*;?!-]*(?<! )")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")


class Parts(NamedTuple):
    """A file's text in four pieces, which join to the whole. The first three are empty without frontmatter."""

    opening: str
    header: str
    closing: str
    body: str

    @property
    def numbered_header(self) -> str:
        """The header after enough blank lines that its line numbers are those of the file."""
        return "\n" * len(lines_of(self.opening)) + self.header


class YamlEntry(NamedTuple):
    """A key of a mapping or an item of a list, and the lines [start, end) that it takes."""

    key: str
    """Empty for an item of a list."""
    value: Any
    start: int
    end: int
    lead: str
    """The first line, up to the value."""
    comment: str
    """The comment that ends the first line, with the space before it."""
    children: "list[YamlEntry]"
    """The keys or items of a value that is written as an indented block."""


def split(text: str) -> Parts:
    start = _BEFORE_OPENING.match(text).end()  # type: ignore[union-attr]
    if not _HANDLER.detect(text[start:]):
        return Parts("", "", "", text)
    opening_line, *other_lines = lines_of(text[start:])
    try:
        header, body = _HANDLER.split(text[start:])
    except ValueError:
        if other_lines and KEY.match(other_lines[0]):
            reason = "its frontmatter is never closed; add a line of --- after the last key"
            raise UnreadableError(reason, len(lines_of(text[:start] + opening_line))) from None
        return Parts("", "", "", text)
    first = next((line for line in lines_of(header) if not is_blank_or_comment(line)), "")
    if first and not first.startswith("{") and not KEY.match(first):  # Prose between two horizontal rules.
        return Parts("", "", "", text)
    opening = text[:start] + opening_line
    return Parts(opening, header, text[len(opening) + len(header) : len(text) - len(body)], body)


def load(text: str) -> dict[str, Any]:
    """A YAML mapping. A value that YAML refuses is taken as the text that it is."""
    return _with_one_retry(_load, text)


def load_header(text: str) -> dict[str, Any]:
    """`load` for frontmatter, where `PR #12` and `#docker` are no comments, and a title of `[WIP]` is no list."""
    if not _MAY_BE_MISREAD.search(text):
        return load(text)
    lines = lines_of(text)
    found = entries(text)
    if not found:
        return load(text)
    return _mapping([(entry.key, _as_typed(entry, normal_key(entry.key), lines)) for entry in found])


def entries(text: str) -> list[YamlEntry]:
    """The outermost keys of a YAML mapping. None are found in one that is written in braces."""
    return _with_one_retry(lambda valid: _Locator(text, valid).outermost(), text)


def normal_key(key: str) -> str:
    """The usual name of a key, however it is spelled."""
    key = key.strip("\"' ").lower().replace(" ", "_").replace("-", "_")
    return _SYNONYMS.get(key, key)


def as_bool(value: object) -> bool | None:
    word = str(value).strip().lower()
    if word in _TRUE:
        return True
    if word in _FALSE:
        return False
    return None


def dump(mapping: dict[str, Any]) -> str:
    """One line for each key. Text is quoted unless every YAML reader would take it for the same text."""
    if not mapping:
        return ""
    return _HANDLER.export(mapping, Dumper=_Dumper, default_flow_style=True, sort_keys=False, width=sys.maxsize) + "\n"


def scalar(value: object) -> str:
    """A value as YAML on one line."""
    return dump({"key": value}).removeprefix("key: ").removesuffix("\n")


def set_key(text: str, path: Sequence[str], value: object, newline: str = "\n") -> str:
    """A YAML mapping with the key at `path` set to `value`, or taken out when that is None."""
    found = entries(text)
    if not found and load(text):
        text = dump(load(text)).replace("\n", newline)
        found = entries(text)
    editor = _Editor(lines_of(ended(text, newline)), newline)
    editor.set(found, list(path), value, len(editor.lines))
    return "".join(editor.lines)


# Loading


def _with_one_retry(read: Callable[[str], _T], text: str) -> _T:
    text = _without_typography(text)
    try:
        return read(text)
    except yaml.YAMLError:
        quoted = quote_refused_values(text, _is_valid)
    try:
        return read(quoted)
    except yaml.MarkedYAMLError as error:
        # The scanner notices a fault lines later, and its context is where the faulty token began.
        mark = error.context_mark if isinstance(error, ScannerError) and error.context_mark else error.problem_mark
        line = mark.line + 1 if mark else 0
        raise UnreadableError(f"its YAML is not valid ({error.problem}); correct it", line) from None
    except yaml.YAMLError:
        raise UnreadableError("its YAML holds a control character; take it out") from None


def _without_typography(text: str) -> str:
    """Undo what a web page or a word processor does to YAML: odd spaces, and curly quotes around a value."""
    text = re.sub("[\xa0\x85\u2028\u2029]", " ", text)
    if "“" in text:
        text = _CURLY_QUOTED.sub(lambda line: re.sub("[“”]", '"', line.group()), text)
    return text


def _load(text: str) -> dict[str, Any]:
    return _HANDLER.load(text, Loader=_Loader) or {}


def _is_valid(text: str) -> bool:
    try:
        loader = _Loader(text)
        loader.construct_document(Composer.get_single_node(loader))
    except yaml.YAMLError as error:
        if "nesting depth" in str(error):  # LibYAML gives up on thousands of brackets before it reports the first.
            raise _too_deep() from None
        return False
    return True


def _too_deep() -> UnreadableError:
    return UnreadableError(f"its YAML nests deeper than the limit of {MAX_DEPTH} levels; flatten it")


def _refusal(problem: str, mark: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


class _Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader), Composer):  # type: ignore[misc]
    """Loads a mapping, and stops at a document that is built to exhaust the stack or the memory."""

    def __init__(self, text: str) -> None:
        super().__init__(text)  # type: ignore[call-arg]
        Composer.__init__(self)
        self._is_simple = len(_NESTING.findall(text)) <= MAX_DEPTH and not _ALIAS_OR_TAG.search(text)
        """Too simple to break a limit, so LibYAML's own composer may read it, which is much faster."""
        self._depth = 0
        self._aliases = 0
        self._expanded_nodes = 0
        self._sizes: dict[yaml.Node, int] = {}

    def get_single_node(self) -> yaml.Node | None:
        root = super().get_single_node() if self._is_simple else Composer.get_single_node(self)
        if root is not None and not isinstance(root, yaml.MappingNode):
            raise _refusal("expected `key: value`", root.start_mark)
        return root

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if isinstance(event, yaml.AliasEvent):
            return self._counted_alias(Composer.compose_node(self, parent, index))
        if isinstance(event, yaml.ScalarEvent) and (event.tag or "").startswith("!"):
            raise _refusal("a word that starts with ! would be lost", event.start_mark)
        if self._depth > MAX_DEPTH:
            raise _too_deep()
        self.anchors.pop(event.anchor, None)  # YAML lets an anchor be used again, and PyYAML does not.
        before = self._expanded_nodes
        self._depth += 1
        node: Any = Composer.compose_node(self, parent, index)
        self._depth -= 1
        self._expanded_nodes += 1
        self._sizes[node] = self._expanded_nodes - before
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[str, Any]:
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _refusal("a key is not text", key.start_mark)
        return _mapping(self.construct_pairs(node, deep))

    def _counted_alias(self, target: Any) -> Any:
        self._aliases += 1
        self._expanded_nodes += self._sizes.get(target, MAX_EXPANDED_NODES + 1)  # No size yet: it holds itself.
        if self._aliases > MAX_ALIASES or self._expanded_nodes > MAX_EXPANDED_NODES:
            limits = f"{MAX_ALIASES}, none large"
            raise UnreadableError(f"its YAML aliases are over the limit ({limits}); write the values out")
        return target


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key adds to its list or mapping, where YAML would silently drop the earlier one."""
    mapping = dict(pairs)
    if len(mapping) == len(pairs):
        return mapping
    values: dict[str, list[Any]] = {}
    for key, value in pairs:
        if value != "":
            values.setdefault(key, []).append(value)
    for key, given in values.items():
        mapping[key] = _joined(key, given)
    return mapping


def _joined(key: str, values: list[Any]) -> Any:
    if len(values) == 1:
        return values[0]
    if all(isinstance(value, dict) for value in values):
        return _mapping([pair for value in values for pair in value.items()])
    if normal_key(key) not in LIST_KEYS and not all(isinstance(value, list) for value in values):
        return values[-1]
    items = {}
    for value in values:
        for item in value if isinstance(value, list) else [value]:
            items[repr(item)] = item
    return list(items.values())


def _as_typed(entry: YamlEntry, key: str, lines: list[str]) -> Any:
    """The value that a person meant by an entry of the frontmatter, or by an item of the list under `key`."""
    if entry.children:
        if isinstance(entry.value, list) and key not in RULE_KEYS:  # A rule that took in a comment would never match.
            return [_as_typed(item, key, lines) for item in entry.children]
        return entry.value
    first, *more = lines[entry.start : entry.end]
    typed_lines = [first[len(entry.lead) :], *more]
    typed = " ".join(without_comment(line) for line in typed_lines).replace("\xa0", " ").strip()
    if typed.startswith(('"', "'", "“", "|", ">")):
        return entry.value
    if key in _PROSE_KEYS and typed.startswith(("[", "{", "&")) and not more:
        return typed
    if isinstance(entry.value, str) and _has_hash_in_value(key, typed):
        return typed
    return entry.value


def _has_hash_in_value(key: str, text: str) -> bool:
    """Whether a `#` in `text`, which YAML takes for the start of a comment, is part of the value of `key`."""
    if key in (*_PROSE_KEYS, *RULE_KEYS, "tags", "triggers"):
        return bool(_HASHTAG.search(text))
    return key not in _KEYWORD_KEYS and bool(_ISSUE_NUMBER.search(text))


class _Locator:
    """Finds the entries of a text by the marks of its valid form, which has the same lines."""

    def __init__(self, text: str, valid: str) -> None:
        self._lines = lines_of(text)
        self._valid_lines = lines_of(valid)
        self._loader = _Loader(valid)

    def outermost(self) -> list[YamlEntry]:
        root = self._loader.get_single_node()
        if root is None:
            return []
        self._loader.construct_object(root, deep=True)
        return self._children(root, len(self._lines))

    def _children(self, parent: Any, end: int) -> list[YamlEntry]:
        if isinstance(parent, yaml.ScalarNode) or parent.flow_style:
            return []
        if isinstance(parent, yaml.MappingNode):
            members = [(key.value, key.start_mark.line, node) for key, node in parent.value]
        else:
            members = [("", line, node) for line, node in zip(self._dashes(parent, end), parent.value, strict=False)]
        ends = [start for _, start, _ in members[1:]] + [end]
        return [self._entry(*member, end) for member, end in zip(members, ends, strict=False)]

    def _dashes(self, sequence: yaml.Node, end: int) -> Iterator[int]:
        """The lines on which the items of a list start. An item's own mark may be further down, or at its anchor."""
        first = sequence.start_mark.line
        indent = None
        for number, line in enumerate(self._valid_lines[first:end], first):
            if DASH.match(line) and indent in (None, indent_of(line)):
                indent = indent_of(line)
                yield number

    def _entry(self, key: str, start: int, node: Any, end: int) -> YamlEntry:
        is_block_text = getattr(node, "style", None) in ("|", ">")
        while end > start + 1 and is_blank_or_comment(self._lines[end - 1]):
            if is_block_text and end <= node.end_mark.line and self._lines[end - 1].strip():
                break
            end -= 1
        first_line = self._lines[start]
        lead = (KEY if key else DASH).match(first_line) or re.match(r".*?:(?:\s+|$)|", first_line)
        is_alias = node.start_mark.line < start
        return YamlEntry(
            key=key,
            value=self._loader.construct_object(node, deep=True),
            start=start,
            end=end,
            lead=lead.group().rstrip("\r\n") if lead else "",
            comment=self._comment(key, start, node),
            children=[] if is_alias else self._children(node, end),
        )

    def _comment(self, key: str, number: int, node: yaml.Node) -> str:
        line = self._valid_lines[number].rstrip("\r\n")
        after_value = node.end_mark.column if node.end_mark.line == number else 0
        for found in re.finditer(r"(?<![ \t])[ \t]+#", line[after_value:]):
            comment = line[after_value + found.start() :]
            if not _has_hash_in_value(normal_key(key), comment[: len(found.group()) + 1]):
                return comment
        return ""


# Writing


class _Dumper(yaml.SafeDumper):
    """Writes the outermost mapping as a block, and everything in it on its key's line."""

    def serialize(self, node: Any) -> None:
        node.flow_style = False
        super().serialize(node)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_data(self, data: Any) -> Any:
        if isinstance(data, str) and _TIME.fullmatch(data):
            return self.represent_scalar("tag:yaml.org,2002:timestamp", data)
        return super().represent_data(data)

    def choose_scalar_style(self) -> str:
        event: Any = self.event
        style: str = super().choose_scalar_style()
        is_text = event.tag == "tag:yaml.org,2002:str"
        if not style and (not is_text or _SAFE_UNQUOTED.fullmatch(event.value)):
            return style
        if event.value.isprintable() and max(event.value, default="") > "\uffff":
            return "'"  # Between double quotes PyYAML would write an emoji as an escape.
        return '"'


class _Editor:
    """Edits a list of lines in place. A line that goes is emptied, so that every entry's line numbers still hold."""

    def __init__(self, lines: list[str], newline: str) -> None:
        self.lines = lines
        self._newline = newline

    def set(self, siblings: list[YamlEntry], path: list[str], value: object, end: int) -> None:
        """Set `path` among `siblings`. A new key goes before line `end`."""
        is_set = self._set_existing(siblings, path, value)
        if is_set or value is None:
            return
        parents = _named(siblings, path[0]) if len(path) > 1 else []
        if parents and isinstance(parents[-1].value, dict):
            self.set(parents[-1].children, path[1:], value, parents[-1].end)
            return
        indent = indent_of(siblings[0].lead) if siblings else ""
        if parents:
            self._replace(parents[-1], parents[-1].lead.rstrip() + parents[-1].comment + self._newline)
            self._insert(parents[-1].end, self._nested(path[1:], value, indent + "  "))
        else:
            self._insert(end, self._nested(path, value, indent))

    def _set_existing(self, siblings: list[YamlEntry], path: list[str], value: object) -> bool:
        """Set the key wherever it is written: dotted, nested, or more than once. False if it is nowhere."""
        is_set = False
        for entry in _named(siblings, ".".join(path)):
            self._rewrite(entry, None if is_set else value)
            is_set = True
        for parent in _named(siblings, path[0]) if len(path) > 1 else []:
            if not isinstance(parent.value, dict):
                continue
            if not parent.children:
                self._rewrite(parent, load(set_key(dump(parent.value), path[1:], value)) or None)
                is_set = True
            elif self._set_existing(parent.children, path[1:], value):
                is_set = True
                if not any(self.lines[parent.start + 1 : parent.end]):
                    self._replace(parent, "")
        return is_set

    def _rewrite(self, entry: YamlEntry, value: object) -> None:
        if value is None:
            self._replace(entry, "")
        elif value and isinstance(value, list) and isinstance(entry.value, list) and entry.children:
            self._rewrite_items(entry.children, value)
        else:
            lead = entry.lead if entry.lead.endswith((" ", "\t")) else entry.lead + " "
            self._replace(entry, lead + scalar(value) + entry.comment + self._newline)

    def _rewrite_items(self, items: list[YamlEntry], wanted: list[Any]) -> None:
        """Items that stay keep their lines and comments, and new ones follow them."""
        present = []
        for item in items:
            typed = without_comment(self.lines[item.start][len(item.lead) :])
            present += [item.value, typed]
            if item.value not in wanted and typed not in wanted:
                self._replace(item, "")
        for value in wanted:
            if value not in present:
                self._insert(items[-1].end, f"{indent_of(items[0].lead)}- {scalar(value)}{self._newline}")

    def _nested(self, path: list[str], value: object, indent: str) -> str:
        if len(path) == 1:
            return indent + dump({path[0]: value}).replace("\n", self._newline)
        return f"{indent}{scalar(path[0])}:{self._newline}" + self._nested(path[1:], value, indent + "  ")

    def _replace(self, entry: YamlEntry, text: str) -> None:
        self.lines[entry.start : entry.end] = [text] + [""] * (entry.end - entry.start - 1)

    def _insert(self, before: int, text: str) -> None:
        if self.lines:
            self.lines[before - 1] += text
        else:
            self.lines.append(text)


def _named(siblings: list[YamlEntry], key: str) -> list[YamlEntry]:
    return [entry for entry in siblings if normal_key(entry.key) == normal_key(key)]
