"""Where a host's hooks and MCP entry go for each scope, and which of them are there.

team      The project's own settings.
user      The user's settings, with `*` in the list of projects beside them.
project   The user's settings too, with this repository in that list. So git sees nothing, and every worktree is
          served. A host that has settings for one clone, as Claude Code has, gets the entries there instead.
"""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from kcpgit import hosts
from kcpgit.config_edits.piece import HOOKS, MCP, Launcher, Piece, with_line_end
from kcpgit.config_edits.text_pieces import IgnoreRule
from kcpgit.hosts import ALL_PROJECTS, PROJECT_LIST, WITHOUT_HOOKS, Host
from kcpgit.hosts.target import PROJECT, TEAM, USER, Target
from kcpgit.install.edits import Edits, parsing
from kcpgit.places import Checkout


class Installed(NamedTuple):
    scope: str
    piece: Launcher
    is_misplaced: bool = False
    """Release 0.1 put a clone's own entries in the project's settings, where other worktrees do not find them."""


class ProjectListLine(Piece):
    """A repository's line in a host's list of projects, or without a repository the line for all."""

    def __init__(self, host: Host, checkout: Checkout | None, *, hooks: bool = True) -> None:
        super().__init__("project list", Path(host.user_folder(), PROJECT_LIST))
        self.name = checkout.common_dir if checkout else ALL_PROJECTS
        self.hooks = hooks

    def added(self, text: str) -> str:
        line = self.name if self.hooks else self.name + WITHOUT_HOOKS
        if self.has_hooks(text) or line in text.splitlines():
            return text
        return f"{with_line_end(self.removed(text))}{line}\n"

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        lines = text.splitlines(keepends=True)
        return "".join(line for line in lines if _listed_name(line) != self.name)

    def has_hooks(self, text: str) -> bool:
        return self.name in text.splitlines()


def _listed_name(line: str) -> str:
    return line.rstrip("\r\n").removesuffix(WITHOUT_HOOKS)


def add(host: Host, target: Target, edits: Edits, *, with_hooks: bool) -> None:
    if _has_settings_of_its_own(host, target, edits):
        server, hooks = _pieces(host, target)
    else:
        _list_unlisted_user_install(host, edits)
        server, hooks = _users_pieces(host)
        edits.add(ProjectListLine(host, target.checkout, hooks=with_hooks))
    edits.add(server)
    if with_hooks:
        edits.add(hooks)


def remove_from_list(host: Host, checkout: Checkout | None, edits: Edits) -> None:
    """Take a repository, or `*`, off the list. The user's entries go with the last project that needs them."""
    listing = ProjectListLine(host, checkout)
    before = edits.text(listing.path)
    if checkout and not listing.is_in(before):
        return
    edits.remove(listing)
    lines = edits.text(listing.path).splitlines()
    live = [line for line in lines if _listed_name(line) == ALL_PROJECTS or os.path.isdir(_listed_name(line))]
    server, hooks = _users_pieces(host)
    if all(line.endswith(WITHOUT_HOOKS) for line in live) and edits.holds(hooks):
        edits.remove(hooks)
    if not live:
        if edits.holds(server):
            edits.remove(server)
        for line in lines:  # Of repositories that have been deleted.
            listing.name = _listed_name(line)
            edits.remove(listing)


def find(host: Host, checkout: Checkout | None, edits: Edits) -> list[Installed]:
    """The hooks and servers that the host would start here."""
    found = _in_users_settings(host, checkout, edits)
    if checkout:
        found += in_local_settings(host, checkout, edits)
        if not _has_only_anothers_server(host, checkout, edits):
            found += in_project_settings(host, checkout, edits)
    return found


def _has_only_anothers_server(host: Host, checkout: Checkout, edits: Edits) -> bool:
    """Two hosts read `.mcp.json`. Its entry belongs to those that have hooks there too, or else to the first."""
    team = Target(TEAM, checkout)
    path = host.installer().server(team).path
    readers = [other for other in hosts.load_all() if other.installer().server(team).path == path]
    if len(readers) == 1:
        return False
    owners = [reader for reader in readers if edits.holds(reader.installer().hooks(team))]
    return host not in (owners or readers[:1])


def has_server(host: Host, checkout: Checkout | None) -> bool:
    edits = Edits(checkout)
    found = find(host, checkout, edits)
    if checkout:
        found += in_project_settings(host, checkout, edits)  # Whichever host's it is.
    return any(one.piece.label == MCP for one in found)


def in_local_settings(host: Host, checkout: Checkout, edits: Edits) -> list[Installed]:
    if not host.installer().has_local_settings(checkout):
        return []
    return [Installed(PROJECT, piece) for piece in _pieces(host, Target(PROJECT, checkout)) if edits.holds(piece)]


def in_project_settings(host: Host, checkout: Checkout, edits: Edits) -> list[Installed]:
    if not host.installer().reads_project_settings:
        return []
    found = []
    for piece in _pieces(host, Target(TEAM, checkout)):
        if edits.holds(piece):
            with parsing(piece.path):
                commands = piece.commands(edits.text(piece.path))
            programs = [command.split()[0] if isinstance(command, str) else command[0] for command in commands]
            if any("/" in program or "\\" in program for program in programs):
                found.append(Installed(PROJECT, piece, is_misplaced=True))
            else:
                found.append(Installed(TEAM, piece))
    return found


def expects_hooks(host: Host, checkout: Checkout | None, edits: Edits) -> bool:
    """Whether the list of projects says that hooks should run here, or an ignore rule that `git clean -x` has left."""
    if checkout and host.installer().has_local_settings(checkout):
        rule = ignore_rule(host.installer().hooks(Target(PROJECT, checkout)), edits)
        if rule and edits.holds(rule):
            return True
    listings = [ProjectListLine(host, None), ProjectListLine(host, checkout)]
    return any(listing.has_hooks(edits.text(listing.path)) for listing in listings)


def ignore_rule(piece: Piece, edits: Edits) -> Piece | None:
    git = edits.git_for(piece.path)
    name = git.name_of(piece.path) if git else None
    return IgnoreRule(git.checkout, name) if git and name else None


def _in_users_settings(host: Host, checkout: Checkout | None, edits: Edits) -> list[Installed]:
    present = [piece for piece in _users_pieces(host) if edits.holds(piece)]
    listed = edits.text(ProjectListLine(host, None).path)
    if not listed:
        return [Installed(USER, piece) for piece in present if _serves_all(piece, edits)]
    listings = {USER: ProjectListLine(host, None)}
    if checkout:
        listings[PROJECT] = ProjectListLine(host, checkout)
    found = []
    for scope, listing in listings.items():
        for piece in present:
            if listing.has_hooks(listed) or (listing.is_in(listed) and piece.label != HOOKS):
                found.append(Installed(scope, piece))
    return found


def _serves_all(piece: Launcher, edits: Edits) -> bool:
    """Whether an entry of the user's asks no list: one that release 0.1 wrote for `--user`, or the user by hand."""
    with parsing(piece.path):
        return not any(PROJECT_LIST in str(command) for command in piece.commands(edits.text(piece.path)))


def _list_unlisted_user_install(host: Host, edits: Edits) -> None:
    """Entries that have served all projects without a list must go on doing so with one."""
    if edits.text(ProjectListLine(host, None).path):
        return
    labels = [found.piece.label for found in _in_users_settings(host, None, edits)]
    if labels:
        edits.add(ProjectListLine(host, None, hooks=HOOKS in labels))


def _has_settings_of_its_own(host: Host, target: Target, edits: Edits) -> bool:
    """Whether the target's entries can go elsewhere than in the user's settings."""
    if target.scope == TEAM:
        return host.installer().reads_project_settings
    if not (target.checkout and host.installer().has_local_settings(target.checkout)):
        return False
    path = host.installer().hooks(target).path
    git = edits.git_for(path)
    return git is None or git.can_hide(path)


def _users_pieces(host: Host) -> tuple[Launcher, Launcher]:
    return _pieces(host, Target(USER, only_in=ProjectListLine(host, None).path))


def _pieces(host: Host, target: Target) -> tuple[Launcher, Launcher]:
    return host.installer().server(target), host.installer().hooks(target)
