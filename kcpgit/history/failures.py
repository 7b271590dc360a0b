"""Naming a failure: the line that says what went wrong, and a signature that outlasts paths, numbers and times."""

import re

from kcpgit.history.event_log import scrubbed
from kcpgit.terminal import without_escapes

_LINE_CHARS = 300
_END_CHARS = 20_000
_SHORT_LINES = 3

# Lines that say only that something failed, and quoted source code.
_VERDICT = re.compile(
    r"""^\W*(?:
        (?:error:?\ )?exit\ (?:code|status) | (?:command|process)\ (?:failed\ with|exited) | build\ fail | \[kcpgit
        | \d+\ (?:failed|passed|errors?|failing|problems?) | tests?(?:\ suites|\ run|\ result|\ files)?:?\ +(?:\d|fail)
        | found\ \d+\ error | make(?:\[\d+\])?:\ \*\*\*\ \[ | (?:failures?|errors?|fail|failed)\W*(?:$|\(\w+=)
        | traceback | error:\ (?:test\ failed|could\ not\ compile|aborting) | npm\ (?:err!|error)\ (?:a\ complete|code)
        | error\W+(?:compilation\ error|failures:|errors:|tests\ run) | no\ output | error\ collecting
        | \d+\ +\| | \S+\ \(\d+\ tests?\ \| | output:\ \(empty\)
    )""",
    re.IGNORECASE | re.VERBOSE,
)

# The most telling kind of line comes first. With each, which one to take when several match.
_FIRST, _LAST = 0, -1
_KINDS = (
    (re.compile(r"^Caused by: \S"), _LAST),
    (re.compile(r"^(?:E +)?(?!Assertion)(?:[\w$]+\.)*[A-Z]?\w*(?:Error|Exception)(?: \[\w+\])?: \S"), _LAST),
    (re.compile(r"^FAILED \S+::|^(?:--- )?FAIL(?::|  ) ?\S|^● .+ › |^test \S+ \.\.\. FAILED"), _FIRST),
    (re.compile(r"(?i)\b(?:error(?:\[\w+\]| [A-Z]+\d+)?|fatal|panic): ?\S|^\[error\] +\S|\bpanicked at"), _FIRST),
    (
        re.compile(
            r"(?i)error\b|exception\b|\b(?:err!|failed|failure|cannot|can't|could not|unable to|not found|no such"
            r"|denied|refused|timed out|already (?:in use|allocated|exists)|undefined|segmentation fault|rejected)"
        ),
        _FIRST,
    ),
    (re.compile(r"^\S+:\d+(?::\d+)?: \S|^[A-Z]{1,4}\d{3,4} \S"), _FIRST),
)

_VARYING = (
    (re.compile(r"\b\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d[\d:.,]*(?:z|[+-]\d\d:?\d\d)?)?|\b\d\d?:\d\d:\d\d[\d.,]*"), " "),
    (re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun),? (?:\d+ )?[a-z]{3}\b"), " "),
    (re.compile(r"(?<![\w.~@+-])(?:[a-z]:)?[\w.~@+-]*(?:[/\\]+[\w.~@+-]+)+"), " path "),
    (re.compile(r"\b[\w-]+\.[a-z]{1,5}(?=[:(]\d)"), " path "),
    (re.compile(r"\b0x[0-9a-f]+\b|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|\b(?=[a-f]*\d)[0-9a-f]{7,}\b"), "0"),
    (re.compile(r"(?<![a-z\d])\d[\d.,:]*(?: ?(?:[mnµ]?s|[kmg]i?b|sec(?:ond)?s?|m|h)\b)?|(?<=[a-z]{3})\d+"), " 0 "),
    (re.compile(r"^e +|\W+"), " "),
)


def error_line(output: str) -> str:
    """The one line of a failing command's output that best names the failure, or "" if none does."""
    if len(output) > 2 * _END_CHARS:
        output = f"{output[:_END_CHARS]}\n{output[-_END_CHARS:]}"
    lines = [line.strip() for line in without_escapes(output).splitlines()]
    lines = [line for line in lines if line and not _VERDICT.match(line[:_LINE_CHARS])]
    for pattern, which in _KINDS:
        if found := [at for at, line in enumerate(lines) if pattern.search(line[:_LINE_CHARS])]:
            at = found[which]
            line = " ".join(lines[at : at + 2]) if lines[at].endswith(":") else lines[at]
            return scrubbed(re.sub(r"^E +", "", line), _LINE_CHARS)
    return scrubbed(lines[-1], _LINE_CHARS) if 0 < len(lines) <= _SHORT_LINES else ""


def signature(line: str) -> str:
    """Equal for two sightings of one error; "" for a line too bare to tell one error from another."""
    text = line[:_LINE_CHARS].lower()
    for pattern, replacement in _VARYING:
        text = pattern.sub(replacement, text)
    words = text.split()
    return " ".join(words) if sum(word not in ("0", "path") for word in words) >= 2 else ""
