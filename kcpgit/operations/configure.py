"""`config`: changing a setting."""

from kcpgit import files, settings
from kcpgit.git.messages import Message
from kcpgit.memory import layout
from kcpgit.operations import commit
from kcpgit.operations.workspace import Workspace
from kcpgit.settings.config_file import with_setting


def configure(workspace: Workspace, key: str, value: object, scope: str | None, *, accept: bool = True) -> list[str]:
    """With `accept`, a team value counts on this machine at once."""
    if key == "write_to" and value:
        workspace.settings.link_named(str(value))
    scope = scope or default_scope(workspace, key)
    if scope == "team":
        return _configure_team(workspace, key, value, accept=accept)
    checkout = workspace.optional_checkout
    files.replace(settings.path_of(scope, checkout), with_setting(checkout, scope, key, value), private=True)
    return []


def default_scope(workspace: Workspace, key: str) -> str:
    if key in ("sync.remote", "links", "write_to") and workspace.optional_checkout:
        return "local"
    if settings.known(key).team and workspace.exists:
        return "team"
    return "user"


def _configure_team(workspace: Workspace, key: str, value: object, *, accept: bool) -> list[str]:
    message = Message(f"unset {key}" if value is None else f"set {key}")
    with commit.writing(workspace):
        data = with_setting(workspace.checkout, "team", key, value)
        committed = commit.save(workspace, {layout.CONFIG: data}, message)
        if accept:
            settings.accept(workspace.checkout, [key])
    return committed.notices
