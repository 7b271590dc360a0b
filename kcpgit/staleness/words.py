"""The words of a source file, in any language. Comments and documents do not count: they go on naming what is gone."""

import posixpath
import re

from kcpgit.memory import citations

LARGEST_FILE = 4 * 1024**2

_SHORTEST = 3
_LONGEST = 80
_NOT_CODE = re.compile(
    r"""(?ix)
    \.(?:md|mdx|mdc|markdown|rst|adoc|txt|log|patch|diff|po|pot)$(?<!cmakelists\.txt)(?<!requirements\.txt)
    | (?:^|/)(?:changelog|changes|news|history|release-notes|readme|license|todo)$
    | (?:\.lock|-lock\.json|-lock\.yaml|\.sum|\.min\.js|\.min\.css|\.map|\.snap)$
    | \.(?:png|jpe?g|gif|webp|ico|svg|pdf|zip|gz|jar|woff2?|ttf|otf|mp[34]|wav|ogg|wasm|csv|tsv|jsonl)$
    | (?:^|/)(?:node_modules|\.venv)/
    """
)
_COMMENT_LINE = re.compile(rb"\n[ \t]*+(?:#+[ \t]|//|/\*|\*[ \t]|--[ \t]|<!--|;;)[^\n]*")
_TRAILING_COMMENT = re.compile(rb" (?:#|//) [^\n\"']*(?=\n)")
_SPACES_BETWEEN_WORDS = bytes(
    byte if byte >= 0x80 or chr(byte).isalnum() or chr(byte) in "_-" else ord(" ") for byte in range(256)
)

_DEFINITION = re.compile(
    rb"""(?xm)
    \b(?:def|class|function|func|fn|fun|struct|enum|trait|interface|type|const|let|var|val|module|import|from)
      [ ](?:\([^)\n]*\)[ ]|mut[ ]|self\.)?([\w-]+)
    | ^[ \t]*+(?:self\.|-[ ])?([\w-]+)[ ]?(?:[:=,]|\(\)|$)
    | ^[ \t]*+(?:(?!return|await|new|else)[\w<>\[\]*]++[ ]){1,5}\*?(\w+)\([^;\n]*$
    | ["']([\w-]+)["']"""
)
"""What stands where most languages declare a name, or set a key, or as a string of its own."""

_MAKE_TARGET = re.compile(rb"(?m)^@?([A-Za-z][\w.-]*)[^\n:=]*:(?!=)")
_JSON_KEY = re.compile(rb'"([A-Za-z][\w:.-]*)"\s*:\s*"')
_TASK_FILES = {
    "makefile": (b"make", _MAKE_TARGET),
    "gnumakefile": (b"make", _MAKE_TARGET),
    "justfile": (b"just", _MAKE_TARGET),
    "package.json": (b"npm run", _JSON_KEY),
}


def is_code(path: str) -> bool:
    return not _NOT_CODE.search(path)


def words_in(path: str, data: bytes) -> set[bytes]:
    """Identifiers, `kebab-case` names and `--flags`; and a task that the file defines, as in `make deploy`."""
    if _is_binary(data):
        return set()
    code = without_comments(data)
    words = set(code.translate(_SPACES_BETWEEN_WORDS).split())
    for joined in [word for word in words if b"-" in word]:
        words.update(joined.split(b"-"))
        words.add(joined.strip(b"-"))
    return words | _tasks_in(path, code)


def without_comments(code: bytes) -> bytes:
    """As far as single lines show them."""
    return _TRAILING_COMMENT.sub(b"", _COMMENT_LINE.sub(b"", b"\n" + code + b"\n"))


def word_of(symbol: str) -> str:
    """How the index knows the `symbol` of a citation."""
    return max(re.findall(r"\w+", citations.last_name(symbol)), key=len, default=symbol)


def holds(code: bytes, symbol: str) -> bool:
    word = word_of(symbol).encode()
    lines = b"\n".join(line for line in code.split(b"\n") if word in line)
    return word in words_in("", lines)


def is_worth_indexing(word: bytes) -> bool:
    return _SHORTEST <= len(word) <= _LONGEST and not word[:1].isdigit()


def words_taken_out(path: str, old: bytes, new: bytes) -> dict[bytes, bool]:
    """Those of the lines that went, which no new line has; each with whether those lines defined it.

    They may still stand elsewhere in the file.
    """
    if _is_binary(old) or _is_binary(new):
        return {}
    old_lines = set(old.splitlines())
    new_lines = set(new.splitlines())
    removed = b"\n".join(old_lines - new_lines)
    taken_out = words_in(path, removed) - words_in(path, b"\n".join(new_lines - old_lines))
    defined = {b"".join(groups) for groups in _DEFINITION.findall(removed)} if taken_out else set()
    return {word: word in defined for word in taken_out if is_worth_indexing(word)}


def _is_binary(data: bytes) -> bool:
    """As git tells."""
    return b"\0" in data[:8000]


def _tasks_in(path: str, code: bytes) -> set[bytes]:
    name = "makefile" if path.endswith(".mk") else posixpath.basename(path).lower()
    if name not in _TASK_FILES:
        return set()
    runner, definition = _TASK_FILES[name]
    return {b"%s %s" % (runner, task) for task in definition.findall(code)}
