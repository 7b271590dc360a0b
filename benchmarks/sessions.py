"""What the filter and the hints do to real sessions, replayed through the hooks as Claude Code would drive them.

    python -m benchmarks.sessions FOLDER [--tuned-on 100]

FOLDER holds Claude Code transcripts. No recorded command is run: each one's recorded output is given to the code that
would have seen it. The first transcripts by name are those that the filter was tuned on; the rest are reported apart.
"""

import argparse
import contextlib
import json
import os
import re
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from kcpgit import hosts, places, settings
from kcpgit.filter.filtering import Filtering
from kcpgit.filter.shell_functions import wrapped_programs
from kcpgit.hooks import entry, runner
from kcpgit.shell.commands import simple_commands
from tests.world import World

# These are the benchmark's own, so that a mistake in the filter's patterns cannot hide itself.
TEST_RUN = re.compile(
    r"(?m)^(?!.*\b(?:install|--version)\b).*(?:^|[ /])(?:py\.?test|runtests\.py|unittest|bin/test|tox)\s"
)
READS_FILES = ("cat", "sed", "grep", "ls", "find", "git", "head", "tail", "which")
FAILING_NAMES = (
    re.compile(r"(?m)^(?:FAILED|ERROR) (\S+\.py\S*)"),
    re.compile(r"(?m)^(\S+::\S+) (?:FAILED|ERROR)\b"),
    re.compile(r"(?m)^_{3,} (\S.*\S) _{3,}$"),
    re.compile(r"(?m)^(?:FAIL|ERROR): (\w+ \(.*\))"),
    re.compile(r"(?m)^(\S.*) \.\.\. (?:FAIL|ERROR)$"),
)
FAILING_MESSAGES = (
    re.compile(r"(?m)^E {3,}(\S.*)"),
    re.compile(r"(?m)^(?:INTERNALERROR>)? *((?:\w+\.)*\w*(?:Error|Exception|Exist|Failed|Configured)(?::.*|$))"),
    re.compile(r"(?m)^FAILED \S+ - (.*)"),
)
FAILING_VERDICT = re.compile(r"(?m)^(FAILED \(.*\))|^=+ (.*\d+ (?:failed|error).*?) =+$")
CRASH = re.compile(r"(?m)^(?:Traceback |INTERNALERROR|E   )")
PRINTS_NOTHING = ("cd", "export", "source", ".", "rm", "mkdir")
BACKGROUND_JOB = re.compile(r"[^&<>|]&(?![&>])")


class RecordedCall(NamedTuple):
    tool: str
    arguments: dict
    output: str
    is_error: bool
    response: dict


class ShellCall(NamedTuple):
    command: str
    output: str
    exit_code: int
    response: dict


class Replayed(NamedTuple):
    call: ShellCall
    shown: str
    hints: str


def rows_of(transcript: Path) -> Iterator[dict]:
    for line in transcript.read_text(encoding="utf-8").split("\n"):
        with contextlib.suppress(ValueError):
            yield json.loads(line)


def tool_calls(transcript: Path) -> Iterator[RecordedCall]:
    """In the order of their results."""
    uses = {}
    for row in rows_of(transcript):
        content = row.get("message", {}).get("content")
        for block in content if isinstance(content, list) else []:
            if block.get("type") == "tool_use":
                uses[block["id"]] = block
            elif (use := uses.get(block.get("tool_use_id"))) and isinstance(block.get("content"), str):
                is_error, response = bool(block.get("is_error")), row.get("toolUseResult") or {}
                yield RecordedCall(use["name"], use["input"], block["content"], is_error, response)


def as_shell_call(call: RecordedCall) -> ShellCall | None:
    """None for another tool's call, and for a command that was refused."""
    if call.tool != "Bash":
        return None
    command = call.arguments.get("command", "")
    if not call.is_error:
        return ShellCall(command, call.output, 0, call.response)
    if failure := re.match(r"Exit code (\d+)\n?", call.output):
        return ShellCall(command, call.output[failure.end() :], int(failure[1]), {})
    return None


def shell_calls(transcript: Path) -> Iterator[ShellCall]:
    return filter(None, map(as_shell_call, tool_calls(transcript)))


class Replay:
    """Claude Code, in a scratch repository that has no store."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.checkout = places.enclosing(str(root))
        self.wrapped = wrapped_programs(self.checkout)

    def replay(self, session: str, call: ShellCall) -> Replayed:
        """The guards' blocks are ignored: the command did run, and what it printed is on record."""
        hints = self.send(session, "PreToolUse", call).get("additionalContext", "")
        shown = self.through_shell_function(call)
        if call.exit_code:
            reply = self.send(session, "PostToolUseFailure", call, error=f"Exit code {call.exit_code}\n{shown}")
        else:
            reply = self.send(session, "PostToolUse", call, tool_response=call.response | {"stdout": shown})
            shown = reply.get("updatedToolOutput", {}).get("stdout", shown)
        return Replayed(call, shown, hints + reply.get("additionalContext", ""))

    def through_shell_function(self, call: ShellCall) -> str:
        """A transcript does not say which of several commands printed what, so only a lone one counts as wrapped."""
        commands = [command for command in simple_commands(call.command) if command.program not in PRINTS_NOTHING]
        if len(commands) != 1 or BACKGROUND_JOB.search(call.command):
            return call.output
        [command] = commands
        if command.redirected or command.words[0] not in self.wrapped:
            return call.output
        filtering = Filtering(simple_commands(shlex.join(command.words)), self.checkout, settings.load(self.checkout))
        passing, failing = runner.budgets(hosts.load("claude-code"))
        shown = filtering.feed(call.output.encode("utf-8", "replace"))
        shown += filtering.finish(call.exit_code, failing if call.exit_code else passing)
        return shown.decode()

    def send(self, session: str, event: str, call: ShellCall, **fields: object) -> dict:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.root), "tool_name": "Bash"}
        payload |= {"tool_input": {"command": call.command}, **fields}
        reply = entry.answer("claude-code", json.dumps(payload).encode(), {})
        return json.loads(reply)["hookSpecificOutput"] if reply else {}


def kind_of(command: str) -> str:
    programs = [one.program for one in simple_commands(command) if one.program not in PRINTS_NOTHING]
    if not programs or programs[0] in READS_FILES or not TEST_RUN.search(command.partition("\n")[0] + " "):
        return "other commands"
    return "piped test runs" if "|" in command.replace("||", "") else "test runs"


def failure_facts(call: ShellCall) -> set[str]:
    """The names and messages of the failing tests, and the verdict. Nothing, if there is no sign of a failure."""
    output = re.sub(r"\x1b\[[\d;]*m", "", call.output)
    names = found_by([*FAILING_NAMES, FAILING_VERDICT], output)
    if not (names or call.exit_code or CRASH.search(output)):
        return set()
    return names | found_by(FAILING_MESSAGES, output)


def found_by(patterns: Iterable[re.Pattern], text: str) -> set[str]:
    return {found[found.lastindex].strip() for pattern in patterns for found in pattern.finditer(text)}


def report(title: str, replayed: list[Replayed]) -> list[str]:
    """Print the figures, and return the facts that were lost."""
    before, after, calls = Counter(), Counter(), Counter()
    facts, lost = 0, []
    for call, shown, _ in replayed:
        kind = kind_of(call.command)
        rows = ["all", kind]
        if kind != "other commands":
            rows.append("all test runs")
            needed = failure_facts(call)
            facts += len(needed)
            if shown != call.output:
                lost += [f"{call.command[:80]}: {fact[:200]}" for fact in needed if fact not in shown]
        for row in rows:
            calls[row] += 1
            before[row] += len(call.output)
            after[row] += len(shown)
    print(f"{title:28} {'calls':>6} {'characters':>11} {'cut':>6}")
    for row in ("test runs", "piped test runs", "all test runs", "other commands", "all"):
        print(f"  {row:26} {calls[row]:6} {before[row]:11,} {1 - after[row] / max(1, before[row]):6.1%}")
    hints = sum(len(one.hints) for one in replayed)
    print(f"  hints: {hints:,} characters, {hints / max(1, before['all'] - after['all']):.1%} of what was cut")
    print(f"  names and messages of failures kept: {facts - len(lost):,} of {facts:,}\n")
    return lost


def replay_all(world: World, transcripts: list[Path]) -> list[Replayed]:
    replay = Replay(world.repository(f"project-{transcripts[0].stem}"))
    return [replay.replay(path.stem, call) for path in transcripts for call in shell_calls(path)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuned-on", type=int, default=100, metavar="N")
    arguments = parser.parse_args()
    transcripts = sorted(arguments.folder.resolve().glob("*.jsonl"))
    if not transcripts:
        parser.error(f"{arguments.folder} holds no .jsonl transcripts")
    parts = {"tuned on": transcripts[: arguments.tuned_on], "held out": transcripts[arguments.tuned_on :]}
    lost = []
    with tempfile.TemporaryDirectory() as scratch:
        world = World(scratch)
        with mock.patch.dict(os.environ, world.env, clear=True):
            for name, part in parts.items():
                if part:
                    lost += report(f"{len(part)} sessions, {name}", replay_all(world, part))
        if crashes := world.error_log():
            sys.exit(f"A hook crashed:\n{crashes}")
    print("".join(f"lost in {one}\n" for one in lost), end="")
    return 1 if lost else 0


if __name__ == "__main__":
    sys.exit(main())
