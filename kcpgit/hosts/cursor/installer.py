"""What `kcpgit install` adds to Cursor's settings."""

from kcpgit.config_edits.json_pieces import JsonHooks, JsonServer, hook_entry
from kcpgit.config_edits.piece import Launcher, Piece
from kcpgit.hosts.cursor import HOST
from kcpgit.hosts.cursor.hook import EVENTS
from kcpgit.hosts.installer import Installer, command_entry, instructions_file
from kcpgit.hosts.target import Target


class CursorInstaller(Installer):
    next_step = "kcpgit has never been run in Cursor: after a session, see in `kcpgit doctor` that its hooks fired."

    def hooks(self, target: Target) -> Launcher:
        handler = {"command": target.hook_command(HOST.name)}
        entries = {event: hook_entry(tools, handler) for event, tools in EVENTS.items()}
        return JsonHooks(self.folder(target) / "hooks.json", entries, version=1)

    def server(self, target: Target) -> Launcher:
        entry = command_entry(target)
        entry["args"] += ["--cwd", "${workspaceFolder}"]  # Cursor does not promise to start a server in the project.
        return JsonServer(self.folder(target) / "mcp.json", ["mcpServers"], entry)

    def own_rules(self, target: Target) -> Piece | None:
        if not target.checkout:  # A user's own rules are in Cursor's settings, not in files.
            return None
        return instructions_file(self.folder(target) / "rules" / "kcpgit.mdc", "alwaysApply: true")


INSTALLER = CursorInstaller(HOST)
