"""The MCP server. `server` speaks the protocol, `toolbox` lists what an agent can call, and `limits` what it cannot do.

Hosts wait only briefly for the list of tools, so nothing that the list needs imports the store.
"""
