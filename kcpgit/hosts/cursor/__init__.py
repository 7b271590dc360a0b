"""Cursor. Written from its documentation: no test runs the client."""

import os

from kcpgit.hosts import PROJECT_LIST, Host


class Cursor(Host):
    name = "cursor"
    program = "cursor-agent"
    folder = ".cursor"
    hook_files = ("hooks.json", PROJECT_LIST)
    has_transcripts = False  # Their format is not documented. Its history is what the hooks have logged.

    def user_folder(self) -> str:
        return os.path.expanduser("~/.cursor")


HOST = Cursor()
