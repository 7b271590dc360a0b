"""Kimi Code."""

import os

from kcpgit.hosts import PROJECT_LIST, Host


class Kimi(Host):
    name = "kimi"
    program = "kimi"
    folder = ".kimi-code"
    hook_files = ("config.toml", PROJECT_LIST)
    is_usual = True
    default_agent = "agent"

    def user_folder(self) -> str:
        return os.environ.get("KIMI_CODE_HOME") or os.path.expanduser("~/.kimi-code")


HOST = Kimi()
