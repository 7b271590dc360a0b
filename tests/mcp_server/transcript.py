import json

from tests.world import write


def write_subagent_transcript(world, root, text):
    row = {"type": "assistant", "sessionId": "s1", "agentId": "a1", "isSidechain": True, "cwd": str(root), "uuid": "u1"}
    row |= {
        "timestamp": "2026-01-01T00:00:00Z",
        "message": {"role": "assistant", "content": [{"type": "text", "text": text}]},
    }
    write(world.home / ".claude/projects/p/s1/subagents/agent-a1.jsonl", json.dumps(row) + "\n")
