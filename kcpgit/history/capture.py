"""What is kept of each thing that a host reports.

The per-call hook imports this module. It loads only built-in modules until an event needs more.
"""

import os

from kcpgit import places
from kcpgit.history import event_log
from kcpgit.shell.prefilter import only_reads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from kcpgit.settings import Settings

SWITCHES = {
    "command": "capture.commands",
    "blocked": "capture.commands",
    "file_change": "capture.file_changes",
    "documentation": "capture.file_changes",
    "tool": "capture.tools",
    "prompt": "capture.prompts",
    "compaction_context": "capture.compactions",
    "turn_failed": "capture.failures",
    "subagent_start": "capture.subagents",
    "subagent_stop": "capture.subagents",
    "turn_end": "capture.turns",
    "lesson": "capture.lessons",
}
"""The setting that turns each category off."""

_WITHOUT_STORE = ("command", "blocked", "documentation", "injection")
_SUMMARY_CHARS = 200
_OUTPUT_END = 20_000
_MAY_HIDE_EXIT_CODE = ("|", ";", "\n")
_SIGNS_OF_FAILURE = (
    *("fail", "error", "err!", "fatal", "exception", "traceback", "panic", "segmentation"),
    *(
        "not ok",
        "not compile",
        "not found",
        "no module",
        "***",
        "exit code",
        "exit status",
        "exited",
        "aborted",
        ".go:",
    ),
    *("\ne   ", "✗", "✘", "✕"),
)


def may_have_failed(cmd: str, output: str, exit_code: int | None) -> bool:
    """A quick test that imports nothing. Where it is true, `failures.has_failed` decides."""
    if exit_code:
        return True
    if only_reads(cmd) or (exit_code == 0 and not any(sign in cmd for sign in _MAY_HIDE_EXIT_CODE)):
        return False
    output = f"\n{output.lower()}"
    return any(sign in output for sign in _SIGNS_OF_FAILURE)


class Capture:
    """Logs the events of one session, with one method for each kind. Where there is no store, only shell activity.

    `settings` is a `Settings`, or in the lean hook a dict of the keys in SWITCHES. `session` is the main session's id
    even inside a subagent, which `agent` (its name) and `agent_id` tell apart.
    """

    def __init__(
        self,
        checkout: places.Checkout | None,
        settings: "Settings | Mapping[str, object]",
        *,
        session: str = "",
        host: str = "",
        agent: str = "",
        agent_id: str = "",
        cwd: str = "",
    ) -> None:
        self.checkout = checkout
        self.settings = settings
        self.cwd = cwd or (checkout.root if checkout else os.getcwd())
        self.origin = {
            "project": checkout.root if checkout else self.cwd,
            "session": session,
            "host": host,
            "agent": agent,
        }
        if agent_id:
            self.origin["agent_id"] = agent_id

    def command(self, cmd: str, output: str, exit_code: int | None, **filtering: object) -> None:
        """A shell call that ran; `exit_code` is None where the host does not tell.

        `filtering` is what the filter knows: summary, original_lines, filtered_lines, removed_chars, manifest,
        manifest_hash, ref. `kcpgit run` adds via="run", so that a hook's event for the same call is folded into it.
        """
        if not self.wants("command"):
            return
        lines = output.count("\n")
        if output and not output.endswith("\n"):
            lines += 1
        output = _safe_ends(output)
        fields: dict[str, object] = {"cmd": cmd, "exit": exit_code, "original_lines": lines, "filtered_lines": lines}
        fields |= {"manifest": "", "manifest_hash": "", **filtering}
        fields["summary"] = event_log.scrubbed(str(filtering.get("summary") or _last_line(output)), _SUMMARY_CHARS)
        if may_have_failed(cmd, output, exit_code):
            from kcpgit.history import failures

            fields |= failures.event_fields(cmd, output, exit_code)
        self._log("command", **fields)

    def blocked(self, cmd: str, reason: str, rule: str = "", decision: str = "deny") -> None:
        """A call that a guard stopped."""
        self._log("blocked", cmd=cmd, exit=None, summary=reason, rule=rule, decision=decision)

    def file_change(self, path: str, before: str | None, after: str, tool: str = "") -> None:
        """A write or an edit: the whole text or the edited fragment, before (None if unknown) and after."""
        from kcpgit.history import changes

        self._change(path, changes.diff(before or "", after), tool, created=before is None)

    def patch(self, text: str, tool: str = "apply_patch") -> None:
        """An `apply_patch` call, which may change several files."""
        from kcpgit.history import changes

        for path, diff in changes.split_patch(text).items():
            self._change(path, diff, tool, created=f"*** Add File: {path}" in text)

    def tool(self, name: str, path: str = "") -> None:
        """Any other tool call. Only its name is kept, and the file that it read."""
        self._log("tool", tool=name, path=path and self._relative(path))

    def prompt(self, text: str) -> None:
        """What the user typed. It is kept only if it is about a bug, a decision or architecture."""
        from kcpgit.history.prompts import topic

        self._log("turn_start")
        if found := topic(text):
            self._log("prompt", text=text, topic=found)

    def compaction(self, summary: str = "", trigger: str = "") -> None:
        """The conversation was compacted. Call it once, with the summary if the host gives one."""
        self._log("compaction_context", text=summary, trigger=trigger)

    def failed_turn(self, error: str) -> None:
        self._log("turn_failed", text=error)

    def subagent_start(self, task: str = "") -> None:
        self._log("subagent_start", text=task)

    def subagent_stop(self, report: str = "") -> None:
        self._log("subagent_stop", text=report)

    def turn_end(self, message: str = "", transcript: str = "") -> None:
        """The agent stopped. Its closing `message` is the digest's summary; without one the transcript is read."""
        self._log("turn_end", text=message, transcript=transcript, branch=self._branch())

    def session_start(self, source: str = "", pid: int | None = None) -> None:
        """`pid` is the host's own process, if it names it: that tells a session that idles from one that died."""
        self._log("session_start", source=source, pid=pid, branch=self._branch())

    def session_end(self, reason: str = "") -> None:
        self._log("session_end", reason=reason)

    def injected(self, text: str, source: str = "") -> None:
        """Text that kcpgit gave the agent. Only its length is kept, for `stats`."""
        if text:
            self._log("injection", chars=len(text), source=source)

    def given(self, ids: list[str], why: str, about: str = "") -> None:
        """Memories that the agent was shown: at the `start`, or for a `prompt`, `file`, `error` or `command`."""
        if ids:
            self._log("given", memories=ids, why=why, about=about)

    def lesson(self, question: str) -> None:
        """The agent was asked to save what it has just learned."""
        self._log("lesson", summary=question)

    def _change(self, path: str, diff: str, tool: str, *, created: bool) -> None:
        from kcpgit.history import changes

        category = "documentation" if path.lower().endswith((".md", ".mdx", ".markdown")) else "file_change"
        self._log(category, path=self._relative(path), tool=tool, created=created, **changes.event_fields(path, diff))

    def _branch(self) -> str:
        return self.checkout.branch if self.checkout else ""

    def _relative(self, path: str) -> str:
        """Relative to the checkout, with forward slashes; absolute for a file outside it."""
        whole = os.path.realpath(os.path.join(self.cwd, places.os_path(path)))
        inside = os.path.join(self.origin["project"], "")
        return places.text_of(whole.removeprefix(inside)).replace(os.sep, "/")

    def wants(self, category: str) -> bool:
        has_store = self.checkout and (self.checkout.has_store or self.settings["links"])
        if category not in _WITHOUT_STORE and not has_store:
            return False
        return category not in SWITCHES or bool(self.settings[SWITCHES[category]])

    def _log(self, category: str, **fields: object) -> None:
        if self.wants(category):
            event_log.append(self.checkout, {"category": category, **self.origin, **fields})


def _safe_ends(output: str) -> str:
    """Both ends of an output, less any key or private section, which no one of its lines gives away."""
    if len(output) > 2 * _OUTPUT_END:
        output = output[:_OUTPUT_END].rpartition("\n")[0] + "\n" + output[-_OUTPUT_END:].partition("\n")[2]
    if "-----BEGIN" in output or "<private" in output.lower():
        return event_log.scrubbed(output, len(output))
    return output


def _last_line(output: str) -> str:
    """It is redacted with the line before it, which may say that it holds a password."""
    last_two = "\n".join(output.rstrip().rsplit("\n", 2)[-2:])
    return event_log.scrubbed(last_two, len(last_two) + _SUMMARY_CHARS).rpartition("\n")[2].strip()
