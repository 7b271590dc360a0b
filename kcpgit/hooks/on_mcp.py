"""Before a call of one of kcpgit's own MCP tools: let the server know which worktree the agent is in."""

from kcpgit.hooks.call import Call
from kcpgit.hosts import mcp_callers


def before_mcp(call: Call) -> None:
    if call.checkout:
        event = call.event
        mcp_callers.leave(call.checkout, event.tool, event.arguments, event.mcp_call_id)
