"""Codex."""

import os

from kcpgit.hosts import Host


class Codex(Host):
    name = "codex"
    program = "codex"
    folder = ".codex"
    hook_files = ("hooks.json", "config.toml")

    def user_folder(self) -> str:
        return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


HOST = Codex()
