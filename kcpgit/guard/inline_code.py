"""The plainest harmful calls in inline Python, JavaScript or Ruby: those whose argument is spelled out."""

from kcpgit.shell.expansion import joined

TRIGGERS = ("rmtree", "rm_rf", "rmsync", "rmdirsync")

_CALL = r"""\b(\w+)\(\s*((?:[\w.]*(?:expanduser|Path)\(\s*)?)[rf]?(['"])([^\n]{0,1000}?)\3(?=([^\n]{0,80}))"""
_START_A_SHELL = ("system", "popen", "execSync", "run", "call", "check_call", "check_output", "Popen")


def shell_lines(programs: list[str]) -> list[str]:
    """For each such call, a shell line that does the same."""
    code = "\n".join(programs)
    if "(" not in code:
        return []
    import re

    calls = [call for call in re.finditer(_CALL, code) if not _is_only_text(code, call.start())]
    return [line for call in calls if (line := _as_shell(call[1], call[4], call[5], expands=bool(call[2])))]


def _as_shell(function: str, argument: str, after: str, *, expands: bool) -> str:
    path = "~/" + joined([argument[2:]]) if expands and (argument + "/").startswith("~/") else joined([argument])
    if function in _START_A_SHELL:
        return argument
    if function in ("rmtree", "rm_rf") or (function in ("rmSync", "rmdirSync") and "recursive" in after):
        return f"rm -r {path}"
    opens_to_write = function == "open" and after.lstrip(", ").removeprefix("mode=")[1:2] in ("w", "a")
    writes = function == "writeFileSync" or (function == "Path" and after.startswith(").write_"))
    return f"> {path}" if opens_to_write or writes else ""


def _is_only_text(code: str, at: int) -> bool:
    """Whether this place is in a comment or a string of its line."""
    before = code[max(0, at - 1000) : at].rpartition("\n")[2]
    return before.count("'") % 2 == 1 or before.count('"') % 2 == 1 or "#" in before
