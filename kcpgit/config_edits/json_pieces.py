"""Pieces of a host's JSON settings."""

from abc import abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import Any

from kcpgit import jsonc
from kcpgit.config_edits.text_pieces import HOOKS, MCP, Piece, is_our_command
from kcpgit.jsonc import Keys

_SCHEMA = "$schema"
"""OpenCode adds this key to any settings file that it reads, including one that we created."""


class JsonPiece(Piece):
    trailing_commas = False

    @abstractmethod
    def ours(self, text: str) -> list[Keys]:
        """Where this piece's values are, in the order of the text."""

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        for keys in reversed(self.ours(text)):
            text = jsonc.delete(text, keys)
            while (keys := keys[:-1]) and not self.get(text, keys, object) and str(list(keys)) not in keep:
                text = jsonc.delete(text, keys)
            if _SCHEMA not in keep and self._is_only_schema(text):
                text = jsonc.delete(text, [_SCHEMA])
            if text.strip() == "{}" and "[]" not in keep:
                return ""
        return text

    def empty_parts(self, text: str) -> list[str]:
        above = {tuple(keys[:depth]) for keys in self.ours(self.added(text)) for depth in range(len(keys))}
        empty = [str(list(keys)) for keys in above if text.strip() and self.get(text, keys, object) in ({}, [])]
        return empty + [_SCHEMA] * (_SCHEMA in self.get(text, [], dict))

    def _is_only_schema(self, text: str) -> bool:
        return list(self.get(text, [], dict)) == [_SCHEMA]

    def get(self, text: str, keys: Keys, kind: type) -> Any:
        """The value under `keys`, or None. Anything but a `kind` there is a file that we do not understand."""
        value = jsonc.parse((text.strip() and text) or "{}", trailing_commas=self.trailing_commas).value
        for depth, key in enumerate(keys):
            _expect(value, list if isinstance(key, int) else dict, keys[:depth])
            if key not in (range(len(value)) if isinstance(key, int) else value):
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


class Hooks(JsonPiece):
    """One handler for each event, in the nesting that Claude Code, Codex and Gemini share."""

    def __init__(self, path: Path, matchers: dict[str, str], handler: dict[str, object]) -> None:
        super().__init__(HOOKS, path)
        hooks = {"hooks": [{"type": "command", **handler}]}
        self.groups = {event: {"matcher": tools, **hooks} if tools else hooks for event, tools in matchers.items()}

    def added(self, text: str) -> str:
        for event, group in self.groups.items():
            own = [keys for keys in self.ours(text) if keys[1] == event]
            if len(own) == 1 and len(own[0]) > 3:  # The user has put a handler of theirs beside ours.
                text = self.put(text, own[0], group["hooks"][0])
            else:
                end = len(self.get(text, ["hooks", event], list) or [])
                text = self.put(text, own[0] if own else ["hooks", event, end], group)
        return text

    def ours(self, text: str) -> list[Keys]:
        found: list[Keys] = []
        for event, groups in (self.get(text, ["hooks"], dict) or {}).items():
            for index, group in enumerate(groups if isinstance(groups, list) else []):
                handlers = group.get("hooks") if isinstance(group, dict) else None
                own = [_is_ours(handler) for handler in handlers] if isinstance(handlers, list) else []
                if own and all(own):
                    found.append(["hooks", event, index])
                else:
                    found += [["hooks", event, index, "hooks", n] for n, is_ours in enumerate(own) if is_ours]
        return found


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and is_our_command(handler.get("command"))


class Server(JsonPiece):
    """Our entry in a table of MCP servers. Keys that the user has added to it stay."""

    def __init__(self, path: Path, table: str, entry: dict[str, Any], *, trailing_commas: bool = False) -> None:
        super().__init__(MCP, path)
        self.keys, self.entry, self.trailing_commas = [table, "kcpgit"], entry, trailing_commas

    def added(self, text: str) -> str:
        if not self.ours(text):
            return self.put(text, self.keys, self.entry)
        for key, value in self.entry.items():
            text = self.put(text, [*self.keys, key], value)
        return text

    def ours(self, text: str) -> list[Keys]:
        return [] if self.get(text, self.keys, dict) is None else [self.keys]


class Item(JsonPiece):
    """One value in a list at the top of the file."""

    def __init__(self, label: str, path: Path, key: str, value: str) -> None:
        super().__init__(label, path)
        self.key, self.value = key, value

    def added(self, text: str) -> str:
        items = self.get(text, [self.key], list) or []
        return text if self.value in items else self.put(text, [self.key, len(items)], self.value)

    def ours(self, text: str) -> list[Keys]:
        return [[self.key, n] for n, item in enumerate(self.get(text, [self.key], list) or []) if item == self.value]
