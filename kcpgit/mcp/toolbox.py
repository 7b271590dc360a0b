"""The tools that an agent can call, each with what it does to the world."""

import inspect
import json
from collections.abc import Callable
from typing import TYPE_CHECKING

from mcp import types

from kcpgit.mcp import history_tools, memory_tools, store_tools
from kcpgit.mcp.arguments import Json, Signature

if TYPE_CHECKING:
    from kcpgit.store import Store

# Hosts ask the user about a call, or not, by these hints. Every session pays for them, so a reader has just the one.
_READS = types.ToolAnnotations(read_only_hint=True)
_ADDS = types.ToolAnnotations(destructive_hint=False, open_world_hint=False)
_REPLACES = types.ToolAnnotations(destructive_hint=True, open_world_hint=False)
_REACHES_THE_REMOTE = types.ToolAnnotations(destructive_hint=True, open_world_hint=True)


class Tool:
    """A function that takes a store and then the tool's arguments. Its docstring is what the model is told."""

    def __init__(
        self, function: Callable[..., object], effects: types.ToolAnnotations, *, up_front: bool = False
    ) -> None:
        """Claude Code hides a tool behind its tool search, unless the tool asks to be loaded `up_front`."""
        self._function = function
        self._signature = Signature(function)
        self.name = function.__name__
        self.definition = types.Tool(
            name=self.name,
            description=" ".join((inspect.getdoc(function) or "").split()),
            input_schema=self._signature.schema,
            annotations=effects,
            _meta={"anthropic/alwaysLoad": True} if up_front else None,
        )

    def run(self, store: "Store", arguments: Json) -> str:
        result = self._function(store, **self._signature.parse(arguments))
        if isinstance(result, str):
            return result
        return json.dumps(result, ensure_ascii=False, separators=(",", ":"))


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(memory_tools.memory_search, _READS, up_front=True),
        Tool(memory_tools.memory_get, _READS),
        Tool(memory_tools.memory_recent, _READS),
        Tool(memory_tools.memory_timeline, _READS),
        Tool(memory_tools.memory_context, _READS),
        Tool(history_tools.history_search, _READS),
        Tool(history_tools.history_get, _READS),
        Tool(history_tools.history_stats, _READS),
        Tool(memory_tools.memory_add, _ADDS, up_front=True),
        Tool(memory_tools.memory_update, _REPLACES),
        Tool(memory_tools.memory_delete, _REPLACES),
        Tool(memory_tools.agent_memory, _ADDS),
        Tool(store_tools.memory_export, _REPLACES),
        Tool(store_tools.memory_import, _REPLACES),
        Tool(store_tools.memory_sync, _REACHES_THE_REMOTE),
        Tool(store_tools.memory_config, _REPLACES),
        Tool(store_tools.memory_index_project, _ADDS),
    )
}
