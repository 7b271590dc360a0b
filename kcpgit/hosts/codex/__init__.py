"""Codex."""

import os

from kcpgit.hosts import PROJECT_LIST, Host


class Codex(Host):
    name = "codex"
    program = "codex"
    folder = ".codex"
    hook_files = ("hooks.json", "config.toml", PROJECT_LIST)

    def seconds_to_end(self) -> float:
        return 1  # Unless the hook's entry asks for more, which an older installation's does not.

    def user_folder(self) -> str:
        return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


HOST = Codex()
