"""Codex."""

import os

from kcpgit.hosts import PROJECT_LIST, Host


class Codex(Host):
    name = "codex"
    program = "codex"
    folder = ".codex"
    hook_files = ("hooks.json", "config.toml", PROJECT_LIST)

    def user_folder(self) -> str:
        return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


HOST = Codex()
