"""Gemini CLI."""

import os

from kcpgit.hosts import PROJECT_LIST, Host


class Gemini(Host):
    name = "gemini"
    program = "gemini"
    folder = ".gemini"
    hook_files = ("settings.json", PROJECT_LIST)

    def user_folder(self) -> str:
        return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")


HOST = Gemini()
