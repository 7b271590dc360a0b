"""Write the Claude Code plugin's manifest from the hooks that `install` writes: `python scripts/claude_plugin.py`.

It has no version, so Claude Code updates the plugin with each commit.
"""

import json
from pathlib import Path

from kcpgit.hosts.claude_code import HOST
from kcpgit.hosts.claude_code.installer import INSTALLER
from kcpgit.hosts.installer import command_entry
from kcpgit.hosts.target import PLUGIN, Target

MANIFEST = Path(__file__).parents[1] / ".claude-plugin" / "plugin.json"


def manifest() -> str:
    target = Target(PLUGIN)
    server = command_entry(target)
    server["args"] += ["--unless-installed", HOST.name]
    fields = {
        "name": "kcpgit",
        "description": "Memory for coding agents, as markdown in git. Needs the kcpgit command on the PATH.",
        "author": {"name": "kcpgit"},
        "license": "MIT",
        "skills": "./templates/skills/",
        "mcpServers": {"kcpgit": server},
        "hooks": {event: [group] for event, group in INSTALLER.hooks(target).entries.items()},
    }
    return json.dumps(fields, indent=2) + "\n"


if __name__ == "__main__":
    MANIFEST.write_text(manifest(), encoding="utf-8", newline="\n")
