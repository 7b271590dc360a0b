"""What `kcpgit install` adds to this host's settings."""

from pathlib import Path

from kcpgit.config_edits import text_pieces, toml_pieces
from kcpgit.config_edits.text_pieces import Piece
from kcpgit.hosts.installer import Installer, mcp_server
from kcpgit.hosts.kimi import HOST
from kcpgit.hosts.kimi.hook import EVENTS
from kcpgit.hosts.target import Target


class KimiInstaller(Installer):
    def pieces(self, target: Target) -> list[Piece]:
        """Kimi takes hooks only from the user's config, so one set serves all the projects in a list beside it."""
        home, user = Path(HOST.user_folder()), Target("user")
        listed = text_pieces.Line(
            text_pieces.PROJECT_LIST, home / "kcpgit-projects", target.checkout.common_dir if target.checkout else "*"
        )
        command = user.hook_command(HOST.name, "--only-in", str(listed.path))
        shared = [toml_pieces.Hooks(home / "config.toml", EVENTS, command), mcp_server(home / "mcp.json", user)]
        for piece in shared:
            piece.is_shared = bool(listed.removed(text_pieces.read(listed.path).text).strip())
        rules = text_pieces.instructions(target.folder(".", HOST.user_folder()) / "AGENTS.md")
        return [*shared, listed, text_pieces.skill(target.root / ".agents" / "skills"), rules]


INSTALLER = KimiInstaller()
