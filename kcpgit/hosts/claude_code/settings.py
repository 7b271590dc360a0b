"""Where Claude Code keeps its settings."""

import os
import sys
from pathlib import Path

from kcpgit.hosts.claude_code import HOST
from kcpgit.places import Checkout

_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}


def main_worktree(checkout: Checkout) -> Path | None:
    """Claude Code takes a linked worktree's local settings from here. A bare repository has none."""
    if checkout.git_dir == checkout.common_dir:
        return Path(checkout.root)
    common_dir = Path(checkout.common_dir)
    return common_dir.parent if common_dir.name == ".git" else None


def state_file() -> Path:
    """Holds the user's MCP servers, and those of each of their projects."""
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")


def managed_files() -> list[Path]:
    """An organisation's settings, the strongest first."""
    folder = Path(_MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"))
    return [*sorted(folder.glob("managed-settings.d/*.json"), reverse=True), folder / "managed-settings.json"]


def strongest_first(checkout: Checkout | None) -> list[Path]:
    paths = managed_files()
    if checkout:
        for root in filter(None, [Path(checkout.root), main_worktree(checkout)]):
            paths.append(root / HOST.folder / "settings.local.json")
        paths.append(Path(checkout.root, HOST.folder, "settings.json"))
    return [*paths, Path(HOST.user_folder(), "settings.json")]
