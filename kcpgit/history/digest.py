"""One digest for each session that did real work, written from its events with no model call.

The caller saves what `build` returns with `Store.save_digest`, and then calls `pending.mark_done`, also when it
returned None. At the start of a session it does the same for each of `pending.sessions`.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from kcpgit import hosts
from kcpgit.history import agent_messages, event_reader, fixes, todos
from kcpgit.history.categories import FILE_CHANGES, TOOL_CALLS
from kcpgit.history.event_reader import Logged
from kcpgit.history.fixes import code
from kcpgit.memory.model import Memory
from kcpgit.places import STORE, Checkout

if TYPE_CHECKING:
    from kcpgit.settings import Settings

CATEGORY = "session_summary"

_TODO_HEADING = "TODOs left"
_TODO_BULLET = re.compile(r"^[-*] (`+) ?(.+?):\d+ ?\1 (.+?)\s*$", re.MULTILINE)
_SUMMARY_CHARS = 2000
_TELLING_CHARS = 60
_BULLETS = 30
_BUSY_COMMANDS = 3


class Digest(NamedTuple):
    content: str
    fields: dict[str, Any]


def build(checkout: Checkout, session: str, settings: "Settings") -> Digest | None:
    """The session's digest; None if digests are off, or if it only talked and looked around."""
    if not session or not settings["capture.digests"]:
        return None
    log = event_reader.of_session(checkout, session)
    edits = [event for event in _of(log, *FILE_CHANGES) if _in_project(event.get("path", ""))]
    attempts = fixes.attempts(event for event in log if _in_project(event.get("path", ".")))
    if not (edits or _busy(log) or any(attempt.passed_as for attempt in attempts)):
        return None
    turns = _of(log, "turn_end")
    said = (
        agent_messages.read(turns[-1]["host"], turns[-1].get("transcript", ""))
        if turns
        else agent_messages.Remarks("", {})
    )
    closings = list(dict.fromkeys(filter(None, (turn.get("text", "").strip() for turn in turns)))) or [said.closing]
    paths = list(dict.fromkeys(event["path"] for event in edits))
    summary, earlier = _summary(closings, _plain_summary(paths, log))
    branch = next((event["branch"] for event in reversed(log) if event.get("branch")), checkout.branch)
    sections = {
        "Earlier turns": [_one_line(text, 300) for text in earlier[-_BULLETS:]],
        "Files touched": [_file_line(path, edits, _reasons(path, said, closings, attempts, edits)) for path in paths],
        "Failures": map(_attempt_line, attempts),
        _TODO_HEADING: _todo_lines(checkout, edits),
        "Subagents": _subagent_lines(log),
        "Prompts": [_one_line(event["text"]) for event in _of(log, "prompt") if settings["capture.share_prompts"]],
        "Session": _session_lines(log, branch),
    }
    content = "\n\n".join(filter(None, [summary, *(_section(name, lines) for name, lines in sections.items())]))
    fields = {
        "title": _title(_without_machine_paths(summary, checkout)),
        "category": CATEGORY,
        "branch": branch,
        "created": log[-1]["ts"],
        "agent": _main_agent(log),
    }
    return Digest(
        _without_machine_paths(content, checkout) + "\n", {key: value for key, value in fields.items() if value}
    )


def summary_of(digest: Memory) -> str:
    """A digest's closing summary, without its sections."""
    return re.split(r"^## ", digest.content, maxsplit=1, flags=re.MULTILINE)[0].strip()


def remaining_todos(checkout: Checkout, digest: Memory) -> list[todos.Todo]:
    """The digest's TODOs that are still in their files, each with the line that it is on now."""
    section = digest.content.partition(f"## {_TODO_HEADING}")[2].partition("\n## ")[0]
    return todos.still_present(checkout, [(path, text) for _, path, text in _TODO_BULLET.findall(section)])


def _of(log: list[Logged], *categories: str) -> list[Logged]:
    return [event for event in log if event["category"] in categories]


def _main_agent(log: list[Logged]) -> str:
    """The agent that the user chose, if any. Some hosts have a name even for their default one."""
    named = (event for event in log if event["agent"] and "agent_id" not in event)
    defaults = {(host.name, host.default_agent) for host in hosts.load_all()}
    return next((event["agent"] for event in named if (event["host"], event["agent"]) not in defaults), "")


def _busy(log: list[Logged]) -> bool:
    """Work without an edit: commands that do more than look, or a commit."""
    commands = [cmd for event in _of(log, "command") if not fixes.only_looks(cmd := event.get("cmd", ""))]
    return len(commands) >= _BUSY_COMMANDS or any("git commit" in cmd for cmd in commands)


def _in_project(path: str) -> bool:
    return bool(path) and not os.path.isabs(path) and not path.startswith((f"{STORE}/", ".git/"))


def _summary(closings: list[str], plain: str) -> tuple[str, list[str]]:
    """The summary, and the closing messages before it. It reaches back past a last message that says little."""
    earlier, kept = list(closings), list[str]()
    while earlier and sum(map(len, kept)) < _TELLING_CHARS:
        kept.insert(0, earlier.pop())
    if sum(map(len, kept)) < _TELLING_CHARS:
        kept.append(plain)
    text = re.sub(r"^ {0,3}#+ +(.+)$", r"**\1**", "\n\n".join(kept).strip(), flags=re.MULTILINE)
    text = text if len(text) <= _SUMMARY_CHARS else text[:_SUMMARY_CHARS].rpartition(" ")[0] + "…"
    return text + "\n```" * (len(re.findall("^ *```", text, re.MULTILINE)) % 2), earlier


def _plain_summary(paths: list[str], log: list[Logged]) -> str:
    if paths:
        return f"Changed {', '.join(paths[:3])}" + (f" and {len(paths) - 3} more." if len(paths) > 3 else ".")
    return f"Ran {code(_of(log, 'command')[-1].get('cmd', ''), 60)} and other commands."


def _title(summary: str) -> str:
    sentences = [part for part in _sentences(re.sub(r"\*\*|`", "", summary)) if len(part.split()) > 2]
    return _one_line(next(iter(sentences), summary), 80).rstrip(".:")


def _sentences(text: str) -> list[str]:
    return [part.strip(" -*") for part in re.split(r"(?<=[.!?])\s+|\n", text)]


def _one_line(text: str, limit: int = 200) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else (text[:limit].rpartition(" ")[0] or text[:limit]) + "…"


def _file_line(path: str, edits: list[Logged], reasons: Iterator[str]) -> str:
    added, removed = (sum(edit.get(key, 0) for edit in edits if edit["path"] == path) for key in ("added", "removed"))
    return f"{code(path, 500)} (+{added} -{removed}): {_one_line(next(filter(None, reasons), ''))}".removesuffix(": ")


def _reasons(
    path: str, said: agent_messages.Remarks, closings: list[str], attempts: list[fixes.Attempt], edits: list[Logged]
) -> Iterator[str]:
    """Why a file was changed, the best account first. The user's prompt would say, but it stays out of git."""
    name = re.compile(rf"(?<![\w.-]){re.escape(os.path.basename(path))}(?![\w-])")
    yield from (part for text in reversed(closings) for part in _sentences(text) if name.search(part))
    yield from (text.rstrip(":") for given, text in said.before_edit.items() if f"/{given}".endswith(f"/{path}"))
    yield from (
        f"edited before {code(tried.cmd)} passed" for tried in attempts if tried.passed_as and path in tried.files
    )
    by_subagents = (edit["agent"] for edit in edits if edit["path"] == path and edit.get("agent_id"))
    yield from (f"edited by the subagent {agent}" for agent in by_subagents if agent)
    yield closings[-1] and f"part of: {_title(closings[-1])}"


def _attempt_line(attempt: fixes.Attempt) -> str:
    failed = f"{code(attempt.cmd)} failed" + (f" with {code(attempt.error, 240)}" if attempt.error else "")
    return f"{failed}; " + (f"it passed after {fixes.remedy(attempt)}." if attempt.passed_as else "not seen to pass.")


def _todo_lines(checkout: Checkout, edits: list[Logged]) -> list[str]:
    written = [(event["path"], str(text)) for event in edits for text in event.get("todos") or ()]
    return [f"{code(f'{path}:{line}', 500)} {text}" for path, line, text in todos.still_present(checkout, written)]


def _subagent_lines(log: list[Logged]) -> list[str]:
    reports: dict[tuple[str, str], str] = {}
    for event in _of(log, "subagent_start", "subagent_stop"):
        report = event.get("text", "") if event["category"] == "subagent_stop" else ""
        reports[event["agent"] or "subagent", event.get("agent_id", "")] = _one_line(report, 300)
    return [f"{name}: {report}" if report else name for (name, _), report in reports.items()]


def _session_lines(log: list[Logged], branch: str) -> list[str]:
    calls = _of(log, *TOOL_CALLS)
    tools = Counter(event_reader.tool_of(event) for event in calls)
    facts = {
        "Tools used": ", ".join(f"{name} ({count})" for name, count in tools.most_common()),
        "Branch": branch and code(branch),
        "Host": next((event["host"] for event in log if event["host"]), ""),
    }
    return [f"{name}: {value}" for name, value in facts.items() if value]


def _section(heading: str, lines: Iterable[str]) -> str:
    bullets = [f"- {line}" for line in dict.fromkeys(lines)]
    if len(bullets) > _BULLETS:
        bullets[_BULLETS:] = [f"- … and {len(bullets) - _BULLETS} more"]
    return "\n".join([f"## {heading}", "", *bullets]) if bullets else ""


def _without_machine_paths(text: str, checkout: Checkout) -> str:
    for folder, name in ((checkout.root + os.sep, ""), (checkout.root, "."), (os.path.expanduser("~/"), "~/")):
        if len(folder) > 2:
            text = re.sub(rf"(?<![\w.]){re.escape(folder)}" + (r"(?![\w-])" if name == "." else ""), name, text)
    return text
