"""Whether a fix reaches the next session: real sessions replayed through the hooks, and then asked about.

    python -m benchmarks.digests FOLDER [--tuned-on 100] [--show FILE] [--reports CORPUS]

FOLDER holds SWEContextBench's Claude Code transcripts, each of which fixes one reported problem in one project. Every
project gets a scratch repository. Edits are applied to the files as the transcript recorded them. No command is run,
except that a file which `rm` names is removed. Nobody calls `memory_add`.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from benchmarks.sessions import RecordedCall, Replay, as_shell_call, rows_of, tool_calls
from kcpgit import Store
from kcpgit.history import event_reader, statements
from kcpgit.history.digests import ended_sessions
from kcpgit.hooks import entry
from kcpgit.memory.model import Memory
from kcpgit.shell.commands import simple_commands
from tests.world import World, write

CHECKOUT = re.compile(r"^(?:.*?/)?testbed/(?:testbed/)?|^(?!/|\./swebench|output/)(?:\./)?(?=\w+/)")
"""Where each session cloned its project. A relative path with a folder in it was given from there."""
TESTS_AND_PROSE = re.compile(r"(?:^|/)(?:tests?|testing|docs?)/|(?:^|/)test_|\.(?:md|rst|txt)$")
# This list is the benchmark's own, so that a mistake in the product's cannot hide itself.
SAYS_NOTHING = re.compile(
    r"bugs?|fix\w*|issues?|problems?|errors?|should|when|with|without|does|doesn|from|that|this|have|using|work\w*"
    r"|the|and|for|not|are|was|can|has|its|add\w*|method|function|class|wrong|incorrect\w*|fail\w*|django|sympy"
    r"|matplotlib|pytest|sphinx|astropy|pylint|scikit|learn|python"
)


@dataclass
class RealSession:
    transcript: Path
    prompt: str
    closing: str
    digest: Memory | None = None
    fixed_files: list[str] = field(default_factory=list)
    """The project's own code that it edited."""
    failures: list[tuple[str, str]] = field(default_factory=list)
    """The command and the output of each call that exited with an error."""
    questions: list[str] = field(default_factory=list)
    """The lines that asked it to save a lesson."""

    @property
    def id(self) -> str:
        return self.transcript.stem

    @property
    def project(self) -> str:
        return re.search(r"repo: \S+/(\S+)", self.prompt)[1]

    @property
    def report(self) -> str:
        return self.prompt.partition("problem_statement:")[2].strip()

    @property
    def title(self) -> str:
        return self.report.partition("\n")[0].strip()


def read_session(transcript: Path) -> RealSession:
    prompts, messages = [], [""]
    for row in rows_of(transcript):
        content = row.get("message", {}).get("content")
        if row.get("type") == "user" and isinstance(content, str):
            prompts.append(content)
        elif row.get("type") == "assistant":
            messages += [block["text"] for block in content if block["type"] == "text"]
    return RealSession(transcript, prompts[0], messages[-1])


class Project:
    def __init__(self, world: World, name: str) -> None:
        self.world = world
        self.root = world.repository(name)
        self.store = Store.open(self.root)
        self.store.init()
        self.store.configure("history.auto_scan", False, "local")
        self.shell = Replay(self.root)
        self._visitors = 0

    def replay(self, session: RealSession) -> None:
        calls = list(tool_calls(session.transcript))
        self._check_out_files(calls)
        self.send(session.id, "SessionStart", source="startup")
        self.send(session.id, "UserPromptSubmit", prompt=session.prompt)
        for call in calls:
            self._replay_call(session, call)
        self.send(session.id, "Stop", last_assistant_message=session.closing)
        self.send(session.id, "SessionEnd", reason="other")
        while session.id in ended_sessions.owed_a_digest(self.store.checkout) and not self.world.error_log():
            time.sleep(0.1)
        self.world.git(self.root, "commit", "-qam", "Fix", "--allow-empty")
        self.world.git(self.root, "clean", "-qfd")

        log = event_reader.of_session(self.store.checkout, session.id)
        session.questions = [event["summary"] for event in event_reader.of_category(log, "lesson")]
        digests = self.store.recent(None, kind="session")
        session.digest = next((digest for digest in digests if digest.session == session.id), None)

    def told_on(self, event: str, **fields: object) -> str:
        """What a new session is told."""
        self._visitors += 1
        return self.send(f"visitor-{self._visitors}", event, **fields)

    def send(self, session: str, event: str, **fields: object) -> str:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.root), **fields}
        reply = entry.answer("claude-code", json.dumps(payload).encode(), {})
        return json.loads(reply)["hookSpecificOutput"].get("additionalContext", "") if reply else ""

    def _check_out_files(self, calls: list[RecordedCall]) -> None:
        """Commit each file that the session found there and edited, as it found it."""
        seen = set()
        for call in calls:
            path = self._path_of(call)
            if call.tool in ("Edit", "Write") and not call.is_error and path not in seen:
                seen.add(path)
                if path.is_relative_to(self.root) and call.tool == "Edit":
                    write(path, call.response.get("originalFile") or call.arguments.get("old_string", ""))
        self.world.git(self.root, "add", "-A")
        self.world.git(self.root, "-c", "user.name=Upstream", "commit", "-qm", "Check out", "--allow-empty")

    def _replay_call(self, session: RealSession, call: RecordedCall) -> None:
        if shell_call := as_shell_call(call):
            self._remove_files(shell_call.command)
            self.shell.replay(session.id, shell_call)
            if shell_call.exit_code:
                session.failures.append((shell_call.command, shell_call.output))
        elif not call.is_error:
            arguments = dict(call.arguments)
            if "file_path" in arguments:
                arguments["file_path"] = str(self._path_of(call))
                self._apply(session, call)
            self.send(session.id, "PostToolUse", tool_name=call.tool, tool_input=arguments, tool_response=call.response)

    def _apply(self, session: RealSession, call: RecordedCall) -> None:
        path = self._path_of(call)
        if call.tool == "Write":
            write(path, call.arguments["content"])
        elif call.tool == "Edit":
            before = call.response.get("originalFile") or call.arguments["old_string"]
            write(path, before.replace(call.arguments["old_string"], call.arguments["new_string"]))
            name = os.path.relpath(path, self.root)
            is_own_code = self.world.git(self.root, "ls-files", name, check=False) and not TESTS_AND_PROSE.search(name)
            if is_own_code and name not in session.fixed_files:
                session.fixed_files.append(name)

    def _remove_files(self, line: str) -> None:
        for command in simple_commands(line):
            for name in command.argv[1:] if command.program == "rm" else []:
                name = CHECKOUT.sub("", name)
                if re.fullmatch(r"[\w*][\w./*-]*", name) and ".." not in name:
                    for path in filter(Path.is_file, self.root.glob(name)):
                        path.unlink()

    def _path_of(self, call: RecordedCall) -> Path:
        given = call.arguments.get("file_path", "")
        if CHECKOUT.match(given) and ".." not in given:
            return self.root / CHECKOUT.sub("", given)
        return self.world.root / "outside" / (os.path.basename(given) or "unnamed")


def subject_words(text: str) -> set[str]:
    """The first five letters of each word, and of each piece of a name."""
    words = re.findall(r"[a-z]{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return {word[:5] for word in words if not SAYS_NOTHING.fullmatch(word)}


def measure(session: RealSession, projects: dict[str, Project]) -> dict[str, list[bool]]:
    own = projects[session.project]
    others = [project for project in projects.values() if project is not own]
    mark = f"[{session.digest.id}]" if session.digest else "no digest"
    title = session.digest.title if session.digest else ""
    triggers = session.digest.triggers if session.digest else []

    def on_opening(file: str) -> str:
        return own.told_on("PostToolUse", tool_name="Read", tool_input={"file_path": str(own.root / file)})

    def on_failing(command: str, output: str) -> str:
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return own.told_on("PostToolUseFailure", error=f"Exit code 1\n{output}", **call)

    def silences(prompt: str) -> list[bool]:
        return [not project.told_on("UserPromptSubmit", prompt=prompt) for project in others]

    overcome = [failure for failure in session.failures if any(trigger in failure[1] for trigger in triggers)]
    return {
        "leaves a digest": [session.digest is not None],
        "comes back for its problem's title": [mark in own.told_on("UserPromptSubmit", prompt=session.title)],
        "comes back on opening the fixed file": [mark in on_opening(file) for file in session.fixed_files[:1]],
        "title shares a subject word with the problem's": [bool(subject_words(title) & subject_words(session.title))],
        "silence on another project's title": silences(session.title),
        "silence on another project's whole report": silences(session.report),
        "has a trigger": [bool(triggers)],
        "a fix comes back on an error that has one": ["observed" in on_failing(*one) for one in overcome[:1]],
        "is asked to save a lesson": [bool(session.questions)],
        "is asked twice": [len(session.questions) > 1],
    }


def report(heading: str, sessions: list[RealSession], projects: dict[str, Project]) -> None:
    outcomes = defaultdict(list)
    for session in sessions:
        for name, results in measure(session, projects).items():
            outcomes[name] += results
    print(f"{len(sessions)} sessions, {heading}")
    for name, results in outcomes.items():
        print(f"  {name:48} {sum(results):5} of {len(results):<5} {sum(results) / max(1, len(results)):6.1%}")


def report_false_alarms(name: str, texts: list[str]) -> None:
    alarms = list(filter(None, map(statements.lasting_statement, texts)))
    print(f"Taken for a decision or a correction: {len(alarms)} of {len(texts):,} {name}")
    print("".join(f"  {alarm}\n" for alarm in alarms), end="")


def describe(session: RealSession) -> str:
    lines = [f"=== {session.id} {session.project}: {session.title}"]
    if digest := session.digest:
        lines += [f"title: {digest.title}", f"paths: {digest.paths}", f"triggers: {digest.triggers}", digest.content]
    return "\n".join([*lines, *(f"asked: {question}" for question in session.questions), "", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuned-on", type=int, default=100, metavar="N")
    parser.add_argument("--show", type=Path, metavar="FILE", help="write each digest there, to read")
    parser.add_argument("--reports", type=Path, metavar="CORPUS", help="a corpus.jsonl of bug reports, as prompts")
    arguments = parser.parse_args()
    sessions = [read_session(path) for path in sorted(arguments.folder.resolve().glob("*.jsonl"))]
    if not sessions:
        parser.error(f"{arguments.folder} holds no .jsonl transcripts")

    with tempfile.TemporaryDirectory() as scratch:
        world = World(scratch)
        with mock.patch.dict(os.environ, world.env, clear=True):
            projects = {name: Project(world, name) for name in {session.project for session in sessions}}
            for session in sessions:
                projects[session.project].replay(session)
            if arguments.show:
                arguments.show.write_text("".join(map(describe, sessions)), encoding="utf-8")
            parts = {"tuned on": sessions[: arguments.tuned_on], "held out": sessions[arguments.tuned_on :]}
            for heading, part in parts.items():
                if part:
                    report(heading, part, projects)
        if crashes := world.error_log():
            sys.exit(f"A hook crashed:\n{crashes}")

    report_false_alarms("of the sessions' prompts", [session.prompt for session in sessions])
    report_false_alarms("of their reports alone", [session.report for session in sessions])
    if arguments.reports:
        rows = list(rows_of(arguments.reports))
        report_false_alarms("bug reports", [f"{row['title']}\n{row['text']}" for row in rows])


if __name__ == "__main__":
    main()
