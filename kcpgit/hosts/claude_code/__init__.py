"""Claude Code."""

import os

from kcpgit.hosts import PROJECT_LIST, Host


class ClaudeCode(Host):
    name = "claude-code"
    program = "claude"
    folder = ".claude"
    hook_files = ("settings.json", "settings.local.json", PROJECT_LIST)
    is_usual = True
    native_page = ".claude/agent-memory/{agent}/MEMORY.md"
    shell_variable = "CLAUDECODE"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    shown_output = (30_000, 10_000)
    reads_output_from_a_file = True

    def seconds_to_end(self) -> float:
        """A plugin's own timeout does not raise the limit."""
        return 1.5 if os.environ.get("CLAUDE_PLUGIN_ROOT") else super().seconds_to_end()

    def user_folder(self) -> str:
        return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


HOST = ClaudeCode()
