"""Pieces of a host's TOML settings. Hosts rewrite these files, so ours are known by their content, not by a comment."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from kcpgit.config_edits.piece import HOOKS, MCP, Command, Launcher, covers, is_our_hook, with_line_end

# A table's header and keys, with the blank line before it. tomlkit would take the comments after it as well.
_TABLE = r"(?:^\r?\n)?^[ \t]*{header}.*\n(?:(?:[ \t\r]*\n)*[ \t]*[^\[#\s].*\n)*"
_COMMAND_KEYS = {"command", "args"}


class TomlHooks(Launcher):
    """Kimi's `[[hooks]]`. One key that it does not know would turn off every hook in the file."""

    def __init__(self, path: Path, matchers: dict[str, str], command: str) -> None:
        super().__init__(HOOKS, path)
        self.entries = []
        for event, tools in matchers.items():
            matcher = {"matcher": tools} if tools else {}
            self.entries.append({"event": event, **matcher, "command": command})

    def added(self, text: str) -> str:
        if self._ours(text) == self.entries:
            return text
        text = self.removed(text)
        document = tomlkit.parse(text)
        if isinstance(inline := document.get("hooks"), Array):
            for entry in self.entries:
                table = tomlkit.inline_table()
                table.update(entry)
                inline.append(table)
            return document.as_string()
        return _with_tables(text, {"hooks": self.entries})

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        if not self._ours(text):
            return text
        document = tomlkit.parse(text)
        if isinstance(inline := document.get("hooks"), Array):
            for entry in self._ours(text):
                inline.remove(entry)
            return document.as_string()
        table = re.compile(_TABLE.format(header=r"\[\[hooks\]\]"), re.MULTILINE)
        return _checked(table.sub(lambda found: "" if self._ours(found[0]) else found[0], with_line_end(text)))

    def commands(self, text: str) -> list[Command]:
        return [entry["command"] for entry in self._ours(text)]

    def missing_events(self, text: str) -> list[str]:
        missing = []
        for wanted in self.entries:
            installed = [entry for entry in self._ours(text) if entry.get("event") == wanted["event"]]
            if not any(covers(entry.get("matcher"), wanted.get("matcher")) for entry in installed):
                missing.append(wanted["event"])
        return missing

    def _ours(self, text: str) -> list[dict[str, Any]]:
        entries = tomllib.loads(text).get("hooks", [])
        if not isinstance(entries, list):
            raise ValueError("hooks should be a list of [[hooks]] tables")
        return [entry for entry in entries if is_our_hook(entry)]


class TomlServer(Launcher):
    """Codex's `[mcp_servers.kcpgit]`. Keys that the user has added or changed stay, apart from the command.

    `replaced` is for an entry that has none of our keys but its command: what an earlier release wrote in their place.
    """

    def __init__(self, path: Path, entry: dict[str, Any], replaced: dict[str, Any]) -> None:
        super().__init__(MCP, path)
        self.entry = entry
        self.replaced = replaced

    def added(self, text: str) -> str:
        if (present := self._entry(text)) is None:
            return _with_tables(text, {"mcp_servers": {"kcpgit": self.entry}})
        document: Any = tomlkit.parse(text)
        table = document["mcp_servers"]["kcpgit"]
        if present.keys() & self.entry.keys() <= _COMMAND_KEYS:
            for key, value in self.replaced.items():
                if present.get(key) == value:
                    del table[key]
        for key, value in self.entry.items():
            if key not in present or (key in _COMMAND_KEYS and present[key] != value):
                table[key] = value
        return tomlkit.dumps(document)

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        if self._entry(text) is None:
            return text
        table = re.compile(_TABLE.format(header=r"\[mcp_servers\.kcpgit[\].]"), re.MULTILINE)
        return _checked(table.sub("", with_line_end(text)))

    def commands(self, text: str) -> list[Command]:
        entry = self._entry(text) or {}
        return [[entry["command"], *entry.get("args", [])]] if "command" in entry else []

    def _entry(self, text: str) -> dict[str, Any] | None:
        servers = tomllib.loads(text).get("mcp_servers", {})
        if not isinstance(servers, dict) or not isinstance(servers.get("kcpgit", {}), dict):
            raise ValueError("mcp_servers should be a table of tables")
        return servers.get("kcpgit")


def _with_tables(text: str, tables: dict[str, Any]) -> str:
    return _checked(f"{with_line_end(text)}\n{tomlkit.dumps(tables)}" if text else tomlkit.dumps(tables))


def _checked(text: str) -> str:
    tomllib.loads(text)
    return text
