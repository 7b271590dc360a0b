"""Pieces of a host's TOML settings. Hosts rewrite these files, so ours are known by their content, not by a comment."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from kcpgit.config_edits.text_pieces import HOOKS, MCP, Piece, ended, is_our_command

# A table's header and keys, with the blank line before it. tomlkit would take the comments after it as well.
_TABLE = r"(?:^\r?\n)?^[ \t]*{header}.*\n(?:(?:[ \t\r]*\n)*[ \t]*[^\[#\s].*\n)*"


class Hooks(Piece):
    """Kimi's `[[hooks]]`. One key that it does not know would turn off every hook in the file."""

    def __init__(self, path: Path, matchers: dict[str, str], command: str) -> None:
        super().__init__(HOOKS, path)
        self.entries = [
            {"event": event, **({"matcher": tools} if tools else {}), "command": command}
            for event, tools in matchers.items()
        ]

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
        return _checked(table.sub(lambda found: "" if self._ours(found[0]) else found[0], ended(text)))

    def _ours(self, text: str) -> list[dict[str, Any]]:
        entries = tomllib.loads(text).get("hooks", [])
        if not isinstance(entries, list):
            raise ValueError("hooks should be a list of [[hooks]] tables")
        return [entry for entry in entries if isinstance(entry, dict) and is_our_command(entry.get("command"))]


class Server(Piece):
    """Codex's `[mcp_servers.kcpgit]`. Keys that the user has added to it stay."""

    def __init__(self, path: Path, entry: dict[str, Any]) -> None:
        super().__init__(MCP, path)
        self.entry = entry

    def added(self, text: str) -> str:
        if (present := self._entry(text)) is None:
            return _with_tables(text, {"mcp_servers": {"kcpgit": self.entry}})
        document: Any = tomlkit.parse(text)
        for key, value in self.entry.items():
            if key not in present or (key in ("command", "args") and present[key] != value):
                document["mcp_servers"]["kcpgit"][key] = value
        return tomlkit.dumps(document)

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        if self._entry(text) is None:
            return text
        return _checked(
            re.sub(_TABLE.format(header=r"\[mcp_servers\.kcpgit[\].]"), "", ended(text), flags=re.MULTILINE)
        )

    def _entry(self, text: str) -> dict[str, Any] | None:
        servers = tomllib.loads(text).get("mcp_servers", {})
        if not isinstance(servers, dict) or not isinstance(servers.get("kcpgit", {}), dict):
            raise ValueError("mcp_servers should be a table of tables")
        return servers.get("kcpgit")


def _with_tables(text: str, tables: dict[str, Any]) -> str:
    return _checked(f"{ended(text)}\n{tomlkit.dumps(tables)}" if text else tomlkit.dumps(tables))


def _checked(text: str) -> str:
    tomllib.loads(text)
    return text
