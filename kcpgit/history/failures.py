"""Telling that a command failed, and naming the failure: its error line, its failing tests, and a signature."""

import re
from typing import NamedTuple

from kcpgit import verdicts
from kcpgit.history import command_lines
from kcpgit.history.event_log import scrubbed
from kcpgit.text import both_ends, without_escapes

_LINE_CHARS = 300
_END_CHARS = 20_000
_SHORT_OUTPUT_LINES = 3
_MOST_TESTS = 20

# Python reports these and carries on. A broken .pth file prints one at the start of every run.
_IGNORED_TRACEBACK = (
    r"(?m)^Error processing line \d+ of .*\n(?:(?: .*)?\n){0,40}(?:Remainder of file ignored)?"
    r"|(?:^(?: .*)?\n){0,40}Remainder of file ignored"
    r"|^Exception ignored.*\n(?:Traceback.*\n)?(?: .*\n){0,40}\w+Error.*"
)

# How a program that died ends its output, which may be all that `tail` lets through.
_LAST_WORDS = r"^[\w.$]*\w(?:Error|Exception): |: (?:command not found|No module named)\b"

# Lines that say only that something failed, and quoted source code.
_SAYS_NOTHING = r"""(?ix)^[\W_]*(?:
    (?:error:?\ )?exit\ (?:code|status) | (?:command|process)\ (?:failed\ with|exited) | build\ fail | \[kcpgit
    | \d+\ (?:failed|passed|errors?|failing|problems?) | tests?(?:\ suites|\ run|\ result|\ files)?:?\ +(?:\d|fail)
    | found\ \d+\ error | make(?:\[\d+\])?:\ \*\*\*\ \[ | (?:failures?|errors?|fail|failed)\W*(?:$|\(\w+=)
    | traceback | error:\ (?:test\ failed|could\ not\ compile|aborting|subprocess-exited)
    | npm\ (?:err!|error)\ (?:a\ complete|code)
    | error\W+(?:compilation\ error|failures:|errors:|tests\ run) | no\ output | error\ collecting | collect(?:ing|ed)\b
    | test\ suite\ failed | failing\ tests: | \d+==\ (?:memcheck|error\ summary)
    | collect2: | \S+\ error:\ linker\ command
    | \d+\ +\| | \S+\ \(\d+\ tests?\ \| | output:\ \(empty\)
)"""


class _ErrorKind(NamedTuple):
    pattern: str
    take_last: bool = False
    """Which line to take if several are of this kind. Of chained exceptions, the last one ended the run."""
    after: str = ""
    """A pattern for the line before it."""


# The most telling kind comes first.
_ERROR_KINDS = (
    _ErrorKind(r"^Caused by: \S", take_last=True),
    _ErrorKind(r"^(?:E +)?(?!Assertion)(?:[\w$]+\.)*[A-Z]?\w*(?:Error|Exception)(?: \[\w+\])?: \S", take_last=True),
    _ErrorKind(r"^panic: \S|: (?:undefined reference to|multiple definition of) "),
    _ErrorKind(r"^(?!assertion)", after=r" panicked at \S+:$"),
    _ErrorKind(r"^FAILED \S+::|^(?:--- )?FAIL(?::|  ) ?\S|^● (?!Console$)|^test \S+ \.\.\. FAILED|^not ok \d+ - "),
    _ErrorKind(r"(?i)\b(?:error(?:\[\w+\]| [A-Z]+\d+)?|fatal|panic): ?\S|^\[error\] +\S|\bpanicked at"),
    _ErrorKind(
        r"(?i)error\b|exception\b|\b(?:err!|failed|failure|cannot|can't|could not|unable to|not found|no such"
        r"|denied|refused|timed out|already (?:in use|allocated|exists)|undefined|segmentation fault|rejected)"
    ),
    _ErrorKind(r"^\S+:\d+(?::\d+)?: \S|^[A-Z]{1,4}\d{3,4} \S"),
)

# Each matches the part of a line that is the same whenever that test fails.
_FAILING_TESTS = (
    r"^(?:FAILED|ERROR) (?P<name>\S+::[^\s\[]+)",  # pytest
    r"^(?:FAIL|ERROR): (?P<name>\w+) \((?P<group>[\w.]+)",  # unittest
    r"^ *--- FAIL: (?P<name>[^\s/]+) ",  # go
    r"^test (?P<name>\S+) \.\.\. FAILED",  # cargo
    r"^ *● (?!Console$|Test suite failed|\w+ (?:Warning|Error))(?P<name>.+)",  # jest
    r"^ *FAIL +(?P<name>\S+ > .+)",  # vitest
    r"^ *not ok \d+ - (?P<name>[^#\n]+)$",  # TAP, as from `node --test`
    r"^ *✖ (?P<name>.+)(?= \([\d.]+ms\)$)",  # `node --test`
    r"^\[ERROR\] (?P<name>[\w.$()]+) +(?:-- )?Time elapsed",  # Maven
    r"^(?P<name>\w\S* > .+) FAILED$",  # Gradle
)
# Jest and Go name a failing test's file or package on a line of its own.
_FAILING_SUITE = r"(?m)^ ?FAIL[ \t]+(\S*[/.]\w\S*)"

# What differs between two sightings of one error, in lower case, and what stands for it in a signature.
_VARYING = (
    (r"\b\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d[\d:.,]*(?:z|[+-]\d\d:?\d\d)?)?|\b\d\d?:\d\d:\d\d[\d.,]*", " "),  # A time.
    (r"\b(?:mon|tue|wed|thu|fri|sat|sun),? (?:\d+ )?[a-z]{3}\b", " "),
    (r"(?<![\w.~@+-])(?:[a-z]:)?[\w.~@+-]*(?:[/\\]+[\w.~@+-]+)+", " path "),
    (r"\b[\w-]+\.[a-z]{1,5}(?=[:(]\d)", " path "),  # A file's name before a line number.
    (r"\b0x[0-9a-f]+\b|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|\b(?=[a-f]*\d)[0-9a-f]{7,}\b", "0"),  # An address or an id.
    (r"(?<![a-z\d])\d[\d.,:]*(?: ?(?:[mnµ]?s|[kmg]i?b|sec(?:ond)?s?|m|h)\b)?|(?<=[a-z]{3})\d+", " 0 "),
    (r"^e +|\W+", " "),  # pytest's margin, and punctuation.
)


def has_failed(line: str, output: str, exit_code: int | None) -> bool:
    """Where a pipe or the host hides the exit code, the output decides."""
    if exit_code:
        return True
    output = _without_noise(output)
    last_line = output.rstrip().rpartition("\n")[2][:_LINE_CHARS]
    says_so = verdicts.reports_failure(output) or re.search(_LAST_WORDS, last_line)
    return bool(says_so) and _is_exit_code_hidden(line, exit_code)


def is_in_doubt(line: str, output: str, exit_code: int | None) -> bool:
    """Whether neither the exit code nor the output says that a run passed."""
    return _is_exit_code_hidden(line, exit_code) and not any(map(verdicts.is_success, output.splitlines()[-5:]))


def event_fields(line: str, output: str, exit_code: int | None) -> dict[str, object]:
    """What a command's event says of its failure; nothing if it did not fail."""
    if not has_failed(line, output, exit_code):
        return {}
    error = error_line(output)
    if not error and not exit_code:  # Here the error is the only mark of a failure.
        verdict = next(filter(verdicts.is_verdict, _without_noise(output).splitlines()), "failed")
        error = scrubbed(verdict.strip(" ="), _LINE_CHARS)
    fields: dict[str, object] = {"error": error, "signature": signature(error), "tests": failing_tests(output)}
    if suites := re.findall(_FAILING_SUITE, _without_noise(output)):
        fields["suites"] = [suite[:_LINE_CHARS] for suite in dict.fromkeys(suites)][:_MOST_TESTS]
    return fields


def error_line(output: str) -> str:
    """The one line of a failing command's output that best names the failure, or "" if none does."""
    lines = [line.strip() for line in _without_noise(output).splitlines()]
    lines = [line for line in lines if line and not re.match(_SAYS_NOTHING, line[:_LINE_CHARS])]
    for kind in _ERROR_KINDS:
        pattern = re.compile(kind.pattern)
        positions = [position for position, line in enumerate(lines) if pattern.search(line[:_LINE_CHARS])]
        if kind.after:
            positions = [at for at in positions if at and re.search(kind.after, lines[at - 1][-_LINE_CHARS:])]
        if positions:
            return _error_at(lines, positions[-1] if kind.take_last else positions[0])
    if 0 < len(lines) <= _SHORT_OUTPUT_LINES:
        return scrubbed(lines[-1], _LINE_CHARS)
    return ""


def failing_tests(output: str) -> list[str]:
    """For each failing test, the runner's own words: `FAILED tests/test_a.py::test_b`."""
    output = _without_noise(output)
    found: list[str] = []
    for pattern in _FAILING_TESTS:
        found += [match[0].lstrip()[:_LINE_CHARS] for match in re.finditer(pattern, output, re.MULTILINE)]
    return list(dict.fromkeys(found))[:_MOST_TESTS]


def name_of_test(failing: str) -> str:
    """The test's id, out of one of `failing_tests`."""
    for pattern in _FAILING_TESTS:
        if match := re.match(pattern, failing):
            group = match.groupdict().get("group")
            return f"{group}.{match['name']}" if group else match["name"]
    return failing


def signature(error: str) -> str:
    """Equal for two sightings of one error; "" for a line too bare to tell one error from another."""
    if not error or re.match(_SAYS_NOTHING, error):
        return ""
    text = error[:_LINE_CHARS].lower()
    for pattern, replacement in _VARYING:
        text = re.sub(pattern, replacement, text)
    words = text.split()
    if len([word for word in words if word not in ("0", "path")]) < 2:
        return ""
    return " ".join(words)


def _is_exit_code_hidden(line: str, exit_code: int | None) -> bool:
    """Whether the output has to tell if the line failed. Never where it prints a file, which can say anything."""
    if not command_lines.runs(line) or command_lines.prints_other_files(line):
        return False
    return exit_code is None or command_lines.hides_exit_code(line)


def _without_noise(output: str) -> str:
    output = without_escapes(both_ends(output, _END_CHARS))
    if " ignored" in output or "Error processing line" in output:
        return re.sub(_IGNORED_TRACEBACK, "", output)
    return output


def _error_at(lines: list[str], position: int) -> str:
    """A line that ends in a colon goes on in the next."""
    error = lines[position]
    if error.endswith(":"):
        error = " ".join(lines[position : position + 2])
    return scrubbed(re.sub(r"^E +", "", error), _LINE_CHARS)
