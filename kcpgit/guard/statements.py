"""Reading SQL just far enough to tell a read from a write, and a write from destruction."""

import re
from itertools import pairwise

_TOKEN = r"""
    (?P<comment> --[^\n]* | /\*(?!!).*?(?:\*/|\Z) {comment} )
  | (?P<text> {text} | '[^']*'? | "[^"]*"? | `[^`]*`? )
  | (?P<meta> \\[^\s\\;]+[^\n\\;]* | ^[ \t]*\.[a-z][^\n]* )
  | (?P<token> \w+ | \S )
"""
# MySQL escapes with backslashes, and runs what stands in a `/*! ... */` comment.
_MYSQL_TOKEN = _TOKEN.format(
    comment=r"| \#[^\n]* | /\*!\d* | \*/", text=r"""'(?:[^'\\]|\\.)*+'? | "(?:[^"\\]|\\.)*+"? """
)
_STANDARD_TOKEN = _TOKEN.format(comment="", text=r"E'(?:[^'\\]|\\.)*+'? | \$(?P<tag>\w*)\$.*?(?:\$(?P=tag)\$|\Z)")
_FLAGS = re.VERBOSE | re.DOTALL | re.MULTILINE | re.IGNORECASE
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
_DROPPED_WITHOUT_LOSS = ("CONSTRAINT", "DEFAULT", "NOT", "INDEX", "KEY", "FOREIGN")
_ALWAYS_TRUE = (["TRUE"], ["1"], ["1", "=", "1"])


def split(sql: str, *, is_mysql: bool) -> list[list[str]]:
    """Each statement's tokens in upper case, without comments, and with `?` for each quoted text."""
    statements: list[list[str]] = [[]]
    for found in re.finditer(_MYSQL_TOKEN if is_mysql else _STANDARD_TOKEN, sql, _FLAGS):
        if found["meta"]:  # A command of the client itself, whose name keeps its case.
            name, *arguments = found["meta"].split()
            statements += [[name, *map(str.upper, arguments)], []]
        elif found["token"] == ";":
            statements.append([])
        elif found["text"] and statements[-1][:1] == ["DO"]:  # The text is a block, and its body runs.
            body = found["text"].strip("'").replace("$", " ")
            statements += [*split(body, is_mysql=is_mysql), []]
        elif found["text"]:
            statements[-1].append("?")
        elif found["token"]:
            statements[-1].append(found["token"].upper())
    return [statement for statement in statements if statement]


def is_read(tokens: list[str]) -> bool:
    """Whether a statement is known to change nothing."""
    first = next((token for token in tokens if token != "("), "")
    if first == "EXPLAIN":
        explained = _run_by_explain(tokens)
        return not explained or is_read(explained)
    if first in ("COPY", r"\copy"):
        return "TO" in tokens and "PROGRAM" not in tokens and not _row_changes(tokens)
    if first.startswith(("\\", ".")):
        return first not in _WRITING_META.split()
    if first == "PRAGMA":
        return {"=", *_WRITING_PRAGMAS}.isdisjoint(tokens)
    if first == "SHOW":
        return True
    writing = set(_WRITING_WORDS.split())
    if first == "SET":
        writing |= {"PASSWORD", "GLOBAL", "PERSIST"}
    if first in ("BEGIN", "DECLARE"):  # T-SQL needs no semicolon before the next statement.
        writing |= {*_CHANGES, "DROP", "TRUNCATE", "ALTER", "CREATE", "EXEC"}
    return first in _READS.split() and writing.isdisjoint(tokens) and not _row_changes(tokens)


def is_destructive(tokens: list[str]) -> bool:
    """Whether a statement drops or empties something, or changes every row."""
    if tokens[0] == "EXPLAIN":
        explained = _run_by_explain(tokens)
        return bool(explained) and is_destructive(explained)
    if tokens[0] in ("BEGIN", "GO") and len(tokens) > 1:
        tokens = tokens[1:]
    if tokens[0] == "ALTER":
        return any(token == "DROP" and what not in _DROPPED_WITHOUT_LOSS for token, what in pairwise(tokens))
    if tokens[0] in ("DROP", "TRUNCATE"):
        return True
    changes = [start for start in _row_changes(tokens) if tokens[start] in ("DELETE", "UPDATE")]
    return not all(_is_narrowed(tokens, start) for start in changes)


def _run_by_explain(tokens: list[str]) -> list[str]:
    """The statement that EXPLAIN ANALYZE runs. Plain EXPLAIN runs nothing."""
    analyzes = False
    for index, token in enumerate(tokens):
        if token in ("ANALYZE", "ANALYSE"):
            analyzes = True
        elif token in (*_CHANGES, "SELECT", "WITH", "CREATE"):
            return tokens[index:] if analyzes else []
    return []


def _row_changes(tokens: list[str]) -> list[int]:
    """Where a change of rows starts: first in the statement, or in or after a WITH clause."""
    starts = []
    for index, (token, following) in enumerate(pairwise(tokens)):
        starts_a_clause = index == 0 or tokens[index - 1] in ("(", ")")
        is_a_name = following in ("(", ")", ",")
        if token in _CHANGES and starts_a_clause and not is_a_name:
            starts.append(index)
    return starts


def _is_narrowed(tokens: list[str], start: int) -> bool:
    """Whether the change at `start` has a WHERE of its own that is not plainly always true."""
    depth = 0
    for index in range(start, len(tokens)):
        if tokens[index] == "(":
            depth += 1
        elif tokens[index] == ")":
            depth -= 1
        if depth < 0:
            break
        if depth == 0 and tokens[index] == "WHERE":
            return tokens[index + 1 : index + 5] not in _ALWAYS_TRUE
    return False
