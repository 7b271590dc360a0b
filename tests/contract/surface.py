"""The public contract, read from the running product as lines of text. A release may add lines, and never lose one."""

import contextlib
import dataclasses
import inspect
import json
import re
import sys
from pathlib import Path

import click
from click.testing import CliRunner

import kcpgit
from kcpgit import settings
from kcpgit.cli import kcpgit as command_line
from kcpgit.web.app import PAGES, ROUTES
from scripts.command_reference import commands
from tests.mcp_server.client import in_process
from tests.mcp_server.transcript import write_subagent_transcript
from tests.world import write

SNAPSHOTS = Path(__file__).parent / "snapshots"
INSTALLATION = {"{python}": sys.executable, "{package}": str(Path(kcpgit.__file__).parent)}

_HOOK_FILES = (".claude/settings*.json", ".codex/hooks.json", ".gemini/settings.json", ".kimi-code/config.toml")


def snapshot(name):
    path = SNAPSHOTS / f"{name}.txt"
    return set(path.read_text(encoding="utf-8").splitlines()) if path.exists() else set()


def command_lines(world):
    """What is required is one line, so that requiring more loses that line."""
    for context in commands():
        name, parameters = context.command_path, context.command.params
        yield f"{name} requires: {' '.join(p.opts[0] for p in parameters if p.required) or 'nothing'}"
        for position, argument in enumerate(p for p in parameters if isinstance(p, click.Argument)):
            yield f"{name} argument {position + 1}"
            yield from [f"{name} argument {position + 1} repeats"] * (argument.nargs < 0)
        for option in (p for p in parameters if isinstance(p, click.Option)):
            yield from (
                f"{name} {flag}{'' if option.is_flag else ' VALUE'}" for flag in option.opts + option.secondary_opts
            )
        for parameter in parameters:
            yield from (f"{name} {parameter.opts[0]} = {choice}" for choice in getattr(parameter.type, "choices", ()))
    yield from (f"setting {key}: {type(setting.default).__name__}" for key, setting in settings.SETTINGS.items())


def python_lines(world):
    for name in ("open", "add", "search", "get", "update", "delete", "sync", "export", "import_from"):
        for parameter in inspect.signature(getattr(kcpgit.Store, name)).parameters.values():
            yield from [f"Store.{name} takes {parameter.name}"] * (parameter.name != "self")
    yield from (f"Memory.{field.name}" for field in dataclasses.fields(kcpgit.Memory))


def json_lines(world):
    """The fields that `--json` gives, in a short life of one store."""
    _, (root, _) = world.team()
    write_subagent_transcript(world, root, "The zeppelin cache needs flushing.")
    notes = write(world.root / "notes.json", '[{"content": "Imported"}, {}]')
    with contextlib.chdir(root):
        old = _json("add", "Use port 5432")["id"]
        id = _json("add", "Docker takes 5433", "--tag", "db", "--path", "app.py", "--related", old)["id"]
        for arguments in [
            *(["add", "A third"], ["update", id, "--content", "Docker takes 5434"], ["get", id], ["recent"]),
            *(["timeline", id], ["search", "docker"], ["context"], ["reindex"], ["delete", old], ["restore", old]),
            *(["agent", "new", "reviewer"], ["agent", "note", "reviewer", "Check nulls"], ["agent", "list"]),
            *(["agent", "show", "reviewer"], ["skill", id], ["import", str(notes)], ["export"], ["index-project"]),
            *(["commit"], ["log"], ["review"], ["check"], ["sync"], ["status"], ["guard", "ls"], ["scan"]),
            *(["filter", "--command", "pytest", "--exit-code", "0"], ["history", "search", "zeppelin"]),
            *(["history", "list"], ["stats"], ["analyze"], ["install", "claude-code", "--dry-run"]),
        ]:
            name = " ".join(arguments[: 2 if arguments[0] in ("agent", "history") else 1])
            yield from _shape(f"{name} $", _json(*arguments))
        yield from _json_lines_about_the_code(world, root)


def _json_lines_about_the_code(world, root):
    """The commands that have something to say once a change was taken back, and those that link a store."""
    write(root / "cache.py", "def warm_cache():\n    pass\n")
    world.commit_all(root, "Warm the cache at start-up")
    _json("add", "Call `warm_cache` first", "--path", "cache.py")
    write(root / "cache.py", "")
    reverts = f"This reverts commit {world.git(root, 'rev-parse', 'HEAD~1')}."
    world.commit_all(root, f'Revert "Warm the cache at start-up"\n\n{reverts}\n\nIt failed because Redis starts later.')
    world.git(world.root, "init", "-q", "--bare", "link.git")
    for name, arguments in {
        "history search --kind commit": ["history", "search", "cache", "--kind", "commit"],
        "why": ["why", "cache.py"],
        "suggest": ["suggest"],
        "tidy": ["tidy"],
        "link": ["link", "platform", str(world.root / "link.git")],
        "unlink": ["unlink", "platform"],
        "export --rules": ["export", "--rules", "cursor"],
    }.items():
        yield from _shape(f"{name} $", _json(*arguments))


def mcp_lines(world):
    with in_process(None) as agent:
        tools = agent.tools()
    for tool in tools:
        yield f"{tool.name} requires: {' '.join(tool.input_schema.get('required', [])) or 'nothing'}"
        for name, schema in tool.input_schema["properties"].items():
            for choice in schema.get("anyOf", [schema]):
                yield f"{tool.name} {name}: {choice['type']}"
                yield from (f"{tool.name} {name} = {value}" for value in choice.get("enum", ()))


def route_lines(world):
    yield from (
        f"{method} /api{re.sub(r'{.*?}', '{}', path)}" for path, methods in ROUTES.items() for method in methods
    )
    yield from (f"GET /{page}" for page in PAGES)


def installed_lines(world):
    """The commands that stay in users' settings through an upgrade."""
    for number, options in enumerate([[], ["--team"]]):
        root = world.project(f"installed{number}")
        world.kcp(root, "install", "claude-code", "opencode", "kimi", "codex", "gemini", *options)
        files = [file for folder in (root, world.home) for pattern in _HOOK_FILES for file in folder.glob(pattern)]
        texts = [text for file in files for text in re.findall(r'command"?\s*[:=]\s*(".*")', file.read_text())]
        found = [f"hook {command}" for command in map(json.loads, texts) if " " in command]
        plugin = (root / ".opencode" if options else world.home / ".config/opencode") / "plugins/kcpgit.js"
        found.append("hook " + " ".join(json.loads(re.search(r"const COMMAND = (\[.*\])", plugin.read_text())[1])))
        if options:
            servers = json.loads((root / ".mcp.json").read_text())
        else:
            servers = json.loads((world.home / ".claude.json").read_text())["projects"][str(root)]
        server = servers["mcpServers"]["kcpgit"]
        found.append(" ".join(["mcp", server["command"], *server["args"]]))
        found.append(f"merge-driver {world.git(root, 'config', 'merge.kcpgit.driver')}")
        for line in found:
            for name, value in (
                INSTALLATION | {"{bin}": str(Path(sys.executable).parent), "{home}": str(world.home)}
            ).items():
                line = line.replace(value, name)
            yield line


def _json(*arguments):
    result = CliRunner().invoke(command_line, [*arguments, "--json"], input="1 passed\n", catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def _shape(path, value):
    """A key that is data, such as a date or a path, is no field."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _shape(f"{path}.{key}", item) if key.isidentifier() else ()
    elif isinstance(value, list):
        for item in value:
            yield from _shape(f"{path}[]", item)
    kinds = {dict: "object", list: "list", str: "string", bool: "boolean", int: "number", float: "number"}
    yield f"{path}: {kinds[type(value)]}" if value is not None else path


AREAS = {
    "commands": command_lines,
    "python": python_lines,
    "json": json_lines,
    "mcp": mcp_lines,
    "routes": route_lines,
    "installed": installed_lines,
}
