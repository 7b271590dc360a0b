"""OpenCode."""

import os

from kcpgit.hosts import PROJECT_LIST, Host


class OpenCode(Host):
    name = "opencode"
    program = "opencode"
    folder = ".opencode"
    hook_files = ("kcpgit.js", PROJECT_LIST)
    is_usual = True
    default_agent = "build"

    def user_folder(self) -> str:
        return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "opencode")


HOST = OpenCode()
