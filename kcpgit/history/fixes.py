"""What failed in a session, and what came between the failure and the same command passing."""

import re
from collections.abc import Iterable

from kcpgit.history.categories import FILE_CHANGES
from kcpgit.history.event_reader import Logged

_LOOKS_ONLY = re.compile(
    r"(?:cd|ls|cat|head|tail|less|grep|rg|find|pwd|echo|which|wc|tree|stat|diff|test|\[|sed -n|kcpgit"
    r"|git (?:status|diff|log|show|blame|grep))(?:\s|$)"
)
_SETTING = re.compile(r"^(?:cd \S+ *(?:&&|;) *)*(?:\w+=\S* +)*")
_VERBOSITY = re.compile(r" (?:-[qvxs]+|--(?:verbose|quiet|tb=\w+|no-header)|2>&1)(?= |$)| ?\| ?(?:head|tail)\b.*$")
_PIPED = re.compile(r"\| *(?:head|tail|grep|tee)\b")
_TROUBLE = re.compile(r"(?<!\b0 )(?:fail|error)", re.IGNORECASE)
_RUNS_LESS = re.compile(r" (?:-[hkm]|--(?:help|version|co|collect-only|dry-run|deselect|ignore|list))\b")
_STEPS = 20


class Attempt:
    """A command that failed with one error, and what was done about it."""

    def __init__(self, cmd: str, error: str, ts: str) -> None:
        self.cmd = cmd
        self.error = error
        self.ts = ts
        self.steps: list[Logged] = []
        """The edits and the commands that succeeded after the failure, up to the pass."""
        self.passed_as = ""
        """The command as it was typed when it passed; "" if it never did."""

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(step["path"] for step in self.steps if step["category"] in FILE_CHANGES))

    @property
    def commands(self) -> list[str]:
        return list(dict.fromkeys(step["cmd"] for step in self.steps if step["category"] == "command"))


def attempts(session: Iterable[Logged]) -> list[Attempt]:
    """Each failure among one session's events, in order."""
    found: list[Attempt] = []
    failing: dict[tuple[str, str], Attempt] = {}
    for event in session:
        cmd, code = event.get("cmd", ""), event.get("exit")
        if event["category"] in FILE_CHANGES and event.get("path"):
            _note(failing.values(), event)
        elif event["category"] != "command" or not cmd:
            continue
        elif code:
            key = (essence(cmd), event.get("error", ""))
            if key not in failing and (key[1] or not only_looks(cmd)):
                failing[key] = Attempt(cmd, key[1], event["ts"])
                found.append(failing[key])
        else:
            for key in [key for key in failing if _passed(event) and _covers(essence(cmd), key[0])]:
                failing.pop(key).passed_as = cmd
            if not only_looks(cmd):
                _note(failing.values(), event)
    return found


def remedy(attempt: Attempt, limit: int = 5) -> str:
    """What preceded the pass, in words: "editing `a.py` and running `make deps`"."""
    parts = [
        f"{verb} {', '.join(code(name) for name in names[-limit:])}"
        + (f" and {len(names) - limit} more" if len(names) > limit else "")
        for verb, names in (("editing", attempt.files), ("running", attempt.commands))
        if names
    ]
    if _plain(attempt.passed_as) != _plain(attempt.cmd):
        parts.append(f"retyping it as {code(attempt.passed_as)}")
    return " and ".join(parts) or "a retry, with no change seen"


def essence(cmd: str) -> str:
    """A command without what varies between two runs of it."""
    return _SETTING.sub("", _plain(cmd))


def only_looks(cmd: str) -> bool:
    """Does the command only read, as `ls` and `git diff` do?"""
    parts = re.split(r"&&|\|\||[;|]", essence(cmd))
    return all(_LOOKS_ONLY.match(part.strip()) and ">" not in part.replace("2>", "") for part in parts)


def code(text: str, limit: int = 160) -> str:
    """`text` as one markdown code span on one line, whatever it holds."""
    text = " ".join(text.split())
    text = text if len(text) <= limit else text[:limit] + "…"
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"


def _note(failing: Iterable[Attempt], step: Logged) -> None:
    for attempt in failing:
        attempt.steps = [*attempt.steps[1 - _STEPS :], step]


def _plain(cmd: str) -> str:
    return _VERBOSITY.sub("", " ".join(cmd.split()))


def _passed(command: Logged) -> bool:
    """A pipe's exit code is its last program's, so there the end of the output has to agree."""
    return command.get("exit") == 0 and not (
        _PIPED.search(command["cmd"]) and _TROUBLE.search(command.get("summary", ""))
    )


def _covers(passed: str, failed: str) -> bool:
    """Is `passed` the command that failed, or the same one with more options?"""
    return passed == failed or (passed.startswith(f"{failed} -") and not _RUNS_LESS.search(passed[len(failed) :]))
