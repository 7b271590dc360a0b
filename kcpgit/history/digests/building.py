"""Making a session's digest. The caller saves it with `Store.save_digest`."""

import itertools
import os
import re
from collections import Counter
from typing import Any, NamedTuple

from kcpgit import hosts
from kcpgit.history import categories, event_reader, failures, fixes, todos, triggers
from kcpgit.history.command_lines import Purpose
from kcpgit.history.digests import account, reading, titles, turns
from kcpgit.history.digests.account import Account
from kcpgit.history.digests.changed_files import EditedFile, SessionChanges
from kcpgit.history.digests.sentences import Sentence, StoryPart
from kcpgit.history.digests.turns import Turn
from kcpgit.history.event_reader import Logged, of_category
from kcpgit.history.fixes import Attempt
from kcpgit.history.wording import code, listed, one_line
from kcpgit.places import Checkout
from kcpgit.settings import Settings

_SUMMARY_CHARS = 720
_LINE_CHARS = 300
_MOST_BULLETS = 30
_MOST_PATHS = 20
_MOST_OVERCOME = 5
_MOST_UNRESOLVED = 2
_MOST_FAILING_TESTS = 2
_QUOTED_ERROR = re.compile(r"`((?:\w+\.)*\w+(?:Error|Exception): [^`]+)`")


class Digest(NamedTuple):
    content: str
    fields: dict[str, Any]


def build(checkout: Checkout, log: list[Logged], settings: Settings) -> Digest | None:
    """The digest of one session's events; None if digests are off, or if it left the project as it was."""
    if not log or not settings["capture.digests"]:
        return None
    changes = SessionChanges(checkout, log)
    with_shell_edits = changes.log_with_shell_edits() if settings["capture.file_changes"] else log
    files = changes.lasting(with_shell_edits)
    if not files:
        return None

    paths = [file.path for file in files]
    scratch = _scratch_files(log) - set(paths)
    attempts = fixes.attempts(with_shell_edits)
    overcome = _overcome(attempts, scratch)
    work = turns.working_turns(with_shell_edits, paths)
    main = turns.main_turn(work)
    ended = _ended_by(main, overcome)
    if ended and main.account.parts and _follows_an_edit(ended, main):
        ended = None
    title = titles.choose(main.account, main.request, main.paths[0], ended.error if ended else "")

    branch = _last_branch(log) or checkout.branch
    sections = {
        reading.OTHER_CHANGES: [_other_change(turn, main) for turn in work if turn is not main],
        "Files touched": [_file_line(file, work) for file in files],
        reading.FAILURES: [
            *(_overcome_line(attempt, scratch) for attempt in overcome),
            *(_failed(attempt) + reading.NOT_SEEN_TO_PASS for attempt in _unresolved(attempts, scratch)),
        ],
        reading.TODOS: _todo_lines(checkout, files),
        "Subagents": _subagent_lines(log),
        "Prompts": _prompt_lines(log) if settings["capture.share_prompts"] else [],
        "Session": _session_lines(log, branch),
    }
    written = [_section(heading, lines) for heading, lines in sections.items() if any(lines)]
    content = "\n\n".join([*_summary(main, ended), *written])

    cited = [file.path for file in files if not file.is_deleted]
    cited.sort(key=lambda path: path not in main.paths)
    fields = {
        "title": _without_machine_paths(title, checkout),
        "category": "session_summary",
        "branch": branch,
        "created": log[-1]["ts"],
        "agent": _main_agent(log),
        "paths": cited[:_MOST_PATHS],
        "triggers": _triggers(overcome, main, scratch),
    }
    return Digest(_without_machine_paths(content, checkout) + "\n", fields)


def _scratch_files(log: list[Logged]) -> set[str]:
    """Those that the session wrote afresh, or that lie outside the project. Some may have stayed in it."""
    edits = of_category(log, *categories.FILE_CHANGES)
    return {edit["path"] for edit in edits if edit.get("created") or os.path.isabs(edit["path"])}


def _overcome(attempts: list[Attempt], scratch: set[str]) -> list[Attempt]:
    """The errors that a teammate could meet, and for which something was seen to help. Each is listed once."""
    by_error = {}
    for attempt in attempts:
        if attempt.passed and attempt.remedy(leaving_out=scratch) and not _is_about(attempt.error, scratch):
            by_error[failures.signature(attempt.error) or attempt.run.name] = attempt
    worth_telling = [attempt for attempt in by_error.values() if attempt.files or attempt.trigger]
    return worth_telling[-_MOST_OVERCOME:]


def _unresolved(attempts: list[Attempt], scratch: set[str]) -> list[Attempt]:
    """The project's own tests and checks that were failing when they were last run.

    A test run that names no failing test could not start, which is no news once another has passed. A program that
    one machine lacks says nothing about the project.
    """
    found = []
    for attempt in attempts:
        if attempt.passed or attempt.rerun or attempt.run.purpose is Purpose.OTHER:
            continue
        if attempt.error.endswith("command not found"):
            continue
        is_outdated = attempt.other_tests_passed and not attempt.failing_tests
        if not is_outdated and not _is_about(attempt.failure["cmd"], scratch):
            found.append(attempt)
    return found[-_MOST_UNRESOLVED:]


def _is_about(text: str, paths: set[str]) -> bool:
    return any(_names_file(text, path) for path in paths)


def _names_file(text: str, path: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(os.path.basename(path))}(?![\w-])", text))


def _summary(main: Turn, ended: Attempt | None) -> list[str]:
    """What the agent did not say comes from the log: the failure that its edits `ended`, and the files."""
    told = Account(dict(main.account.parts))
    if not told.parts:
        told.add(Sentence(f"Changed {listed(main.paths)}", StoryPart.FIX))
    if ended and not told.explains:
        told.add(Sentence(_failed(ended), StoryPart.PROBLEM))
    return told.paragraphs(_SUMMARY_CHARS)


def _ended_by(turn: Turn, overcome: list[Attempt]) -> Attempt | None:
    return next((attempt for attempt in overcome if attempt.error and set(attempt.files) & set(turn.paths)), None)


def _follows_an_edit(attempt: Attempt, turn: Turn) -> bool:
    """Such a failure, as of a test that was written first, is a step of the work and not the problem behind it."""
    before = itertools.takewhile(lambda event: event is not attempt.failure, turn.events)
    edits = of_category(list(before), *categories.FILE_CHANGES)
    return attempt.failure in turn.events and any(edit.get("path") in turn.paths for edit in edits)


def _triggers(overcome: list[Attempt], main: Turn, scratch: set[str]) -> list[str]:
    """The errors that were overcome, the tests that had them, and any error that the agent gave as the problem."""
    found = []
    for attempt in overcome:
        found.append(triggers.from_error(attempt.error))
        if len(attempt.failing_tests) <= _MOST_FAILING_TESTS:
            found += [test for test in attempt.failing_tests if not triggers.flaw_in(test)]
    quoted = _QUOTED_ERROR.findall(" ".join(main.account.said(StoryPart.PROBLEM)))
    found += [triggers.from_error(error) for error in quoted]

    chosen: list[str] = []
    for trigger in sorted(filter(None, found), key=len):
        if not _is_about(trigger, scratch) and not any(triggers.occurs_in(shorter, trigger) for shorter in chosen):
            chosen.append(trigger)
    return chosen


def _failed(attempt: Attempt) -> str:
    line = f"{code(str(attempt.run), 100)} failed"
    if attempt.error:
        line += f" with {code(attempt.error, 200)}"
    return line


def _overcome_line(attempt: Attempt, scratch: set[str]) -> str:
    return f"{_failed(attempt)}; it passed after {attempt.remedy(leaving_out=scratch)}."


def _other_change(turn: Turn, main: Turn) -> str:
    """It ends with the files that this turn alone explains."""
    text = " ".join(turn.account.paragraphs(2 * _LINE_CHARS))
    own_paths = [path for path in turn.paths if path not in main.paths]
    if text and own_paths:
        return f"{text} {reading.OWN_FILES}{', '.join(code(path, 500) for path in own_paths[:_MOST_PATHS])}"
    return text


def _file_line(file: EditedFile, work: list[Turn]) -> str:
    line = code(file.path, 500)
    if file.is_deleted:
        line += " (deleted)"
    elif file.lines_added or file.lines_removed:
        line += f" (+{file.lines_added} -{file.lines_removed})"
    if reason := _reason_for(file, work):
        reason = re.sub(rf"^`?{re.escape(file.path)}`?:? (?:- )?", "", reason)
        line += f": {one_line(reason, 160).rstrip(':')}"
    return line


def _reason_for(file: EditedFile, work: list[Turn]) -> str:
    """Why a file was changed, where the agent said. The user's prompt would tell, but it stays out of git."""
    for turn in reversed(work):
        for sentence in turn.account.said(StoryPart.FIX):
            if _names_file(sentence, file.path) and not sentence.endswith(":"):
                return sentence
    for turn in work:
        if said := account.read(turn.transcribed.said_before_editing(file.path) or "").sentences:
            return said[-1]
    edit = file.edits[-1]
    if edit.get("agent_id") and edit["agent"]:
        return f"edited by the subagent {edit['agent']}"
    if edit.get("by_shell"):
        return f"changed by {code(edit['cmd'], 80)}"
    return ""


def _todo_lines(checkout: Checkout, files: list[EditedFile]) -> list[str]:
    written = []
    for file in files:
        for edit in file.edits:
            written += [(file.path, str(text)) for text in edit.get("todos") or ()]
    return [f"{code(f'{path}:{line}', 500)} {text}" for path, line, text in todos.still_present(checkout, written)]


def _subagent_lines(log: list[Logged]) -> list[str]:
    lines = {}
    for event in of_category(log, "subagent_start", "subagent_stop"):
        line = event["agent"] or "subagent"
        if event["category"] == "subagent_stop":
            report = account.read(event.get("text", "")).paragraphs(_LINE_CHARS)
            line = f"{line}: {' '.join(report)}".removesuffix(": ")
        lines[event["agent"], event.get("agent_id")] = line
    return list(lines.values())


def _prompt_lines(log: list[Logged]) -> list[str]:
    return [one_line(event.get("text", ""), 200) for event in of_category(log, "prompt")]


def _session_lines(log: list[Logged], branch: str) -> list[str]:
    tools = Counter(event_reader.tool_of(call) for call in of_category(log, *categories.TOOL_CALLS))
    lines = ["Tools used: " + ", ".join(f"{name} ({count})" for name, count in tools.most_common())]
    if branch:
        lines.append(f"Branch: {code(branch)}")
    if log[0]["host"]:
        lines.append(f"Host: {log[0]['host']}")
    return lines


def _section(heading: str, lines: list[str]) -> str:
    bullets = [f"- {line}" for line in dict.fromkeys(lines) if line]
    if len(bullets) > _MOST_BULLETS:
        bullets[_MOST_BULLETS:] = [f"- … and {len(bullets) - _MOST_BULLETS} more"]
    return "\n".join([f"## {heading}", "", *bullets])


def _last_branch(log: list[Logged]) -> str:
    return next((event["branch"] for event in reversed(log) if event.get("branch")), "")


def _main_agent(log: list[Logged]) -> str:
    """The agent that the user chose, if any. Some hosts have a name even for their default one."""
    defaults = {host.name: host.default_agent for host in hosts.load_all()}
    for event in log:
        if "agent_id" not in event and event["agent"] not in ("", defaults.get(event["host"])):
            return str(event["agent"])
    return ""


def _without_machine_paths(text: str, checkout: Checkout) -> str:
    root = re.escape(checkout.root)
    text = re.sub(rf"(?<![\w.]){root}[/\\]", "", text)
    text = re.sub(rf"(?<![\w.]){root}(?![\w-])", ".", text)
    home = os.path.expanduser("~").rstrip(os.sep)
    if home:
        text = re.sub(rf"(?<![\w.]){re.escape(home)}(?=[/\\])", "~", text)
    return text
