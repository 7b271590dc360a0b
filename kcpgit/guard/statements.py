"""Reading SQL just far enough to tell a read from a write, and a write from destruction."""

import re

_COMMON = r"""
    (?P<comment> --[^\n]* | /\*(?!!).*?(?:\*/|\Z) {comment} )
  | (?P<text> {text} | '[^']*'? | "[^"]*"? | `[^`]*`? )
  | (?P<meta> \\[^\s\\;]+[^\n\\;]* | ^[ \t]*\.[a-z][^\n]* )
  | (?P<token> \w+ | \S )
"""
_DIALECTS = {
    "mysql": {"comment": r"| \#[^\n]* | /\*!\d* | \*/", "text": r"""'(?:[^'\\]|\\.)*+'? | "(?:[^"\\]|\\.)*+"? """},
    "standard": {"comment": "", "text": r"E'(?:[^'\\]|\\.)*+'? | \$(?P<tag>\w*)\$.*?(?:\$(?P=tag)\$|\Z)"},
}
_READS = """
    SELECT WITH VALUES TABLE FROM SHOW DESCRIBE DESC SUMMARIZE USE HELP BEGIN START COMMIT ROLLBACK END SET RESET
    DECLARE FETCH CLOSE GO EXIT QUIT
"""
_CHANGES = ("INSERT", "UPDATE", "DELETE", "MERGE")
_WRITING_WORDS = """
    INTO SETVAL NEXTVAL SET_CONFIG LO_UNLINK LO_IMPORT LO_EXPORT DBLINK_EXEC WRITEFILE
    PG_TERMINATE_BACKEND PG_CANCEL_BACKEND PG_DROP_REPLICATION_SLOT PG_STAT_RESET
"""
_WRITING_PRAGMAS = ("OPTIMIZE", "WAL_CHECKPOINT", "INCREMENTAL_VACUUM")
_WRITING_META = r"\i \ir \include \! \gexec \password \lo_import \lo_unlink .import .restore .read .shell .system"


def split(sql: str, dialect: str) -> list[list[str]]:
    """Each statement's tokens in upper case, without comments, and with `?` for each quoted text."""
    statements: list[list[str]] = [[]]
    for found in re.finditer(_COMMON.format(**_DIALECTS[dialect]), sql, re.VERBOSE | re.DOTALL | re.MULTILINE | re.I):
        if found["meta"]:
            statements += [[found["meta"].split()[0], *found["meta"].upper().split()[1:]], []]
        elif found["token"] == ";":
            statements.append([])
        elif found["text"] and statements[-1][:1] == ["DO"]:  # A block's body runs.
            statements += [*split(found["text"].strip("'").replace("$", " "), dialect), []]
        elif not found["comment"]:
            statements[-1].append((found["token"] or "?").upper())
    return [statement for statement in statements if statement]


def is_read(tokens: list[str]) -> bool:
    """Whether a statement is known to change nothing."""
    first = next((token for token in tokens if token != "("), "")
    if first == "EXPLAIN":
        return not _explained(tokens) or is_read(_explained(tokens))
    if first in ("COPY", r"\copy"):
        return "TO" in tokens and "PROGRAM" not in tokens and not _changes(tokens)
    if first.startswith(("\\", ".")):
        return first not in _WRITING_META.split()
    if first == "PRAGMA":
        return not {"=", *_WRITING_PRAGMAS} & {*tokens}
    if first == "SHOW":
        return True
    writing = {*_WRITING_WORDS.split(), *(["PASSWORD", "GLOBAL", "PERSIST"] if first == "SET" else [])}
    if first in ("BEGIN", "DECLARE"):  # T-SQL needs no semicolon before the next statement.
        writing |= {*_CHANGES, "DROP", "TRUNCATE", "ALTER", "CREATE", "EXEC"}
    return first in _READS.split() and not writing & {*tokens} and not _changes(tokens)


def is_destructive(tokens: list[str]) -> bool:
    """Whether a statement drops or empties something, or changes every row."""
    if tokens[0] == "EXPLAIN":
        return bool(_explained(tokens)) and is_destructive(_explained(tokens))
    if tokens[0] in ("BEGIN", "GO") and tokens[1:]:
        tokens = tokens[1:]
    if tokens[0] == "ALTER":
        dropped = [tokens[at + 1] for at, token in enumerate(tokens[:-1]) if token == "DROP"]
        return any(what not in ("CONSTRAINT", "DEFAULT", "NOT", "INDEX", "KEY", "FOREIGN") for what in dropped)
    if tokens[0] in ("DROP", "TRUNCATE"):
        return True
    return any(tokens[at] in ("DELETE", "UPDATE") and not _is_narrowed(tokens, at) for at in _changes(tokens))


def _explained(tokens: list[str]) -> list[str]:
    """The statement that EXPLAIN ANALYZE runs. Plain EXPLAIN runs nothing."""
    start = next((at for at, token in enumerate(tokens) if token in (*_CHANGES, "SELECT", "WITH", "CREATE")), 0)
    return tokens[start:] if {"ANALYZE", "ANALYSE"} & {*tokens[:start]} else []


def _changes(tokens: list[str]) -> list[int]:
    """Where a change of rows starts: first in the statement, or in or after a WITH clause."""
    return [
        at
        for at, token in enumerate(tokens[:-1])
        if token in _CHANGES and (at == 0 or tokens[at - 1] in "()") and tokens[at + 1] not in "(),"
    ]


def _is_narrowed(tokens: list[str], start: int) -> bool:
    """Whether the change at `start` has a WHERE of its own that is not plainly always true."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += {"(": 1, ")": -1}.get(tokens[at], 0)
        if depth < 0:
            break
        if depth == 0 and tokens[at] == "WHERE":
            return tokens[at + 1 : at + 5] not in (["TRUE"], ["1"], ["1", "=", "1"])
    return False
