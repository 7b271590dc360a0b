"""The real host clients, each in the world's scratch HOME, with a dummy key and a scripted model.

    claude = ClaudeCode(world)
    run = claude.run(project, "Fix it", main=[claude.shell("make"), claude.delegate("reviewer", "sub"), "Done."],
                     sub=["Looks fine."])
    assert "Error 2" in run.results()[0] and "a memory" in run.seen("sub")

The clients leave their transcripts under `world.home`.
"""

import functools
import hashlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import uuid
from dataclasses import dataclass

from tests import tools
from tests.hosts import model
from tests.world import write


@functools.cache
def own_network():
    """The prefix that gives a command a network of loopback alone, where the system allows one."""
    prefix = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
    works = shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0
    return prefix if works else []


def walk(value):
    yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from walk(child)


def text_of(value):
    return "\n".join(part for part in walk(value) if isinstance(part, str))


def result_of(item):
    """What a tool gave, if `item` is a tool result in any of the wire formats."""
    if item.get("type") == "tool_result" or item.get("role") == "tool":
        content = item.get("content", "")
        return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)
    if item.get("type") == "function_call_output":
        return text_of(item["output"])
    return text_of(item["functionResponse"]["response"]) if "functionResponse" in item else None


@dataclass
class Run:
    code: int
    output: str
    requests: list

    def bodies(self, script="main"):
        found = [request["body"] for request in self.requests if request["script"] == script]
        assert found, f"The model was never asked to play [[{script}]]:\n{self.output}"
        return found

    def seen(self, script="main", at=-1):
        """All the text of one request, by default the last; less the recent commits, whose subjects quote memories."""
        text = text_of({key: value for key, value in self.bodies(script)[at].items() if key != "tools"})
        return re.sub(r"(?m)^[0-9a-f]{7,} memory: .*$", "", text)

    def results(self, script="main"):
        """The tool results that the model was shown, in order."""
        items = [item for item in walk(model.turns_of(self.bodies(script)[-1])) if isinstance(item, dict)]
        return [text for text in map(result_of, items) if text is not None]


class Client:
    host = program = ""

    def __init__(self, world):
        tools.require(self.program)
        self.world = world
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        (world.root / "tmp").mkdir(exist_ok=True)
        self.env = {"PATH": f"{tools.BIN}:{world.env['PATH']}", "TMPDIR": str(world.root / "tmp")}
        self.env |= {"SHELL": "/bin/bash", "TERM": "dumb"}
        if not own_network():  # The scripted model refuses whatever else a client asks for.
            self.env |= {"HTTP_PROXY": self.url, "HTTPS_PROXY": self.url, "NO_PROXY": "127.0.0.1,localhost"}
        self.configure(world.home)

    def prepare(self, project):
        """Do for `project` what its user would have done in an interactive session."""

    def until_mcp_is_up(self):
        """Steps that give the server time to start. Not every client waits for it."""
        return [self.shell("sleep 4")]

    def run(self, project, prompt="go", *, args=(), **scripts):
        """Run one headless session. The prompt starts the script `main`."""
        self.prepare(project)
        argv = [self.program, *self.arguments(f"{prompt} [[main]]" if scripts else prompt), *args]
        plan = {"argv": argv, "scripts": scripts, "port": self.port, "timeout": 240, "own_network": bool(own_network())}
        path = write(self.world.root / f"tmp/run-{uuid.uuid4().hex}.json", json.dumps(plan))
        self.world.run(
            project, *own_network(), sys.executable, model.__file__, path, env=self.env | {"PWD": str(project)}
        )
        return Run(**json.loads(path.read_text()))


class ClaudeCode(Client):
    host, program = "claude-code", "claude"
    allowed = ("Bash", "Write", "Edit", "Read", "Agent")

    def configure(self, home):
        self.env |= {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": self.url,
            "CLAUDE_CODE_TMPDIR": self.env["TMPDIR"],
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            # It would otherwise go on without a server that a busy machine is slow to start.
            "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "120000",
            "MCP_TIMEOUT": "120000",
        }

    def until_mcp_is_up(self):
        return []

    def arguments(self, prompt):
        allowed = ["--allowedTools", *self.allowed] if self.allowed else []
        return ["-p", prompt, *allowed, "--permission-mode", "manual"]

    def shell(self, command):
        return ["Bash", {"command": command}]

    def write(self, path, content):
        return ["Write", {"file_path": str(path), "content": content}]

    def read(self, path):
        return ["Read", {"file_path": str(path)}]

    def delegate(self, agent, script):
        task = {"subagent_type": agent, "description": "a task", "prompt": f"[[{script}]]"}
        return ["Agent", task | {"run_in_background": False}]

    def mcp(self, tool, **arguments):
        return [f"mcp__kcpgit__{tool}", arguments]


class OpenCode(Client):
    host = program = "opencode"

    def configure(self, home):
        self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.url}/v1", "apiKey": "dummy"},
            "models": {"m": {"tool_call": True, "limit": {"context": 100000, "output": 4000}}},
        }
        config = {"model": "mock/m", "share": "disabled", "enabled_providers": ["mock"], "provider": {"mock": provider}}
        self.env["OPENCODE_CONFIG_CONTENT"] = json.dumps(config)

    def prepare(self, project):
        # Plugins wait for an npm install in each config folder, 70 seconds offline, unless it looks done.
        lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        folders = [self.world.home / ".config/opencode", *project.glob(".opencode")]
        for folder in folders:
            (folder / "node_modules").mkdir(parents=True, exist_ok=True)
            write(folder / "package-lock.json", json.dumps(lock))

    def arguments(self, prompt):
        return ["run", prompt]

    def shell(self, command):
        return ["bash", {"command": command}]

    def write(self, path, content):
        return ["write", {"filePath": str(path), "content": content}]

    def read(self, path):
        return ["read", {"filePath": str(path)}]

    def delegate(self, agent, script):
        return ["task", {"subagent_type": agent, "description": "a task", "prompt": f"[[{script}]]"}]

    def mcp(self, tool, **arguments):
        return [f"kcpgit_{tool}", arguments]


class OpenCode2(OpenCode):
    program = "opencode2"

    def prepare(self, project):
        pass

    def arguments(self, prompt):
        return ["run", "--standalone", prompt]

    def shell(self, command):
        return ["shell", {"command": command}]

    def write(self, path, content):
        return ["write", {"path": str(path), "content": content}]

    def read(self, path):
        return ["read", {"path": str(path)}]

    def delegate(self, agent, script):
        return ["subagent", {"agent": agent, "description": "a task", "prompt": f"[[{script}]]"}]

    def mcp(self, tool, **arguments):
        """MCP tools are called from a script."""
        return ["execute", {"code": f"return await tools.kcpgit.{tool}({json.dumps(arguments)})"}]


class Kimi(Client):
    host = program = "kimi"

    def configure(self, home):
        self.env |= {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}
        self.env |= {"KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0"}
        provider = f'[providers.mock]\ntype = "openai"\nbase_url = "{self.url}/v1"\napi_key = "dummy"\n'
        models = '[models.m]\nprovider = "mock"\nmodel = "m"\nmax_context_size = 200000\n'
        write(home / ".kimi-code/config.toml", f'default_model = "m"\n{provider}{models}')

    def arguments(self, prompt):
        return ["-p", prompt]

    def shell(self, command):
        return ["Bash", {"command": command}]

    def write(self, path, content):
        return ["Write", {"path": str(path), "content": content}]

    def read(self, path):
        return ["Read", {"path": str(path)}]

    def delegate(self, agent, script):
        return ["Agent", {"subagent_type": agent, "description": "a task", "prompt": f"[[{script}]]"}]

    def mcp(self, tool, **arguments):
        return [f"mcp__kcpgit__{tool}", arguments]


class Codex(Client):
    host = program = "codex"

    def configure(self, home):
        self.env["MOCK_KEY"] = "dummy"
        self.config = write(
            home / ".codex/config.toml",
            'model = "m"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
            "[analytics]\nenabled = false\n[features]\nplugins = false\n"
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.url}/v1"\n'
            'wire_api = "responses"\nenv_key = "MOCK_KEY"\n',
        )

    def prepare(self, project):
        self.remember(f'[projects."{project}"]\ntrust_level = "trusted"\n')
        for hook in self.hooks(project):
            self.remember(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def remember(self, table):
        if table not in self.config.read_text():
            write(self.config, self.config.read_text() + table)

    def hooks(self, project):
        """The hooks that Codex knows in `project`. It skips those that the user has not approved."""
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tests", "version": "0"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(project)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        argv = [*own_network(), "codex", "app-server"]
        with subprocess.Popen(argv, cwd=project, env=self.world.env | self.env, text=True, **pipes) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            answer = next(message for message in map(json.loads, server.stdout) if message.get("id") == 2)
        return answer["result"]["data"][0]["hooks"]

    def arguments(self, prompt):
        # Codex goes on without a server that is slow to start, unless it is required.
        wait = ["-c", "mcp_servers.kcpgit.required=true"] if "mcp_servers.kcpgit" in self.config.read_text() else []
        return ["exec", "-s", "workspace-write", *wait, prompt]

    def until_mcp_is_up(self):
        return []

    def shell(self, command):
        return ["exec_command", {"cmd": command}]

    def write(self, path, content):
        added = "".join(f"+{line}\n" for line in content.splitlines())
        return self.shell(f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\nEOF")

    def delegate(self, agent, script):
        return ["multi_agent_v1/spawn_agent", {"agent_type": agent, "message": f"[[{script}]]"}]

    def mcp(self, tool, **arguments):
        return [f"mcp__kcpgit/{tool}", arguments]


class Gemini(Client):
    host = program = "gemini"

    def configure(self, home):
        self.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.url}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        write(home / ".gemini/settings.json", json.dumps(settings))
        write(home / ".gemini/trustedFolders.json", json.dumps({str(self.world.root): "TRUST_FOLDER"}))

    def prepare(self, project):
        agents = {path.stem: hashlib.sha256(path.read_bytes()).hexdigest() for path in project.glob(".gemini/agents/*")}
        write(self.world.home / ".gemini/acknowledgments/agents.json", json.dumps({str(project): agents}))

    def arguments(self, prompt):
        return ["-m", "gemini-2.5-flash", "--yolo", "-p", prompt]

    def shell(self, command):
        return ["run_shell_command", {"command": command}]

    def write(self, path, content):
        return ["write_file", {"file_path": str(path), "content": content}]

    def read(self, path):
        return ["read_file", {"file_path": str(path)}]

    def delegate(self, agent, script):
        return ["invoke_agent", {"agent_name": agent, "prompt": f"[[{script}]]"}]

    def mcp(self, tool, **arguments):
        return [f"mcp_kcpgit_{tool}", arguments]


class Copilot(Client):
    host = program = "copilot"

    def configure(self, home):
        self.env |= {"COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1", "COPILOT_MODEL": "m", "COPILOT_OFFLINE": "true"}
        self.env["COPILOT_PKG_CACHE_HOME"] = str(tools.FOLDER / "copilot/cache")  # It unpacks itself there, once.
        write(home / ".copilot/config.json", json.dumps({"trustedFolders": [str(self.world.root)]}))

    def arguments(self, prompt):
        return ["-p", prompt, "--allow-all-tools"]

    def shell(self, command):
        return ["bash", {"command": command, "description": "a command"}]

    def write(self, path, content):
        return ["create", {"path": str(path), "file_text": content}]

    def read(self, path):
        return ["view", {"path": str(path)}]

    def delegate(self, agent, script):
        return ["task", {"agent_type": agent, "name": "helper", "description": "a task", "prompt": f"[[{script}]]"}]

    def mcp(self, tool, **arguments):
        return [f"kcpgit-{tool}", arguments]


CLIENTS = [ClaudeCode, OpenCode, OpenCode2, Kimi, Codex, Gemini, Copilot]
