"""Kimi Code: `sessions/<workspace>/<session>/agents/<agent>/wire.jsonl`, described by the session's `state.json`."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from kcpgit import files
from kcpgit.history.transcripts.base import Entry, Reader, Row, exit_code_in, home, logs_under, text_of

_EXIT = re.compile(r"Command failed with exit code: (\d+)")
_DEFAULT_PROFILE = "agent"


class Kimi(Reader):
    host = "kimi"
    # `agent.message.appended` and `context.append_message` repeat these rows, among the client's own reminders.
    clues = (b'"profile.bind"', b'"turn.prompt"', b'"context.append_loop_event"', b'"context.apply_compaction"')

    @staticmethod
    def files() -> Iterable[str]:
        found = logs_under(os.path.join(home("KIMI_CODE_HOME", ".kimi-code"), "sessions"))
        return (path for path in found if os.path.basename(path) == "wire.jsonl")

    def entries(self, row: Row, position: int) -> Iterator[Entry]:
        if "cwd" not in self.origin:
            self._locate()
        self.at(row.get("time"))
        kind, key = row.get("type"), f"{self.origin['session']} {position}"
        if kind == "profile.bind":
            self.learn(cwd=self.origin.get("cwd") or row.get("environmentDisclosure", {}).get("cwd"))
            self.learn(agent=row["profileName"] != _DEFAULT_PROFILE and row["profileName"])
        elif kind == "turn.prompt":
            if "parent" in self.origin or row.get("origin", {}).get("kind", "user") == "user":
                yield from self.said(key, "prompt", text_of(row["input"]))
        elif kind == "context.apply_compaction":
            yield from self.said(key, "compaction_context", text_of(row.get("summary")))
        elif kind == "context.append_loop_event":
            yield from self._loop_event(key, row["event"])

    def _locate(self) -> None:
        name, folder = Path(self.path).parent.name, Path(self.path).parents[2]
        state = files.load_json(str(folder / "state.json"))
        self.learn(session=folder.name, cwd=state.get("cwd") or state.get("workDir"))
        if name != "main":
            agent = state.get("agents", {}).get(name, {})
            above = agent.get("parentAgentId") or "main"
            parent = folder.name if above == "main" else f"{folder.name}/{above}"
            self.learn(session=f"{folder.name}/{name}", parent=parent, root=folder.name)
            self.learn(agent=agent.get("labels", {}).get("profileName"))

    def _loop_event(self, key: str, event: Row) -> Iterator[Entry]:
        if event["type"] == "tool.call":
            yield from self.call(key, event["toolCallId"], event["name"], event.get("args"))
        elif event["type"] == "tool.result":
            output, failed = text_of(event["result"].get("output")), bool(event["result"].get("isError"))
            yield from self.result(event["toolCallId"], output, failed, exit_code_in(_EXIT, output) if failed else None)
        elif event["type"] == "content.part":
            yield from self.said(key, "thinking", event["part"].get("think", ""))
            yield from self.said(key, "message", event["part"].get("text", ""))
