import json

import pytest

from kcpgit.hooks import entry, on_end


class Claude:
    """Sends Claude Code's payloads to the hook, in this process. Each method returns the reply's own part."""

    def __init__(self, root, session="s1", **options):
        self.root, self.session = root, session
        self.options = {f"--{name}": str(value) for name, value in options.items()}

    def send(self, name, **fields):
        payload = {"hook_event_name": name, "session_id": self.session, "cwd": str(self.root), **fields}
        reply = entry.answer("claude-code", json.dumps(payload).encode(), self.options)
        return json.loads(reply)["hookSpecificOutput"] if reply else {}

    def told(self, name, **fields):
        return self.send(name, **fields).get("additionalContext", "")

    def start(self, source="startup"):
        return self.told("SessionStart", source=source)

    def prompt(self, text):
        return self.told("UserPromptSubmit", prompt=text)

    def before(self, command):
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def passed(self, command, stdout="", **response):
        response |= {"stdout": stdout, "stderr": ""}
        return self.send("PostToolUse", tool_name="Bash", tool_input={"command": command}, tool_response=response)

    def failed(self, command, output):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.told("PostToolUseFailure", error=f"Exit code 1\n{output}", **call)

    def read(self, name):
        return self.told("PostToolUse", tool_name="Read", tool_input={"file_path": str(self.root / name)})

    def wrote(self, name, content):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(content)
        arguments = {"file_path": str(self.root / name), "content": content}
        return self.told("PostToolUse", tool_name="Write", tool_input=arguments)


@pytest.fixture
def session_in():
    return Claude


@pytest.fixture
def claude(world, store):
    store.configure("history.auto_scan", False, "user")
    yield Claude(store.root)
    assert world.error_log() == ""


@pytest.fixture(autouse=True)
def _patient_hooks(monkeypatch):
    """On a busy machine, a job can take longer than a hook waits for it."""
    monkeypatch.setattr(on_end, "_PATIENCE_SECONDS", 120)
