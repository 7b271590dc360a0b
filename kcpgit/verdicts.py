"""Reading from a command's output whether the run failed, for when a pipe or a host hides the exit code."""

import re

from kcpgit.text import both_ends, without_escapes

_PASSED = (
    r"\s*(?:[✓✔√] |ok \d|(?:--- )?\[? *(?:PASS(?:ED)?|OK|ok) *[\]: ]|\[gw\d+\] .{0,8}PASSED |\(pass\) )"
    r"|.{1,400} \[?(?:ok|OK|PASS(?:ED)?)\]?(?: \(.{1,12}\)| +\[ *\d+%\])? *$"
)
_VERDICT = (
    r"\b(?:FAIL|FAILED|FAILURES?)\b|^\s*(?:not ok \d|[✗✘✕] )"  # Of a test or a task.
    r"|(?:::\S+|\.\.\.) ERROR\b|^ERROR \S+\.py\b"  # Of a test that could not run.
    r"|(?<![\w.=])[1-9]\d* (?:tests? )?(?:failed|failing|failures?|errors?)\b"  # `2 failed, 7 passed`
    r"|^[#ℹ] fail [1-9]|^✖ failing tests"  # Node's own runner.
    r"|\b(?:[Ff]ailures|[Ff]ailed|[Ee]rrors)(?:: +|=)[1-9]"  # `Tests run: 9, Failures: 2`
    r"|(?i:\b(?:build|compilation|tests?|command|task|job) (?:has )?failed|could not compile)\b"
    r"|^g?make\S*: \*\*\* |\bexit(?:ed with)? (?:code|status):? [1-9]"
)
_CRASH = (
    r"Traceback \(most recent call last\)|panic: |Exception in thread |INTERNALERROR> |E   |Segmentation fault"
    r"|npm error |CMake Error |rake aborted!|.{0,300}(?:Fatal Python error: |: Assertion .{1,300} failed\.$)"
    r"|(?:vet: )?\S+\.go:\d+:\d+: "  # Go's compiler labels nothing. What a test logs has no column.
)
_LABELLED_ERROR = r"(?i)(?:^|: |\[)(?:fatal |npm )?(?:error|fatal|err!)(?:\[\w+\]| [A-Z]+\d+)?[:\]]"
_SUCCESS = r"OK\b|Successfully installed |.*\bBUILD SUCCESS|.*\b[1-9]\d* (?:passed|passing)\b"
_CHARACTERS_AT_EACH_END = 20_000


def is_pass(line: str) -> bool:
    """Whether the line says that one test passed, whatever words the test has in its name."""
    return bool(re.match(_PASSED, line))


def is_success(line: str) -> bool:
    """Whether the line says that the whole run passed."""
    return bool(re.match(_SUCCESS, line))


def is_verdict(line: str) -> bool:
    """Whether the line says that a test, a task or the whole run failed."""
    return bool(re.search(_VERDICT, line)) and not is_pass(line)


def is_labelled_error(line: str) -> bool:
    """As in `error: ...`, `a.c:3: error: ...` or `[ERROR] ...`."""
    return bool(re.search(_LABELLED_ERROR, line))


def reports_failure(output: str) -> bool:
    """Whether the output of a test run, a build or a script says that it failed.

    A traceback or an error counts unless the run also says that it succeeded: passing tests log errors too.
    Do not ask this of a file's contents, which can say anything.
    """
    lines = without_escapes(both_ends(output, _CHARACTERS_AT_EACH_END)).splitlines()
    if any(map(is_verdict, lines)):
        return True
    has_error = any(re.match(_CRASH, line) or is_labelled_error(line) for line in lines)
    return has_error and not any(map(is_success, lines))
