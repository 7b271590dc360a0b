"""GitHub Copilot CLI."""

import os

from kcpgit.hosts import PROJECT_LIST, Host


class Copilot(Host):
    name = "copilot"
    program = "copilot"
    folder = ".github"
    project_sign = ".github/copilot-instructions.md"
    hook_files = ("kcpgit.json", "settings.json", "settings.local.json", PROJECT_LIST)
    shell_variable = "COPILOT_AGENT_SESSION_ID"
    session_variable = "COPILOT_AGENT_SESSION_ID"

    def user_folder(self) -> str:
        return os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")


HOST = Copilot()
