"""The plainest harmful calls in inline Python, JavaScript or Ruby: those whose argument is spelled out."""

import re
import shlex

TRIGGERS = ("rmtree", "rm_rf", "rmsync", "rmdirsync")

_CALL = r"""(?x)
    \b (?P<function> \w+ ) \( \s*
    (?P<expands_home> [\w.]* (?: expanduser | Path ) \( \s* )?
    [rf]? (?P<quote> ['"] ) (?P<argument> [^\n]{0,1000}? ) (?P=quote)
    (?= (?P<after> [^\n]{0,80} ) )
"""
_START_A_SHELL = ("system", "popen", "execSync", "run", "call", "check_call", "check_output", "Popen")


def shell_lines(code: str) -> list[str]:
    """For each such call, a shell line that does the same."""
    lines = []
    for call in re.finditer(_CALL, code):
        if not _is_only_text(code, call.start()):
            lines.append(_as_shell(call))
    return [line for line in lines if line]


def _as_shell(call: re.Match[str]) -> str:
    function = call["function"]
    argument = call["argument"]
    if function in _START_A_SHELL:
        return argument
    path = shlex.quote(argument)
    if call["expands_home"] and (argument + "/").startswith("~/"):
        path = "~/" + shlex.quote(argument[2:])
    if _deletes_a_tree(function, call["after"]):
        return f"rm -r {path}"
    if _writes(function, call["after"]):
        return f"> {path}"
    return ""


def _deletes_a_tree(function: str, after: str) -> bool:
    if function in ("rmSync", "rmdirSync"):
        return "recursive" in after
    return function in ("rmtree", "rm_rf")


def _writes(function: str, after: str) -> bool:
    if function == "open":
        return bool(re.match(r"""[, ]*(mode=)?['"][wa]""", after))
    if function == "Path":
        return after.startswith(").write_")
    return function == "writeFileSync"


def _is_only_text(code: str, position: int) -> bool:
    """Whether this place is in a comment or a string of its line."""
    before = code[max(0, position - 1000) : position].rpartition("\n")[2]
    return before.count("'") % 2 == 1 or before.count('"') % 2 == 1 or "#" in before
