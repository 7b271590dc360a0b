"""Pieces of a host's JSON settings."""

from abc import abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import Any

from kcpgit import jsonc
from kcpgit.config_edits.piece import HOOKS, MCP, Command, Launcher, Piece, covers, is_our_hook
from kcpgit.jsonc import Keys

_BOILERPLATE = {"$schema", "version"}
"""Keys that do not make a file worth keeping. OpenCode adds the first to any settings file that it reads."""


class JsonPiece(Piece):
    trailing_commas = False

    @abstractmethod
    def ours(self, text: str) -> list[Keys]:
        """Where this piece's values are, in the order of the text."""

    def is_in(self, text: str) -> bool:
        return bool(self.ours(text))

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        found = self.ours(text)
        if not found:
            return text
        for keys in reversed(found):
            text = self._delete_with_empty_parents(text, keys, keep)
        left = set(self.get(text, [], dict))
        is_kept = "[]" in keep or not left.isdisjoint(keep)
        if left <= _BOILERPLATE and not is_kept and not jsonc.has_comments(text):
            return ""
        return text

    def _delete_with_empty_parents(self, text: str, keys: Keys, keep: Collection[str]) -> str:
        text = jsonc.delete(text, keys)
        for depth in range(len(keys) - 1, 0, -1):
            parent = list(keys[:depth])
            if self.get(text, parent, object) or str(parent) in keep:
                break
            text = jsonc.delete(text, parent)
        return text

    def get(self, text: str, keys: Keys, kind: type) -> Any:
        """The value under `keys`, or None. Anything but a `kind` there is a file that we do not understand."""
        value = jsonc.parse(text, trailing_commas=self.trailing_commas).value if text.strip() else {}
        for depth, key in enumerate(keys):
            if isinstance(key, int):
                _expect(value, list, keys[:depth])
                is_there = key < len(value)
            else:
                _expect(value, dict, keys[:depth])
                is_there = key in value
            if not is_there:
                return None
            value = value[key]
        _expect(value, kind, keys)
        return value

    def put(self, text: str, keys: Keys, value: object) -> str:
        if self.get(text, keys, object) == value:
            return text
        return jsonc.put(text if text.strip() else "{}\n", keys, value)


def _expect(value: object, kind: type, keys: Keys) -> None:
    if not isinstance(value, kind):
        where = ".".join(map(str, keys)) or "the whole of it"
        raise ValueError(f"{where} should be {'a list' if kind is list else 'an object'}")


class JsonHooks(JsonPiece, Launcher):
    """One entry in each event's list, under `hooks`. An entry is a handler, or a group with a list of handlers."""

    def __init__(self, path: Path, entries: dict[str, dict[str, Any]], *, version: int | None = None) -> None:
        super().__init__(HOOKS, path)
        self.entries = entries
        self.version = version

    def added(self, text: str) -> str:
        if self.version and self.get(text, ["version"], object) is None:
            text = self.put(text, ["version"], self.version)
        for event, entry in self.entries.items():
            own = self._ours_for(text, event)
            if not own:
                end = len(self.get(text, ["hooks", event], list) or [])
                text = self.put(text, ["hooks", event, end], entry)
            elif len(own[0]) > 3:  # The user has put a handler of theirs in our group.
                text = self.put(text, own[0], entry["hooks"][0])
            else:
                text = self.put(text, own[0], entry)
        return text

    def ours(self, text: str) -> list[Keys]:
        found: list[Keys] = []
        for event, entries in (self.get(text, ["hooks"], dict) or {}).items():
            for index, entry in enumerate(entries if isinstance(entries, list) else []):
                handlers = _handlers(entry)
                own = [number for number, handler in enumerate(handlers) if is_our_hook(handler)]
                if own and len(own) == len(handlers):
                    found.append(["hooks", event, index])
                else:
                    found += [["hooks", event, index, "hooks", number] for number in own]
        return found

    def commands(self, text: str) -> list[Command]:
        return [handler["command"] for keys in self.ours(text) for handler in _handlers(self.get(text, keys, dict))]

    def missing_events(self, text: str) -> list[str]:
        missing = []
        for event, wanted in self.entries.items():
            installed = [self.get(text, keys[:3], dict) for keys in self._ours_for(text, event)]
            if not any(covers(entry.get("matcher"), wanted.get("matcher")) for entry in installed):
                missing.append(event)
        return missing

    def _ours_for(self, text: str, event: str) -> list[Keys]:
        return [keys for keys in self.ours(text) if keys[1] == event]


def _handlers(entry: object) -> list[Any]:
    if isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
        return list(entry["hooks"])
    return [entry]


def hook_entry(matcher: str, fields: dict[str, Any]) -> dict[str, Any]:
    return {"matcher": matcher, **fields} if matcher else fields


def hook_groups(matchers: dict[str, str], handler: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The same handler for each event, in the nesting that Claude Code, Codex and Gemini share."""
    return {event: hook_entry(tools, {"hooks": [{"type": "command", **handler}]}) for event, tools in matchers.items()}


class JsonServer(JsonPiece, Launcher):
    """Our entry in a table of MCP servers. Keys and variables that the user has added to it stay."""

    def __init__(self, path: Path, table: Keys, entry: dict[str, Any], *, trailing_commas: bool = False) -> None:
        super().__init__(MCP, path)
        self.keys = [*table, "kcpgit"]
        self.entry = entry
        self.trailing_commas = trailing_commas

    def added(self, text: str) -> str:
        if not self.ours(text):
            return self.put(text, self.keys, self.entry)
        for key, value in self.entry.items():
            if isinstance(value, dict):
                value = value | (self.get(text, [*self.keys, key], dict) or {})
            text = self.put(text, [*self.keys, key], value)
        return text

    def ours(self, text: str) -> list[Keys]:
        return [] if self.get(text, self.keys, dict) is None else [self.keys]

    def commands(self, text: str) -> list[Command]:
        command = self.get(text, [*self.keys, "command"], object)
        if not command:
            return []
        if isinstance(command, list):
            return [list(map(str, command))]
        return [[str(command), *(self.get(text, [*self.keys, "args"], list) or [])]]


class JsonListItem(JsonPiece):
    """One value in a list at the top of the file."""

    def __init__(self, label: str, path: Path, key: str, value: str) -> None:
        super().__init__(label, path)
        self.key = key
        self.value = value

    def added(self, text: str) -> str:
        items = self._items(text)
        return text if self.value in items else self.put(text, [self.key, len(items)], self.value)

    def ours(self, text: str) -> list[Keys]:
        return [[self.key, index] for index, item in enumerate(self._items(text)) if item == self.value]

    def _items(self, text: str) -> list[object]:
        return self.get(text, [self.key], list) or []
