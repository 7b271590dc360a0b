"""The MCP server: `server` speaks the protocol, `tools` is what an agent can call, `limits` is what it cannot do."""
